// AVA has no reporter interface, and its TAP output does not name files. So this is loaded into its
// process first, and listens where its own reporters do.
import { createRequire } from 'node:module'
import { pathToFileURL } from 'node:url'
import { isMainThread } from 'node:worker_threads'

/** @import { Ava, Kind } from './runners.js' */

/** @type {typeof import('./events.cjs')} */
const { done, emit, failed, files, list, milliseconds, nameFilter, narrow, order, real } = createRequire(
  import.meta.url,
)('./events.cjs')

/**
 * @param {Ava.Failure} [error]
 * @param {Kind} [kind]
 */
function failure(error, kind) {
  const details = error?.formattedDetails?.map(({ label, formatted }) => `${label}\n${formatted}`) ?? []
  const message = [error?.message ?? error?.formattedError, ...details].filter(Boolean).join('\n')
  const isTimeout = /^Test timeout exceeded/.test(/** @type {string} */ (error?.message))
  const ownKind = isTimeout ? 'timeout' : error?.assertion ? 'assertion' : undefined
  return failed(
    { message, stack: error?.stack, name: error?.type === 'ava' ? 'Error' : error?.name },
    kind ?? ownKind,
  )
}

/** @type {(status: Ava.Status, patterns: string[]) => void} */
function listen(status, patterns) {
  const started = new Set()
  status.on('stateChange', (change) => {
    // Newer versions wrap each event.
    const { type, testFile: file, title: name, err, duration, ...event } = change.data ?? change
    const stats = status.stats.byFile.get(file)
    if (file && !started.has(file) && started.add(file)) emit('start', { file })
    switch (type) {
      case 'selected-test':
        return (event.skip || event.todo) && emit('case', { file, name, status: 'skipped' })
      case 'test-passed':
        return emit('case', { file, name, status: 'passed', ms: milliseconds(duration) })
      case 'test-failed':
        return emit('case', { file, name, status: 'failed', ms: milliseconds(duration), ...failure(err) })
      case 'hook-failed':
      case 'internal-error':
      case 'unhandled-rejection':
        return emit('error', { file, ...failure(err) })
      case 'uncaught-exception':
        return emit('error', { file, ...failure(err, stats.selectedTests === 0 ? 'load' : undefined) })
      case 'timeout':
        for (const [stuck, tests] of event.pendingTests) {
          const details = failed(`No test finished within ${event.period} ms.`, 'timeout')
          for (const title of tests) emit('case', { file: stuck, name: title, status: 'failed', ...details })
        }
        return emit('unrelated')
      case 'missing-ava-import':
        return emit('unrelated')
      case 'process-exit':
        return emit('exited', { file })
      case 'worker-failed':
      case 'worker-finished':
        return end(file, stats, type === 'worker-failed' || event.forcedExit, patterns)
    }
  })
}

/** @type {(file: string, stats: Ava.Stats, hasDied: boolean | undefined, patterns: string[]) => void} */
function end(file, { declaredTests, selectedTests, remainingTests }, hasDied, patterns) {
  if (remainingTests > 0 || (hasDied && declaredTests > 0)) emit('exited', { file })
  if (hasDied) emit('unrelated')
  if (selectedTests < declaredTests) {
    if (patterns.length === 0)
      emit('filtered', { file, reason: 'A focused test (`.only`) leaves the others out. Remove the focus.' })
    for (const pattern of patterns) nameFilter(file, pattern)
    if (selectedTests === 0) emit('no-tests', { file })
  }
  emit('end', { file })
}

/**
 * The wanted files among those that AVA finds by its config.
 *
 * @param {Ava.Api['options']} options
 * @param {string} home AVA's own folder.
 */
async function search({ globs, projectDir, require: setup }, home) {
  /** @type {Ava.Globs} */
  const { findTests } = await import(pathToFileURL(`${home}lib/globs.js`).href)
  const found = await findTests({ cwd: projectDir, ...globs })
  return files.length === 0 ? list([{ files: found, setup: setup?.flat() }]) : narrow(found)
}

/** @type {(Api: { prototype: Ava.Api }, home: string) => void} */
function follow(Api, home) {
  const { run } = Api.prototype
  Api.prototype.run = async function (selection) {
    Object.assign(this.options, { failFast: false, parallelRuns: null, updateSnapshots: false })
    this.on('run', (event) => listen((event.data ?? event).status, this.options.match))
    const chosen = order.isForced || order.hasPaths ? files : await search(this.options, home)
    if (chosen.length === 0) list([])
    const status = await run.call(this, { ...selection, files: chosen, filter: [] })
    done()
    return status
  }
}

/**
 * Before version 4, AVA's modules only load once its command has configured them.
 *
 * @type {(file: string, then: (exported: any) => void) => void}
 */
function whenRequired(file, then) {
  const { extensions } = createRequire(import.meta.url)
  const load = extensions['.js']
  extensions['.js'] = (module, name) => {
    load(module, name)
    if (name === file) then(module.exports)
  }
}

// Wrappers such as a package manager load this too.
const entry = real(process.argv[1] ?? '').match(/^(.*[\\/]ava[\\/])(entrypoints[\\/])?cli\.m?js$/)
if (isMainThread && entry) {
  process.env.NODE_OPTIONS = /** @type {string} */ (process.env.NODE_OPTIONS).replace(
    /--import=\S+\/ava\.mjs/,
    '',
  )
  const api = `${entry[1]}lib/api.js`
  if (entry[2]) follow((await import(pathToFileURL(api).href)).default, entry[1])
  else whenRequired(api, (Api) => follow(Api, entry[1]))
}
