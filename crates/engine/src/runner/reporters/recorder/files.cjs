// Notes the files and folders that are used through `node:fs`.
const fs = require('node:fs')

const { basename, join, resolve, sep } = require('node:path')

const { caller, client } = require('./callers.cjs')
const { folder } = require('./journal.cjs')
const { before } = require('./patch.cjs')
const { isOwn, pathOf } = require('./paths.cjs')
const { isTesting, note } = require('./work.cjs')

const { existsSync, readdirSync } = fs
const { O_CREAT, O_RDWR, O_TRUNC, O_WRONLY } = fs.constants

/** @typedef {'read' | 'listed' | 'probed' | 'written'} Use */

/**
 * How each function uses its first arguments. Streams go through `open`.
 *
 * @type {Record<string, (Use | undefined)[]>}
 */
const USES = {
  readFile: ['read'],
  openAsBlob: ['read'],
  readlink: ['read'],
  access: ['probed'],
  exists: ['probed'],
  realpath: ['probed'],
  writeFile: ['written'],
  appendFile: ['written'],
  truncate: ['written'],
  rm: ['written'],
  rmdir: ['written'],
  unlink: ['written'],
  symlink: [undefined, 'written'],
  link: ['read', 'written'],
  copyFile: ['read', 'written'],
  rename: ['read', 'written'],
}

const PACKAGES = `${sep}node_modules${sep}`

/** Set while the recorder itself reads the disk. */
let isBusy = false

/**
 * Whether this is how loaders use installed packages, which is too often to ask who is calling. Any other path may
 * lead into the project through a symlink.
 *
 * @param {Use} use
 * @param {unknown} path
 */
const isInPackage = (use, path) =>
  typeof path === 'string' &&
  path.includes(PACKAGES) &&
  !path.includes('..') &&
  (use !== 'read' || /\.[cm]?js$|package\.json$/.test(path)) &&
  !isOwn(path)

/**
 * @param {Use} use
 * @param {unknown} argument
 * @returns {string | undefined} The path, if its use counts.
 */
function see(use, argument) {
  if (isInPackage(use, argument)) return undefined
  const path = pathOf(argument)
  if (!path || isBusy || path.startsWith(folder)) return undefined
  // Vite reads these for the tests.
  const party = use === 'written' || basename(path).startsWith('.env') ? 'project' : client()
  if (party === 'loader') {
    if (use === 'read' && isOwn(path) && isModuleLoad()) note('loaded', path)
  } else if (party === 'runner') {
    // Such as a snapshot, or the folder of manual mocks.
    if (isTesting()) note(use === 'read' ? 'handled' : use, path)
  } else if (party === 'project' || use === 'read' || isTesting()) {
    note(use, path)
    return path
  }
  return undefined
}

/** Whether a loader is reading a module to run it. V8 reports no script for some, such as JSON. */
function isModuleLoad() {
  const { script = '', name } = caller() ?? {}
  return name === 'jest-runtime' || script.startsWith('node:internal/modules/')
}

/**
 * Notes the folders beneath `path` as listed, and the files there as read if `isCopied`.
 *
 * @param {string | undefined} path
 * @param {boolean} isCopied
 */
function seeTree(path, isCopied) {
  if (!path || !isOwn(path)) return
  for (const entry of entriesOf(path)) {
    const inner = join(path, entry.name)
    if (entry.isDirectory()) {
      note('listed', inner)
      seeTree(inner, isCopied)
    } else if (isCopied) note('read', inner)
  }
}

/** @param {string} path */
function entriesOf(path) {
  try {
    isBusy = true
    return readdirSync(path, { withFileTypes: true })
  } catch {
    return []
  } finally {
    isBusy = false
  }
}

/** @param {any[]} args */
function seeOpening([path, flags]) {
  const isNumber = typeof flags === 'number'
  const mode = typeof flags === 'string' ? flags : 'r'
  if (isNumber ? !(flags & (O_WRONLY | O_TRUNC)) : /r|a.*\+/.test(mode)) see('read', path)
  if (isNumber ? flags & (O_WRONLY | O_RDWR | O_CREAT) : /[wa+]/.test(mode)) see('written', path)
}

/** @param {any[]} args */
function seeListing([path, options]) {
  const listed = see('listed', path)
  if (options?.recursive) seeTree(listed, false)
}

/**
 * Node's glob lists folders where we cannot see it. All that lies under the fixed start of a pattern may match.
 *
 * @param {any[]} args
 */
function seeGlob([patterns, options]) {
  for (const pattern of [patterns].flat().filter((each) => typeof each === 'string')) {
    const fixed = pattern.replace(/[^\\/]*([*?[{(].*)?$/s, '')
    const base = pathOf(options?.cwd ?? '.') ?? ''
    seeTree(see('listed', resolve(base, fixed)), false)
  }
}

/** @param {any[]} args */
function seeCopy([from, to]) {
  const source = see('read', from)
  if (source && entriesOf(source).length > 0) note('listed', source)
  seeTree(source, true)
  seeNewFolder([to])
}

/** @param {any[]} args */
function seeStatus([path]) {
  const probed = see('probed', path)
  if (probed) note('measured', probed)
}

/**
 * All that lies in a written folder is no input, so one that is already there must not count as written.
 *
 * @param {any[]} args
 */
function seeNewFolder([path]) {
  if (!existsSync(pathOf(path) ?? '.')) see('written', path)
}

/** Node reads these files before any script runs. */
function noteEnvFiles() {
  for (const [at, flag] of process.execArgv.entries()) {
    const [named, value = process.execArgv[at + 1]] = flag.split(/=(.*)/s)
    const path = /^--env-file(-if-exists)?$/.test(named) && pathOf(value)
    if (path) note('read', path)
  }
}

function watch() {
  /** @type {Record<string, (args: any[]) => void>} */
  const listeners = {
    open: seeOpening,
    readdir: seeListing,
    opendir: seeListing,
    glob: seeGlob,
    cp: seeCopy,
    stat: seeStatus,
    lstat: seeStatus,
    mkdir: seeNewFolder,
  }
  for (const [name, uses] of Object.entries(USES))
    listeners[name] = (args) => uses.forEach((use, at) => use && see(use, args[at]))
  for (const [name, listener] of Object.entries(listeners)) {
    before(fs, name, listener)
    before(fs, `${name}Sync`, listener)
    before(fs.promises, name, listener)
  }
  for (const realpath of [fs.realpath, fs.realpathSync]) before(realpath, 'native', listeners.realpath)
  before(process, 'loadEnvFile', ([path = '.env']) => see('read', path))
  before(process, 'dlopen', ([, path]) => note('read', pathOf(path) ?? ''))
  noteEnvFiles()
}

module.exports = { watch }
