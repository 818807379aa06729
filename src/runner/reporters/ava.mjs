// AVA has no reporter interface, and its TAP output does not name files. So this is loaded into its
// process first, and listens where its own reporters do.
import { createRequire } from 'node:module'
import { pathToFileURL } from 'node:url'
import { isMainThread } from 'node:worker_threads'

/** @import { Ava, Kind } from './runners.js' */

/** @type {typeof import('./events.cjs')} */
const { done, emit, failed, files, milliseconds, nameFilter, real } = createRequire(import.meta.url)(
  './events.cjs',
)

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
      case 'end':
        return done()
    }
  })
}

/** @type {(file: string, stats: Ava.Stats, hasDied: boolean | undefined, patterns: string[]) => void} */
function end(file, { declaredTests, selectedTests, remainingTests }, hasDied, patterns) {
  if (remainingTests > 0 || (hasDied && declaredTests > 0)) emit('exited', { file })
  if (hasDied) emit('unrelated')
  if (selectedTests < declaredTests)
    emit('filtered', { file, reason: nameFilter(patterns.join(', ') || '.only') })
  emit('end', { file })
}

// Wrappers such as a package manager load this too.
const entry = real(process.argv[1] ?? '').match(/^(.*[\\/]ava[\\/])(entrypoints[\\/])?cli\.m?js$/)
if (isMainThread && entry) {
  process.env.NODE_OPTIONS = /** @type {string} */ (process.env.NODE_OPTIONS).replace(
    /--import=\S+\/ava\.mjs/,
    '',
  )
  /** @type {{ default: { prototype: Ava.Api } }} */
  // @ts-expect-error `import()` takes a URL as its text.
  const { default: Api } = await import(pathToFileURL(`${entry[1]}lib/api.js`))
  const { run } = Api.prototype
  Api.prototype.run = function (selection) {
    Object.assign(this.options, { failFast: false, parallelRuns: null, updateSnapshots: false })
    this.on('run', (event) => listen((event.data ?? event).status, this.options.match))
    return run.call(this, { ...selection, files, filter: [] })
  }
}
