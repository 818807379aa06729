// Asks V8 which functions of the project ran.
const inspector = require('node:inspector')
const { join } = require('node:path')

const { store } = require('./journal.cjs')
const { before } = require('./patch.cjs')
const { isOwn, packageOf, sourceOf } = require('./paths.cjs')
const scripts = require('./scripts.cjs')

/** @import { Taken } from './types.js' */

const session = new inspector.Session()
const send = session.post.bind(session)
/** Set once the project's own code has used the inspector. */
let hasYielded = false

/**
 * The text of each of the project's scripts by its id, with its name in the trace folder.
 *
 * @type {Map<string, { file: string, text: string, name: string, isNative: boolean }>}
 */
const known = new Map()
/**
 * The project's files that Node's own loader has run, and not only a runner's.
 *
 * @type {Set<string>}
 */
const native = new Set()

/**
 * The inspector answers its own thread at once.
 *
 * @param {string} method
 * @param {object} [parameters]
 * @returns {any}
 */
function ask(method, parameters) {
  /** @type {{ error: Error | null, result?: object } | undefined} */
  let answer
  send(method, parameters, (error, result) => (answer = { error, result }))
  if (!answer || answer.error) throw answer?.error ?? new Error(`${method} was not answered`)
  return answer.result
}

/** V8 has one set of counts for all sessions, so leave it to the one that the project opens. */
function giveWay() {
  if (!hasYielded) session.disconnect()
  hasYielded = true
}

/** From now on V8 reports each function once, the first time that it has run. */
function watch() {
  scripts.watch()
  session.connect()
  ask('Profiler.enable')
  ask('Profiler.startPreciseCoverage', { callCount: false, detailed: false })
  before(inspector.Session.prototype, 'post', ([method]) => /^Profiler\./.test(method) && giveWay())
  before(inspector, 'open', giveWay)
}

/**
 * From now on V8 reports a function each time that it has run again. That turns its optimiser off, so it is only
 * for processes whose test files share modules. What has not been taken is lost.
 */
function countCalls() {
  if (!hasYielded) ask('Profiler.startPreciseCoverage', { callCount: true, detailed: false })
}

/**
 * Where the functions that ran start and end. The code that V8 makes up for a class's fields gets an empty range.
 *
 * @param {inspector.Profiler.FunctionCoverage[]} functions
 */
const rangesOf = (functions) =>
  functions
    .filter(({ ranges }) => ranges[0].count > 0)
    .map(({ functionName, ranges: [{ startOffset, endOffset }] }) =>
      /^<\w+>$/.test(functionName) ? [startOffset, startOffset] : [startOffset, endOffset],
    )

/**
 * What has run since the last call, or nothing if the counts are no longer ours.
 *
 * @returns {Taken | undefined}
 */
function take() {
  if (hasYielded) return undefined
  /** @type {Taken} */
  const taken = { scripts: [], loaded: new Set(), opaque: new Set(), packages: new Set() }
  let isDebugging = false
  /** @param {string} scriptId */
  const askForText = (scriptId) => {
    // This takes tens of milliseconds, so it is the last resort.
    if (!isDebugging) ask('Debugger.enable')
    isDebugging = true
    return /** @type {string} */ (ask('Debugger.getScriptSource', { scriptId }).scriptSource)
  }
  /** @type {inspector.Profiler.ScriptCoverage[]} */
  const result = ask('Profiler.takePreciseCoverage').result
  for (const { scriptId, url, functions } of result) {
    const { file, query } = sourceOf(url) ?? {}
    if (!file || file.startsWith(__dirname)) continue
    if (!isOwn(file)) {
      const installed = packageOf(file)
      if (installed && installed.name !== 'probity-impact-reporter')
        taken.packages.add(join(installed.folder, 'package.json'))
      continue
    }
    const [{ functionName, ranges }] = functions
    const isLoad = functionName === '' && ranges[0].startOffset === 0 && ranges[0].count > 0
    if (isLoad) taken.loaded.add(file)
    // Vite makes a module of a file's text or address, as in `./fee.js?raw`.
    if (query && /(^|&)(raw|url|inline|worker|sharedworker)(&|$)/.test(query)) {
      taken.opaque.add(file)
      continue
    }
    let script = known.get(scriptId)
    if (!script) {
      const found = scripts.textOf(file, isLoad ? ranges[0].endOffset : undefined)
      const { text, isNative } = found ?? { text: askForText(scriptId), isNative: true }
      script = { file, text, name: store(text), isNative }
      known.set(scriptId, script)
    }
    if (script.isNative) native.add(file)
    taken.scripts.push({ file, text: script.name, ran: rangesOf(functions) })
  }
  if (isDebugging) ask('Debugger.disable')
  // V8 says nothing of a script that did not compile, or that it had reported before.
  for (const file of scripts.forget()) if (!taken.loaded.has(file)) taken.opaque.add(file)
  return taken
}

/**
 * The project's files whose scripts hold `text`. Only scripts that have been taken are known.
 *
 * @param {string} text
 */
const filesWith = (text) => [...known.values()].filter((it) => it.text.includes(text)).map(({ file }) => file)

/** Lets go of the texts of the scripts that a runner compiled, when none of them will run again. */
function forgetScripts() {
  for (const [id, { isNative }] of known) if (!isNative) known.delete(id)
}

module.exports = { countCalls, filesWith, forgetScripts, native, take, watch }
