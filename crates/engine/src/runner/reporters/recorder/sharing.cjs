// For a process whose test files share modules. The first file to import a module pays for loading it, and the
// later ones use the result, so that work counts for all of them.
const counts = require('./counts.cjs')
const { newId, thread } = require('./journal.cjs')
const work = require('./work.cjs')

/** @import { Scope, Used } from './types.js' */

/** The scope for all loading in this process. */
const loading = newId()
/**
 * The test files of this process.
 *
 * @type {Set<string>}
 */
const tests = new Set()

/**
 * @param {Used} used
 * @param {Scope} scope
 * @returns {Scope[]}
 */
function divide(used, scope) {
  const isShared = scope.id === loading || used.loaded.some((file) => !tests.has(file))
  if (!isShared || scope.owner === 'job') return [work.join(used, scope)]
  // Or else a test that is added to one file would make all the others stale.
  const ofTests = used.scripts.filter(({ file }) => tests.has(file))
  const scripts = used.scripts.filter(({ file }) => !tests.has(file))
  const loaded = used.loaded.filter((file) => !tests.has(file))
  return [
    { ...used, id: loading, scripts, loaded },
    ...ofTests.map((script) => ({ id: newId(), owner: { module: script.file }, scripts: [script] })),
    ...(scope.id === loading ? [] : [work.join(used, scope)]),
  ]
}

/** Ends the runner's own work. From now on, each file's calls are told apart. */
function start() {
  counts.repeat()
  work.turnTo({ id: loading })
  work.hooks.divide = divide
}

/**
 * A new scope for a test file of this process.
 *
 * @param {string} path
 * @returns {Scope}
 */
function fileScope(path) {
  const scope = work.fileScope(path)
  const { file } = /** @type {{ file: string }} */ (scope.owner)
  tests.add(file)
  return { ...scope, process: thread, loaded: [file], uses: [...(scope.uses ?? []), loading] }
}

module.exports = { fileScope, loading: { id: loading }, start }
