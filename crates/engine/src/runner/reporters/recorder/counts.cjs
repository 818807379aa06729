// Has V8 count which functions run, in the cheapest way that still tells one test file from the next.
//
// V8 can report each function once, or count its calls. Counting turns the optimiser off, which makes busy code four
// times slower. To report functions once more, V8 must start anew, and that takes a walk over the whole heap.
const inspector = require('node:inspector')
const { runInNewContext } = require('node:vm')

const { before } = require('./patch.cjs')

/** Starting anew is worth it if it takes less than this share of the time between two takes. */
const RESTART_SHARE = 0.1
/** By how many bytes the heap may grow before V8 has to let go of old scripts. */
const HEAP_GROWTH = 150e6

const session = new inspector.Session()
const send = session.post.bind(session)
const { memoryUsage } = process
const { bigint } = process.hrtime
const now = () => Number(bigint())

/** Set once something else needs V8's counts. */
let hasYielded = false
let isCounting = false
/** How long the last start took. */
let startTime = 0
/**
 * When each function began to be reported again after every take, and how many takes there have been since.
 *
 * @type {{ since: number, takes: number } | undefined}
 */
let repeating
let heapLimit = HEAP_GROWTH

/**
 * The inspector answers its own thread at once.
 *
 * @param {string} method
 * @param {object} [parameters]
 * @returns {any}
 */
function ask(method, parameters) {
  /** @type {{ error: Error | null, result?: object } | undefined} */
  let answer
  send(method, parameters, (error, result) => (answer = { error, result }))
  if (!answer || answer.error) throw answer?.error ?? new Error(`${method} was not answered`)
  return answer.result
}

/** V8 has one set of counts for all sessions, so leave it to the one that the project opens. */
function giveWay() {
  if (!hasYielded) session.disconnect()
  hasYielded = true
}

/** @param {() => void} [meanwhile] What to do while V8 does not count. */
function restart(meanwhile) {
  // Without a stop, V8 remembers which functions it has reported.
  ask('Profiler.stopPreciseCoverage')
  meanwhile?.()
  const started = now()
  ask('Profiler.startPreciseCoverage', { callCount: isCounting, detailed: false })
  startTime = now() - started
}

/** From now on V8 reports each function once, the first time that it has run. */
function start() {
  session.connect()
  ask('Profiler.enable')
  restart()
  before(inspector.Session.prototype, 'post', ([method]) => /^Profiler\./.test(method) && giveWay())
  before(inspector, 'open', giveWay)
}

/** From the next take on, V8 reports a function each time that it has run again. */
function repeat() {
  repeating ??= { since: now(), takes: 0 }
}

/** Runs ahead of each take. No promise of V8's says that it reports a function again, so this checks that it does. */
function sentinel() {}

/** @param {inspector.Profiler.ScriptCoverage} script */
const hasSentinel = ({ url, functions }) =>
  url.endsWith('counts.cjs') &&
  functions.some((it) => it.functionName === 'sentinel' && it.ranges[0].count > 0)

/**
 * What has run since the last call, or nothing if the counts are no longer ours.
 *
 * @returns {inspector.Profiler.ScriptCoverage[] | undefined}
 */
function take() {
  if (hasYielded) return undefined
  sentinel()
  /** @type {inspector.Profiler.ScriptCoverage[]} */
  const result = ask('Profiler.takePreciseCoverage').result
  if (repeating) {
    if (repeating.takes > 0 && !result.some(hasSentinel))
      throw new Error('V8 does not report functions again')
    const meanTime = (now() - repeating.since) / ++repeating.takes
    const wasCounting = isCounting
    // The first takes come before any test has run.
    isCounting = repeating.takes > 6 && startTime > meanTime * RESTART_SHARE
    if (!isCounting || !wasCounting) restart()
  }
  return result
}

/** The inspector's own request for this is only answered later. */
function collectGarbage() {
  if (globalThis.gc) return globalThis.gc()
  const { setFlagsFromString } = require('node:v8')
  setFlagsFromString('--expose-gc')
  const gc = runInNewContext('gc')
  setFlagsFromString('--no-expose-gc')
  gc()
}

/**
 * V8 keeps every function that it counts, and with it the globals and modules of files that have ended. A runner
 * that makes those anew for each file would run out of memory. To be called right after a take.
 */
function release() {
  if (hasYielded || memoryUsage().heapUsed < heapLimit) return
  restart(collectGarbage)
  heapLimit = memoryUsage().heapUsed + HEAP_GROWTH
}

module.exports = { ask, giveWay, release, repeat, start, take }
