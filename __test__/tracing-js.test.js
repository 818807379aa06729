// What the recorder sees of JavaScript tests, under each real runner. A project runs once, and then each edit is
// made and undone in turn, to see which passes it ends.
import assert from 'node:assert/strict'
import { existsSync } from 'node:fs'
import path from 'node:path'
import { describe } from 'node:test'

import { provision } from '../scripts/tools/index.js'
import { repo, succeeded } from './helpers/sandbox.js'
import { testWith } from './helpers/tools.js'

const MODULES = { type: 'module', head: (name, from) => `import * as ${name} from '${from}'\n` }
const COMMONJS = { type: 'commonjs', head: (name, from) => `const ${name} = require('${from}')\n` }
const NODE = { ...MODULES, script: 'node --test', from: 'node:test' }
const VITEST = { ...MODULES, script: 'vitest', from: 'vitest', tools: ['vitest', 'node20'] }
const NEWEST_VITEST = { ...VITEST, tools: ['newestVitest', 'node22'] }
const JEST = { ...COMMONJS, script: 'jest --runInBand', tools: ['jest', 'node22'] }
const MOCHA = { ...COMMONJS, script: 'mocha', tools: ['mocha', 'node20'] }

/** A module of functions that each return their own name. */
function shop({ type }, ...names) {
  const functions = names.map((name) => `function ${name}() {\n  return '${name}!'\n}\n`).join('')
  return `// Prices in € 🛒\n${functions}${type === 'module' ? 'export' : 'module.exports ='} { ${names} }\n`
}
/** The edit that changes the body of a function of `shop`. */
const body = (name, file = 'src/shop.js') => [file, `'${name}!'`, `'${name}?'`]
/** An expression for `text` that only a run can tell the value of. */
const hidden = (text) => `atob('${btoa(text)}')`
/** A module that calls `fee` while it loads. */
const table = (runner) => `${runner.head('shop', './shop.js')}const prices = [shop.fee()]\n`
/** A test that makes `call` in `src/typed.ts`. */
const calling = (call) => [`typed.${call}`, `import * as typed from '../src/typed.ts'`]

/**
 * A project whose tests have all passed. Each test is the body of an async function, or a pair of that and the
 * code ahead of it. It may use `assert`, `fs`, `shop`, `child` and `threads`.
 */
function passing(runner, tests, files = {}) {
  const { type, head, script, from, tools = [] } = runner
  const modules = { assert: 'node:assert', fs: 'node:fs', child: 'node:child_process' }
  const imports = Object.entries({ ...modules, threads: 'node:worker_threads', shop: '../src/shop.js' })
  const written = Object.entries(tests).map(([name, test]) => {
    const [code, ahead = ''] = [test].flat()
    const used = imports.filter(([local]) => new RegExp(`\\b${local}[.[]`).test(`${ahead} ${code}`))
    const heads = used.map(([local, module]) => head(local, module)).join('')
    const declarer = from ? `import { it${from === 'vitest' ? ', vi' : ''} } from '${from}'\n` : ''
    return [`test/${name}.test.js`, `${declarer}${heads}${ahead}\nit('works', async () => {\n  ${code}\n})\n`]
  })
  const project = repo({
    '.gitignore': '.env\nout\n',
    'package.json': { type, scripts: { test: script } },
    'src/shop.js': shop(runner, 'fee', 'tax', 'tip', 'rate'),
    ...Object.fromEntries(written),
    ...files,
  })
  if (tools.length > 1) project.symlink('node_modules', path.join(provision(tools[0]).folder, 'node_modules'))
  // The files of a process that crashes are run again in parts, and may pass then.
  assert.doesNotMatch(succeeded(project.cli(['run', '--all', '--verbose'])).stderr, /FATAL ERROR/)
  return project
}

/**
 * The names of the tests whose passes end with an edit. That is a file, a text in it or `null` to write it whole,
 * and the new text.
 */
