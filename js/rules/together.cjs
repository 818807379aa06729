// Probity asks one rule after another and stops at the first block. This lets our rules act as one: they share
// a deadline for each action, and the first to block a commit also says what the others need.
const { blockedFor, mayCommit, named, PASS } = require('./actions.cjs')

/** @typedef {import('../../index.js').Action} Action */
/** @typedef {import('../../index.js').Rule} Rule */
/** @typedef {{ root?: string, deadline?: number, before?: unknown }} RuleOptions */

/** @type {() => import('../load.js').Addon} */
let load
/** Called before any rule is made. @param {typeof load} loader */
const connect = (loader) => void (load = loader)
const loadAddon = () => load()

/** @type {WeakMap<Rule, RuleOptions | undefined>} */
const optionsOf = new WeakMap()
/** The newest rule of each name. @type {Map<string, Rule>} */
const rules = new Map()
/** The action that is being judged, who has been asked about it, and the seconds that they took. */
let round = { subject: '', asked: new Set(), spent: 0 }

/**
 * @param {string} name
 * @param {RuleOptions | undefined} options
 * @param {Rule} rule
 * @returns {Rule}
 */
function register(name, options, rule) {
  optionsOf.set(rule, options)
  rules.set(name, rule)
  // `doctor` puts a map there before it loads a config, to learn which rules that makes.
  Reflect.get(globalThis, Symbol.for('probity-impact.rules'))?.set(rule, options)
  return named(name, rule)
}

/** @param {Rule} rule */
function unregister(rule) {
  if (rules.get(rule.name) === rule) rules.delete(rule.name)
}

/**
 * Calls `ask` with the time that our rules have spent on this action. That of other rules, such as one that waits
 * for a model, is not ours to count.
 *
 * @template T
 * @param {object} asker
 * @param {Action} action
 * @param {(clock: import('../types.js').Clock) => T} ask
 */
function timed(asker, action, ask) {
  const subject = action.kind === 'write' ? action.path : action.command
  // A rule that is asked twice is being asked about a new attempt.
  if (round.subject !== subject || round.asked.has(asker)) round = { subject, asked: new Set(), spent: 0 }
  round.asked.add(asker)
  const limits = [...rules.values()]
    .map((rule) => Number(optionsOf.get(rule)?.deadline))
    .filter((it) => it > 0)
  const started = process.uptime()
  try {
    return ask({ spent: round.spent, limit: limits.length > 0 ? Math.max(...limits) : undefined })
  } finally {
    round.spent += process.uptime() - started
  }
}

/**
 * The verdict of `rule` on a shell line. The addon is only asked about one that may commit, or is `suspect`.
 *
 * @param {Rule} rule
 * @param {Action & { kind: 'command' }} action
 */
function judgeCommand(rule, action, suspect = false) {
  const options = optionsOf.get(rule)
  const scope = { pushes: Boolean(options?.before), root: options?.root }
  const isInScript = () => require('./scripts.cjs').mayCommitInScript(action.command, scope, mayCommit)
  if (!suspect && !mayCommit(action.command, scope) && !isInScript()) return PASS
  const addon = loadAddon()
  let pass = PASS
  const onPass = (/** @type {string} */ reason) => void (pass = { kind: 'pass', reason })
  const block = timed(rule, action, (clock) => {
    const isDue = (/** @type {Rule} */ other) =>
      other.name !== rule.name && !round.asked.has(other) && optionsOf.get(other)?.root === options?.root
    const others = [...rules.values()]
      .filter(isDue)
      .map((it) => ({ name: it.name, options: optionsOf.get(it) }))
    return addon.judgeCommand(rule.name, action.command, options, others, clock, onPass)
  })
  return block === null ? pass : blockedFor(block)
}

module.exports = { connect, judgeCommand, loadAddon, register, timed, unregister }
