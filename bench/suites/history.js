import assert from 'node:assert/strict'
import fs from 'node:fs'
import path from 'node:path'

import { open } from '../../index.js'
import { pathWith, provision } from '../../scripts/tools/index.js'
import { clone, HISTORIES, lastCommits } from '../inputs/histories.js'
import { git } from '../inputs/repositories.js'
import { show, timeCommand } from '../measure.js'

const COMMITS = 50
const SOURCE = /\.([cm]?[jt]sx?|tsrx|vue|svelte|pyi?|sh|html|snap)$/
/** Code that only configures a tool, or belongs to the docs. */
const NOT_SOURCE = /(^|\/)(\.|docs\/|[^/]*\.config\.)/

/**
 * Sets another selector up in a clone. The result tells which of `tests` it selects for the commit that is
 * checked out.
 *
 * @typedef {(root: string) => (tests: string[]) => string[]} Peer
 */

/** @type {Record<string, [string, Peer]>} */
const PEERS = { store: ['Nx', nx], zustand: ['`vitest --changed`', vitest] }

/** @typedef {{ share: number, isChore: boolean }} Pick What one selector picked for one commit. */

/** @type {import('../measure.js').Suite} */
export function history() {
  const walks = Object.entries(HISTORIES).map(([key, repository]) => ({
    name: repository.name,
    picks: walk(clone(repository), PEERS[key]),
  }))
  const pooled = ['By file', 'By diff'].map((by) =>
    row(
      'All',
      by,
      walks.flatMap(({ picks }) => picks[by]),
    ),
  )
  return [
    ...walks.flatMap(({ name, picks }) => Object.keys(picks).map((by) => row(name, by, picks[by]))),
    ...pooled,
  ]
}

/** @type {(root: string, peer?: [string, Peer]) => Record<string, Pick[]>} */
function walk(root, peer) {
  const askPeer = peer?.[1](root)
  /** @type {Record<string, Pick[]>} */
  const picks = {}
  for (const commit of lastCommits(root, COMMITS)) {
    git(root, 'checkout', '--quiet', '--force', commit)
    const project = open({ root })
    const tests = project.impacted(['.'])
    const { changed, tests: selected } = project.select({ base: 'HEAD~1' })
    const [byFile, byDiff] = [project.impacted(changed), selected.map((test) => test.path)]
    assert.ok(byDiff.every((test) => byFile.includes(test)))

    const isChore = changed.every((file) => !SOURCE.test(file) || NOT_SOURCE.test(file))
    const answers = {
      'By file': byFile,
      'By diff': byDiff,
      ...(peer && askPeer && { [peer[0]]: askPeer(tests) }),
    }
    for (const [by, answer] of Object.entries(answers)) {
      picks[by] ??= []
      picks[by].push({ share: answer.length / tests.length, isChore })
    }
  }
  return picks
}

/** @param {Pick[]} picks */
const mean = (picks) => show.share(picks.reduce((sum, { share }) => sum + share, 0) / picks.length)

/** @type {(repository: string, by: string, picks: Pick[]) => Record<string, string>} */
function row(repository, by, picks) {
  const chores = picks.filter(({ isChore }) => isChore)
  return {
    Repository: repository,
    Selector: by,
    'Mean share': mean(picks),
    'Select all': `${picks.filter(({ share }) => share === 1).length} of ${picks.length}`,
    'Commits without source': String(chores.length),
    'Their mean share': mean(chores),
  }
}

/**
 * Vitest follows imports through the installed packages, so those of the newest commit are installed.
 *
 * @type {Peer}
 */
function vitest(cwd) {
  const env = { ...process.env, PATH: pathWith(provision('node22'), provision('pnpm10')) }
  const install = [
    'install',
    '--frozen-lockfile',
    '--ignore-scripts',
    '--config.manage-package-manager-versions=false',
  ]
  timeCommand('pnpm', install, { cwd, env })
  return (tests) => {
    const list = ['node_modules/vitest/vitest.mjs', 'list', '--filesOnly', '--changed', 'HEAD~1']
    const { stdout } = timeCommand('node', list, { cwd, env })
    return tests.filter((test) => stdout.includes(test))
  }
}

/**
 * Nx selects whole projects. It reads the lockfile, and needs nothing installed but itself.
 *
 * @type {Peer}
 */
function nx(cwd) {
  const tool = provision('nx')
  const env = {
    ...process.env,
    PATH: pathWith(provision('node22'), tool),
    NX_DAEMON: 'false',
    NX_NO_CLOUD: 'true',
  }
  fs.mkdirSync(path.join(cwd, 'node_modules'))
  fs.symlinkSync(path.join(tool.folder, 'node_modules/nx'), path.join(cwd, 'node_modules/nx'))
  // Nx reads this file of pnpm's to learn what is hoisted.
  fs.writeFileSync(path.join(cwd, 'node_modules/.modules.yaml'), 'hoistedDependencies: {}\n')
  return (tests) => {
    const affected = ['show', 'projects', '--affected', '--base=HEAD~1', '--head=HEAD', '--json']
    /** @type {string[]} */
    const projects = JSON.parse(timeCommand('nx', affected, { cwd, env }).stdout)
    return tests.filter((test) => projects.includes(packageOf(path.dirname(path.join(cwd, test)))))
  }
}

/** @type {(folder: string) => string} */
function packageOf(folder) {
  const manifest = path.join(folder, 'package.json')
  return fs.existsSync(manifest)
    ? JSON.parse(fs.readFileSync(manifest, 'utf8')).name
    : packageOf(path.dirname(folder))
}
