// PROVES and VACUOUS with each real runner, and the traps that are particular to one.
import assert from 'node:assert/strict'
import fs from 'node:fs'
import path from 'node:path'

import { provision } from '../scripts/tools/index.js'
import { json } from './helpers/fee.js'
import { repo } from './helpers/sandbox.js'
import { testWith } from './helpers/tools.js'

const javascript = (tool, script, head, check) => ({
  tools: tool ? [tool] : [],
  hasModules: Boolean(tool),
  files: { 'package.json': { scripts: { test: script } } },
  source: (amount) => ({ 'fee.cjs': `exports.fee = () => ${amount}\n` }),
  file: (name) => `test/${name}.test.${head.startsWith('import') ? 'mjs' : 'js'}`,
  head,
  declare: (name, floor) => `test('${name}', ${check(`fee() > ${floor}`)})\n`,
})
const imports = (from) => `${from}\nimport { fee } from '../fee.cjs'\n`
const REQUIRES = "const { fee } = require('../fee.cjs')\nconst assert = require('node:assert')\n"
const expects = (claim) => `() => { expect(${claim}).toBe(true) }`
const asserts = (claim) => `() => assert.ok(${claim})`

const python = {
  source: (amount) => ({ 'fee.py': `def fee():\n    return ${amount}\n` }),
  file: (name) => `test_${name}.py`,
}
const ruby = { tools: ['ruby'], source: (amount) => ({ 'lib/fee.rb': `def fee = ${amount}\n` }) }

const RUNNERS = {
  vitest: javascript('vitest', 'vitest', imports("import { expect, test } from 'vitest'"), expects),
  jest: javascript('jest', 'jest', REQUIRES, expects),
  mocha: javascript('mocha', 'mocha', `${REQUIRES}const test = it\n`, asserts),
  ava: javascript('ava', 'ava', imports("import test from 'ava'"), (claim) => `(t) => t.true(${claim})`),
  node: javascript(null, 'node --test', `${REQUIRES}const { test } = require('node:test')\n`, asserts),
  bun: javascript('bun', 'bun test', imports("import { expect, test } from 'bun:test'"), expects),
  pytest: {
    ...python,
    tools: ['pytest'],
    files: { 'pytest.ini': '[pytest]\n' },
    head: 'from fee import fee\n',
    declare: (name, floor) => `def test_${name}():\n    assert fee() > ${floor}\n`,
  },
  unittest: {
    ...python,
    head: 'import unittest\nfrom fee import fee\nclass Fee(unittest.TestCase):\n',
    declare: (name, floor) => `    def test_${name}(self):\n        self.assertGreater(fee(), ${floor})\n`,
  },
  go: {
    tools: ['go'],
    files: { 'go.mod': 'module shop\n\ngo 1.21\n' },
    source: (amount) => ({ 'fee.go': `package shop\n\nfunc Fee() int { return ${amount} }\n` }),
    file: (name) => `${name}_test.go`,
    head: 'package shop\n\nimport "testing"\n',
    declare: (name, floor) =>
      `func Test_${name}(t *testing.T) {\n\tif Fee() <= ${floor} {\n\t\tt.Fatal("low")\n\t}\n}\n`,
  },
  cargo: {
    files: { 'Cargo.toml': '[package]\nname = "shop"\nedition = "2021"\n' },
    source: (amount) => ({ 'src/lib.rs': `pub fn fee() -> u8 { ${amount} }\n` }),
    file: (name) => `tests/${name}.rs`,
    head: '',
    declare: (name, floor) => `#[test]\nfn ${name}() {\n    assert!(shop::fee() > ${floor});\n}\n`,
  },
  rspec: {
    ...ruby,
    tools: ['ruby', 'rspec'],
    env: () => ({
      GEM_PATH: path.join(provision('rspec').folder, 'usr/share/rubygems-integration/all') + path.delimiter,
    }),
    file: (name) => `spec/${name}_spec.rb`,
    head: "require_relative '../lib/fee'\nRSpec.describe 'fee' do\n",
    declare: (name, floor) => `  it('${name}') { expect(fee).to be > ${floor} }\n`,
    tail: 'end\n',
  },
  minitest: {
    ...ruby,
    file: (name) => `test/${name}_test.rb`,
    head: "require 'minitest/autorun'\nrequire_relative '../lib/fee'\nclass FeeTest < Minitest::Test\n",
    declare: (name, floor) => `  def test_${name}\n    assert_operator fee, :>, ${floor}\n  end\n`,
    tail: 'end\n',
  },
}

