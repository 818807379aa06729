import { spawnSync } from 'node:child_process'
import fs from 'node:fs'
import os from 'node:os'
import path from 'node:path'

import { addonError, binaryName, hostPlatform, inPackage } from './load.js'

const PACKAGE = inPackage('')
/** Rust links musl statically by default, and then cannot make a shared library. */
const DYNAMIC_MUSL = `target.'cfg(target_env = "musl")'.rustflags = ["-C", "target-feature=-crt-static"]`

/**
 * Compiles the Rust source that ships with the package, and puts the addon where the loader looks first.
 * Progress goes to stderr.
 *
 * @param {{ debug?: boolean }} [options]
 * @returns {string} The addon's path.
 */
export function build({ debug = false } = {}) {
  const args = debug ? ['build'] : ['build', '--release', '--locked']
  // A checkout keeps its `target/` for the next build; an installed package leaves nothing behind.
  if (!PACKAGE.split(path.sep).includes('node_modules')) return install(compile(args))
  const scratch = fs.mkdtempSync(path.join(os.tmpdir(), 'probity-impact-build-'))
  try {
    return install(compile([...args, '--target-dir', scratch]))
  } finally {
    fs.rmSync(scratch, { recursive: true, force: true })
  }
}

/**
 * @param {string[]} args Cargo's subcommand and its flags.
 * @param {NodeJS.ProcessEnv} [env]
 * @returns {string} The shared library, wherever the user's cargo settings put it.
 */
export function compile(args, env) {
  const { error, status, stdout } = spawnSync(
    'cargo',
    [...args, '--lib', '--message-format=json-render-diagnostics', '--config', DYNAMIC_MUSL],
    { cwd: PACKAGE, env, stdio: ['ignore', 'pipe', 'inherit'], encoding: 'utf8', maxBuffer: Infinity },
  )
  if (error) {
    const remedy = 'Install Rust from https://rustup.rs and run `npx probity-impact build`'
    throw addonError('BUILD_FAILED', 'cargo', `cannot be started (${error.message})`, remedy)
  }
  /** @type {string[]} */
  const outputs = stdout
    .split('\n')
    .filter((line) => line.startsWith('{'))
    .flatMap((line) => JSON.parse(line).filenames ?? [])
  const library = outputs.find((file) => /probity_impact\.(so|dylib|dll)$/.test(file))
  if (status === 0 && library) return library
  const remedy = 'Fix what cargo reports above and run `npx probity-impact build`'
  throw addonError('BUILD_FAILED', 'cargo', 'did not compile the addon', remedy)
}

/** @param {string} library */
function install(library) {
  const addon = inPackage(binaryName(hostPlatform()))
  // Writing over the file would crash every process that has it loaded.
  const partial = `${addon}.${process.pid}.tmp`
  try {
    fs.copyFileSync(library, partial)
    fs.renameSync(partial, addon)
  } catch (error) {
    fs.rmSync(partial, { force: true })
    const problem = `cannot be written (${/** @type {Error} */ (error).message})`
    // Windows does not replace a library that is loaded.
    const remedy = 'Run the build as a user who may write to that folder, while no program uses the addon'
    throw addonError('BUILD_FAILED', addon, problem, remedy)
  }
  return addon
}
