// This package as a user's project holds it.
import fs from 'node:fs'

import { folder, inCheckout } from './sandbox.js'

export const INSTALLED = 'node_modules/probity-impact'

/** The file name of the addon that the last build made. */
export const ADDON = fs.readdirSync(inCheckout()).find((name) => name.endsWith('.node'))

/**
 * Installs the package without a package manager. Its JavaScript is copied, so that it resolves peers from the
 * sandbox as a real install does.
 */
export function installPackage(sandbox, { addon = true } = {}) {
  for (const name of ['package.json', 'index.js', 'js']) {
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
