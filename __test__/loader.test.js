import assert from 'node:assert/strict'
import fs from 'node:fs'
import path from 'node:path'
import { test } from 'node:test'

import { graphed } from './helpers/graphs.js'
import { ADDON, INSTALLED, installPackage, packedTarball } from './helpers/install.js'
import { folder, inCheckout, succeeded } from './helpers/sandbox.js'

const PLATFORM_PACKAGE = `node_modules/probity-impact-${ADDON.split('.')[1]}`

const project = (options) => installPackage(graphed({ 'a.test.js': ['a.js'] }), options)

const withPlatformPackage = (sandbox) =>
  sandbox
    .write({ [`${PLATFORM_PACKAGE}/package.json`]: { main: ADDON } })
    .symlink(`${PLATFORM_PACKAGE}/${ADDON}`, inCheckout(ADDON))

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
  const error = await ask(project({ addon: false }))
  assert.equal(error.code, 'ADDON_MISSING')
  assert.match(error.input, new RegExp(`${process.platform}-${process.arch}`))
  assert.match(error.remedy, /probity-impact build/)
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
  assert.match(sandbox.read('cargo.log'), /^build .*--release --locked --target-dir \S+\n$/)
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
  const sources = fs.readdirSync(inCheckout('src'), { recursive: true, withFileTypes: true })
  const needed = sources
    .filter((entry) => entry.isFile())
    .map((entry) => path.relative(inCheckout(), path.join(entry.parentPath, entry.name)))
    .concat(ADDON, 'Cargo.toml', 'Cargo.lock', 'build.rs', 'index.d.ts', 'js/types.d.ts', 'schema.json')
  assert.deepEqual(
    needed.filter((file) => !fs.existsSync(unpacked.path(file))),
    [],
  )

  const { scripts, dependencies, version } = JSON.parse(unpacked.read('package.json'))
  assert.deepEqual(
    Object.keys(scripts).filter((name) => /install$|^prepare$/.test(name)),
    [],
  )
  assert.equal(dependencies, undefined)
  assert.equal(unpacked.exec(process.execPath, 'js/bin.js', '--version'), `probity-impact ${version}`)
})