function staleAfter(project, [file, from, to]) {
  const original = existsSync(project.path(file)) ? project.read(file) : null
  assert.ok(from === null || original.includes(from), `${file} has ${from}`)
  project.write({ [file]: from === null ? to : original.replace(from, to) })
  const { tests } = JSON.parse(project.cli(['check', '--json']).stdout)
  project.write({ [file]: original })
  const stale = tests.filter(({ state }) => state !== 'passed')
  return stale
    .map((test) => path.basename(test.path).split('.')[0])
    .toSorted()
    .join(' ')
}

describe('a pass ends with a function that its file entered', () => {
  const inOneWorker = '--no-file-parallelism'
  const runners = {
    'node 20': { ...NODE, tools: ['node20'] },
    'node 22': { ...NODE, tools: ['node22'] },
    'vitest 1': { ...VITEST, tools: ['oldRunners', 'node20'] },
    'vitest 3': VITEST,
    'vitest 3 in vm threads': { ...VITEST, script: `vitest --pool=vmThreads ${inOneWorker}` },
    'vitest 3 without isolation': { ...VITEST, script: `vitest --no-isolate ${inOneWorker}` },
    'vitest 5 in threads': { ...NEWEST_VITEST, script: 'vitest --pool=threads' },
    'vitest 5 in vm forks': { ...NEWEST_VITEST, script: `vitest --pool=vmForks ${inOneWorker}` },
    'jest in band': JEST,
    'jest in workers': { ...JEST, script: 'jest --maxWorkers=2 --no-cache' },
    mocha: MOCHA,
    'mocha with ES modules': { ...MOCHA, ...MODULES },
  }
  for (const [name, runner] of Object.entries(runners)) {
    testWith(runner.tools, name, () => {
      const busy = 'for (let round = 0; round < 1e6; round++) shop.fee()'
      const project = passing(runner, { a: busy, b: 'shop.tax()', c: busy })
      assert.equal(staleAfter(project, body('fee')), 'a c')
      assert.equal(staleAfter(project, body('tax')), 'b')
    })
  }
})

testWith(MOCHA.tools, 'many short files in one process are still told apart', () => {
  const names = [...'abcdefghijklmnop']
  const project = passing(
    MOCHA,
    Object.fromEntries(names.map((name, at) => [name, at % 3 ? 'shop.tax()' : 'shop.fee()'])),
  )
  assert.equal(staleAfter(project, body('fee')), 'a d g j m p')
})

testWith(JEST.tools, 'the memory of a file that has ended is freed', () => {
  const large = ['shop.fee(list, [{}])', 'const list = new Array(6e6).fill(0.5)']
  const tests = Object.fromEntries([...'abcdefghijkl'].map((name) => [name, large]))
  const script = 'NODE_OPTIONS=--max-old-space-size=400 jest --runInBand'
  const project = passing({ ...JEST, script }, { ...tests, z: 'shop.tax()' })
  assert.equal(staleAfter(project, body('tax')), 'z')
})

testWith(VITEST.tools, 'a file that Vite imports as text counts as a whole', () => {
  const project = passing(VITEST, { text: ['', `import '../src/shop.js?raw'`], plain: 'shop.fee()' })
  assert.equal(staleAfter(project, ['src/shop.js', 'Prices', 'Costs']), 'text')
})

