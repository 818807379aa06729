// A pass counts only if the test loaded the project's own code: no stale build, install or copy.
import assert from 'node:assert/strict'
import { test } from 'node:test'
import { setTimeout } from 'node:timers/promises'

import { FEE_FILES, feeProject, json, nodeTest } from './helpers/fee.js'
import { repo } from './helpers/sandbox.js'
import { check } from './helpers/scenarios.js'
import { testWith } from './helpers/tools.js'

const TILL = 'till/fee.test.js'
const WORK_TREE = '.claude/worktrees/w'
const fee = (amount) => `export const fee = () => ${amount}\n`

/** The first file's result. */
const run = (project, flags = [], options = {}) => json(project, ['run', ...flags], options).tests[0]
const refusal = (project) => run(project).failure?.message

const moneyIn = (folder) => ({
  [`money/${folder}/index.js`]: "export * from './fee.js'\n",
  [`money/${folder}/fee.js`]: fee(5),
})

/** A workspace whose `till` tests the ignored build output of `money`, which is up to date. */
async function builtWorkspace() {
  const project = repo({
    '.gitignore': 'dist\n*.tsbuildinfo\n',
    'package.json': { workspaces: ['money', 'till'] },
    'money/package.json': {
      name: 'money',
      type: 'module',
      main: 'dist/index.js',
      scripts: { build: 'cp src/* dist' },
    },
    ...moneyIn('src'),
    'till/package.json': FEE_FILES['package.json'],
    [TILL]: nodeTest("import { fee } from 'money'", "test('is positive', () => assert.ok(fee() > 0))"),
  })
  project.symlink('node_modules/money', '../money').write(moneyIn('dist'))
  // Later files must be newer, even by a coarse clock.
  await setTimeout(30)
  return project
}

test('output that is older than its source is refused, with a setting that builds it', async () => {
  const project = (await builtWorkspace()).write({ 'money/src/fee.js': fee(-1) })
  const message = refusal(project)
  assert.match(message, /money\/dist\/, which is older than money\/src\/fee\.js/)
  const { cases } = run(project.write({ 'probity-impact.json': message.match(/\{.*\}/)[0] }))
  assert.deepEqual(
    cases.map(({ status }) => status),
    ['failed'],
  )
})

test('output is stale after a deletion, and until what was built from the deleted file is gone', async () => {
  const project = (await builtWorkspace()).write({ 'money/src/fee.js': null })
  assert.match(refusal(project), /older than money\/src\/fee\.js/)
  project.exec('npm', 'run', 'build', '--prefix', 'money')
  assert.match(refusal(project), /money\/dist\/fee\.js, whose source money\/src\/fee\.js is gone/)
})

test('output is stale after a discarded edit or a new tsconfig, whatever else is written beside it', async () => {
  const project = (await builtWorkspace()).write({ 'money/tsconfig.json': {} })
  assert.match(refusal(project), /older than money\/tsconfig\.json/)
  project.write({
    'money/tsconfig.json': null,
    'money/src/fee.js': fee(5),
    [TILL]: `${project.read(TILL)}// Edited.\n`,
    'money/dist/report.xml': '',
  })
  assert.match(refusal(project), /older than money\/src\/fee\.js/)
})

testWith(['typescript'], 'a build that has nothing to write counts, and a type check does not', async () => {
  const compilerOptions = {
    incremental: true,
    allowJs: true,
    module: 'nodenext',
    rootDir: 'src',
    outDir: 'dist',
    lib: ['es5'],
  }
  const project = (await builtWorkspace()).commit({
    'money/tsconfig.json': { compilerOptions, include: ['src'] },
  })
  const afterTsc = (...flags) => {
    project
      .write({ 'money/src/fee.js': fee(flags.includes('--noEmit') ? 7 : 6) })
      .exec('tsc', ...flags, 'money')
    return run(project, ['--force']).state
  }
  assert.deepEqual(
    [afterTsc('-b'), afterTsc('-b'), afterTsc('--noEmit', '-p')],
    ['passed', 'passed', 'failed'],
  )
})

testWith(['jest'], 'output that an alias passes by may be of any age', async () => {
  const jest = { moduleNameMapper: { '^money$': '<rootDir>/../money/src/fee.js' } }
  const project = (await builtWorkspace()).commit({
    'money/package.json': { name: 'money', main: 'dist/index.js' },
    'till/package.json': { scripts: { test: 'jest' }, jest },
    [TILL]: "test('is six', () => expect(require('money').fee).toBe(6))\n",
  })
  assert.equal(run(project.write({ 'money/src/fee.js': 'exports.fee = 6\n' })).state, 'passed')
})

const asking = (ms, more) => ({
  'package.json': { ...FEE_FILES['package.json'], dependencies: { ms }, ...more },
})
const installed = (version) => ({ 'node_modules/ms/package.json': { version } })

