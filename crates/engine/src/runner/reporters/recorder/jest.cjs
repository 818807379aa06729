// Tells when a test file begins and ends in Jest, which makes one `Runtime` for each.
const Module = require('node:module')

const counts = require('./counts.cjs')
const coverage = require('./coverage.cjs')
const functionText = require('./function-text.cjs')
const { attempt, write } = require('./journal.cjs')
const { after, afterSettling, before, intercept } = require('./patch.cjs')
const { isOwn, packageOf } = require('./paths.cjs')
const scripts = require('./scripts.cjs')
const work = require('./work.cjs')

/** @import { Scope, Used } from './types.js' */

/** The runtimes that have begun. */
const seen = new WeakSet()
/**
 * The runtime of the file that is running.
 *
 * @type {object | undefined}
 */
let running

/**
 * Code outside the sandbox, such as an environment or a transformer, serves one file after another, and V8 only
 * reports its first call.
 *
 * @param {Used} used
 * @param {Scope} scope
 */
function divide(used, scope) {
  const common = used.scripts.filter((script) => coverage.native.has(script))
  return [{ ...work.own, scripts: common, loaded: common.map(({ file }) => file) }, work.join(used, scope)]
}

/** @param {any} runtime */
function begin(runtime) {
  if (seen.has(runtime)) return
  seen.add(runtime)
  const { _config: config, _testPath: file, _environment: environment } = runtime
  if (running) throw new Error('two files ran in one process at once')
  // Little happens between two files, and a take is slow.
  if (scripts.hooks.padding === '') work.turnTo(work.fileScope(file))
  else work.adopt(work.fileScope(file))
  running = runtime
  // Jest would take what V8 keeps of the file for a leak.
  if (config.detectLeaks) counts.giveWay()
  scripts.hooks.padding += '\n'
  functionText.watch(environment.global)
  // Jest also calls this if the file failed to load.
  afterSettling(environment, 'teardown', () => {
    running = undefined
    work.turnTo(work.own)
    coverage.forgetScripts()
    counts.release()
  })
}

/** @param {any} Runtime */
function watchRuntime({ prototype }) {
  // No test or setup file runs before one of these.
  for (const name of ['requireInternalModule', 'requireModule', 'unstable_importModule'])
    before(prototype, name, (_args, runtime) => begin(runtime))
  // An automatic mock takes the shape of its module, and of those whose exports that one passes on.
  intercept(prototype, '_generateMock', {
    apply(original, self, args) {
      const earlier = scripts.compiled.length
      try {
        return Reflect.apply(original, self, args)
      } finally {
        attempt(() => scripts.compiled.slice(earlier).forEach(({ file }) => work.note('read', file)))
      }
    },
  })
}

/**
 * A module that is mocked with a factory is never loaded, but must exist.
 *
 * @param {any} Resolver
 */
function watchResolver({ prototype }) {
  for (const name of ['resolveModule', 'resolveStubModuleName'].flatMap((each) => [each, `${each}Async`]))
    afterSettling(
      prototype,
      name,
      (file) => running && typeof file === 'string' && isOwn(file) && work.note('handled', file),
    )
}

function watch() {
  work.hooks.divide = divide
  after(Module.prototype, 'load', (_result, [file], { exports }) => {
    const name = /[\\/]build[\\/]index\.js$/.test(file) && packageOf(file)?.name
    if (name === 'jest-runtime') watchRuntime(exports.default ?? exports)
    if (name === 'jest-resolve') watchResolver(exports.default ?? exports)
  })
}

/**
 * Called by the reporter. One project may run a file's tests, and another check it with a runner that we cannot see.
 *
 * @param {string} file
 * @param {string} runner The path of the module that runs it.
 */
function expect(file, runner) {
  if (packageOf(runner)?.name !== 'jest-runner')
    attempt(() => write([{ ...work.fileScope(file), gap: 'has a custom runner' }]))
}

module.exports = { expect, watch }
