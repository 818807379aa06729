// Writes to the job's trace folder: the scopes of this thread, and the texts of scripts.
// All is taken now, since a test may replace it.
const { closeSync, existsSync, openSync, readSync, writeSync } = require('node:fs')
const { join } = require('node:path')
const { threadId } = require('node:worker_threads')

/** @import { Scope } from './types.js' */

const { stringify } = JSON
/** @type {{ folder: string, runner: string, options: string }} */
// @ts-expect-error `../../js/recorder.rs` writes it for each run.
const { folder, runner, options } = require('./settings.json')

/** Unique in the job. The system may give a process's number to a later one. */
const thread = `${process.pid}-${threadId}-${process.hrtime.bigint()}`
let ids = 0
/** A new id for a scope. */
const newId = () => `${thread}-${ids++}`

/** After any fault, nothing more is written. The tests that needed it then have no record. */
let isBroken = false

/**
 * Runs a step of the recorder, which must never throw into the project's code.
 *
 * @template T
 * @param {() => T} step
 */
function attempt(step) {
  try {
    return isBroken ? undefined : step()
  } catch (cause) {
    attemptToExplain(cause)
    return undefined
  }
}

/** @param {unknown} cause */
function attemptToExplain(cause) {
  isBroken = true
  try {
    write([{ id: newId(), owner: 'job', gap: `could not be recorded: ${cause}` }])
  } catch {
    // The ids that this thread never writes say as much.
  }
}

/**
 * @param {string} name
 * @param {Buffer} bytes
 * @param {'a' | 'wx'} flags
 */
function save(name, bytes, flags) {
  const descriptor = openSync(join(folder, name), flags)
  for (let done = 0; done < bytes.length;) done += writeSync(descriptor, bytes, done)
  closeSync(descriptor)
}

/** @param {Scope[]} scopes */
function write(scopes) {
  save(`${thread}.jsonl`, Buffer.from(scopes.map((scope) => `${stringify(scope)}\n`).join('')), 'a')
}

/**
 * The first `length` bytes of a file of the folder, if it is there.
 *
 * @param {string} name
 * @param {number} length
 */
function stored(name, length) {
  if (!existsSync(join(folder, name))) return undefined
  const [descriptor, bytes] = [openSync(join(folder, name), 'r'), Buffer.allocUnsafe(length)]
  const size = readSync(descriptor, bytes, 0, length, 0)
  closeSync(descriptor)
  return bytes.subarray(0, size)
}

/**
 * Stores `text` once for the whole job, and returns its name in the folder. Texts are named by their length and
 * then compared, since loading `node:crypto` for a hash would take longer than many a test.
 *
 * @param {string} text
 */
function store(text) {
  const bytes = Buffer.from(text)
  for (let place = 0; ; place++) {
    const name = `${bytes.length}-${place}`
    const found = stored(name, bytes.length)
    if (found?.equals(bytes)) return name
    if (found) continue
    try {
      save(name, bytes, 'wx')
      return name
    } catch (error) {
      // Another process has just taken the name.
      if (/** @type {NodeJS.ErrnoException} */ (error).code !== 'EEXIST') throw error
    }
  }
}

module.exports = { attempt, folder, newId, options, runner, store, thread, write }