test('a new version of a dependency is refused until it is installed, unless it is overridden', () => {
  const project = feeProject({ ...asking('^1.0.0'), ...installed('1.2.0') })
  assert.match(refusal(project.write(asking('^2.0.0'))), /asks for ms \^2\.0\.0, but 1\.2\.0 is installed/)
  assert.equal(run(project.write(installed('2.1.0'))).state, 'passed')
  for (const allowed of [
    asking('latest'),
    asking('npm:other@2'),
    asking('^3', { overrides: { ms: '2.1.0' } }),
  ]) {
    assert.equal(run(project.write(allowed)).state, 'passed')
  }
})

test('a version is also refused as a wildcard, an alias or an entry of a catalog', () => {
  const project = feeProject({
    ...asking('catalog:'),
    ...installed('2.1.0'),
    'pnpm-workspace.yaml': 'catalog: { ms: 2.1.0 }',
  })
  for (const change of [
    { 'pnpm-workspace.yaml': 'catalog: { ms: ^3 }' },
    asking('3.*'),
    asking('npm:@scope/other@^3'),
    asking('^3', { overrides: { 'cms-thing': '1' } }),
  ]) {
    assert.match(refusal(project.write(change)), /but 2\.1\.0 is installed/)
  }
})

test("a linked work tree that borrows node_modules tests its own packages, not the main one's", () => {
  const project = repo({
    'package.json': { ...FEE_FILES['package.json'], workspaces: ['src'] },
    'src/package.json': { name: 'money', type: 'module', main: 'fee.js' },
    'src/fee.js': fee(5),
    'test/fee.test.js': FEE_FILES['test/fee.test.js'].replace('../src/fee.js', 'money'),
  }).symlink('node_modules/money', '../src')
  project.git('worktree', 'add', '--quiet', WORK_TREE)
  const withFee = (amount) =>
    run(project.write({ [`${WORK_TREE}/src/fee.js`]: fee(amount) }), ['--root', WORK_TREE])
  assert.deepEqual([withFee(-1).state, withFee(6).state], ['failed', 'passed'])
})

const SHOP = 'src/shop/__init__.py'
const shopTest = (claim) => ({
  'tests/test_fee.py': `import shop\ndef test_fee():\n    assert shop.FEE ${claim}\n`,
})

/** A project whose virtualenv has it installed with these words of `pip install`. */
function installedShop(...words) {
  const project = repo({
    '.gitignore': '.venv\n*.egg-info\nbuild\n.claude\n',
    'pyproject.toml': '[project]\nname = "shop"\nversion = "1"\n',
    [SHOP]: 'FEE = 5\n',
    ...shopTest('> 0'),
  })
  project.exec('python', '-m', 'venv', '.venv')
  project.exec(project.path('.venv/bin/python'), '-m', 'pip', 'install', '--quiet', 'pytest==8.4.2', ...words)
  return project
}

testWith(['pytest'], 'an installed copy of the project counts only while it equals the source', () => {
  const project = installedShop('.')
  assert.equal(run(project, ['--all']).state, 'passed')

  const { state, failure } = run(project.write({ [SHOP]: 'FEE = 6\n' }))
  assert.equal(state, 'no-runner')
  assert.match(failure.message, /an installed copy that differs from src\/shop\/__init__\.py/)

  project.write({ 'pytest.ini': '[pytest]\npythonpath = src\n', ...shopTest('== 6') })
  assert.equal(run(project).state, 'passed', 'the copy is not loaded')
})

testWith(['pytest'], "a linked work tree tests its own code with the main one's editable install", () => {
  const project = installedShop('--editable', '.')
  project.git('worktree', 'add', '--quiet', WORK_TREE)
  const env = { VIRTUAL_ENV: project.path('.venv') }
  const withFee = (amount) =>
    run(project.write({ [`${WORK_TREE}/${SHOP}`]: `FEE = ${amount}\n` }), ['--root', WORK_TREE], { env })
  assert.deepEqual([withFee(-1).state, withFee(6).state], ['failed', 'passed'])
})

for (const runner of ['pytest', 'unittest']) {
  testWith(
    ['pytest'],
    `what is left of a package that failed to import serves no later file of ${runner}`,
    () => {
      const text =
        'from shop.fee import FEE\nimport unittest\nclass Fee(unittest.TestCase):\n    def test_fee(self): pass\n'
      const files = {
        'shop/__init__.py': 'from . import fee\nfrom .gone import tax\n',
        'shop/fee.py': 'FEE = 5\n',
        'test_a.py': ['failed load@1', text],
        'test_b.py': ['failed load@1', text],
      }
      const { results } = check(runner, files, { settings: { runners: [{ runner }] } })
      assert.match(results['test_b.py'].failure.message, /shop\.gone/)
    },
  )
}
