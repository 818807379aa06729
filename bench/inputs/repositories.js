// Published packages as committed git repositories in scratch folders.
import { execFileSync } from 'node:child_process'
import fs from 'node:fs'
import path from 'node:path'

import { unpackRelease } from '../../scripts/tools/releases.js'
import { scratch } from '../measure.js'

export const DJANGO = { package: 'django', version: '5.2.7', registry: 'pypi' }
export const ZOD = { package: 'zod', version: '4.1.12', registry: 'npm' }

/** @type {(cwd: string, ...args: string[]) => string} */
export const git = (cwd, ...args) =>
  execFileSync(
    'git',
    ['-c', 'user.name=bench', '-c', 'user.email=bench@example.invalid', '-c', 'gc.auto=0', ...args],
    {
      cwd,
      encoding: 'utf8',
      maxBuffer: Infinity,
    },
  )

/**
 * A repository of whatever `fill` puts in its folder.
 *
 * @param {(root: string) => void} fill
 */
export function repository(fill) {
  const root = scratch()
  fill(root)
  git(root, 'init', '--quiet')
  fs.appendFileSync(path.join(root, '.git/info/exclude'), 'node_modules\n')
  git(root, 'add', '--all')
  git(root, 'commit', '--quiet', '--message', 'Import')
  git(root, 'repack', '-adq')
  return root
}

/** @param {import('../../scripts/tools/releases.js').Release} release */
export const repositoryOf = (release) => repository((root) => unpackRelease(release, root))
