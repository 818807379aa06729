const { done, emit, failed, milliseconds, nameFilter } = require('./events.cjs')

const STATUSES = { passed: 'passed', failed: 'failed' }

module.exports = class Reporter {
  #pattern

  constructor({ testNamePattern }) {
    this.#pattern = testNamePattern && new RegExp(testNamePattern, 'i')
  }

  onTestFileStart({ path }) {
    emit('start', { file: path })
  }

  onTestFileResult({ path: file }, { testResults, testExecError, failureMessage, perfStats }) {
    if (/must contain at least one test/.test(testExecError?.message)) {
      emit('unrelated')
    } else if (testExecError) {
      const hasCrashed = /^Jest worker encountered|^A jest worker process/.test(testExecError.message)
      const kind = testResults.length === 0 && !hasCrashed ? 'load' : 'error'
      emit('error', { file, ...failed(failureMessage ?? testExecError, kind) })
    }
    for (const result of testResults) this.#case(file, result)
    emit('end', { file, ms: milliseconds(perfStats?.runtime) })
  }

  onRunComplete(_contexts, { runExecError }) {
    if (runExecError) emit('error', failed(runExecError))
    done()
  }

  #case(
    file,
    { title, ancestorTitles, fullName, status, location, duration, failureMessages, failureDetails },
  ) {
    if (status === 'pending' && this.#pattern && !this.#pattern.test(fullName)) {
      emit('filtered', { file, reason: nameFilter(this.#pattern) })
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
