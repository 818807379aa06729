// A ticket tells a new process or thread whose work it does. It travels in the environment, beside the option that
// loads the recorder. The recorder takes both out again, so that tests see the environment that they expect.
const { getEnvironmentData, isMainThread, setEnvironmentData } = require('node:worker_threads')

const { options } = require('./journal.cjs')

/** @import { Ticket } from './types.js' */

const NAME = 'PROBITY_IMPACT_TRACE'
const START = require.resolve('./start.cjs')

/**
 * The variables that make Node record, where the environment would have been `env`.
 *
 * @param {NodeJS.ProcessEnv} env
 * @param {Ticket} ticket
 */
function variables({ NODE_OPTIONS: own }, ticket) {
  return { NODE_OPTIONS: own === undefined ? options : `${options} ${own}`, [NAME]: JSON.stringify(ticket) }
}

/**
 * Calls `start`, and hands `ticket` to the thread that it starts.
 *
 * @template T
 * @param {Ticket} ticket
 * @param {() => T} start
 */
function handToThread(ticket, start) {
  setEnvironmentData(NAME, ticket)
  try {
    return start()
  } finally {
    setEnvironmentData(NAME, /** @type {never} */ (undefined))
  }
}

/**
 * Returns the ticket of this process or thread, and removes all signs of it.
 *
 * @returns {Ticket | undefined}
 */
function take() {
  const { env, execArgv } = process
  const text = env[NAME]
  delete env[NAME]
  if (env.NODE_OPTIONS === options) delete env.NODE_OPTIONS
  else if (env.NODE_OPTIONS?.includes(options))
    env.NODE_OPTIONS = env.NODE_OPTIONS.replace(`${options} `, '').replace(` ${options}`, '')
  const flag = execArgv.indexOf(`--require=${START}`)
  if (flag >= 0) execArgv.splice(flag, 1)
  if (isMainThread) return text === undefined ? undefined : JSON.parse(text)
  const handed = /** @type {Ticket | undefined} */ (getEnvironmentData(NAME))
  setEnvironmentData(NAME, /** @type {never} */ (undefined))
  return handed
}

/** Whether the ticket in the environment is that of a test's child. */
const isForChild = () => JSON.parse(process.env[NAME] ?? '{}').parent !== undefined

module.exports = { START, handToThread, isForChild, take, variables }
