// When a recorded pass stops opening the gate.
import assert from 'node:assert/strict'
import fs from 'node:fs'
import { test } from 'node:test'

import { feeProject, feeTest, json } from './helpers/fee.js'
import { repo } from './helpers/sandbox.js'

const FEE = 'test/fee.test.js'
const acting = (body) => ({
  [FEE]: feeTest("import fs from 'node:fs'", `test('acts', () => { assert.ok(fee()); ${body} })`),
})
const writing = (file, text) => `fs.writeFileSync(${JSON.stringify(file)}, ${JSON.stringify(text)})`

/** Whether `check` allows the change, and what it says of one test. */
function verdict(project, file = FEE) {
  const { ok, tests } = json(project, ['check'])
  return [ok, tests.find(({ path }) => path === file)?.state]
}

test('a later failure on the same content overrules a pass', () => {
  const project = feeProject().write(acting('assert.ok(!process.env.UNLUCKY)'))
  project.cli(['run'])
  assert.deepEqual(verdict(project), [true, 'passed'])
  project.cli(['run', '--force'], { env: { UNLUCKY: '1' } })
  assert.deepEqual(verdict(project), [false, 'failed'])
})

test('a pass during which an input changed is not recorded', () => {
  const putBack = "fs.writeFileSync('src/fee.js', fs.readFileSync('src/fee.js'))"
  const project = feeProject().write(acting(putBack))
  project.cli(['run'])
  assert.deepEqual(verdict(project), [false, 'never-run'])
})

test('code that appears during a run is a change, since anyone may have written it', () => {
  const project = feeProject().write(acting(writing('test/new.test.js', 'process.exit(1)')))
  project.cli(['run'])
  assert.deepEqual(verdict(project, 'test/new.test.js'), [false, 'never-run'])
})

test('so is a config that appears during a run', () => {
  const project = feeProject().write(acting(writing('package-lock.json', '{}')))
  project.cli(['run'])
  assert.deepEqual(verdict(project), [false, 'stale'])
})

test(
  'a pass does not outlive a change to the mode of an input',
  { skip: process.platform === 'win32' },
  () => {
    const project = feeProject().write(acting(''))
    project.cli(['run'])
    fs.chmodSync(project.path('src/fee.js'), 0o755)
    assert.deepEqual(verdict(project), [false, 'stale'])
  },
)

test('a test that no runner takes keeps the gate shut', () => {
  assert.deepEqual(verdict(repo({}).write({ 'FeeTest.java': '' }), 'FeeTest.java'), [false, 'no-runner'])
})
