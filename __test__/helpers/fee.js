// A small project on Node's own test runner, which needs nothing installed.
import { repo } from './sandbox.js'

export const nodeTest = (imports, ...tests) =>
  ["import assert from 'node:assert/strict'", "import { test } from 'node:test'", imports, ...tests, ''].join(
    '\n',
  )

export const feeTest = (...tests) => nodeTest("import { fee } from '../src/fee.js'", ...tests)

export const FEE_FILES = {
  'package.json': { type: 'module', scripts: { test: 'node --test' } },
  'src/fee.js': 'export const fee = () => 5\n',
  'src/clamp.js': 'export const clamp = (n) => Math.min(n, 10)\n',
  'test/fee.test.js': feeTest("test('is positive', () => assert.ok(fee() > 0))"),
  'test/clamp.test.js': nodeTest(
    "import { clamp } from '../src/clamp.js'",
    "test('clamps', () => assert.equal(clamp(50), 10))",
  ),
}

/** That project, committed with `files`. */
export const feeProject = (files) => repo({ ...FEE_FILES, ...files })

/** The result of a command with `--json`, and its exit status as `status`. */
export function json(project, args, options) {
  const { status, stdout, stderr } = project.cli([...args, '--json'], options)
  if (stdout === '') throw new Error(`exit ${status}: ${stderr}`)
  return { status, ...JSON.parse(stdout) }
}

/** Resolves once `condition` holds. */
export async function until(condition) {
  // oxlint-disable-next-line no-await-in-loop -- each look waits for the one before
  while (!condition()) await new Promise((resolve) => setTimeout(resolve, 20))
}
