// Installs each tool of the catalog on first use, into a cache that every checkout shares.
import { createHash } from 'node:crypto'
import fs from 'node:fs'
import os from 'node:os'
import path from 'node:path'

import { CATALOG } from './catalog.js'
import { withLock } from './lock.js'

/** Outside the checkout, so that no tool finds this project's settings above its own folder. */
export const CACHE = path.resolve(
  process.env.PROBITY_IMPACT_TOOLS ||
    path.join(process.env.XDG_CACHE_HOME || path.join(os.homedir(), '.cache'), 'probity-impact-tools'),
)

/**
 * @typedef {object} Tool
 * @property {string} folder Holds its `node_modules`, or is its virtualenv.
 * @property {string} bin The folder of its programs.
 * @property {string[]} packages What was installed, each with its version.
 */

/**
 * The installed tool. Throws if it cannot be had.
 *
 * @param {keyof typeof CATALOG} name
 * @returns {Tool}
 */
export function provision(name) {
  const recipe = CATALOG[name]
  const pins = createHash('sha256').update(recipe.packages.join(' ')).digest('hex').slice(0, 8)
  const folder = cached(`${name}-${pins}`, (empty) => recipe.install(empty))
  return { folder, bin: path.join(folder, recipe.bin), packages: recipe.packages }
}

/**
 * The cache's folder `name`, which `fill` fills once, however many processes ask at the same time.
 *
 * @param {string} name
 * @param {(folder: string) => void} fill
 */
export function cached(name, fill) {
  const folder = path.join(CACHE, name)
  // A virtualenv cannot be moved, so it is made in place and marked when it is whole.
  const complete = path.join(folder, '.complete')
  if (fs.existsSync(complete)) return folder
  fs.mkdirSync(CACHE, { recursive: true })
  withLock(`${folder}.lock`, () => {
    if (fs.existsSync(complete)) return
    console.error(`Preparing ${folder}`)
    fs.rmSync(folder, { recursive: true, force: true })
    fs.mkdirSync(folder)
    fill(folder)
    fs.writeFileSync(complete, '')
  })
  return folder
}

/**
 * A `PATH` on which the programs of `tools` come first.
 *
 * @param {...{ bin: string }} tools
 */
export const pathWith = (...tools) => [...tools.map(({ bin }) => bin), process.env.PATH].join(path.delimiter)
