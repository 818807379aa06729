import assert from 'node:assert/strict'
import fs from 'node:fs'
import path from 'node:path'
import { test } from 'node:test'

import { binaryName, hostPlatform } from '../js/load.js'
import { graphed } from './helpers/graphs.js'
import { ADDON, INSTALLED, installPackage, packedTarball } from './helpers/install.js'
import { folder, inCheckout, succeeded } from './helpers/sandbox.js'

const PLATFORM_PACKAGE = `node_modules/probity-impact-${hostPlatform()}`
const MANIFEST = JSON.parse(fs.readFileSync(inCheckout('package.json'), 'utf8'))
const ON_LINUX = { skip: process.platform !== 'linux' && 'other systems give the cause themselves' }

const project = (options) => installPackage(graphed({ 'a.test.js': ['a.js'] }), options)

const withPlatformPackage = (sandbox, version = MANIFEST.version) =>
  sandbox
    .write({ [`${PLATFORM_PACKAGE}/package.json`]: { version } })
    .symlink(`${PLATFORM_PACKAGE}/${ADDON}`, inCheckout(ADDON))

/** A project whose bundled binary is what `damage` makes of the real one's bytes. */
const withDamagedBinary = (damage) =>
  project({ addon: false }).write({ [`${INSTALLED}/${ADDON}`]: damage(fs.readFileSync(inCheckout(ADDON))) })

async function assertFails(sandbox, code, cause) {
  const error = await ask(sandbox)
  assert.deepEqual([error.code, error.input], [code, `probity-impact for ${hostPlatform()}`])
  assert.match(error.message, cause)
  assert.match(error.remedy, /npx probity-impact build/)
}

/** The installed package's answer, or what it threw. */
const ask = (sandbox) =>
  sandbox.inNewProcess(async () => {
    const { impacted } = await import('probity-impact')
    try {
      return impacted(['a.js'], undefined, { scan: false })
    } catch (error) {
      return { ...error, message: error.message }
    }
  })

/** Runs the installed command with only the sandbox's `bin/` on the PATH. */
const command = (sandbox, ...args) =>
  sandbox.run(process.execPath, [`${INSTALLED}/js/bin.js`, ...args], { env: { PATH: sandbox.path('bin') } })

/** Stands in for cargo, whose real build takes minutes: `npm test` begins with one. */
function withCargo(sandbox, script) {
  sandbox.write({ 'bin/cargo': `#!/bin/sh\necho "$*" >> "${sandbox.path('cargo.log')}"\n${script}\n` })
  fs.chmodSync(sandbox.path('bin/cargo'), 0o755)
  return sandbox
}

test('importing the package does not load the addon, and the first call does', async () => {
  const loaded = await project().inNewProcess(({ open }) => {
    // oxlint-disable-next-line unicorn/consistent-function-scoping -- runs in another process
    const isLoaded = () => process.report.getReport().sharedObjects.some((file) => file.endsWith('.node'))
    const before = isLoaded()
    open()
    return [before, isLoaded()]
  })
  assert.deepEqual(loaded, [false, true])
})

test('loads the bundled binary', async () => {
  assert.deepEqual(await ask(project()), ['a.test.js'])
})

test('loads the platform package', async () => {
  assert.deepEqual(await ask(withPlatformPackage(project({ addon: false }))), ['a.test.js'])
})

test('a missing binary names the platform and the remedy', async () => {
  await assertFails(project({ addon: false }), 'ADDON_MISSING', /this copy has no binary for it\./)
})

test('a tarball from another machine names the binary that it has', async () => {
  const sandbox = project({ addon: false }).write({ [`${INSTALLED}/${binaryName('aix-ppc64')}`]: '' })
  await assertFails(sandbox, 'ADDON_MISSING', /only probity-impact\.aix-ppc64\.node/)
})

test('a release tells a left-out dependency from a platform that it lacks', async () => {
  for (const [platform, cause] of [
    [hostPlatform(), /is not installed\. .* with optional dependencies/],
    ['aix-ppc64', /no binary is published for it\. Run/],
  ]) {
    const manifest = {
      ...MANIFEST,
      optionalDependencies: { [`probity-impact-${platform}`]: MANIFEST.version },
    }
    const sandbox = project({ addon: false }).write({ [`${INSTALLED}/package.json`]: manifest })
    await assertFails(sandbox, 'ADDON_MISSING', cause)
  }
})

test('a platform package of another version is refused', async () => {
  const sandbox = withPlatformPackage(project({ addon: false }), '0.0.1')
  await assertFails(sandbox, 'ADDON_UNLOADABLE', /is version 0\.0\.1, but probity-impact is \d/)
})

