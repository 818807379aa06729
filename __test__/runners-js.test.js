// Every JavaScript runner, for real. Scenarios share a process where they can, as a user's files do.
import assert from 'node:assert/strict'
import fs from 'node:fs'
import path from 'node:path'
import { describe } from 'node:test'

import { provision } from '../scripts/tools/index.js'
import { folder, repo } from './helpers/sandbox.js'
import { testWith } from './helpers/tools.js'

const VITEST = {
  script: 'vitest',
  head: `import { test, describe, afterAll as after, expect } from 'vitest'`,
  differs: 'expect(1).toBe(2)',
  slow: `test('slow', () => new Promise(() => {}), 20)`,
  filter: '-t one',
  noise: '--reporter=junit --coverage --watch --bail 1',
  snapshot: ['-u', `test('snapshot', () => expect(1).toMatchInlineSnapshot('2'))`],
  // It turns the call into an error.
  exit: 'failed',
}
const NODE = {
  script: 'node --test',
  head: `import { test, describe, after } from 'node:test'; import assert from 'node:assert'`,
  differs: 'assert.equal(1, 2)',
  slow: `test('slow', { timeout: 20 }, () => new Promise((end) => setTimeout(end, 200)))`,
  filter: '--test-name-pattern=one',
  noise: '--test-reporter spec --experimental-test-coverage --watch',
}
const RUNNERS = {
  'vitest 3': { ...VITEST, tools: ['vitest', 'node20'] },
  'vitest 5': { ...VITEST, tools: ['newestVitest', 'node22'] },
  jest: {
    ...VITEST,
    tools: ['jest', 'node22'],
    script: 'jest',
    type: 'commonjs',
    head: 'const after = afterAll',
    noise: `--reporters summary --coverage --coverageThreshold '{"global":{"lines":101}}' --watchAll --bail`,
    exit: 'incomplete',
  },
  mocha: {
    tools: ['mocha', 'node20'],
    script: 'mocha --recursive',
    head: `import assert from 'node:assert'; const test = it`,
    differs: NODE.differs,
    slow: `test('slow', () => new Promise(() => {})).timeout(20)`,
    filter: '--grep one',
    // It does not mind a file without tests.
    empty: 'skipped',
    noise: '-R json --watch --bail --parallel --dry-run',
  },
  'ava 6': {
    tools: ['ava', 'node20'],
    script: 'ava',
    head: `import ava from 'ava'; let t; const describe = (_, body) => body(), after = ava.after
      const wrap = (add) => (name, body) => add(name, (own) => ((t = own).pass(), body()))
      const test = Object.assign(wrap(ava.serial), { only: wrap(ava.only), skip: wrap(ava.skip) })`.replaceAll(
      '\n',
      ';',
    ),
    differs: 't.is(1, 2)',
    slow: `test('slow', () => (t.timeout(20), new Promise((end) => setTimeout(end, 200))))`,
    filter: '--match one',
    noise: '--tap --watch --fail-fast',
    hasSuites: false,
  },
  'node 20': { ...NODE, tools: ['node20'] },
  'node 22': { ...NODE, tools: ['node22'] },
  bun: {
    ...VITEST,
    tools: ['bun'],
    script: 'bun test',
    head: VITEST.head.replace('vitest', 'bun:test'),
    noise: '--dots --coverage --watch --bail',
    exit: 'incomplete',
  },
}
RUNNERS['ava 8'] = { ...RUNNERS['ava 6'], tools: ['newestAva', 'node22'] }

const PASSES = `test('one', () => {})`
const PAUSE = 'new Promise((end) => setTimeout(end, 50))'

/** A repository whose test script is the runner's with `flags`. Each of `tests` follows a line of imports. */
function project(runner, tests, { flags = '', files = {} } = {}) {
  const { tools, script, head, type = 'module' } = runner
  const sources = Object.entries(tests).map(([name, body]) => [`test/${name}.test.js`, `${head}\n${body}\n`])
  const manifest = { type, scripts: { test: `${script} ${flags}` } }
  const sandbox = repo({ 'package.json': manifest, ...Object.fromEntries(sources), ...files })
  // The folder is the sandbox's own, since runners keep their caches in it.
  const installed = path.join(provision(tools[0]).folder, 'node_modules')
  for (const name of fs.readdirSync(installed))
    sandbox.symlink(`node_modules/${name}`, path.join(installed, name))
  return sandbox
}

/** The results of `run`, by the file's name without folder and ending. */
function run(sandbox, args = ['--all'], options = {}) {
  const { stdout, stderr } = sandbox.cli(['run', '--force', '--json', ...args], options)
  assert.ok(stdout, stderr)
  const named = JSON.parse(stdout).tests.map((test) => [test.path.replace(/^test\/|\.test\.\w+$/g, ''), test])
  return Object.fromEntries(named)
}

