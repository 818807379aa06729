// Runners are asked for their tests, and the answer is stored under what it depends on.
import assert from 'node:assert/strict'
import fs from 'node:fs'
import path from 'node:path'

import { provision } from '../scripts/tools/index.js'
import { repo } from './helpers/sandbox.js'
import { testWith } from './helpers/tools.js'

const json = (project, ...args) => JSON.parse(project.cli([...args, '--json']).stdout)
const selected = (project, file) => json(project, 'select', file).tests.map((test) => test.path)
const states = (project, ...args) =>
  Object.fromEntries(json(project, 'run', ...args).tests.map((test) => [test.path, test.state]))

/** A project that has `tool` installed, in a `node_modules` of its own. */
function projectWith(tool, files) {
  const project = repo({ '.gitignore': 'node_modules\nstarts\n', ...files })
  const installed = path.join(provision(tool).folder, 'node_modules')
  for (const name of fs.readdirSync(installed))
    project.symlink(`node_modules/${name}`, path.join(installed, name))
  return project
}

// No reader of source can tell what these configs say.
const HIDDEN = (text) => `Buffer.from('${Buffer.from(text).toString('hex')}', 'hex').toString()`
const USES_FEE = "if (require('../fee.cjs') !== 5) throw new Error('wrong fee')"
const GLOB = HIDDEN('checks/*.cjs')
const SETUP = HIDDEN('./tools/prepare.cjs')
for (const [tool, script, config, test, hasSetup = true] of [
  [
    'vitest',
    'vitest run',
    {
      'vitest.config.mjs': `export default { test: { globals: true, include: [${GLOB}], setupFiles: [${SETUP}] } }`,
    },
    `test('fee', () => { ${USES_FEE} })`,
  ],
  [
    'jest',
    'jest',
    { 'jest.config.js': `module.exports = { testMatch: ['**/' + ${GLOB}], setupFiles: [${SETUP}] }` },
    `test('fee', () => { ${USES_FEE} })`,
  ],
  [
    'mocha',
    'mocha',
    { '.mocharc.cjs': `module.exports = { spec: ${GLOB}, file: ${SETUP} }` },
    `it('fee', () => { ${USES_FEE} })`,
  ],
  [
    'ava',
    'ava',
    { 'ava.config.cjs': `module.exports = { files: [${GLOB}] }` },
    `require('ava')('fee', (t) => { ${USES_FEE}; t.pass() })`,
    false,
  ],
]) {
  testWith([tool], `${tool} says which files are tests, and what it loads for them`, () => {
    const project = projectWith(tool, {
      'package.json': { scripts: { test: script } },
      ...config,
      'fee.cjs': 'module.exports = 5',
      'tools/prepare.cjs': '',
      'checks/fee.cjs': test,
      'old/broken.test.js': "require('../fee.cjs'); throw new Error('nobody runs this')",
    })
    assert.ok(!selected(project, 'fee.cjs').includes('checks/fee.cjs'))

    const { 'old/broken.test.js': leftOut = 'skipped', ...rest } = states(project, '--all')
    assert.deepEqual([leftOut, rest], ['skipped', { 'checks/fee.cjs': 'passed' }])
    assert.ok(selected(project, 'fee.cjs').includes('checks/fee.cjs'))
    if (hasSetup)
      assert.match(project.cli(['why', 'checks/fee.cjs', 'tools/prepare.cjs']).stdout, /is set up by/)

    project.write({ 'fee.cjs': 'module.exports = 6' })
    assert.equal(project.cli(['check']).status, 1)
    assert.equal(states(project)['checks/fee.cjs'], 'failed')
  })
}

testWith(['jest'], 'a runner is asked again only when its config or the set of files changes', () => {
  const config = "require('fs').appendFileSync('starts', 'x'); module.exports = {}"
  const project = projectWith('jest', {
    'package.json': { scripts: { test: 'jest' } },
    'jest.config.js': config,
    'a.test.js': "test('a', () => {})",
  })
  const startsOf = (files, ...args) => {
    project.write({ ...files, starts: '' }).cli(args)
    return fs.readFileSync(project.path('starts'), 'utf8').length
  }
  const [first, warm] = [startsOf({}, 'run', '--all'), startsOf({}, 'run', '--all', '--force')]
  assert.ok(warm > 0 && first > warm)
  assert.equal(startsOf({ 'a.test.js': "test('b', () => {})" }, 'run'), warm)
  assert.equal(startsOf({ 'b.test.js': "test('b', () => {})" }, 'select'), 0)
  assert.equal(startsOf({}, 'check'), 0)
  assert.equal(startsOf({}, 'run'), first)
  assert.equal(startsOf({ 'jest.config.js': `${config}; void 0` }, 'run'), first)
})

