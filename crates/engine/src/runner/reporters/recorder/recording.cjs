// Starts to record in this process or thread, if it has a ticket.
const { isMainThread } = require('node:worker_threads')

const journal = require('./journal.cjs')
const { after, before } = require('./patch.cjs')
const ticket = require('./ticket.cjs')

/** Whether something else uses V8's coverage or debugger. There is one set of counts, and we would wipe it. */
function isInspected() {
  const flags = `${process.execArgv.join(' ')} ${process.env.NODE_OPTIONS}`
  return Boolean(process.env.NODE_V8_COVERAGE) || /--inspect|--experimental-test-coverage/.test(flags)
}

/**
 * Calls `listener` after the process's own listeners for `exit`, which may still run the project's code.
 *
 * @param {() => void} listener
 */
function atExit(listener) {
  after(
    process,
    'emit',
    (_result, [event]) => event === 'exit' && Reflect.get(process, '_exiting') && listener(),
  )
  // A listener that calls `process.exit` never returns.
  before(process, 'reallyExit', listener)
}

function start() {
  // The main process of `node --test` has no inspector. It runs no test either, and passes the job's ticket on.
  if (process.execArgv.includes('--test')) return ticket.isForChild() && ticket.take()
  const given = ticket.take()
  if (!given || isInspected()) return
  const work = require('./work.cjs')
  // All load before any starts, so that each has taken Node's functions as they were.
  const watchers = [
    require('./coverage.cjs'),
    require('./children.cjs'),
    require('./files.cjs'),
    require('./function-text.cjs'),
    require('./module-hooks.cjs'),
  ]
  for (const { watch } of watchers) watch()
  const isTestFile = given.parent === undefined && isMainThread && process.env.NODE_TEST_CONTEXT
  work.start(given)
  if (isTestFile) work.adopt(work.fileScope(process.argv[1]))
  else if (given.parent === undefined) {
    if (journal.runner === 'vitest') require('./vitest.cjs').watch()
    if (journal.runner === 'jest') require('./jest.cjs').watch()
  }
  atExit(work.finish)
  require('node:module').syncBuiltinESMExports()
}

module.exports = { start: () => journal.attempt(start) }