describe('what a test reads and starts counts for it', () => {
  for (const [name, runner] of Object.entries({
    node: { ...NODE, tools: ['node22'] },
    vitest: VITEST,
    jest: JEST,
    mocha: MOCHA,
  })) {
    testWith(runner.tools, name, () => {
      const cli = hidden('./src/cli.js')
      const project = passing(
        runner,
        {
          plain: `shop.rate(); assert.ok(!/PROBITY_IMPACT_TRACE|start.cjs/.test(JSON.stringify([process.env, process.execArgv])))`,
          taxes: 'shop.tax()',
          reads: `await fs.promises.readFile(${hidden('out/a.txt')}); await fs.createReadStream(${hidden('out/b.txt')}).toArray()`,
          looks: `fs.readdirSync(${hidden('pages')}); fs.existsSync(${hidden('lock.js')}); fs.statSync(${hidden('out/c.txt')})`,
          ignored: `fs.mkdirSync('out', { recursive: true }); fs.readFileSync(${hidden('out/built.txt')})`,
          text: `assert.match(String(shop.tip), /tip/); assert.match(String(fs.readFileSync), /^function readFileSync\\(path/)`,
          child: `child.execFileSync(process.execPath, [${cli}], { env: {} })`,
          shell: `await new Promise((end) => child.exec('node ' + ${cli}, end))`,
          thread: `await new Promise((end) => new threads.Worker(${cli}).on('exit', end))`,
          killed: `shop.rate(); child.spawnSync(process.execPath, ['-e', 'process.kill(process.pid, 9)'])`,
          foreign: `shop.rate(); child.execSync('node -v && git --version')`,
        },
        {
          'src/cli.js': `${runner.head('shop', './shop.js')}const LIMIT = 1\nprocess.on('exit', () => shop.fee(LIMIT))\n`,
          'out/a.txt': '',
          'out/b.txt': '',
          'out/c.txt': '',
          'pages/a.js': '',
          'out/built.txt': '',
        },
      )
      const among = (names, edit) =>
        staleAfter(project, edit)
          .split(' ')
          .filter((test) => names.includes(test))
          .join(' ')
      assert.equal(staleAfter(project, body('tax')), 'foreign killed taxes text')
      assert.equal(staleAfter(project, body('fee')), 'child foreign killed shell text thread')
      assert.equal(among(['child', 'plain'], ['src/cli.js', 'LIMIT = 1', 'LIMIT = 2']), 'child')
      const files = {
        'out/a.txt': 'reads',
        'out/b.txt': 'reads',
        'out/c.txt': 'looks',
        'pages/b.js': 'looks',
        'lock.js': 'looks',
        'out/built.txt': 'ignored',
      }
      for (const [file, test] of Object.entries(files))
        assert.equal(among(['plain', 'reads', 'looks', 'ignored'], [file, null, 'new']), test, file)
    })
  }
})

describe('work that is done once counts for each file that depends on it', () => {
  testWith(MOCHA.tools, 'mocha', () => {
    const lazy = `require('../src/table.js')`
    const project = passing(
      { ...MOCHA, script: 'mocha --require ./setup.js' },
      { a: lazy, b: lazy, c: ['shop.tax()', 'before(() => shop.tip())'] },
      { 'src/table.js': table(MOCHA), 'setup.js': `require('./src/shop.js').rate()\n` },
    )
    assert.match(staleAfter(project, body('fee')), /^a b/)
    assert.equal(staleAfter(project, body('tip')), 'a b c')
    assert.equal(staleAfter(project, body('rate')), 'a b c')
    assert.equal(staleAfter(project, body('tax')), 'c')
    assert.equal(staleAfter(project, ['test/a.test.js', 'it(', `it('is new', () => {})\nit(`]), 'a')
  })

  testWith(VITEST.tools, 'vitest', () => {
    const eager = ['', `import '../src/table.js'`]
    const project = passing(
      VITEST,
      { a: eager, b: eager, c: 'shop.tax()' },
      {
        'src/table.js': table(VITEST),
        'setup.js': `import { tip } from './src/shop.js'\nexport default () => void tip()\n`,
        'limit.js': shop(VITEST, 'limit'),
        'vitest.config.js': `import { limit } from './limit.js'
          export default { test: { isolate: false, fileParallelism: false, globalSetup: 'setup.js', env: { LIMIT: limit() } } }`,
      },
    )
    assert.match(staleAfter(project, body('fee')), /^a b/)
    assert.equal(staleAfter(project, body('tip')), 'a b c')
    assert.equal(staleAfter(project, body('limit', 'limit.js')), 'a b c')
    assert.equal(staleAfter(project, body('tax')), 'c')
  })

  testWith(JEST.tools, 'jest', () => {
    const environment = `const { TestEnvironment } = require('jest-environment-node')
      module.exports = class extends TestEnvironment { async setup() { await super.setup(); require('./src/shop.js').tip() } }`
    const project = passing(
      { ...JEST, script: 'jest --runInBand --env=./environment.js' },
      { a: 'shop.fee(); jest.resetModules(); require("../src/shop.js").tax()', b: 'shop.rate()' },
      { 'environment.js': environment },
    )
    assert.equal(staleAfter(project, body('tip')), 'a b')
    assert.equal(staleAfter(project, body('fee')), 'a')
    assert.equal(staleAfter(project, body('tax')), 'a')
  })
})