function assertStates(results, expected) {
  const states = Object.fromEntries(Object.entries(results).map(([name, { state }]) => [name, state]))
  const reasons = Object.entries(results).filter(([name, { state }]) => state !== expected[name])
  assert.deepEqual({ states, reasons: JSON.stringify(reasons) }, { states: expected, reasons: '[]' })
}

/** Runs a table of `name: [state, source]` together. */
function assertScenarios(runner, table, { args, env, ...options } = {}) {
  const column = (at) => Object.fromEntries(Object.entries(table).map(([name, row]) => [name, row[at]]))
  const results = run(project(runner, column(1), options), args, { env })
  assertStates(results, column(0))
  return results
}

for (const [name, runner] of Object.entries(RUNNERS)) {
  const test = (title, body) => testWith(runner.tools, `${name} ${title}`, body)

  describe(name, () => {
    test('tells green from all that is not, whatever the script reports with', () => {
      const load = runner.type ? `require('./missing.js')` : `import './missing.js'`
      const [update = '', snapshot] = runner.snapshot ?? []
      const table = {
        passes: ['passed', `describe('group', () => { ${PASSES} }); test.skip('later', () => {})`],
        '[id] (é) {a,b} $x': ['passed', PASSES],
        skipped: ['skipped', `test.skip('later', () => {})`],
        differs: ['failed', `test('differs', () => {\n${runner.differs}\n})`],
        throws: ['failed', `test('throws', () => {\n\nthrow new TypeError('oops')\n})`],
        slow: ['failed', runner.slow],
        unloadable: ['failed', `${load}\n${PASSES}`],
        hook: ['failed', `describe('group', () => { after(() => { throw new Error('oops') }); ${PASSES} })`],
        focused: ['filtered', `test.only('one', () => {}); test('two', () => {})`],
        empty: [runner.empty ?? 'empty', ''],
        ...(snapshot && { snapshot: ['failed', snapshot] }),
      }
      const results = assertScenarios(runner, table, { flags: `${runner.noise} ${update}` })

      const cases = results.passes.cases.map((each) => [...each.suites, each.name, each.status].join(' '))
      const group = runner.hasSuites === false ? '' : 'group '
      assert.deepEqual(cases.toSorted(), [`${group}one passed`, 'later skipped'].toSorted())
      const failure = (file) => results[file].cases[0]?.failure ?? results[file].failure
      const kinds = ['differs', 'throws', 'slow', 'unloadable'].map((file) => failure(file).kind)
      assert.deepEqual(kinds, ['assertion', 'error', 'timeout', 'load'])
      assert.deepEqual([failure('differs').line, failure('throws').line], [3, 4])
      assert.match(failure('throws').message, /oops/)
      assert.match(failure('unloadable').message, /missing\.js/)
    })

    test('names a focus alike where it obeys it and where, as in CI, it refuses it', () => {
      const table = {
        fails: ['filtered', `test.only('one', () => { throw new Error('oops') }); test('two', () => {})`],
        passes: ['filtered', `test.only('one', () => {}); test('two', () => {})`],
        unharmed: ['passed', PASSES],
      }
      for (const CI of [undefined, 'true']) {
        const { fails } = assertScenarios(runner, table, { env: { CI } })
        assert.match(fails.failure.message, /^A focused test/)
      }
    })

    test('blames an early exit or a stray rejection on its own file alone', () => {
      assertScenarios(runner, {
        before: ['passed', PASSES],
        exits: [
          runner.exit ?? 'incomplete',
          `${PASSES}; test('two', () => ${PAUSE}.then(() => process.exit(0)))`,
        ],
        rejects: ['failed', `test('one', () => { Promise.reject(new Error('stray')); return ${PAUSE} })`],
        unharmed: ['passed', PASSES],
      })
    })

    test('is not green under a name filter', () => {
      const table = {
        some: ['filtered', `${PASSES}; test('two', () => {})`],
        none: ['filtered', `test('two', () => {})`],
      }
      assertScenarios(runner, table, { flags: runner.filter })
    })

    test('runs no file but those selected', () => {
      const marks = `${runner.type ? `require('fs')` : `process.getBuiltinModule('fs')`}.writeFileSync('ran', '')\n${PASSES}`
      const files = { 'test/[a].test.js.test.js': `${runner.head}\n${marks}` }
      const sandbox = project(runner, { '[a]': '', a: marks, 'test/[a]': marks }, { flags: 'test', files })
      sandbox.write({ 'test/[a].test.js': `${runner.head}\n${PASSES}` })
      assertStates(run(sandbox, []), { '[a]': 'passed' })
      assert.ok(!fs.existsSync(sandbox.path('ran')))
    })
  })
}

