// Makes the processes and threads that this one starts record too, or notes that they cannot.
const childProcess = require('node:child_process')
const threads = require('node:worker_threads')

const { caller, client } = require('./callers.cjs')
const { attempt } = require('./journal.cjs')
const { before, intercept } = require('./patch.cjs')
const { startsOnlyNode } = require('./programs.cjs')
const { START, handToThread, variables } = require('./ticket.cjs')
const work = require('./work.cjs')

/** @import { Ticket } from './types.js' */

/**
 * The packages through which runners start their compilers and type checkers. Any other might start the project's
 * server for a global setup.
 */
const SERVICES = ['esbuild', 'sass-embedded', 'tinyexec', 'fb-watchman']

/**
 * Whose child is being started: one of the runner's own, such as a worker; a service of the runner or a loader,
 * such as a compiler or a file watcher; or the project's.
 */
function kindOfChild() {
  const { party, name = '' } = caller() ?? {}
  const asker = client()
  const isWorker = party === 'runner' || name === 'tsx'
  if (isWorker && asker !== 'project' && !work.isTesting()) return 'runner'
  if (asker === 'loader' && (name !== 'tsx' || party !== 'loader')) return 'service'
  return asker !== 'project' && !work.isTesting() && SERVICES.includes(name) ? 'service' : 'project'
}

/**
 * The variables to add to the environment of a process.
 *
 * @param {import('./programs.cjs').Launch} launch
 */
function variablesFor(launch) {
  const kind = kindOfChild()
  if (kind === 'runner') return variables(launch.env, work.runnerTicket())
  if (kind === 'service') return undefined
  if (startsOnlyNode(launch)) return variables(launch.env, work.childTicket())
  return work.note('gaps', `started \`${launch.args.join(' ').slice(0, 80)}\`, which cannot be traced`)
}

/**
 * All asynchronous ways to start a process end here, with a shell already among the arguments.
 *
 * @param {any[]} args
 */
function seeSpawn([options]) {
  const pairs = /** @type {string[]} */ (options.envPairs ?? [])
  const env = Object.fromEntries(pairs.map((pair) => pair.split(/(?<!^)=(.*)/s)))
  const added = variablesFor({ args: [options.file, ...options.args.slice(1)], cwd: options.cwd, env })
  if (added) options.envPairs = Object.entries({ ...env, ...added }).map((pair) => pair.join('='))
}

/**
 * @param {any[]} args The arguments of `spawnSync`, `execFileSync` or `execSync`.
 * @param {boolean} isLine
 */
function seeSpawnSync(args, isLine) {
  const place = !isLine && (Array.isArray(args[1]) || (!args[1] && args.length > 2)) ? 2 : 1
  const options = args[place] ?? {}
  // Node will refuse these.
  if (typeof args[0] !== 'string' || typeof options !== 'object') return
  const words = [args[0], ...(place === 2 ? (args[1] ?? []) : [])].map(String)
  const shell = typeof options.shell === 'string' ? options.shell : 'sh'
  /** @type {NodeJS.ProcessEnv} */
  const env = {}
  const given = options.env || process.env
  // Node passes on inherited properties too.
  for (const name in given) env[name] = given[name]
  const launch = isLine || options.shell ? [shell, '-c', words.join(' ')] : words
  const added = variablesFor({ args: launch, cwd: options.cwd, env })
  if (added) args[place] = { ...options, env: { ...env, ...added } }
}

/**
 * A thread inherits the option that loads the recorder, unless it is given options or an environment of its own.
 *
 * @param {any[]} args
 * @returns {Ticket | undefined}
 */
function seeThread(args) {
  const kind = kindOfChild()
  if (kind === 'service') return undefined
  const ticket = kind === 'runner' ? work.runnerTicket() : work.childTicket()
  const options = { ...args[1] }
  if (Array.isArray(options.execArgv)) options.execArgv = [`--require=${START}`, ...options.execArgv]
  if (options.env && typeof options.env === 'object')
    options.env = { ...options.env, ...variables(options.env, ticket) }
  args[1] = options
  return ticket
}

function watch() {
  before(childProcess.ChildProcess.prototype, 'spawn', seeSpawn)
  for (const name of ['spawnSync', 'execFileSync', 'execSync'])
    before(childProcess, name, (args) => seeSpawnSync(args, name === 'execSync'))
  intercept(threads, 'Worker', {
    construct(original, args, target) {
      const ticket = attempt(() => seeThread(args))
      const start = () => /** @type {object} */ (Reflect.construct(original, args, target))
      return ticket ? handToThread(ticket, start) : start()
    },
  })
}

module.exports = { watch }
