const { done, emit, failed, isRecording, milliseconds, nameFilter, narrow } = require('./events.cjs')

/** @import { Jest, Thrown } from './runners.js' */

/** @type {Record<string, string | undefined>} */
const STATUSES = { passed: 'passed', failed: 'failed' }

module.exports = class Reporter {
  #pattern
  /** @type {string[]} */
  #reported = []

  /** @param {{ testNamePattern?: string }} config */
  constructor({ testNamePattern }) {
    this.#pattern = testNamePattern && new RegExp(testNamePattern, 'i')
  }

  /** @param {{ path: string, context?: { config: { runner?: string } } }} test */
  onTestFileStart({ path, context }) {
    if (isRecording) require('./recorder/jest.cjs').expect(path, context?.config.runner ?? '')
    emit('start', { file: path })
  }

  /**
   * @param {{ path: string }} test
   * @param {Jest.FileResult} result
   */
  onTestFileResult({ path: file }, { testResults, testExecError, failureMessage, perfStats }) {
    this.#reported.push(file)
    if (/must contain at least one test/.test(/** @type {string} */ (testExecError?.message))) {
      emit('unrelated')
    } else if (testExecError) {
      const hasCrashed = /^Jest worker encountered|^A jest worker process/.test(testExecError.message)
      const kind = testResults.length === 0 && !hasCrashed ? 'load' : 'error'
      emit('error', { file, ...failed(failureMessage ?? testExecError, kind) })
    }
    for (const result of testResults) this.#case(file, result)
    emit('end', { file, ms: milliseconds(perfStats?.runtime) })
  }

  // The names that Jest has for these hooks before version 26.
  onTestStart = this.onTestFileStart
  onTestResult = this.onTestFileResult

  /**
   * @param {unknown} _contexts
   * @param {{ runExecError?: Thrown }} results
   */
  onRunComplete(_contexts, { runExecError }) {
    if (runExecError) emit('error', failed(runExecError))
    else narrow(this.#reported)
    done()
  }

  /**
   * @param {string} file
   * @param {Jest.Case} result
   */
  #case(
    file,
    { title, ancestorTitles, fullName, status, location, duration, failureMessages, failureDetails },
  ) {
    if (status === 'pending' && this.#pattern && !this.#pattern.test(fullName)) {
      nameFilter(file, this.#pattern)
    }
    const [stack = 'The test failed.'] = failureMessages
    const { matcherResult, code } = failureDetails?.[0] ?? {}
    emit('case', {
      file,
      name: title,
      suites: ancestorTitles,
      status: STATUSES[status] ?? 'skipped',
      line: location?.line,
      ms: milliseconds(duration),
      ...(status === 'failed' && failed({ message: stack.split(/\n\s+at /)[0], stack, matcherResult, code })),
    })
  }
}
