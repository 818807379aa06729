// `node --test` reports one file after another, even when it runs them side by side.
const path = require('node:path')

const { done, emit, failed, milliseconds, real } = require('./events.cjs')

/** @import { NodeTest } from './runners.js' */

const START = 'probity-impact: start'
const STDERR_CHARACTERS = 4000

class File {
  /**
   * The names of the suites and tests that are open, by depth.
   *
   * @type {string[]}
   */
  names = []
  stderr = ''
  notes = ''
  hasCases = false
  /** @type {boolean | undefined} */
  hasFailed = false
  /**
   * How its process ended.
   *
   * @type {NodeTest.Details | undefined}
   */
  details

  /** @param {string} file */
  constructor(file) {
    this.file = file
  }

  /** @param {NodeTest.Data} data */
  add({ name, nesting, line, file, skip, todo, details: { type, error, duration_ms } }) {
    const isSkipped = [skip, todo].some((mark) => mark !== undefined && mark !== false)
    const isOwnFailure = error && !isSkipped && error.failureType !== 'subtestsFailed'
    const details =
      isOwnFailure &&
      failed(error.cause ?? error, error.failureType === 'testTimeoutFailure' ? 'timeout' : undefined)
    this.hasFailed ||= isOwnFailure
    if (type === 'suite' && !isSkipped) return details && emit('error', { file: this.file, ...details })
    if (error && !isSkipped && !isOwnFailure) return
    this.hasCases = true
    emit('case', {
      file: this.file,
      name,
      suites: this.names.slice(0, nesting),
      status: isSkipped ? 'skipped' : error ? 'failed' : 'passed',
      line: real(file) === this.file ? line : undefined,
      ms: milliseconds(duration_ms),
      ...details,
    })
  }

  end() {
    const { file, details } = this
    const error = details?.error
    if (error?.signal) {
      emit('exited', { file })
      emit('unrelated')
    } else if (error && !this.hasFailed) {
      const cause = this.notes || this.stderr || `${error.message} (exit code ${error.exitCode})`
      emit('error', { file, ...failed(cause, this.#kindOfCrash(error)) })
    }
    emit('end', { file, ms: details && milliseconds(details.duration_ms) })
  }

  /** @param {NodeTest.Failure} error */
  #kindOfCrash({ failureType }) {
    if (failureType === 'testTimeoutFailure') return 'timeout'
    if (/^AssertionError/m.test(this.stderr)) return 'assertion'
    return !this.hasCases && /^\w*Error\b/m.test(this.stderr) ? 'load' : 'error'
  }
}

// Node 20 forces its own exit too, without waiting for reporters. The tests' processes are the ones that need it.
if (process.execArgv.includes('--test-force-exit'))
  // @ts-expect-error Unlike the real one, it returns.
  process.exit = (code) => (process.exitCode = code ?? process.exitCode)

/** @param {AsyncIterable<{ type: string, data: NodeTest.Data }>} events */
module.exports = async function* report(events) {
  const files = new Map()
  /** @type {(spelled: string) => File} */
  const fileAt = (spelled) => {
    const file = real(path.resolve(spelled))
    return files.get(file) ?? files.set(file, new File(file)).get(file)
  }
  /** @type {File | undefined} */
  let current
  for await (const { type, data } of events) {
    const isFile =
      data?.nesting === 0 && data.file && data.name && real(path.resolve(data.name)) === real(data.file)
    if (type === 'test:stdout' && data.message.startsWith(START) && fileAt(data.file) !== current) {
      current?.end()
      files.delete(current?.file)
      current = fileAt(data.file)
      emit('start', { file: current.file })
    } else if (type === 'test:stderr') {
      const file = fileAt(data.file)
      file.stderr = (file.stderr + data.message).slice(-STDERR_CHARACTERS)
    } else if (type === 'test:diagnostic' && current && /^(Error|Warning): /.test(data.message)) {
      current.notes += `${data.message}\n`
    } else if (isFile && data.details?.error?.failureType !== 'hookFailed') {
      if (data.details) fileAt(data.file).details = data.details
    } else if (type === 'test:start') {
      current?.names.splice(data.nesting, Infinity, data.name)
    } else if (type === 'test:pass' || type === 'test:fail') {
      ;(current ?? fileAt(data.file)).add(data)
    }
  }
  for (const file of files.values()) file.end()
  done()
  yield ''
}
