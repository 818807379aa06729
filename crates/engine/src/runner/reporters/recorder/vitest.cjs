// Tells when a test file begins and ends in a worker of Vitest, from the state that the worker keeps of itself.
const { resolve } = require('node:path')
const { runInContext } = require('node:vm')

const counts = require('./counts.cjs')
const functionText = require('./function-text.cjs')
const { attempt, write } = require('./journal.cjs')
const { afterSettling, onAssignment } = require('./patch.cjs')
const { real, sourceOf } = require('./paths.cjs')
const scripts = require('./scripts.cjs')
const sharing = require('./sharing.cjs')
const work = require('./work.cjs')

/** @import { Scope, Vitest } from './types.js' */

/** The states and mockers that are being watched. */
const watched = new WeakSet()
/**
 * What the files of this worker have in common. It is known once the first has begun.
 *
 * @type {'nothing' | 'scripts' | 'modules' | undefined}
 */
let shared
let hasBegun = false

/**
 * @param {Vitest.State} state
 * @param {boolean} hasOwnGlobals
 */
function sharedIn({ config, ctx }, hasOwnGlobals) {
  // The `vm` pools give each file new globals and modules, but may reuse the compiled scripts.
  if (hasOwnGlobals) return 'scripts'
  const isIsolated = config.poolOptions?.[ctx.pool ?? config.pool]?.isolate ?? config.isolate
  return isIsolated && ctx.files.length === 1 ? 'nothing' : 'modules'
}

/** @param {string} file */
function begin(file) {
  const isFirst = !hasBegun
  hasBegun = true
  if (isFirst && shared === 'modules') sharing.start()
  if (shared === 'scripts') counts.repeat()
  const scope = (shared === 'modules' ? sharing : work).fileScope(file)
  if (isFirst && shared === 'nothing') work.adopt(scope)
  else work.turnTo(scope)
  if (shared === 'scripts') counts.release()
  if (!isFirst && shared === 'nothing') work.note('gaps', 'ran in a worker that Vitest reused')
  return scope
}

/** @param {Vitest.State} state */
function watchState(state) {
  /** @type {Scope | undefined} */
  let scope
  let isCollecting = true
  /** @param {string | undefined} file */
  const onFile = (file) => {
    scope = file ? begin(file) : undefined
    isCollecting = true
  }
  onFile(state.filepath)
  onAssignment(state, 'filepath', onFile)
  onAssignment(state, 'current', (/** @type {Vitest.Task | undefined} */ task) => {
    const isFirstTest = isCollecting && task?.type === 'test'
    if (isFirstTest) isCollecting = false
    // No task is current once the file has ended.
    if (scope && (!task || (isFirstTest && shared === 'modules'))) work.turnTo(scope)
    if (state.filepath && !task) write([{ id: runId(state.config.name, state.filepath) }])
  })
}

/**
 * A mock takes the shape of its module, or only needs it to exist.
 *
 * @param {object} mocker
 */
function watchMocker(mocker) {
  for (const name of ['resolvePath', 'resolveId']) {
    afterSettling(mocker, name, (found) => {
      const file = sourceOf(found?.fsPath ?? found?.id)
      if (file) work.note('read', file)
    })
  }
}

/** @param {any} context */
function onRun(context) {
  const { __vitest_worker__: state, __vitest_mocker__: mocker } = context
  if (state && !watched.has(state)) {
    watched.add(state)
    if (context !== globalThis) functionText.watch(runInContext('this', context))
    shared ??= sharedIn(state, context !== globalThis)
    scripts.hooks.mapOf = (name) => state.evaluatedModules?.getModuleById(name)?.meta?.sourceMap
    watchState(state)
  }
  if (mocker && !watched.has(mocker)) {
    watched.add(mocker)
    watchMocker(mocker)
  }
}

function watch() {
  scripts.hooks.onRun = onRun
}

/**
 * The id that a worker writes once it has recorded `file` for a project.
 *
 * @param {string | undefined} project
 * @param {string} file
 */
const runId = (project, file) => `${project ?? ''}:${real(file)}`

/**
 * Called by the reporter. A file may run in several projects, and for its types too. Its record is only whole if each
 * of those runs was recorded, which those in a browser or a custom pool are not.
 *
 * @param {{ project?: string, file: string, isTypeCheck: boolean }[]} runs
 * @param {string[]} configs The files that make up the configs. Vite bundles them, so no script is theirs.
 */
function expect(runs, configs) {
  attempt(() => {
    const scopes = runs.map(({ project, file, isTypeCheck }) => ({
      ...work.fileScope(file),
      uses: [runId(project, file)],
      gap: isTypeCheck ? 'checks types' : undefined,
    }))
    write(scopes)
    for (const file of configs) work.note('read', resolve(file))
  })
}

module.exports = { expect, watch }
