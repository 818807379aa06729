import { createRequire } from 'node:module'

/** @typedef {typeof import('./addon.js')} Addon */

/** @type {Addon | undefined} */
let addon

/**
 * The native addon: the binary beside `index.js`, or else the platform package.
 *
 * @returns {Addon}
 */
export function loadAddon() {
  return (addon ??= findAddon())
}

/**
 * The names that this platform's binary may have. Linux has two, the commoner first: trying both is far
 * cheaper than asking Node which C library it runs on.
 */
export function platforms() {
  const host = `${process.platform}-${process.arch}`
  if (process.platform === 'linux') return [`${host}-gnu`, `${host}-musl`]
  return [process.platform === 'win32' ? `${host}-msvc` : host]
}

/**
 * An error in the same form as the addon's own.
 *
 * @param {import('../index.js').AddonErrorCode} code
 * @param {string} input
 * @param {string} problem
 * @param {string} remedy
 * @returns {import('../index.js').ImpactError}
 */
export function addonError(code, input, problem, remedy) {
  return Object.assign(new Error(`${input}: ${problem}. ${remedy}.`), { code, input, remedy })
}

function findAddon() {
  const require = createRequire(import.meta.url)
  const names = platforms()
  const bundled = names.map((name) => `../probity-impact.${name}.node`)
  const packaged = names.map((name) => `probity-impact-${name}`)
  const causes = []
  for (const specifier of [...bundled, ...packaged]) {
    try {
      return require(specifier)
    } catch (error) {
      const { code, message } = /** @type {NodeJS.ErrnoException} */ (error)
      if (code !== 'MODULE_NOT_FOUND') causes.push(message)
    }
  }
  const remedy =
    'Reinstall probity-impact on this machine with its optional dependencies, ' +
    'or compile the addon with `npx probity-impact build`, which needs Rust'
  const input = `probity-impact for ${process.platform}-${process.arch}`
  throw causes.length > 0
    ? addonError('ADDON_UNLOADABLE', input, `the addon does not load (${causes.join('; ')})`, remedy)
    : addonError('ADDON_MISSING', input, 'the addon is not installed', remedy)
}
