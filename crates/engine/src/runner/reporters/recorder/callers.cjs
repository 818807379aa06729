// Tells from the stack on whose behalf Node is being called. A loader that reads a module's source, or a runner
// that searches for tests, does not make those files the data of a test.
const { REPORTERS, isOwn, packageOf, real, sourceOf } = require('./paths.cjs')

const FRAMES = 150
const NODE_LOADERS = /^node:internal\/(modules|source_map)\//
/** Packages that find, read and compile modules, or show their source in errors. */
const LOADERS =
  /^(jest-(runtime|resolve|message-util|haste-map|config)|@jest\/transform|ts-jest|babel-jest|vite-node|tsx|ts-node|pirates|@babel\/register|(@cspotcode\/)?source-map-support)$/
/** Packages that run tests, or that start the runner. */
const RUNNERS =
  /^(vitest|@vitest\/.*|tinypool|jest|jest-.*|@jest\/.*|mocha|npm|pnpm|yarn|@yarnpkg\/.*|corepack|cross-env)$/

/**
 * The stack above the recorder, innermost call first.
 *
 * @param {number} limit
 * @returns {NodeJS.CallSite[]}
 */
function frames(limit) {
  const { prepareStackTrace, stackTraceLimit } = Error
  try {
    Error.prepareStackTrace = (_error, sites) => sites
    Error.stackTraceLimit = limit
    const sites = /** @type {NodeJS.CallSite[]} */ (/** @type {unknown} */ (new Error().stack))
    return sites.filter((site) => site.getFileName()?.startsWith(__dirname) === false)
  } catch {
    // `Error` is frozen, or this is a call from within another `prepareStackTrace`.
    return []
  } finally {
    Reflect.set(Error, 'prepareStackTrace', prepareStackTrace)
    Reflect.set(Error, 'stackTraceLimit', stackTraceLimit)
  }
}

/** @typedef {'project' | 'loader' | 'runner' | 'library' | 'node'} Party */

/** @type {Map<string, Party>} */
const parties = new Map()

/**
 * @param {string} script
 * @returns {Party}
 */
function classify(script) {
  if (NODE_LOADERS.test(script)) return 'loader'
  if (script.startsWith('node:')) return script.startsWith('node:internal/test_runner/') ? 'runner' : 'node'
  const file = sourceOf(script) ?? ''
  if (isOwn(file)) return 'project'
  if (/[\\/]\.pnp\.[\w.]+$/.test(file)) return 'loader'
  const name = packageOf(file)?.name ?? ''
  // Our reporters look at test files on the runner's behalf.
  if (LOADERS.test(name) || name === REPORTERS) return 'loader'
  // Vite is a part of Vitest in its main process, but a test may also use it as a library.
  const isVitest = name === 'vite' && packageOf(real(process.argv[1] ?? ''))?.name === 'vitest'
  return isVitest || RUNNERS.test(name) || /[\\/]\.yarn[\\/]releases[\\/]/.test(file) ? 'runner' : 'library'
}

/** @param {NodeJS.CallSite} site */
function partyOf(site) {
  const script = /** @type {string} */ (site.getFileName())
  if (!parties.has(script)) parties.set(script, classify(script))
  return /** @type {Party} */ (parties.get(script))
}

/**
 * Whether this is a module's top-level code. A loader runs that, but what it does is its own affair.
 *
 * @param {any} site
 */
const isTopLevel = (site) =>
  site.getEnclosingLineNumber() === 1 && [null, 'Object.<anonymous>'].includes(site.getFunctionName())

/**
 * For whom the current call is made. It is `library` if the stack does not go back far enough to tell.
 *
 * @returns {Exclude<Party, 'node'>}
 */
function client() {
  let isRunner = false
  for (const site of frames(FRAMES)) {
    const party = partyOf(site)
    if (party === 'project' || party === 'loader') return party
    if (party === 'library' && !isRunner && isTopLevel(site)) return 'project'
    // A runner's spy may stand between the project and Node, so look further.
    isRunner ||= party === 'runner'
  }
  return isRunner ? 'runner' : 'library'
}

/** The nearest caller outside Node's own functions, and the packages that only pass calls on to those. */
function caller() {
  for (const site of frames(12)) {
    const [party, script] = [partyOf(site), /** @type {string} */ (site.getFileName())]
    const name = packageOf(script)?.name
    if (party !== 'node' && name !== 'graceful-fs' && name !== 'cross-spawn') return { party, script, name }
  }
  return undefined
}

module.exports = { caller, client }
