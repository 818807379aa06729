// This package as a user's project holds it.
import assert from 'node:assert/strict'
import fs from 'node:fs'
import path from 'node:path'

import { binaryName, hostPlatform } from '../../js/load.js'
import { pathWith, provision } from '../../scripts/tools/index.js'
import { folder, inCheckout, repo, succeeded } from './sandbox.js'

export const INSTALLED = 'node_modules/probity-impact'

/** The file name of the addon that the last build made. */
export const ADDON = binaryName(hostPlatform())

/**
 * Installs the package without a package manager. Its JavaScript is copied, so that it resolves peers from the
 * sandbox as a real install does.
 */
export function installPackage(sandbox, { addon = true } = {}) {
  for (const name of ['package.json', 'index.js', 'js', 'python']) {
    fs.cpSync(inCheckout(name), sandbox.path(INSTALLED, name), { recursive: true })
  }
  if (addon) sandbox.symlink(`${INSTALLED}/${ADDON}`, inCheckout(ADDON))
  return sandbox.symlink('node_modules/.bin/probity-impact', '../probity-impact/js/bin.js')
}

/** The path of a tarball as `npm publish` would upload it. */
export function packedTarball() {
  const destination = folder()
  return destination.path(destination.exec('npm', 'pack', '--silent', inCheckout()))
}

const PNPM = {
  program: 'pnpm',
  lockfile: 'pnpm-lock.yaml',
  add: ['add', '--save-dev'],
  installFrozen: ['install', '--frozen-lockfile'],
  exec: ['exec'],
  ownCache: (place) => [`--store-dir=${place}/store`, `--config.cache-dir=${place}/cache`],
}

/** The package managers under test: the tools that each needs, and its words. */
export const MANAGERS = {
  'pnpm 10': { tools: ['pnpm10'], ...PNPM },
  'the newest pnpm': { tools: ['pnpm'], ...PNPM },
  npm: {
    tools: [],
    program: 'npm',
    lockfile: 'package-lock.json',
    add: ['install', '--save-dev'],
    installFrozen: ['ci'],
    exec: ['exec', '--no', '--'],
    ownCache: (place) => ['--cache', place],
  },
}

export const MANAGER_TOOLS = Object.values(MANAGERS).flatMap(({ tools }) => tools)

/** A folder that has cargo gives way to one with links to its other programs. */
function withoutRust(PATH) {
  const folders = PATH.split(path.delimiter).map((programs) => {
    if (!fs.existsSync(path.join(programs, 'cargo'))) return programs
    const others = fs.readdirSync(programs).filter((name) => !/^(cargo|rust)/.test(name))
    return others.reduce((links, name) => links.symlink(name, path.join(programs, name)), folder()).root
  })
  return folders.join(path.delimiter)
}

/** A user's project in which `manager` runs with empty caches and without Rust. */
export function projectOf(manager, variables) {
  const shop = repo({
    'package.json': { name: 'shop', private: true, type: 'module' },
    'money.js': 'export const ZERO = 0',
    'cart.js': `export * from './money.js'`,
    'cart.test.js': `import './cart.js'`,
    'other.test.js': '',
  })
  const PATH = pathWith(...manager.tools.map(provision))
  const env = { ...variables, PATH: withoutRust(PATH) }
  const run = (args, more) => succeeded(shop.run(manager.program, args, { env: { ...env, ...more } }))
  const install = (...args) => run([...args, ...manager.ownCache(folder().root)])
  return Object.assign(shop, {
    add: (...specifier) => install(...manager.add, ...specifier),
    reinstallFrozen() {
      shop.write({ node_modules: null })
      install(...manager.installFrozen)
    },
    /** Asserts that the installed command selects the right tests, and returns its stderr. */
    assertSelects({ hasRust = false } = {}) {
      const select = [...manager.exec, 'probity-impact', 'select', 'money.js']
      const { stdout, stderr } = run(select, hasRust && { PATH })
      assert.equal(stdout, 'cart.test.js\n')
      return stderr
    },
    /** What the installed library says of the same file, or what it throws. */
    askLibrary: () => shop.inNewProcess(askInstalled, 'money.js', { env }),
  })
}

async function askInstalled(_, file) {
  const { impacted } = await import('probity-impact')
  try {
    return impacted([file])
  } catch (error) {
    return { ...error, message: error.message }
  }
}