describe('a mocked module counts as a whole, and a mocked disk or clock hides nothing', () => {
  for (const [name, runner, mocks] of [
    ['vitest 3', VITEST, 'vi'],
    ['vitest 5', NEWEST_VITEST, 'vi'],
    ['jest', JEST, 'jest'],
  ]) {
    testWith(runner.tools, name, () => {
      const load = runner.type === 'module' ? 'await import' : 'require'
      const project = passing(runner, {
        automatic: [`${load}('../src/shop.js')`, `${mocks}.mock('../src/shop.js')`],
        factory: [`${load}('../src/shop.js')`, `${mocks}.mock('../src/shop.js', () => ({}))`],
        faked: [`${mocks}.useFakeTimers(); shop.fee()`, `${mocks}.mock('node:fs')`],
        plain: 'shop.tax()',
      })
      assert.equal(staleAfter(project, body('fee')), 'automatic factory faked')
      assert.equal(staleAfter(project, body('tax')), 'automatic factory plain')
    })
  }
})

testWith(['node22'], 'types that Node strips do not move the functions', () => {
  const source = `export const fee = (sign: '€' | '🛒'): string => 'fee!' as string\nexport const tax = <T,>(_?: T) => 'tax!'\n`
  const project = passing(NODE, { a: calling(`fee('€')`), b: calling('tax()') }, { 'src/typed.ts': source })
  assert.equal(staleAfter(project, body('fee', 'src/typed.ts')), 'a')
})

testWith(['node22'], "a test's own use of V8's coverage works, and leaves it without a record", () => {
  const project = passing(NODE, {
    plain: 'shop.tax()',
    session: `const session = new (await import('node:inspector/promises')).Session()
      session.connect()
      await session.post('Profiler.enable')
      await session.post('Profiler.startPreciseCoverage', { callCount: true })
      shop.fee(), shop.fee()
      const { result } = await session.post('Profiler.takePreciseCoverage')
      const { functions } = result.find(({ url }) => url.endsWith('shop.js'))
      assert.equal(functions.find(({ functionName }) => functionName === 'fee').ranges[0].count, 2)`,
    child: `shop.fee()
      child.execFileSync(process.execPath, ['src/shop.js'], { env: { NODE_V8_COVERAGE: 'out' } })
      assert.match(fs.readFileSync('out/' + fs.readdirSync('out')[0], 'utf8'), /shop\\.js/)`,
  })
  assert.equal(staleAfter(project, body('tax')), 'child plain session')
})

testWith(['node22'], 'the options in an environment file still apply', () => {
  const project = passing(
    { ...NODE, script: 'node --env-file=.env --test' },
    { a: `assert.equal(process.env.NODE_OPTIONS, '--no-deprecation')` },
    { '.env': 'NODE_OPTIONS=--no-deprecation\n' },
  )
  assert.equal(JSON.parse(project.cli(['check', '--json']).stdout).ok, true)
})
