// Replays real commits, and compares what `run` and a peer run for each with a full run of the tests.
//
// Real commits are mostly green. So a commit that changes both source and tests is first tried with the tests
// of its parent, where failures are likely. Each tool then forgets that trial, which only counts for failures.
import assert from 'node:assert/strict'
import fs from 'node:fs'
import path from 'node:path'

import { lastCommits } from '../inputs/histories.js'
import { checkOut, LIBRARIES } from '../inputs/libraries.js'
import { git } from '../inputs/repositories.js'
import { chosen, scratch, show } from '../measure.js'
import { ours, RUNNERS } from '../test-runs.js'

/** @typedef {import('../inputs/libraries.js').Library} Library */
/** @typedef {import('../inputs/libraries.js').Place} Place */
/** @typedef {import('../test-runs.js').Case} Case */
/** @typedef {{ commit: string, isTrial: boolean, changed: string[] }} Step */

/** Where the tools keep what they know. */
const MEMORY = ['.probity-impact', '.testmondata', '.testmondata-shm', '.testmondata-wal']
/** No test of these libraries reads such files, so the last full run stands after a change to them alone. */
const UNTESTED = /^(docs|examples|\.github)\/|^[^/]*\.(md|rst|lock|ya?ml)$|^package\.json$/

/** @type {import('../measure.js').Suite} */
export async function reuse({ project, commits }) {
  const tables = chosen(LIBRARIES, project).map(([, library]) => replay(library, commits))
  return (await Promise.all(tables)).flat()
}

/** @type {(library: Library, count: number) => Promise<import('../measure.js').Rows>} */
async function replay(library, count) {
  const { runAll, peer, askPeer } = RUNNERS[library.runner]
  // Each has a clone of its own, so that they can work at the same time.
  const [forAll, forOurs, forPeer] = [checkOut(library), checkOut(library), checkOut(library)]
  const steps = stepsOf(forAll.cwd, library, count)
  /** @type {Case[] | undefined} */
  let last
  const [fullRuns, ourRuns, peerRuns] = await Promise.all([
    walk(forAll, library, steps, async (place, { changed, isTrial }) => {
      if (isTrial) return runAll(place)
      if (!last || !changed.every((file) => UNTESTED.test(file))) last = await runAll(place)
      return last
    }),
    walk(forOurs, library, steps, ours),
    walk(forPeer, library, steps, askPeer),
  ])
  assert.ok(fullRuns[0].length > 0 && fullRuns[0].every(ourRuns[0]), 'our first run leaves out cases')

  return Object.entries({ '`run`': ourRuns, [peer]: peerRuns }).map(([by, runs]) => {
    // The first step only gives the tools something to start from.
    const results = steps.map((step, at) => ({ ...step, cases: fullRuns[at], didRun: runs[at] })).slice(1)
    return { Repository: library.history.name, Tool: by, ...score(by, results) }
  })
}

/**
 * The parent of the first commit, and then each commit, after its trial if it has one.
 *
 * @type {(root: string, library: Library, count: number) => Step[]}
 */
const stepsOf = (root, { tests }, count) =>
  lastCommits(root, count + 1).flatMap((commit, at) => {
    const changed = git(root, 'diff', '--name-only', '--no-renames', `${commit}~1`, commit).trim().split('\n')
    const hasTrial = at > 0 && ['src', tests].every((top) => changed.some((it) => it.startsWith(`${top}/`)))
    return (hasTrial ? [true, false] : [false]).map((isTrial) => ({ commit, isTrial, changed }))
  })

/**
 * Checks out each step, and gathers what `visit` says there.
 *
 * @template Answer
 * @param {Place} place
 * @param {Library} library
 * @param {Step[]} steps
 * @param {(place: Place, step: Step) => Promise<Answer>} visit
 */
async function walk(place, { tests }, steps, visit) {
  const { cwd } = place
  const answers = []
  for (const step of steps) {
    git(cwd, 'checkout', '--quiet', '--force', step.commit)
    const saved = step.isTrial && scratch()
    if (saved) {
      git(cwd, 'reset', '--quiet', '--soft', 'HEAD~1')
      git(cwd, 'restore', '--source=HEAD', '--staged', '--worktree', tests)
      git(cwd, 'commit', '--quiet', '--message', 'Trial')
      copyMemory(cwd, saved)
    }
    answers.push(await visit(place, step))
    if (saved) copyMemory(saved, cwd)
  }
  return answers
}

/** @type {(from: string, to: string) => void} */
function copyMemory(from, to) {
  for (const name of MEMORY) {
    const [source, target] = [path.join(from, name), path.join(to, name)]
    fs.rmSync(target, { recursive: true, force: true })
    if (fs.existsSync(source)) fs.cpSync(source, target, { recursive: true, preserveTimestamps: true })
  }
}

/** @param {number[]} values */
const sum = (values) => values.reduce((total, value) => total + value, 0)

/**
 * @param {string} by
 * @param {(Step & { cases: Case[], didRun: (it: Case) => boolean })[]} results
 */
function score(by, results) {
  const commits = results.filter(({ isTrial }) => !isTrial)
  /** @param {(it: Case) => number} weight */
  function meanShare(weight) {
    const shares = commits.map(
      ({ cases, didRun }) => sum(cases.filter(didRun).map(weight)) / (sum(cases.map(weight)) || 1),
    )
    return show.share(sum(shares) / shares.length)
  }
  /** @param {typeof results} steps */
  function missed(steps) {
    const failures = steps.flatMap((step) =>
      step.cases.filter(({ hasFailed }) => hasFailed).map((failure) => ({ ...step, failure })),
    )
    const misses = failures.filter(({ failure, didRun }) => !didRun(failure))
    for (const { commit, isTrial, failure } of misses) {
      console.error(`${by} missed ${failure.id} at ${commit}${isTrial ? " with its parent's tests" : ''}`)
    }
    return `${misses.length} of ${failures.length}`
  }
  return {
    Commits: String(commits.length),
    'Cases run': meanShare(() => 1),
    'Test time run': meanShare(({ ms }) => ms),
    'Failures missed': missed(commits),
    "With the parent's tests": missed(results.filter(({ isTrial }) => isTrial)),
  }
}
