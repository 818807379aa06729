// A quarantined test excuses itself, and not the tests of its file that never had their turn.
import assert from 'node:assert/strict'

import { projectWith, RUNNERS } from './helpers/runners.js'
import { testWith } from './helpers/tools.js'

const quarantine = [{ files: '**', tests: ['known', 'test_known', 'Test_known'] }]

function assertExcused(runner, tests, expected, { files, flags = [] } = {}) {
  const project = projectWith(runner, tests).write({ 'probity-impact.json': { quarantine }, ...files })
  const { status, stdout, stderr } = project.cli(['run', '--all', '--json', ...flags], {
    env: runner.env?.(),
  })
  const [{ quarantined }] = JSON.parse(stdout).tests
  assert.deepEqual([quarantined, status], [expected, expected ? 0 : 1], stdout + stderr)
}

for (const [name, runner] of Object.entries(RUNNERS)) {
  const { tools = [], declare, dies } = runner
  testWith(tools, `${name} excuses a known failure, but no crash after it`, () => {
    assertExcused(runner, declare('known', 9) + declare('sound', 0), true)
    assertExcused(runner, declare('known', 9) + dies, false)
  })
}

testWith(['vitest'], 'a known failure is no excuse for a focus or a name filter', () => {
  const { vitest } = RUNNERS
  const tests = vitest.declare('known', 9) + vitest.declare('broken', 9)
  assertExcused(vitest, tests.replace('test(', 'test.only('), false)
  assertExcused(vitest, tests, false, { files: { 'package.json': { scripts: { test: 'vitest -t known' } } } })
})

testWith(['pytest'], 'a known failure is no excuse for a hang', () => {
  const { pytest } = RUNNERS
  const hangs = 'def test_z():\n    __import__("time").sleep(600)\n'
  assertExcused(pytest, pytest.declare('known', 9) + hangs, false, { flags: ['--timeout', '8'] })
})

testWith(['go'], 'a known panic is excused only where it keeps no test from running', () => {
  const { go } = RUNNERS
  const panics = 'func Test_known(t *testing.T) { panic("oops") }\n'
  assertExcused(go, go.declare('sound', 0) + panics, true)
  assertExcused(go, panics + go.declare('broken', 9), false)
})
