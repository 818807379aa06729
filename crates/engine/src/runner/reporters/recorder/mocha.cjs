// Tells for which test file Mocha is working. `../mocha.cjs` calls this, since it sees the files load and run.
const { attempt } = require('./journal.cjs')
const sharing = require('./sharing.cjs')
const work = require('./work.cjs')

/** @import { Mocha } from '../runners.js' */
/** @import { Scope } from './types.js' */

/**
 * The scope of each test file.
 *
 * @type {Map<string, Scope>}
 */
const scopes = new Map()
/** @type {Scope | undefined} */
let current

/** @param {Scope} scope */
function turnTo(scope) {
  if (scope !== current) attempt(() => work.turnTo(scope))
  current = scope
}

/**
 * To be called before Mocha loads any file.
 *
 * @param {string[]} files The real paths of the test files.
 */
function start(files) {
  attempt(sharing.start)
  current = sharing.loading
  // Mocha's root hooks still run after a file's last test, so no record is whole before the process ends.
  for (const file of files) {
    const scope = sharing.fileScope(file)
    scopes.set(file, { ...scope, uses: [...(scope.uses ?? []), work.endId] })
  }
}

/**
 * To be called before Mocha loads `file`. One that is no test file is there for all of them.
 *
 * @param {string} file
 */
const load = (file) => turnTo(scopes.has(file) ? sharing.loading : work.own)

/**
 * @param {Mocha.Runner} runner
 * @param {(file: string) => string} real
 */
function watch(runner, real) {
  for (const event of ['suite', 'test'])
    runner.on(event, ({ parent, file }) => parent?.root && turnTo(scopes.get(real(file)) ?? work.own))
  runner.on('hook', ({ parent, title }) => parent?.root && /^"\w+ all"/.test(title) && turnTo(work.own))
  runner.on('start', () => turnTo(work.own))
  runner.on('end', () => turnTo(work.own))
}

module.exports = { load, start, watch }
