// PROVES and VACUOUS with each real runner, and the traps that are particular to one.
import assert from 'node:assert/strict'
import fs from 'node:fs'

import { json } from './helpers/fee.js'
import { projectWith, RUNNERS } from './helpers/runners.js'
import { repo } from './helpers/sandbox.js'
import { testWith } from './helpers/tools.js'

/** Each file's verdict with those of its tests, whose names lose what the runner's conventions add. */
const verdicts = ({ files }) =>
  files.map(({ verdict, reason, tests }) => [
    [verdict, reason].join(' ').trim(),
    ...tests.map((test) => `${test.verdict} ${test.name.replace(/^test_/i, '')}`),
  ])

for (const [name, runner] of Object.entries(RUNNERS)) {
  const { tools = [], source, file, head, declare, tail = '' } = runner
  testWith(tools, `${name} proves a change, and shows a vacuous test`, () => {
    const project = projectWith(runner, declare('kept', 0))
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

testWith(['go'], 'a test is not credited with the panic of the one before it', () => {
  const { source, file, head, declare } = RUNNERS.go
  const panics = 'func Test_raised(t *testing.T) { if Fee() < 6 { panic("low") } }\n'
  const project = projectWith(RUNNERS.go, declare('kept', 0))
  project.write({ ...source(6), [file('fee')]: head + panics + declare('weak', 1) })
  assert.deepEqual(verdicts(json(project, ['prove'])), [['PROVES error', 'PROVES raised', 'VACUOUS weak']])
})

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
