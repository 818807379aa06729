// What the Vitest and Jest reporters share. The addon follows the run and decides what counts, and its
// reporter hears the runner's events. Nothing that goes wrong here may change the run.
import { writeSync } from 'node:fs'

import { loadAddon } from '../load.js'

/** @import { Call, Departure, Exit } from './types.js' */

const STDERR = 2
/**
 * These are set under `probity-impact` itself, and in a runner that a test starts. They are read now, since
 * Jest sets one of them when it runs tests in its own process.
 */
const IS_INNER_RUN = ['PROBITY_IMPACT_SUPERVISED', 'VITEST_WORKER_ID', 'JEST_WORKER_ID'].some(
  (name) => name in process.env,
)

/** @param {unknown} error */
export const lineFor = (error) =>
  `probity-impact: this run does not count: ${String(/** @type {Error} */ (error)?.message).split('\n')[0]}`

/** @param {string | null} line */
function show(line) {
  try {
    // Jest mutes `process.stderr` before it exits.
    if (line) writeSync(STDERR, `${line}\n`)
  } catch {
    // Nobody is reading.
  }
}

/**
 * One run of a runner, of which a watch mode has many.
 *
 * @template Reporter
 */
export class Run {
  /** @type {{ run: import('../addon.js').OwnRun, reporter: Reporter } | undefined} */
  #active

  /**
   * @param {Call['runner']} runner
   * @param {string[]} files
   * @param {(file: string) => Reporter | Promise<Reporter>} load
   */
  async start(runner, files, load) {
    if (IS_INNER_RUN) return
    try {
      const [, program = '', ...args] = process.argv
      const run = new (loadAddon().OwnRun)({
        runner,
        files,
        folder: process.cwd(),
        started: Math.floor(Date.now() - process.uptime() * 1000),
        version: process.version,
        interpreter: process.execArgv,
        program,
        args,
      })
      this.#active = { run, reporter: await load(run.reporter) }
    } catch (error) {
      show(lineFor(error))
    }
  }

  /** @param {(reporter: Reporter) => unknown} hook */
  tell(hook) {
    try {
      if (this.#active) hook(this.#active.reporter)
    } catch (error) {
      this.#active = undefined
      show(lineFor(error))
    }
  }

  /**
   * Has the results recorded. Outside a watch mode that waits for the exit code, since a teardown may still
   * fail.
   *
   * @param {boolean} isWatching
   * @param {() => Pick<Exit, 'flags' | 'loadedOnce'> & { departures: Partial<Record<Departure, unknown>> }} describe
   *   `departures` says whether each of them applies.
   */
  finish(isWatching, describe) {
    /** @param {number} code */
    const record = (code) =>
      this.tell(() => {
        const { departures, ...known } = describe()
        const [departure] = Object.entries(departures).find(([, applies]) => applies) ?? []
        // An earlier listener may have changed the code that the process exits with.
        const exit = { ...known, code: isWatching ? code : Number(process.exitCode || code), departure }
        show(this.#active?.run.finish(exit) ?? null)
        this.#active = undefined
      })
    if (isWatching) record(0)
    else if (this.#active) process.once('exit', record)
  }
}