testWith(['jest'], 'a test goes to the script whose runner lists it', () => {
  const project = projectWith('jest', {
    'package.json': { scripts: { test: 'jest', 'test:db': 'SUITE=db jest' } },
    'jest.config.js': "module.exports = { roots: [process.env.SUITE ?? 'unit'] }",
    'unit/a.test.js': "test('a', () => expect(process.env.SUITE).toBe(undefined))",
    'db/b.test.js': "test('b', () => expect(process.env.SUITE).toBe('db'))",
  })
  assert.deepEqual(states(project, '--all'), { 'unit/a.test.js': 'passed', 'db/b.test.js': 'passed' })
})

testWith(['jest'], "a pass does not rest on what Jest's cache has inlined", () => {
  const project = projectWith('jest', {
    'package.json': { scripts: { test: 'jest' } },
    'jest.config.json': { cacheDirectory: 'node_modules/.cache' },
    'babel.config.js': `module.exports = { plugins: [() => ({ visitor: { StringLiteral({ node }) {
      if (node.value === './fee.txt') Object.assign(node, { value: require('fs').readFileSync('fee.txt', 'utf8'), extra: null })
    } } })] }`,
    'fee.txt': '5',
    'a.test.js': "test('a', () => expect('./fee.txt').toBe('5'))",
  })
  assert.deepEqual(states(project, '--all'), { 'a.test.js': 'passed' })
  assert.deepEqual(states(project.write({ 'fee.txt': '6' })), { 'a.test.js': 'failed' })
})

testWith(
  ['pytest'],
  "pytest's plugins may make tests of any file, and its conftests may leave any out",
  () => {
    const project = repo({
      'conftest.py': `import pytest
if pytest.__version__:
    collect_ignore = ["test_later.py"]
class Sum(pytest.Item):
    def runtest(self):
        import fee
        assert fee.FEE == int(self.path.read_text())
class Sums(pytest.File):
    def collect(self):
        yield Sum.from_parent(self, name="sum")
def pytest_collect_file(file_path, parent):
    return Sums.from_parent(parent, path=file_path) if file_path.suffix == ".sum" else None
`,
      'fee.py': 'FEE = 5',
      'cases/five.sum': '5',
      'test_later.py': 'import missing',
      'test_helpers.py': 'def helper(): pass',
    })
    const expected = { 'cases/five.sum': 'passed', 'test_later.py': 'skipped', 'test_helpers.py': 'skipped' }
    assert.deepEqual(states(project, '--all'), expected)
    assert.equal(project.cli(['check']).status, 0)
    assert.equal(states(project.write({ 'fee.py': 'FEE = 66' }))['cases/five.sum'], 'failed')

    const messages = json(project, 'doctor').findings.filter(({ check }) => check === 'tests')
    assert.match(messages[0].message, /pytest in the root runs cases\/five\.sum/)
    assert.match(messages[1].message, /does not find test_later\.py/)
  },
)

testWith(['pytest'], 'a file that the environment hides from pytest is no skip', () => {
  const project = repo({
    'pytest.ini': '',
    'test_a.py': 'def test_a(): assert 0',
    'test_b.py': 'def test_b(): pass',
  })
  const env = { PYTEST_ADDOPTS: '--ignore=test_a.py' }
  const { tests } = JSON.parse(project.cli(['run', '--all', '--json'], { env }).stdout)
  assert.equal(tests.find((test) => test.path === 'test_a.py').state, 'empty')
})

testWith(['pytest'], 'doctor fails where a runner cannot list its tests', () => {
  const project = repo({ 'conftest.py': 'import missing', 'test_a.py': 'def test_a(): pass' })
  const finding = json(project, 'doctor').findings.find(({ check }) => check === 'tests')
  assert.equal(finding.status, 'problem')
  assert.match(finding.message, /could not list its tests.*missing/)
})

for (const [tool, script, test] of [
  ['oldRunners', 'ava', "require('ava')('a', (t) => t.pass())"],
  ['oldRunners', 'mocha', "it('a', () => {})"],
  ['oldRunners', 'vitest run --globals', "it('a', () => {})"],
  ['vitestOnVite6', 'vitest run --globals', "it('a', () => {})"],
]) {
  testWith([tool], `${script} of ${tool} lists its tests and reports each`, () => {
    const project = projectWith(tool, {
      'package.json': { scripts: { test: script } },
      'test/a.test.js': test,
    })
    const [{ cases }] = json(project, 'run', '--all').tests
    assert.deepEqual(
      cases.map(({ name, status }) => [name, status]),
      [['a', 'passed']],
    )
    assert.equal(json(project, 'doctor').findings.find(({ check }) => check === 'tests').status, 'ok')
  })
}
