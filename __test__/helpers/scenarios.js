// Runs a project whose files each show one behaviour of a runner, and checks the verdict on each.
import assert from 'node:assert/strict'

import { repo } from './sandbox.js'

/** Runs every test of `project`, and gives the results by path. */
export function runAll(project, env = {}, flags = []) {
  const { stdout, stderr } = project.cli(['run', '--all', '--force', '--json', ...flags], { env })
  assert.ok(stdout, stderr)
  return Object.fromEntries(JSON.parse(stdout).tests.map((test) => [test.path, test]))
}

/** Such as `passed`, or `failed assertion@3` with the kind and line of the first failure. */
function verdict({ state, cases = [], failure }) {
  const { kind, line } = failure ?? cases.find((test) => test.failure)?.failure ?? {}
  return state === 'failed' ? `failed ${kind}${line ? `@${line}` : ''}` : state
}

export function assertVerdicts(results, expected) {
  const verdicts = Object.fromEntries(
    Object.keys(expected).map((path) => [path, results[path] && verdict(results[path])]),
  )
  const wrong = Object.keys(expected).filter((path) => verdicts[path] !== expected[path])
  const details = wrong.map(
    (path) => `${path} is ${verdicts[path]}, not ${expected[path]}: ${JSON.stringify(results[path])}`,
  )
  assert.deepEqual(verdicts, expected, details.join('\n'))
}

/** Each case of a result, as in `Cart > adds: passed`. */
export const casesOf = ({ cases }) =>
  cases.map(({ suites, name, status }) => `${[...suites, name].join(' > ')}: ${status}`).toSorted()

/**
 * Commits and runs `files`. One given as `[verdict, text]` is a test that must get that verdict from `runner`.
 * The run must leave nothing behind that git would show.
 */
export function check(runner, files, { env, flags, settings } = {}) {
  const tests = Object.entries(files).filter(([, content]) => Array.isArray(content))
  const include = tests.map(([path]) => path.replaceAll(/[[\]]/g, '?'))
  const project = repo({
    'probity-impact.json': { tests: { include }, ...settings },
    ...files,
    ...Object.fromEntries(tests.map(([path, [, text]]) => [path, text])),
  })
  const results = runAll(project, env, flags)
  assertVerdicts(results, Object.fromEntries(tests.map(([path, [expected]]) => [path, expected])))
  assert.deepEqual([...new Set(tests.map(([path]) => results[path].runner))], [runner])
  assert.equal(project.git('status', '--porcelain', '--', ':!*.lock'), '')
  return { project, results }
}