for (const name of ['vitest 3', 'jest', 'mocha', 'ava 6', 'bun']) {
  testWith(RUNNERS[name].tools, `${name} keeps the other files when one never ends`, () => {
    const table = {
      a: ['passed', PASSES],
      b: ['timed-out', `test('one', () => { for (;;); })`],
      c: ['passed', PASSES],
    }
    assertScenarios(RUNNERS[name], table, { args: ['--all', '--timeout', '8'] })
  })
}

testWith(['node22'], '--bail ends the runner after the first failing file', () => {
  const table = {
    a: ['failed', `test('one', () => assert.fail())`],
    b: ['not-run', 'setInterval(() => {}, 1000)'],
  }
  assertScenarios(RUNNERS['node 22'], table, { args: ['--all', '--bail', '--verbose'] })
})

const SCRIPTS = { ...NODE, head: '', type: 'commonjs' }

for (const node of ['node20', 'node22']) {
  testWith([node], `${node} takes a clean exit from a plain script, but not from a file with tests`, () => {
    const declares = `const { test } = require('node:test')\n${PASSES}`
    const files = { 'lib/suite.js': `${declares}; test('two', () => { throw new Error('oops') })` }
    const table = {
      script: ['passed', `require('assert').ok(true); process.exit(0)`],
      'failing-script': ['failed', `require('assert').ok(false)`],
      'exits-first': ['incomplete', `process.exit(0)\n${declares}`],
      'exits-last': ['incomplete', `${declares}; process.exit(0)`],
      killed: ['incomplete', `${declares}; test('two', () => process.kill(process.pid, 'SIGKILL'))`],
      'sets-status': ['failed', `${declares}; process.exitCode = 1`],
      'failing-todo': ['passed', `${declares}; test.todo('two', () => { throw new Error('oops') })`],
      subtest: [
        'failed',
        `${declares}; test('two', (t) => t.test('inner', () => { throw new Error('oops') }))`,
      ],
      borrowed: ['failed', `require('../lib/suite.js')`],
    }
    assertScenarios({ ...SCRIPTS, tools: [node] }, table, { files })
  })

  testWith([node], `${node} may force the exit of a file whose tests have reported`, () => {
    const table = { lingers: ['passed', `${PASSES}; setInterval(() => {}, 1000)`] }
    assertScenarios(RUNNERS[node.replace('node', 'node ')], table, { flags: '--test-force-exit' })
  })
}

testWith(['node22'], 'NODE_OPTIONS may name a reporter, but not a filter', () => {
  const sandbox = project(RUNNERS['node 22'], { a: `${PASSES}; test('two', () => {})` })
  const under = (NODE_OPTIONS) => run(sandbox, ['--all'], { env: { NODE_OPTIONS } })
  assertStates(under('--test-reporter=spec --no-warnings'), { a: 'passed' })
  assertStates(under('--test-only'), { a: 'filtered' })
})

// What the project's own config leaves out is a skip.
const FILTERED = { a: ['passed', `${PASSES}; test('two', () => { throw new Error('oops') })`] }
const THREE = {
  a: ['failed', `test('one', () => { throw new Error('oops') })`],
  b: ['passed', PASSES],
  c: ['passed', PASSES],
}
const STALE = { a: ['failed', VITEST.snapshot[1]] }
const vitestConfig = (test) => ({ 'vitest.config.js': `export default ${JSON.stringify({ test })}` })

for (const [name, title, files, table] of [
  ['vitest 3', 'a name filter', vitestConfig({ testNamePattern: 'one' }), FILTERED],
  ['vitest 3', 'bail and coverage', vitestConfig({ bail: 1, coverage: { enabled: true } }), THREE],
  ['vitest 3', 'snapshot updates', vitestConfig({ update: true }), STALE],
  ['vitest 5', 'snapshot updates', vitestConfig({ update: true }), STALE],
  [
    'vitest 5',
    'two projects',
    vitestConfig({ projects: ['x', 'y'].map((each) => ({ test: { name: each } })) }),
    THREE,
  ],
  ['jest', 'a name filter', { 'jest.config.json': { testNamePattern: 'one' } }, FILTERED],
  [
    'jest',
    'bail and coverage',
    { 'jest.config.json': { bail: 1, collectCoverage: true, coverageThreshold: { global: { lines: 101 } } } },
    THREE,
  ],
  ['mocha', 'a name filter', { '.mocharc.json': { fgrep: 'two', invert: true } }, FILTERED],
  [
    'mocha',
    'bail and dry runs',
    { '.mocharc.json': { spec: 'test/*.js', bail: true, 'dry-run': true, 'node-option': ['no-warnings'] } },
    THREE,
  ],
  ['ava 6', 'a name filter', { 'ava.config.js': `export default { match: ['one'] }` }, FILTERED],
  [
    'bun',
    'coverage',
    {
      'bunfig.toml': '[test]\ncoverage = true\ncoverageThreshold = 1\npreload = ["./lib.js"]',
      'lib.js': 'globalThis.unused = () => {}',
    },
    { a: ['passed', `${PASSES}; unused.name`] },
  ],
]) {
  testWith(RUNNERS[name].tools, `${name} is judged rightly with ${title} in its config`, () => {
    assertScenarios(RUNNERS[name], table, { files })
  })
}

