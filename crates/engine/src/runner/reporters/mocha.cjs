// Loaded by `--require`, to choose the files and watch them load. It then makes itself the reporter.
const { readFileSync } = require('node:fs')
const { createRequire } = require('node:module')
const path = require('node:path')

const {
  done,
  emit,
  failed,
  files,
  isRecording,
  isWanted,
  list,
  milliseconds,
  nameFilter,
  narrow,
  order,
  real,
} = require('./events.cjs')

const recorder = isRecording ? require('./recorder/mocha.cjs') : undefined

/** @import { Mocha as Api, Thrown } from './runners.js' */

const loaded = createRequire(real(process.argv[1]))('mocha')
/** @type {{ prototype: Api.Instance }} */
const Mocha = loaded.default ?? loaded
const DECLARES_TESTS = /^\s*(describe|context|suite|it|specify|test)\s*[(.]/m

/**
 * A file of the spec that is there for its root hooks or globals.
 *
 * @param {string} file
 */
const isHelper = (file) =>
  !/[._-](test|spec)\.\w+$/.test(file) && !DECLARES_TESTS.test(readFileSync(file, 'utf8'))

/**
 * Loads the wanted files and the helpers among those that Mocha found, one by one and in its order.
 *
 * @param {Api.Instance} mocha
 * @returns {Generator<void>} It yields whenever `mocha.files` are to be loaded.
 */
function* loading(mocha) {
  // A test may run a Mocha of its own.
  Object.assign(Mocha.prototype, { loadFiles, loadFilesAsync })
  const setup = [mocha.options.file ?? []].flat().map((file) => real(path.resolve(file)))
  const found = [...new Set(mocha.files.map((file) => real(path.resolve(file))))]
  /** @param {string} file */
  const isSetup = (file) => setup.includes(file) || isHelper(file)
  if (files.length === 0)
    list([{ files: found.filter((file) => !isSetup(file)), setup: found.filter(isSetup) }])
  const helpers = found.filter((file) => !isWanted(file) && isSetup(file))
  chosen = order.isForced ? files : narrow(found)
  const loads = order.isForced
    ? [...helpers, ...files]
    : found.filter((file) => isWanted(file) || helpers.includes(file))
  hasOtherFiles = found.length > loads.length
  mocha.suite.bail(false)
  Object.assign(mocha.options, { bail: false, dryRun: false, failZero: false })
  recorder?.start(loads.filter(isWanted))
  for (const file of loads) {
    recorder?.load(file)
    if (isWanted(file)) emit('start', { file })
    mocha.files = [file]
    try {
      yield
    } catch (error) {
      if (isWanted(file)) emit('error', { file, ...failed(error, 'load') })
      throw error
    }
    if (isWanted(file)) emit('wait', { file })
  }
  mocha.files = loads
}

/** The wanted files that Mocha is to run. */
let chosen = files
let hasOtherFiles = false
const { loadFiles, loadFilesAsync, run } = Mocha.prototype

Mocha.prototype.loadFilesAsync = async function (...options) {
  const steps = loading(this)
  while (!steps.next().done) await loadFilesAsync.apply(this, options).catch((error) => steps.throw(error))
}

// Old versions load files this way, and so does a script that starts Mocha through its API.
Mocha.prototype.loadFiles = function (callback) {
  const steps = loading(this)
  while (!steps.next().done) {
    try {
      loadFiles.call(this)
    } catch (error) {
      steps.throw(error)
    }
  }
  callback?.()
}

Mocha.prototype.run = function (...options) {
  Mocha.prototype.run = run
  this.reporter(module.exports)
  return run.apply(this, options)
}

// A test's child process must not load this again.
process.execArgv = process.execArgv.filter(
  (flag, at, all) => ![flag, all[at + 1] ?? ''].map(real).includes(__filename),
)

/**
 * @param {Api.Suite} suite
 * @returns {Generator<Api.Test>}
 */
function* testsOf(suite) {
  yield* suite.tests
  for (const inner of suite.suites) yield* testsOf(inner)
}

/** @param {Api.Test} test */
function describe(test) {
  return {
    file: test.file,
    name: test.title,
    suites: test.titlePath().slice(0, -1),
    ms: milliseconds(test.duration),
  }
}

/** Some versions of Mocha swallow these. One that a test listens for is not unhandled. */
function watchRejections() {
  const seen = new WeakSet()
  process.prependListener('unhandledRejection', (/** @type {Thrown} */ reason, promise) => {
    const isExpected = seen.has(promise) || process.listenerCount('unhandledRejection') > listeners
    if (promise instanceof Promise) seen.add(promise)
    if (!isExpected) emit('error', failed(`Unhandled rejection: ${reason?.stack ?? reason}`, 'error'))
  })
  const listeners = process.listenerCount('unhandledRejection')
}

module.exports = class Reporter {
  /**
   * The tests of each file that have yet to end.
   *
   * @type {Map<string, Set<Api.Test>>}
   */
  #waiting = new Map()
  /** @type {Set<string>} */
  #started = new Set()

  /**
   * @param {Api.Runner} runner
   * @param {{ grep?: RegExp | string, invert?: boolean }} options
   */
  constructor(runner, { grep, invert }) {
    const declaring = new Set([...testsOf(runner.suite)].map(({ file }) => real(file)))
    recorder?.watch(runner, real)
    this.#noteFocus(runner.suite)
    // By then Mocha has dropped the tests that an `.only` leaves out.
    runner.on('start', () => {
      const tests = [...testsOf(runner.suite)]
      const remaining = new Set(tests.map(({ file }) => real(file)))
      for (const file of chosen) {
        if (!declaring.has(file) && (hasOtherFiles || declaring.size > 0)) emit('no-tests', { file })
        else if (remaining.has(file) || !declaring.has(file)) this.#waiting.set(file, new Set())
      }
      for (const test of tests) {
        const isNamed = grep && test.fullTitle().search(grep) >= 0
        if (grep && isNamed === Boolean(invert)) {
          nameFilter(test.file, grep, Boolean(invert))
          emit('case', { ...describe(test), status: 'skipped' })
        } else this.#waiting.get(real(test.file))?.add(test)
      }
      watchRejections()
    })
    for (const event of ['suite', 'test'])
      runner.on(event, ({ parent }) => parent?.root && this.#endFinished())
    for (const event of ['suite', 'test', 'hook']) runner.on(event, ({ file }) => this.#start(file))
    runner.on('pass', (test) => emit('case', { ...describe(test), status: 'passed' }))
    runner.on('pending', (test) => emit('case', { ...describe(test), status: 'skipped' }))
    runner.on('fail', (test, error) => this.#fail(test, error))
    runner.on('test end', (test) => this.#waiting.get(real(test.file))?.delete(test.retriedTest?.() ?? test))
    runner.on('end', () => {
      this.#endFinished()
      done()
    })
  }

  /** @param {string} file */
  #start(file) {
    if (!this.#waiting.has(real(file)) || this.#started.has(real(file))) return
    this.#started.add(real(file))
    emit('start', { file })
  }

  #endFinished() {
    for (const [file, tests] of this.#waiting) {
      if (tests.size > 0) continue
      this.#waiting.delete(file)
      emit('end', { file })
    }
  }

  /** @param {Api.Suite} suite */
  #noteFocus(suite) {
    for (const { file } of [...(suite._onlyTests ?? []), ...(suite._onlySuites ?? [])]) {
      emit('filtered', { file, reason: 'A focused test (`.only`) leaves the others out. Remove the focus.' })
    }
    for (const inner of suite.suites) this.#noteFocus(inner)
  }

  /**
   * @param {Api.Test} test
   * @param {Thrown} error
   */
  #fail(test, error) {
    const details = failed(error)
    // Mocha blames whichever test is running for what another file left behind.
    if (error?.uncaught && files.length > 1 && !details.stack.includes(test.file)) {
      emit('error', failed(details.stack))
    }
    if (test.type === 'test' && test.file) emit('case', { ...describe(test), status: 'failed', ...details })
    else emit('error', { file: test.file, ...details })
  }
}
