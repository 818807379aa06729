// One small project in the dialect of each runner. `declare` writes a test that the fee is above a floor, and
// `dies` is a last test that takes its process with it.
import path from 'node:path'

import { provision } from '../../scripts/tools/index.js'
import { repo } from './sandbox.js'

const javascript = (tool, script, head, check) => ({
  tools: tool ? [tool] : [],
  hasModules: Boolean(tool),
  files: { 'package.json': { scripts: { test: script } } },
  source: (amount) => ({ 'fee.cjs': `exports.fee = () => ${amount}\n` }),
  file: (name) => `test/${name}.test.${head.startsWith('import') ? 'mjs' : 'js'}`,
  head,
  declare: (name, floor) => `test('${name}', ${check(`fee() > ${floor}`)})\n`,
  dies: `test('z', () => new Promise(() => setTimeout(() => process.kill(process.pid, 'SIGKILL'), 200)))\n`,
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

export const RUNNERS = {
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
    dies: 'def test_z():\n    __import__("os")._exit(0)\n',
  },
  unittest: {
    ...python,
    head: 'import unittest\nfrom fee import fee\nclass Fee(unittest.TestCase):\n',
    declare: (name, floor) => `    def test_${name}(self):\n        self.assertGreater(fee(), ${floor})\n`,
    dies: '    def test_z(self):\n        __import__("os")._exit(0)\n',
  },
  go: {
    tools: ['go'],
    files: { 'go.mod': 'module shop\n\ngo 1.21\n' },
    source: (amount) => ({ 'fee.go': `package shop\n\nfunc Fee() int { return ${amount} }\n` }),
    file: (name) => `${name}_test.go`,
    head: 'package shop\n\nimport "testing"\n',
    declare: (name, floor) =>
      `func Test_${name}(t *testing.T) {\n\tif Fee() <= ${floor} {\n\t\tt.Fatal("low")\n\t}\n}\n`,
    dies: 'func Test_z(t *testing.T) { go panic("oops"); select {} }\n',
  },
  cargo: {
    files: { 'Cargo.toml': '[package]\nname = "shop"\nedition = "2021"\n' },
    source: (amount) => ({ 'src/lib.rs': `pub fn fee() -> u8 { ${amount} }\n` }),
    file: (name) => `tests/${name}.rs`,
    head: '',
    declare: (name, floor) => `#[test]\nfn ${name}() {\n    assert!(shop::fee() > ${floor});\n}\n`,
    dies: '#[test]\nfn z() {\n    std::thread::sleep(std::time::Duration::from_millis(500));\n    std::process::exit(0)\n}\n',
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
    dies: "  it('z') { exit!(0) }\n",
    tail: 'end\n',
  },
  minitest: {
    ...ruby,
    file: (name) => `test/${name}_test.rb`,
    head: "require 'minitest/autorun'\nrequire_relative '../lib/fee'\nclass FeeTest < Minitest::Test\n",
    declare: (name, floor) => `  def test_${name}\n    assert_operator fee, :>, ${floor}\n  end\n`,
    dies: '  def self.test_order = :alpha\n  def test_z = exit!(0)\n',
    tail: 'end\n',
  },
}

/** A repository with a fee of 5, whose one test file holds `tests`. */
export function projectWith({ tools, hasModules, files, source, file, head, tail = '' }, tests) {
  const project = repo({ ...files, ...source(5), [file('fee')]: head + tests + tail })
  if (hasModules) project.symlink('node_modules', path.join(provision(tools[0]).folder, 'node_modules'))
  return project
}
