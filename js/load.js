// Finds and loads the addon. Most of a warm query's time is spent here, so it starts neither the CommonJS loader
// nor an `import` of `node:fs`, which would load all that `fs` can do.
import { createRequire } from 'node:module'

/** @type {NodeJS.Require | undefined} */
let requireHere
/** The `require` of this folder, made on first use. */
export const loader = () => (requireHere ??= createRequire(import.meta.url))

/** Node before 20.16 has no quick way. @type {typeof process.getBuiltinModule} */
const builtin = process.getBuiltinModule ?? loader()
const [fs, path, url] = [builtin('node:fs'), builtin('node:path'), builtin('node:url')]

/** @typedef {typeof import('./addon.js')} Addon */

const NAME = 'probity-impact'
const BUILD = `\`npx ${NAME} build\`, which compiles the addon and needs Rust`
const REINSTALL = `Delete node_modules and install again on this machine with optional dependencies, or run ${BUILD}`
const ELF_MAGIC = 0x7f454c46
const ELF_64_LITTLE_ENDIAN = 0x0201
/** Node's name for each processor number in the header of a Linux binary. */
const ELF_MACHINES = new Map([
  [62, 'x64'],
  [183, 'arm64'],
])
/** How a Linux binary names the C library that it needs. */
const LIBC_NAMES = [
  ['\0libc.so.6\0', 'glibc'],
  ['\0libc.so\0', 'musl'],
  ['\0libc.musl-', 'musl'],
]

/** @type {Addon | undefined} */
let addon

/**
 * The native addon: the binary beside `index.js`, or else the platform package.
 *
 * @returns {Addon}
 */
export function loadAddon() {
  return (addon ??= findAddon(hostPlatform()))
}

/** This process's platform, spelled as the folders of `npm/` are. */
export function hostPlatform() {
  const host = `${process.platform}-${process.arch}`
  if (process.platform === 'linux') return `${host}-${runsOnMusl() ? 'musl' : 'gnu'}`
  return process.platform === 'win32' ? `${host}-msvc` : host
}

/** @param {string} platform */
export const binaryName = (platform) => `${NAME}.${platform}.node`

/** @param {string} name */
export const inPackage = (name) => path.join(url.fileURLToPath(import.meta.url), '../..', name)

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

function runsOnMusl() {
  try {
    return fs.readFileSync('/proc/self/maps', 'utf8').includes('/ld-musl-')
  } catch {
    // Far slower, but it needs no /proc.
    const { header } = /** @type {{ header: object }} */ (process.report.getReport())
    return !('glibcVersionRuntime' in header)
  }
}

/** @param {string} platform */
function findAddon(platform) {
  const input = `${NAME} for ${platform}`
  const causes = []
  for (const find of [bundledBinary, packagedBinary]) {
    try {
      const file = find(platform)
      if (file) return loadBinary(file)
    } catch (error) {
      causes.push(/** @type {Error} */ (error).message)
    }
  }
  if (causes.length > 0) throw addonError('ADDON_UNLOADABLE', input, causes.join('; '), REINSTALL)
  throw addonError('ADDON_MISSING', input, ...whyMissing(platform))
}

/** @param {string} platform */
function bundledBinary(platform) {
  const file = inPackage(binaryName(platform))
  return fs.existsSync(file) ? file : undefined
}

/** @param {string} platform */
function packagedBinary(platform) {
  const name = `${NAME}-${platform}`
  const manifest = installedManifest(name)
  if (!manifest) return undefined
  const [theirs, ours] = [manifest, '../package.json'].map((file) => loader()(file).version)
  if (theirs !== ours) throw new Error(`${name} is version ${theirs}, but ${NAME} is ${ours}`)
  return manifest.replace(/package\.json$/, binaryName(platform))
}

/** @param {string} name */
function installedManifest(name) {
  try {
    return loader().resolve(`${name}/package.json`)
  } catch (error) {
    if (/** @type {NodeJS.ErrnoException} */ (error).code === 'MODULE_NOT_FOUND') return undefined
    throw error
  }
}

/**
 * @param {string} file
 * @returns {Addon}
 */
function loadBinary(file) {
  try {
    if (process.platform === 'linux') checkElf(file)
    // `require` would first resolve the path again, which is slow the first time.
    const binary = { exports: /** @type {Addon} */ ({}) }
    process.dlopen(binary, path.toNamespacedPath(file))
    return binary.exports
  } catch (cause) {
    const said = /** @type {Error} */ (cause).message.replace(`${file}: `, '')
    throw new Error(`${file} does not load (${said}${otherLibcNote(file)})`, { cause })
  }
}

/**
 * Linux kills the process that loads a truncated library, and calls one for another processor "not found".
 *
 * @param {string} file
 */
function checkElf(file) {
  // Each function of `fs` and `Buffer` is compiled on first use, so this keeps to a few.
  const header = new DataView(new ArrayBuffer(64))
  const descriptor = fs.openSync(file, 'r')
  try {
    fs.readSync(descriptor, header, 0, header.byteLength, 0)
    // The fields below are those of 64-bit little-endian files. The system judges any other.
    if (header.getUint32(0) !== ELF_MAGIC || header.getUint16(4) !== ELF_64_LITTLE_ENDIAN) return

    const arch = ELF_MACHINES.get(header.getUint16(18, true))
    if (arch && arch !== process.arch)
      throw new Error(`it is built for ${arch}, and Node for ${process.arch}`)
    // The table of sections ends the file.
    const whole =
      Number(header.getBigUint64(40, true)) + header.getUint16(58, true) * header.getUint16(60, true)
    if (fs.readSync(descriptor, header, 0, 1, whole - 1) === 0) {
      throw new Error(`it is truncated: ${fs.statSync(file).size} of ${whole} bytes`)
    }
  } finally {
    fs.closeSync(descriptor)
  }
}

/**
 * The system only names some library or symbol that it misses.
 *
 * @param {string} file
 */
function otherLibcNote(file) {
  if (process.platform !== 'linux' || !fs.existsSync(file)) return ''
  const bytes = fs.readFileSync(file)
  const [, needed] = LIBC_NAMES.find(([name]) => bytes.includes(name)) ?? []
  const present = runsOnMusl() ? 'musl' : 'glibc'
  return needed && needed !== present ? `; it is built for ${needed}, and Node for ${present}` : ''
}

/**
 * @param {string} platform
 * @returns {[problem: string, remedy: string]}
 */
function whyMissing(platform) {
  const name = `${NAME}-${platform}`
  /** @type {{ name: string, optionalDependencies?: object }} */
  const { optionalDependencies } = loader()('../package.json')
  const published = Object.keys(optionalDependencies ?? {})
  const bundled = fs.readdirSync(inPackage('')).filter((file) => file.endsWith('.node'))
  const others = [...bundled, ...published.filter(installedManifest)]
  const found = others.length > 0 ? `, only ${others.join(' and ')}` : ''
  if (published.includes(name)) return [`the optional dependency ${name} is not installed${found}`, REINSTALL]
  const problem =
    published.length > 0 ? 'no binary is published for it' : `this copy has no binary for it${found}`
  return [problem, `Run ${BUILD}`]
}
