// Node runs the hooks of `module.register` and `--loader` in a thread that ends without notice. If they are the
// project's own code, there is no telling which of it a test used.
const Module = require('node:module')
const { pathToFileURL } = require('node:url')

const { before } = require('./patch.cjs')
const { isOwn, pathOf, real } = require('./paths.cjs')
const { note } = require('./work.cjs')

const LOADER_FLAG = /--(?:experimental-)?loader[= ]"?([^\s"]+)/g

/**
 * @param {unknown} specifier
 * @param {string | URL} [parent]
 */
function fileOf(specifier, parent = pathToFileURL('./')) {
  const name = String(specifier)
  try {
    if (/^(\.|\/|file:)/.test(name)) return pathOf(new URL(name, parent))
    return Module.createRequire(parent).resolve(name)
  } catch {
    return undefined
  }
}

/**
 * @param {unknown} specifier
 * @param {string | URL} [parent]
 */
function see(specifier, parent) {
  const file = fileOf(specifier, parent)
  if (file ? isOwn(real(file)) : String(specifier).startsWith('data:'))
    note('gaps', "ran under the project's own hooks for loading modules")
}

function watch() {
  const flags = `${process.execArgv.join(' ')} ${process.env.NODE_OPTIONS}`
  for (const [, specifier] of flags.matchAll(LOADER_FLAG)) see(specifier)
  before(Module, 'register', ([specifier, parent]) =>
    see(specifier, typeof parent === 'string' || parent?.href ? parent : parent?.parentURL),
  )
}

module.exports = { watch }
