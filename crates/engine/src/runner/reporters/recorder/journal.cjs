// Writes to the job's trace folder: the scopes of this thread, and the texts of scripts.
// All is taken now, since a test may replace it.
const { closeSync, existsSync, openSync, renameSync, writeSync } = require('node:fs')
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
 * @param {string} file
 * @param {string} text
 */
function append(file, text) {
  const descriptor = openSync(file, 'a')
  const bytes = Buffer.from(text)
  for (let done = 0; done < bytes.length;) done += writeSync(descriptor, bytes, done)
  closeSync(descriptor)
}

/** @param {Scope[]} scopes */
function write(scopes) {
  append(join(folder, `${thread}.jsonl`), scopes.map((scope) => `${stringify(scope)}\n`).join(''))
}

/**
 * Stores `text` once for the whole job, and returns its name in the folder.
 *
 * @param {string} text
 */
function store(text) {
  const name = require('node:crypto').createHash('sha1').update(text).digest('hex')
  const file = join(folder, name)
  if (!existsSync(file)) {
    append(`${file}.${thread}`, text)
    renameSync(`${file}.${thread}`, file)
  }
  return name
}

module.exports = { attempt, folder, newId, options, runner, store, thread, write }
