// Usage: node scripts/release/build.js <platform> <folder>. Builds the binary that is published for a platform.
// Any Linux machine builds all the Linux ones. macOS and Windows build their own.
import { execFileSync } from 'node:child_process'
import fs from 'node:fs'
import path from 'node:path'

import { compile } from '../../js/build.js'
import { pathWith, provision } from '../tools/index.js'
import { manifestOf } from './platforms.js'

const OLDEST_GLIBC = '2.17'
const OLDEST_MACOS = '11.0'
/** Otherwise the binary needs the Visual C++ redistributable, which Node does not. */
const STATIC_MSVC = `target.'cfg(target_env = "msvc")'.rustflags = ["-C", "target-feature=+crt-static"]`

const [platform, folder] = process.argv.slice(2)
const { main: binary, rustTarget } = manifestOf(platform)
if (!folder) throw new Error('Name the folder to put the binary in')

const flags = ['--release', '--locked']
const env = { ...process.env, LIBZ_SYS_STATIC: '1', MACOSX_DEPLOYMENT_TARGET: OLDEST_MACOS }

function hasStandardLibrary() {
  const args = ['--print', 'target-libdir', '--target', rustTarget]
  return fs.existsSync(execFileSync('rustc', args, { encoding: 'utf8' }).trim())
}

/** Zig links against the C library that it is asked for, whatever this machine has. */
function compileWithZig() {
  const target = rustTarget.endsWith('-gnu') ? `${rustTarget}.${OLDEST_GLIBC}` : rustTarget
  const [args, zig] = [['zigbuild', ...flags, '--target', target], provision('zig')]
  if (hasStandardLibrary()) return compile(args, { ...env, PATH: pathWith(zig) })
  const PATH = pathWith(provision('rustSource'), zig)
  return compile([...args, '-Zbuild-std=std,panic_unwind'], { ...env, PATH, RUSTC_BOOTSTRAP: '1' })
}

const library = platform.startsWith('linux')
  ? compileWithZig()
  : compile(['build', ...flags, '--target', rustTarget, '--config', STATIC_MSVC], env)
fs.mkdirSync(folder, { recursive: true })
fs.copyFileSync(library, path.join(folder, binary))
console.log(`${path.join(folder, binary)}: ${fs.statSync(library).size} bytes`)
