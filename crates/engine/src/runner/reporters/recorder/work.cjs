// Gathers what this thread uses, and writes it as the work of one scope after another. Start at `turnTo`.
const { basename } = require('node:path')

const coverage = require('./coverage.cjs')
const journal = require('./journal.cjs')
const { isFile, isOwn, real } = require('./paths.cjs')

/** @import { Scope, Ticket, Used } from './types.js' */

const nothingUsed = () => ({
  /** @type {Set<string>} */ read: new Set(),
  /** @type {Set<string>} */ listed: new Set(),
  /** @type {Set<string>} */ probed: new Set(),
  /** @type {Set<string>} */ written: new Set(),
  /** @type {Set<string>} */ loaded: new Set(),
  /** Files that the runner read or resolved. They count as read unless they turn out to be modules. */
  /** @type {Set<string>} */ handled: new Set(),
  /** Paths whose size or times were asked for. A file among them counts as read unless it is a module. */
  /** @type {Set<string>} */ measured: new Set(),
  /** @type {Set<string>} */ uses: new Set(),
  /** The texts that were taken of functions. */
  /** @type {Set<string>} */ functionTexts: new Set(),
  /** @type {Set<string>} */ gaps: new Set(),
})

let noted = nothingUsed()
/** @type {Ticket} */
let ticket = {}
/**
 * The scope for the work that belongs to no test file in this thread.
 *
 * @type {Scope}
 */
const own = { id: journal.newId() }
/** Only written once this thread has written all of its work. */
const endId = journal.newId()
/** The scope that is being worked for. */
let current = own
/** Every file that has been a module in this thread. */
const modules = new Set()

/** @param {Ticket} given */
function start(given) {
  ticket = given
  // Several processes may get the same ticket from a shell, and each of them must reach its end.
  if (given.parent) journal.write([{ id: given.parent, uses: [own.id, endId] }])
  Object.assign(own, given.parent ? given.test : { owner: 'job' })
}

/**
 * @param {keyof typeof noted} kind
 * @param {string} what
 */
const note = (kind, what) => void noted[kind].add(what)

/**
 * A new scope for the test file at `path`.
 *
 * @param {string} path
 * @returns {Scope}
 */
const fileScope = (path) => ({ id: journal.newId(), owner: { file: real(path) }, uses: ticket.above ?? [] })

/**
 * The project's own among `paths`, under the names that they were given by and under their real ones.
 *
 * @param {Iterable<string>} paths
 */
const ownAmong = (paths) => [...new Set([...paths].flatMap((path) => [path, real(path)]))].filter(isOwn)

/** @param {string} file One that the runner handled. It looks into manifests to tell how to load a module. */
const isData = (file) => !modules.has(file) && basename(file) !== 'package.json'

/**
 * All that was used since the last call.
 *
 * @returns {Used}
 */
function take() {
  const taken = coverage.take()
  const { read, listed, probed, written, loaded, handled, measured, uses, functionTexts, gaps } = noted
  noted = nothingUsed()
  if (!taken) gaps.add("ran where something else needed V8's coverage")
  for (const file of taken?.loaded ?? []) loaded.add(file)
  for (const file of loaded) modules.add(file)
  const shown = [...functionTexts].flatMap(coverage.filesWith)
  return {
    scripts: taken?.scripts ?? [],
    loaded: [...loaded].filter(isOwn),
    read: ownAmong([
      ...read,
      ...[...handled, ...[...measured].filter(isFile)].filter(isData),
      ...shown,
      ...(taken?.opaque ?? []),
    ]),
    listed: ownAmong(listed),
    probed: ownAmong([...probed].filter((path) => !loaded.has(path))),
    written: ownAmong(written),
    packages: [...(taken?.packages ?? [])],
    uses: [...uses],
    gap: [...gaps][0],
  }
}

/**
 * Shares out what was used for a scope. A runner's module replaces this where other files depend on some of it.
 *
 * @type {{ divide: (used: Used, scope: Scope) => Scope[] }}
 */
const hooks = { divide: (used, scope) => [join(used, scope)] }

/**
 * @param {Used} used
 * @param {Scope} scope
 * @returns {Scope}
 */
const join = (used, scope) => ({
  ...used,
  ...scope,
  loaded: [...used.loaded, ...(scope.loaded ?? [])],
  uses: [...used.uses, ...(scope.uses ?? [])],
})

/** All work so far, as the scopes to write. */
function conclude() {
  const used = take()
  const { owner } = current
  // Such as when the runner spells the project's folder in another way. None of its modules would then be seen.
  if (current !== own && typeof owner === 'object' && 'file' in owner && !modules.has(owner.file))
    used.gap ??= 'was not seen to load'
  return hooks.divide(used, current)
}

/**
 * Writes all work so far as that of the current scope, and goes on to work for `next`.
 *
 * @param {Scope} next
 */
function turnTo(next) {
  journal.write(conclude())
  current = next
}

/**
 * Works for `scope` from now on, and counts for it all that has not been written yet.
 *
 * @param {Scope} scope
 */
function adopt(scope) {
  current = scope
}

function finish() {
  journal.write([...conclude(), { id: endId }])
}

/** Whether the work is that of a test, and not the runner's own. */
const isTesting = () => ticket.parent !== undefined || current.owner !== 'job'

/** The ticket for a process or thread that the runner starts, whose test files also depend on this one's work. */
const runnerTicket = () => ({ above: [...(ticket.above ?? []), endId] })

/** The ticket for a process or thread whose work counts for the current scope. */
function childTicket() {
  const parent = journal.newId()
  note('uses', parent)
  // Where files share a process, the modules of what they use count as everybody's. So a child says whose it is.
  return { parent, test: current.process ? { owner: current.owner, uses: [current.id] } : ticket.test }
}

module.exports = {
  adopt,
  childTicket,
  endId,
  fileScope,
  finish,
  hooks,
  isTesting,
  join,
  note,
  own,
  runnerTicket,
  start,
  turnTo,
}
