// Tells from the stack on whose behalf Node is being called. A loader that reads a module's source, or a runner
// that searches for tests, does not make those files the data of a test.
const { REPORTERS, isOwn, packageOf, real, sourceOf } = require('./paths.cjs')

/** How many calls to look at. Each takes time, and the first few mostly tell. */
const DEPTHS = [16, 40, 150]
const SCRIPT_IN_TEXT = /^ +at (?:async )?(?:.*? \()?(.*?)(?::\d+:\d+)?\)?$/gm
const NODE_LOADERS = /^node:internal\/(modules|source_map)\//
/** Packages that find, read and compile modules, or show their source in errors. */
const LOADERS =
  /^(jest-(runtime|resolve|message-util|haste-map|config)|@jest\/transform|ts-jest|babel-jest|vite-node|tsx|ts-node|pirates|@babel\/register|(@cspotcode\/)?source-map-support)$/
/** Packages that run tests, or that start the runner. */
const RUNNERS =
  /^(vitest|@vitest\/.*|tinypool|jest|jest-.*|@jest\/.*|mocha|npm|pnpm|yarn|@yarnpkg\/.*|corepack|cross-env)$/

/**
 * The innermost calls of the stack. V8 only gives them as text while it formats another stack.
 *
 * @param {number} limit
 * @returns {NodeJS.CallSite[] | string | undefined}
 */
function frames(limit) {
  const { prepareStackTrace, stackTraceLimit } = Error
  // These fail without an error if `Error` is frozen.
  Reflect.set(
    Error,
    'prepareStackTrace',
    (/** @type {Error} */ _error, /** @type {unknown} */ sites) => sites,
  )
  Reflect.set(Error, 'stackTraceLimit', limit)
  try {
    return new Error().stack
  } finally {
    Reflect.set(Error, 'prepareStackTrace', prepareStackTrace)
    Reflect.set(Error, 'stackTraceLimit', stackTraceLimit)
  }
}

/**
 * The calls above the recorder, innermost first.
 *
 * @returns {Generator<{ script: string, site?: NodeJS.CallSite }>}
 */
function* stack() {
  let seen = 0
  for (const depth of DEPTHS) {
    const sites = frames(depth) ?? []
    const calls =
      typeof sites === 'string'
        ? [...sites.matchAll(SCRIPT_IN_TEXT)].map(([, script]) => ({ script }))
        : sites.map((site) => ({ script: site.getFileName() ?? '', site }))
    yield* calls.slice(seen).filter(({ script }) => script && !script.startsWith(__dirname))
    if (calls.length < depth) return
    seen = calls.length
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
  // Yarn's Plug'n'Play stands in for all of `node:fs`, whoever calls it.
  if (/[\\/]\.pnp\.[\w.]+$/.test(file)) return 'node'
  const name = packageOf(file)?.name ?? ''
  // Our reporters look at test files on the runner's behalf.
  if (LOADERS.test(name) || name === REPORTERS) return 'loader'
  // Vite is a part of Vitest in its main process, but a test may also use it as a library.
  const isVitest = name === 'vite' && packageOf(real(process.argv[1] ?? ''))?.name === 'vitest'
  return isVitest || RUNNERS.test(name) || /[\\/]\.yarn[\\/]releases[\\/]/.test(file) ? 'runner' : 'library'
}

/** @param {string} script */
function partyOf(script) {
  if (!parties.has(script)) parties.set(script, classify(script))
  return /** @type {Party} */ (parties.get(script))
}

/**
 * Whether this is a module's top-level code. A loader runs that, but what it does is its own affair.
 *
 * @param {any} site
 */
const isTopLevel = (site) =>
  site?.getEnclosingLineNumber() === 1 && [null, 'Object.<anonymous>'].includes(site.getFunctionName())

/**
 * For whom the current call is made. It is `library` if the stack does not go back far enough to tell.
 *
 * @returns {Exclude<Party, 'node'>}
 */
function client() {
  let isRunner = false
  for (const { script, site } of stack()) {
    const party = partyOf(script)
    if (party === 'project' || party === 'loader') return party
    if (party === 'library' && !isRunner && isTopLevel(site)) return 'project'
    // A runner's spy may stand between the project and Node, so look further.
    isRunner ||= party === 'runner'
  }
  return isRunner ? 'runner' : 'library'
}

/** The nearest caller outside Node's own functions, and the packages that only pass calls on to those. */
function caller() {
  for (const { script } of stack()) {
    const [party, name] = [partyOf(script), packageOf(script)?.name]
    if (party !== 'node' && name !== 'graceful-fs' && name !== 'cross-spawn') return { party, script, name }
  }
  return undefined
}

module.exports = { caller, client }
