// Public repositories with their history, each pinned to a commit.
import path from 'node:path'

import { scratch } from '../measure.js'
import { git } from './repositories.js'

/** @typedef {{ name: string, head: string }} History */

/** @type {Record<string, History>} */
export const HISTORIES = {
  store: { name: 'TanStack/store', head: '8699e10440b8f0bb8fc655b60abd546fab7697a7' },
  zustand: { name: 'pmndrs/zustand', head: 'f094eebe9bd3b4b0d77b997f69ab1d273f69a877' },
  express: { name: 'expressjs/express', head: 'a3714473feb3d2908add734d340e7755fd85e0a3' },
  commander: { name: 'tj/commander.js', head: 'ba6d13ddb4243e5913367734f8c159089ffe7834' },
  flask: { name: 'pallets/flask', head: '2ac89889f4cc330eabd50f295dcef02828522c69' },
  click: { name: 'pallets/click', head: '2c8cd3ac958a7eb316d67f2d316c27086c4c0369' },
}

/**
 * Clones a repository at its pinned commit, from GitHub or from `$MIRRORS/<owner>+<name>/repo`.
 *
 * @param {History} history
 */
export function clone({ name, head }) {
  const { MIRRORS } = process.env
  const origin = MIRRORS ? path.join(MIRRORS, name.replace('/', '+'), 'repo') : `https://github.com/${name}`
  const root = scratch()
  git(root, 'clone', '--quiet', '--no-checkout', origin, '.')
  git(root, 'checkout', '--quiet', head)
  return root
}

/**
 * The last `count` commits of the main line in `root`, oldest first.
 *
 * @type {(root: string, count: number) => string[]}
 */
export const lastCommits = (root, count) =>
  git(root, 'rev-list', '--first-parent', '--reverse', `-${count}`, 'HEAD').trim().split('\n')
