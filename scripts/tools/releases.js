// Published packages as test and benchmark inputs. They are downloaded once, and never committed.
import { execFileSync } from 'node:child_process'
import fs from 'node:fs'
import path from 'node:path'

import { cached } from './index.js'

/** @typedef {{ package: string, version: string, registry: string }} Release `registry` is `npm` or `pypi`. */

/**
 * Unpacks a release's source archive into `destination`.
 *
 * @param {Release} release
 * @param {string} destination
 */
export function unpackRelease({ package: name, version, registry }, destination) {
  const downloads = cached(`${registry}-${name.replace('/', '-')}-${version}`, (cwd) => {
    const [program, ...args] =
      registry === 'npm'
        ? ['npm', 'pack', '--silent', `${name}@${version}`]
        : ['python3', '-m', 'pip', 'download', '--no-deps', '--no-binary', name, `${name}==${version}`]
    execFileSync(program, args, { cwd, stdio: 'pipe' })
  })
  const [archive] = fs.readdirSync(downloads).filter((file) => file.endsWith('gz'))
  fs.mkdirSync(destination, { recursive: true })
  const unpack = ['xzf', path.join(downloads, archive), '--strip-components=1', '--no-same-owner']
  execFileSync('tar', unpack, { cwd: destination })
  return destination
}
