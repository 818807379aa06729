// Custom commands, and what becomes of the processes that a run starts.
import assert from 'node:assert/strict'
import fs from 'node:fs'
import { test } from 'node:test'
import { setTimeout as sleep } from 'node:timers/promises'

import { inCheckout, repo } from './helpers/sandbox.js'

const RUN = ['run', '--all', '--force', '--json']
const onUnix = { skip: process.platform === 'win32' }

const withRule = (rule, files) =>
  repo({ 'probity-impact.json': { runners: [rule] }, '.gitignore': '*.log\n', ...files })

function testsOf({ stdout, stderr }) {
  assert.ok(stdout, stderr)
  return JSON.parse(stdout).tests
}

const statesOf = (ended) => Object.fromEntries(testsOf(ended).map(({ path, state }) => [path, state]))

async function until(isMet) {
  for (let tries = 0; !isMet(); tries++) {
    assert.ok(tries < 1200, `still waiting for ${isMet}`)
    await sleep(50)
  }
}

/** A killed process stays listed until it is reaped, which a container's first process may never do. */
const isAlive = (sandbox, pid) => /^[^Z]/.test(sandbox.run('ps', ['-o', 'stat=', '-p', pid]).stdout.trim())

/** Starts a child that holds the output open and ignores SIGTERM, and notes its id. */
const startsChild = (options) => `
  const program = 'process.on("SIGTERM", () => {}); setTimeout(() => {}, 600000)'
  const child = require('child_process').spawn(process.execPath, ['-e', program], { stdio: 'inherit', ...${options} })
  child.unref()
  require('fs').writeFileSync('new.log', String(child.pid))
  require('fs').renameSync('new.log', 'pid.log')`
const HANGS = '; setTimeout(() => {}, 600000)'

test('a command runs for each file, for each folder or once', onUnix, () => {
  const files = { 'a/1.test.js': '', 'a/2.test.js': '', 'b.test.js': '' }
  for (const [words, calls] of [
    ['{file}', ['a/1.test.js', 'a/2.test.js', 'b.test.js']],
    ['{dir}', ['.', 'a']],
    ['once', ['once']],
  ]) {
    const sandbox = withRule({ command: `echo ${words} >> calls.log` }, files)
    assert.deepEqual(Object.values(statesOf(sandbox.cli(RUN))), ['passed', 'passed', 'passed'])
    assert.deepEqual(sandbox.read('calls.log').trim().split('\n').toSorted(), calls)
  }
})

test('a path reaches a command as data', onUnix, () => {
  const names = ['-n.test.js', `$(touch x) 'a' "b";.test.js`, '{dir} *.test.js']
  const sandbox = withRule(
    { command: 'cat "{file}" && cat {file}' },
    Object.fromEntries(names.map((name) => [name, ''])),
  )
  assert.deepEqual(statesOf(sandbox.cli(RUN)), Object.fromEntries(names.map((name) => [name, 'passed'])))
  assert.ok(!fs.existsSync(sandbox.path('x')))
})

test('a command that fails, dies or is missing is told apart, with the end of its output', onUnix, () => {
  for (const [command, state, message] of [
    [
      `yes | head -c 3000000; printf '\\033[31mlast words'; exit 3`,
      'failed',
      /exited with 3[^]*\nlast words$/,
    ],
    ['kill -9 $$', 'failed', /SIGKILL/],
    ['no-such-program {file}', 'no-runner', /no-such-program/],
    ['read answer', 'failed', /exited with 1/],
  ]) {
    const [result] = testsOf(withRule({ command }, { 'a.test.js': '' }).cli(RUN, { input: 'typed\n' }))
    assert.equal(result.state, state, command)
    assert.match(result.failure.message, message)
    assert.ok(result.failure.message.length < 5000)
  }
})

test(
  'a rule sets the folder, the environment and the build, and the variables of a git hook are gone',
  onUnix,
  () => {
    const command =
      'test -f {file} -a -f built.log -a "$MODE" = test -a -z "$GIT_INDEX_FILE$NODE_TEST_CONTEXT"'
    const sandbox = withRule(
      { command, cwd: 'app', env: { MODE: 'test' }, build: ': > built.log' },
      { 'app/a.test.js': '', 'b.test.js': '' },
    )
    const env = { GIT_INDEX_FILE: sandbox.path('.git/index'), NODE_TEST_CONTEXT: 'child-v8' }
    assert.deepEqual(statesOf(sandbox.cli(RUN, { env })), {
      'app/a.test.js': 'passed',
      'b.test.js': 'passed',
    })
  },
)

test('a rule that contradicts itself is refused', () => {
  for (const [rule, problem] of [
    [{ runner: 'jest', command: 'x' }, /both a runner and a command/],
    [{ command: ' ' }, /an empty command/],
    [{ cwd: '../other' }, /outside the root/],
    [{ runner: 'karma' }, /karma.*vitest/],
  ]) {
    const { status, stderr } = withRule(rule).cli(RUN)
    assert.equal(status, 2)
    assert.match(stderr, problem)
  }
})

for (const [child, options] of [
  ['in its own group', '{ detached: true }'],
  ['with an empty environment', '{ env: {} }'],
]) {
  test(`a child ${child} neither outlives a clean exit nor holds it up`, onUnix, async () => {
    const sandbox = withRule({ command: 'node {file}' }, { 'a.test.js': startsChild(options) })
    assert.deepEqual(statesOf(sandbox.cli(RUN)), { 'a.test.js': 'passed' })
    await until(() => !isAlive(sandbox, sandbox.read('pid.log')))
  })
}

const hanging = (options) =>
  repo({
    'package.json': { scripts: { test: 'node --test --test-concurrency=1' } },
    '.gitignore': '*.log\n',
    'a.test.js': `require('node:test')('one', () => {})`,
    'b.test.js': startsChild(options) + HANGS,
    'c.test.js': `require('node:test')('one', () => {})`,
  })

test('a timeout ends the whole tree, and the other files still get their result', onUnix, async () => {
  const sandbox = hanging('{ detached: true, env: {} }')
  const states = statesOf(sandbox.cli([...RUN, '--timeout', '4']))
  assert.deepEqual(states, { 'a.test.js': 'passed', 'b.test.js': 'timed-out', 'c.test.js': 'passed' })
  await until(() => !isAlive(sandbox, sandbox.read('pid.log')))
})

for (const signal of ['SIGINT', 'SIGTERM', 'SIGKILL']) {
  test(`${signal} ends the whole tree`, onUnix, async () => {
    const sandbox = hanging(`{ detached: ${signal !== 'SIGKILL'} }`)
    const { child, ended } = sandbox.start(process.execPath, [inCheckout('js/bin.js'), ...RUN])
    let progress = ''
    child.stderr.on('data', (text) => (progress += text))
    await until(() => fs.existsSync(sandbox.path('pid.log')) && progress.includes('a.test.js'))
    child.kill(signal)
    const result = await ended
    await until(() => !isAlive(sandbox, sandbox.read('pid.log')))
    if (signal === 'SIGKILL') return
    assert.deepEqual(statesOf(result), {
      'a.test.js': 'passed',
      'b.test.js': 'not-run',
      'c.test.js': 'not-run',
    })
  })
}