/** Each file's verdict with those of its tests, whose names lose what the runner's conventions add. */
const verdicts = ({ files }) =>
  files.map(({ verdict, reason, tests }) => [
    [verdict, reason].join(' ').trim(),
    ...tests.map((test) => `${test.verdict} ${test.name.replace(/^test_/i, '')}`),
  ])

for (const [name, runner] of Object.entries(RUNNERS)) {
  const { tools = [], files, source, file, head, declare, tail = '' } = runner
  testWith(tools, `${name} proves a change, and shows a vacuous test`, () => {
    const project = repo({ ...files, ...source(5), [file('fee')]: head + declare('kept', 0) + tail })
    if (runner.hasModules)
      project.symlink('node_modules', path.join(provision(tools[0]).folder, 'node_modules'))
    project.write({
      ...source(6),
      [file('fee')]: head + declare('kept', 0) + declare('raised', 5) + declare('weak', 1) + tail,
      [file('idle')]: head + declare('idle', 2) + tail,
    })
    const result = json(project, ['prove'], { env: runner.env?.() })
    const expected = [
      ['PROVES assertion', 'PROVES raised', 'VACUOUS weak'],
      ['VACUOUS', 'VACUOUS idle'],
    ]
    assert.deepEqual(
      [result.runner, verdicts(result)],
      [name, expected],
      JSON.stringify(result.files, null, 2),
    )
    assert.match(result.files[0].why, /^\S+:\d+: /, 'it shows the line that failed')
  })
}

const library = (source, ...tests) =>
  `${source}\n#[cfg(test)]\nmod tests {\nuse crate as shop;\n${tests.join('')}}\n`

testWith([], "a Rust file's new tests are carried over to its old source", () => {
  const { files, declare } = RUNNERS.cargo
  const project = repo({ ...files, 'src/lib.rs': library('pub fn fee() -> u8 { 5 }', declare('kept', 0)) })
  const prove = (...parts) => json(project.write({ 'src/lib.rs': library(...parts) }), ['prove'])
  const raised = '/// Six.\npub fn fee() -> u8 { 6 }'

  const result = prove(raised, declare('kept', 0), declare('raised', 5), declare('weak', 1))
  assert.deepEqual(verdicts(result), [['PROVES assertion', 'PROVES raised', 'VACUOUS weak']])
  assert.match(result.files[0].why, /^src\/lib\.rs:12: assert!\(shop::fee\(\) > 5\);/)
  assert.deepEqual(verdicts(prove(raised, declare('kept', 0))), [])
  assert.deepEqual(verdicts(prove('pub fn fee() -> u8 { 5 }', declare('weak', 1))), [
    ['TESTS_ONLY', 'TESTS_ONLY weak'],
  ])
  const renamed = prove('pub fn levy() -> u8 { 5 }', declare('kept', 0).replace('fee', 'levy'))
  assert.deepEqual(verdicts(renamed), [['PROVES load', 'PROVES kept']])
})

const EDITABLE = {
  'a path file': 'src/shop',
  'an import hook': 'shop',
}
for (const [kind, folder] of Object.entries(EDITABLE)) {
  testWith(['pytest'], `an editable install by ${kind} is repointed`, () => {
    const project = repo({
      '.gitignore': '.venv\n*.egg-info\n',
      'pyproject.toml': `[project]\nname = "shop"\nversion = "1"\n[tool.pytest.ini_options]\naddopts = "--import-mode=importlib"\n`,
      [`${folder}/__init__.py`]: 'FEE = 5\n',
    })
    project.exec('python', '-m', 'venv', '.venv')
    project.exec(
      project.path('.venv/bin/python'),
      '-m',
      'pip',
      'install',
      '--quiet',
      'pytest==8.4.2',
      '--editable',
      '.',
    )
    project.write({
      [`${folder}/__init__.py`]: 'FEE = 6\n',
      // From another folder, only the install can lead to the package.
      'tests/test_fee.py': `import subprocess, sys\ndef test_fee():\n    assert subprocess.check_output([sys.executable, "-c", "import shop; print(shop.FEE)"], cwd="/").strip() == b"6"\n`,
    })
    assert.deepEqual(verdicts(json(project, ['prove'])), [['PROVES assertion', 'PROVES fee']])
    assert.ok(!fs.existsSync(project.path(folder, '__pycache__')))
  })
}
