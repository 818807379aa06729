// Picks the project's functions from V8's counts, and stores the texts that their ranges refer to.
const { join } = require('node:path')

const counts = require('./counts.cjs')
const { store } = require('./journal.cjs')
const { REPORTERS, isOwn, packageOf, sourceOf } = require('./paths.cjs')
const scripts = require('./scripts.cjs')

/** @import { Taken } from './types.js' */

/** What Vite makes of a file's text or address, as for `./fee.js?raw`. The script has the plain file's name. */
const DATA_MODULE = /(__vite_ssr_export_default__|__vite_ssr_exports__\.default) = ["`]/

/**
 * The text of each of the project's scripts by its id, with its name in the trace folder.
 *
 * @type {Map<string, { file: string, text: string, name: string, isNative: boolean, isData: boolean }>}
 */
const known = new Map()
/**
 * Those of the taken scripts that Node's own loader ran, and not a runner's.
 *
 * @type {WeakSet<Taken['scripts'][number]>}
 */
const native = new WeakSet()
const { cache } = require
const jsonModules = new Set()

function watch() {
  scripts.watch()
  counts.start()
}

/**
 * Where the functions that ran start and end. The code that V8 makes up for a class's fields gets an empty range.
 *
 * @param {import('node:inspector').Profiler.FunctionCoverage[]} functions
 */
const rangesOf = (functions) =>
  functions
    .filter(({ ranges }) => ranges[0].count > 0)
    .map(({ functionName, ranges: [{ startOffset, endOffset }] }) =>
      /^<\w+>$/.test(functionName) ? [startOffset, startOffset] : [startOffset, endOffset],
    )

/** The project's JSON modules that Node has loaded since the last call. They have no script. */
function newJsonModules() {
  const found = Object.keys(cache).filter((file) => file.endsWith('.json') && !jsonModules.has(file))
  for (const file of found) jsonModules.add(file)
  return found.filter(isOwn)
}

/**
 * What has run since the last call, or nothing if the counts are no longer ours.
 *
 * @returns {Taken | undefined}
 */
function take() {
  const result = counts.take()
  if (!result) return undefined
  /** @type {Taken} */
  const taken = { scripts: [], loaded: new Set(), opaque: new Set(), packages: new Set() }
  let isDebugging = false
  /** @param {string} scriptId */
  const askForText = (scriptId) => {
    // This takes tens of milliseconds, so it is the last resort.
    if (!isDebugging) counts.ask('Debugger.enable')
    isDebugging = true
    return /** @type {string} */ (counts.ask('Debugger.getScriptSource', { scriptId }).scriptSource)
  }
  for (const { scriptId, url, functions } of result) {
    const file = sourceOf(url)
    if (!file || file.startsWith(__dirname)) continue
    if (!isOwn(file)) {
      const installed = packageOf(file)
      if (installed && installed.name !== REPORTERS)
        taken.packages.add(join(installed.folder, 'package.json'))
      continue
    }
    const [{ functionName, ranges }] = functions
    const isLoad = functionName === '' && ranges[0].startOffset === 0 && ranges[0].count > 0
    if (isLoad) taken.loaded.add(file)
    let script = known.get(scriptId)
    if (!script) {
      const found = scripts.textOf(file, isLoad ? ranges[0].endOffset : undefined)
      const { text, isNative } = found ?? { text: askForText(scriptId), isNative: true }
      script = { file, text, name: store(text), isNative, isData: DATA_MODULE.test(text) }
      known.set(scriptId, script)
    }
    if (script.isData) taken.opaque.add(file)
    const covered = { file, text: script.name, ran: rangesOf(functions) }
    taken.scripts.push(covered)
    if (script.isNative) native.add(covered)
  }
  for (const file of newJsonModules()) taken.loaded.add(file)
  if (isDebugging) counts.ask('Debugger.disable')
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

module.exports = { filesWith, forgetScripts, native, take, watch }
