// Tells the project's own files from those of installed packages and the rest of the disk.
const { readFileSync, realpathSync, statSync } = require('node:fs')
const { basename, dirname, isAbsolute, join, resolve, sep } = require('node:path')
const { fileURLToPath } = require('node:url')

const { folder } = require('./journal.cjs')

/** @type {{ roots: string[] }} */
const { roots } = JSON.parse(readFileSync(join(folder, 'order.json'), 'utf8'))
const cwd = process.cwd.bind(process)
const realpath = realpathSync.native

/** The package that holds the recorder and the reporters. */
const REPORTERS = 'probity-impact-reporter'
/** No file has a longer path. */
const MAX_PATH = 4096
/** Yarn keeps itself and its packages outside `node_modules`. */
const INSTALLED = /[\\/](node_modules|\.yarn|\.pnp\.[\w.]+)([\\/]|$)/
const PACKAGE = /^.*[\\/]node_modules[\\/]((?:@[^\\/]+[\\/])?[^.\\/][^\\/]*)(?=[\\/])/

/** @param {string} path */
const isOwn = (path) =>
  roots.some((root) => (path + sep).startsWith(root + sep) && !INSTALLED.test(path.slice(root.length)))

/**
 * The absolute path that an argument of `node:fs` names, unless it is a descriptor or invalid.
 *
 * @param {any} argument
 */
function pathOf(argument) {
  try {
    const path = argument?.protocol === 'file:' ? fileURLToPath(argument.href) : argument
    const text = ArrayBuffer.isView(path) ? Buffer.from(/** @type {Uint8Array} */ (path)).toString() : path
    // Tools that format a stack look for Node's own modules on the disk.
    if (typeof text !== 'string' || text.length > MAX_PATH || /^node:|\0/.test(text)) return undefined
    // Half of a surrogate pair would make the record unreadable. Node replaces it in the same way.
    return resolve(isAbsolute(text) ? '' : cwd(), Buffer.from(text).toString())
  } catch {
    return undefined
  }
}

/** @type {Map<string, string | undefined>} */
const sources = new Map()

/**
 * The file that a script was made of. A script's name is a path or a URL.
 *
 * @param {unknown} name
 */
function sourceOf(name) {
  if (typeof name !== 'string') return undefined
  if (!sources.has(name)) sources.set(name, fileNamed(name))
  return sources.get(name)
}

/** @param {string} name */
function fileNamed(name) {
  const isUrl = name.startsWith('file:')
  const path = isUrl ? pathOf({ protocol: 'file:', href: name }) : isAbsolute(name) && resolve(name)
  // Vite leaves the query in the path.
  return path ? path.replace(/\?[^\\/]*$/, '') : undefined
}

/**
 * Resolves the symlinks in `path`, whose end need not exist.
 *
 * @param {string} path
 * @returns {string}
 */
function real(path) {
  try {
    return realpath(path)
  } catch (error) {
    const isMissing = /** @type {NodeJS.ErrnoException} */ (error).code === 'ENOENT' && dirname(path) !== path
    return isMissing ? join(real(dirname(path)), basename(path)) : path
  }
}

/**
 * The installed package that holds `path`.
 *
 * @param {string} path
 */
function packageOf(path) {
  const found = PACKAGE.exec(path)
  return found ? { name: found[1].replace('\\', '/'), folder: found[0] } : undefined
}

/** @param {string} path */
function isFile(path) {
  try {
    return statSync(path).isFile()
  } catch {
    return false
  }
}

module.exports = { REPORTERS, isFile, isOwn, packageOf, pathOf, real, sourceOf }
