// The platforms that get a binary: one for each folder of `npm/`.
import fs from 'node:fs'

import { inPackage } from '../../js/load.js'

/** @typedef {{ name: string, description: string, main: string, rustTarget: string }} PlatformManifest */

export const PLATFORMS = fs.readdirSync(inPackage('npm')).toSorted()

/**
 * @param {string} platform
 * @returns {PlatformManifest}
 */
export function manifestOf(platform) {
  if (!PLATFORMS.includes(platform)) throw new Error(`Name one of: ${PLATFORMS.join(', ')}`)
  return JSON.parse(fs.readFileSync(inPackage(`npm/${platform}/package.json`), 'utf8'))
}