test('a platform package that has lost its binary names the file', async () => {
  const sandbox = withPlatformPackage(project({ addon: false })).write({
    [`${PLATFORM_PACKAGE}/${ADDON}`]: null,
  })
  await assertFails(sandbox, 'ADDON_UNLOADABLE', /\.node does not load \((ENOENT|Cannot find)/)
})

test('a truncated binary is an error and not a crash', ON_LINUX, async () => {
  for (const end of [5000, 5_000_000, -1]) {
    const sandbox = withDamagedBinary((bytes) => bytes.subarray(0, end))
    await assertFails(sandbox, 'ADDON_UNLOADABLE', /it is truncated: \d+ of \d+ bytes/)
  }
})

test('a binary for another processor says which', ON_LINUX, async () => {
  const [other, machine] = process.arch === 'x64' ? ['arm64', 183] : ['x64', 62]
  const sandbox = withDamagedBinary((bytes) => bytes.fill(machine, 18, 19))
  await assertFails(
    sandbox,
    'ADDON_UNLOADABLE',
    new RegExp(`built for ${other}, and Node for ${process.arch}`),
  )
})

test('loads on a Node from before `process.getBuiltinModule`', async () => {
  const answer = await project().inNewProcess(async () => {
    delete process.getBuiltinModule
    return (await import('probity-impact')).impacted(['a.js'], undefined, { scan: false })
  })
  assert.deepEqual(answer, ['a.test.js'])
})

test('a binary for musl says so on glibc', { skip: !hostPlatform().endsWith('-gnu') }, async () => {
  const sandbox = withDamagedBinary((bytes) =>
    Buffer.from(bytes.toString('latin1').replaceAll('\0libc.so.6\0', '\0libc.so\0\0\0'), 'latin1'),
  )
  await assertFails(sandbox, 'ADDON_UNLOADABLE', /built for musl, and Node for glibc/)
})

test('require works where Node loads ES modules with it', { skip: !process.features.require_module }, () => {
  const program = `console.log(require('probity-impact').impacted(['a.js'], undefined, { scan: false }).join())`
  assert.equal(project().write({ 'ask.cjs': program }).exec(process.execPath, 'ask.cjs'), 'a.test.js')
})

test('a binary that does not load gives the real cause, unless another one loads', async () => {
  const sandbox = project({ addon: false }).write({ [`${INSTALLED}/${ADDON}`]: 'not a library\n'.repeat(99) })
  const error = await ask(sandbox)
  assert.equal(error.code, 'ADDON_UNLOADABLE')
  assert.ok(error.message.includes(ADDON), error.message)
  assert.deepEqual(await ask(withPlatformPackage(sandbox)), ['a.test.js'])
})

test('the command builds a missing binary once, and keeps stdout for its result', () => {
  const sandbox = project({ addon: false }).symlink('libprobity_impact.so', inCheckout(ADDON))
  withCargo(sandbox, `echo '${JSON.stringify({ filenames: [sandbox.path('libprobity_impact.so')] })}'`)
  sandbox.write({ 'probity-impact.json': { scan: false } })
  for (const notice of [/Compiling/, /^(?!.*Compiling)/s]) {
    const { stdout, stderr } = succeeded(command(sandbox, 'select', 'a.js'))
    assert.equal(stdout, 'a.test.js\n')
    assert.match(stderr, notice)
  }
  assert.match(sandbox.read('cargo.log'), /^build .*--release --locked --target-dir .*\n$/)
})

test('without Rust, the command says to install it', () => {
  const { status, stderr } = command(project({ addon: false }), 'select', 'a.js')
  assert.equal(status, 2)
  assert.match(stderr, /cargo: cannot be started.*Install Rust/)
})

test('a failed build shows what cargo said and keeps the old binary', async () => {
  const sandbox = withCargo(project(), 'echo "linker not found" >&2; exit 101')
  const { status, stderr } = command(sandbox, 'build')
  assert.equal(status, 2)
  assert.match(stderr, /linker not found\n.*did not compile/)
  assert.deepEqual(await ask(sandbox), ['a.test.js'])
})

test('build explains itself and refuses unknown flags without a binary', () => {
  const sandbox = project({ addon: false })
  assert.match(succeeded(command(sandbox, 'build', '--help')).stdout, /Usage: probity-impact build/)
  const { status, stderr } = command(sandbox, 'build', '--fast')
  assert.equal(status, 2)
  assert.match(stderr, /--fast/)
})

test('the tarball holds the binary and all that a build needs, and runs nothing on install', () => {
  const unpacked = folder()
  unpacked.exec('tar', 'xzf', packedTarball(), '--strip-components=1')
  const sources = ['src', 'crates'].flatMap((top) =>
    fs.readdirSync(inCheckout(top), { recursive: true, withFileTypes: true }),
  )
  const needed = sources
    .filter((entry) => entry.isFile())
    .map((entry) => path.relative(inCheckout(), path.join(entry.parentPath, entry.name)))
    .concat(ADDON, 'Cargo.toml', 'Cargo.lock', 'build.rs', 'index.d.ts', 'js/types.d.ts', 'schema.json')
  assert.deepEqual(
    needed.filter((file) => !fs.existsSync(unpacked.path(file))),
    [],
  )

  const { scripts, dependencies, optionalDependencies, version } = JSON.parse(unpacked.read('package.json'))
  assert.deepEqual(
    Object.keys(scripts).filter((name) => /install$|^prepare$/.test(name)),
    [],
  )
  assert.deepEqual([dependencies, optionalDependencies], [undefined, undefined])
  assert.equal(unpacked.exec(process.execPath, 'js/bin.js', '--version'), `probity-impact ${version}`)
})
