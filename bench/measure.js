// What every suite shares: fresh processes, checked answers, medians and units.
import assert from 'node:assert/strict'
import { execFileSync } from 'node:child_process'
import fs from 'node:fs'
import os from 'node:os'
import path from 'node:path'
import { fileURLToPath } from 'node:url'

/**
 * @typedef {object} Settings
 * @property {number} rounds
 * @property {number} scale Multiplies the size of generated inputs.
 * @property {string} [project] The only project for `recording` and `reuse`.
 * @property {number} commits How many commits `reuse` replays.
 */

/** @typedef {Record<string, string>[]} Rows */

/** @typedef {(settings: Settings) => Rows | Promise<Rows>} Suite Returns the rows of one table. */

/** @typedef {{ ms: number, bytes: number }} Cost Time, and peak resident memory. */

/** The `probity-impact` command. */
export const BIN = fileURLToPath(new URL('../js/bin.js', import.meta.url))

const SCRATCH = fs.mkdtempSync(path.join(os.tmpdir(), 'probity-impact-bench-'))
process.on('exit', () => fs.rmSync(SCRATCH, { recursive: true, force: true }))

/** An empty folder that is gone when the benchmark ends. */
export const scratch = () => fs.mkdtempSync(path.join(SCRATCH, 'run-'))

/**
 * Runs a program, and times it from start to exit.
 *
 * @param {string} program
 * @param {string[]} args
 * @param {{ cwd?: string, env?: NodeJS.ProcessEnv, input?: string }} [options]
 */
export function timeCommand(program, args, options) {
  const start = performance.now()
  const stdout = execFileSync(program, args, {
    ...options,
    encoding: 'utf8',
    stdio: 'pipe',
    maxBuffer: Infinity,
  })
  return { ms: performance.now() - start, stdout }
}

/**
 * Runs a script of this folder in a new process, with JSON for its argument and its output.
 *
 * @param {string} script
 * @param {unknown} input
 */
export function runScript(script, input) {
  const file = fileURLToPath(new URL(script, import.meta.url))
  const args = ['--max-old-space-size=8192', file, JSON.stringify(input)]
  const { ms, stdout } = timeCommand(process.execPath, args)
  return { wallMs: ms, ...JSON.parse(stdout) }
}

/**
 * What `probes/<name>.js` costs, provided that it gives the `expected` files.
 *
 * @param {string} name
 * @param {unknown} input
 * @param {string[]} expected Sorted.
 * @returns {Cost & { wallMs: number }} `wallMs` includes Node's own start and exit.
 */
export function probe(name, input, expected) {
  const { answer, ...cost } = runScript(`probes/${name}.js`, input)
  assert.ok(expected.length > 0, 'an empty answer proves nothing')
  assert.deepEqual(answer, expected, `${name} gave a wrong answer`)
  return cost
}

/**
 * The addon's cost without a snapshot and then with one, and that snapshot's size.
 *
 * @param {{ root: string, graph: string, changed: string[] }} question
 * @param {string[]} expected
 */
export function coldAndWarm(question, expected) {
  const cache = scratch()
  const cold = probe('addon', { ...question, cache }, expected)
  const warm = probe('addon', { ...question, cache }, expected)
  const sizes = fs.readdirSync(cache).map((name) => fs.statSync(path.join(cache, name)).size)
  return { cold, warm, snapshot: sizes.reduce((sum, size) => sum + size, 0) }
}

/**
 * Repeats `round`, and returns a function that gives the median of any figure of the rounds. A ratio is thus
 * taken within each round, where both sides met the same load.
 *
 * @template Round
 * @param {number} rounds
 * @param {() => Round} round
 * @returns {(figure: (round: Round) => number) => number}
 */
export function repeat(rounds, round) {
  const results = Array.from({ length: rounds }, round)
  return (figure) => results.map(figure).toSorted((a, b) => a - b)[results.length >> 1]
}

/**
 * The entries of `projects` that `--project` asks for.
 *
 * @template Project
 * @param {Record<string, Project>} projects
 * @param {string} [name]
 */
export function chosen(projects, name) {
  const entries = Object.entries(projects).filter(([key]) => key === (name ?? key))
  assert.ok(entries.length > 0, `--project is one of ${Object.keys(projects).join(', ')}`)
  return entries
}

const digits = new Intl.NumberFormat('en', { maximumSignificantDigits: 3 }).format

/** @type {Record<'time' | 'size' | 'ratio' | 'share', (value: number) => string>} */
export const show = {
  time: (ms) => (ms < 1000 ? `${digits(ms)} ms` : `${digits(ms / 1000)} s`),
  size: (bytes) => `${digits(bytes / 1e6)} MB`,
  ratio: (ratio) => `${digits(ratio)}x`,
  share: (fraction) => `${digits(fraction * 100)}%`,
}