testWith(RUNNERS.mocha.tools, 'mocha loads the helpers of its spec, and none of its other tests', () => {
  const files = {
    '.mocharc.json': { spec: 'test/*.js' },
    'test/setup.js': 'before(() => (globalThis.isReady = true))',
  }
  const sandbox = project(RUNNERS.mocha, { a: '', b: 'process.exit(1)' }, { files })
  sandbox.write({ 'test/a.test.js': `${RUNNERS.mocha.head}; test('one', () => assert.ok(isReady))` })
  assertStates(run(sandbox, []), { a: 'passed' })
})

testWith(RUNNERS.mocha.tools, 'a late error is not hidden by the failure of another file', () => {
  const late = `test('one', () => { setTimeout(() => { throw new Error('late') }, 300) })`
  assertScenarios(RUNNERS.mocha, { ...THREE, c: ['failed', late] })
})

testWith(RUNNERS.jest.tools, 'a failing teardown leaves no file green', () => {
  const files = {
    'jest.config.json': { globalTeardown: './end.js' },
    'end.js': `module.exports = () => { throw new Error('oops') }`,
  }
  const results = run(project(RUNNERS.jest, { a: PASSES, b: PASSES }, { files }))
  for (const { failure } of [results.a, results.b]) assert.match(failure.message, /oops/)
})

testWith(['node20'], 'the script of a workspace keeps its environment and flags, and builds first', () => {
  const scripts = {
    pretest: 'make-it first > made.log',
    test: 'eslint . && make-it second >> made.log && NODE_OPTIONS="$NODE_OPTIONS -r ./b.cjs" npm run unit',
    unit: 'cross-env MODE=test node -r ./a.cjs --test test/*.test.js',
  }
  const checks = `assert.deepEqual([a, b, process.env.MODE, fs.readFileSync('made.log', 'utf8')], [1, 2, 'test', 'first\\nsecond\\n'])`
  const sandbox = repo({
    'package.json': { workspaces: ['app'] },
    'app/package.json': { scripts },
    'app/a.cjs': 'globalThis.a = 1',
    'app/b.cjs': 'globalThis.b = 2',
    'app/test/a.test.js': `const assert = require('assert'), fs = require('fs'); ${checks}`,
    'node_modules/.bin/make-it': '#!/bin/sh\necho "$1"',
  })
  fs.chmodSync(sandbox.path('node_modules/.bin/make-it'), 0o755)
  assertStates(run(sandbox), { 'app/test/a': 'passed' })
})

testWith(['typescript', 'node20'], 'a test that the script runs compiled is compiled anew', () => {
  const sandbox = repo({
    'package.json': { scripts: { test: 'tsc && node --test dist' } },
    'tsconfig.json': {
      compilerOptions: { outDir: 'dist', module: 'commonjs', noCheck: true },
      include: ['src'],
    },
    '.gitignore': 'dist\n',
    'src/one.ts': 'export const one: number = 1',
    'src/a.test.ts':
      `${NODE.head}; import { one } from './one'; test('one', () => assert.equal(one, 1))`.replace(
        'import assert',
        'import * as assert',
      ),
  })
  assertStates(run(sandbox), { 'src/a': 'passed' })
  assertStates(run(sandbox.write({ 'src/one.ts': 'export const one: number = 2' })), { 'src/a': 'failed' })
})

testWith(['yarn', 'node20'], "Yarn's Plug'n'Play runs the build and the runner", () => {
  const sandbox = folder({
    'package.json': {
      scripts: { pretest: 'node -e "require(\'local\')"', test: 'node --test' },
      dependencies: { local: 'portal:./local' },
    },
    'local/package.json': { name: 'local' },
    'local/index.js': '',
    '.yarnrc.yml':
      'enableNetwork: false\nenableImmutableInstalls: false\nenableGlobalCache: false\nenableTelemetry: false\n',
    'test/a.test.js': `require('node:test')('one', () => { require('local') })`,
  })
  sandbox.exec('yarn', 'install')
  assertStates(run(repo({}, sandbox)), { a: 'passed' })
})

testWith(['node20'], 'a runner that is not installed is named, and never fetched', () => {
  const sandbox = repo({ 'package.json': { scripts: { test: 'npx ava' } }, 'test/a.test.js': PASSES })
  const { a } = run(sandbox)
  assert.equal(a.state, 'no-runner')
  assert.match(a.failure.message, /ava was not found/)
})
