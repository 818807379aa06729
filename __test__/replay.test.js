import assert from 'node:assert/strict'
import { describe, test } from 'node:test'
import { setTimeout } from 'node:timers/promises'

import { folder, inCheckout, repo, succeeded } from './helpers/sandbox.js'

const HISTORY = '.probity-impact/history.jsonl'
const value = (number) => `export default ${number}\n`
const build = (line) => ({ 'probity-impact.json': { runners: [{ build: line }] } })

/** A test file that notes each of its runs outside the project. `run` counts them from 1. */
const testOf = (name, body, imports = '') => `
import assert from 'node:assert/strict'
import fs from 'node:fs'
import { test } from 'node:test'
import value from '../src/${name}.js'
${imports}
fs.appendFileSync(process.env.RUNS, '${name}')
const run = fs.readFileSync(process.env.RUNS, 'utf8').split('${name}').length - 1
test('is a number', () => assert.equal(typeof value, 'number'))
test('is one', async () => { ${body ?? 'assert.equal(value, 1)'} })
`

/** Two modules, `a` and `b`, with a test each. */
function project(files = {}) {
  const box = repo({
    '.gitignore': '*.local\ndist\n',
    'package.json': { type: 'module', scripts: { test: 'node --test' } },
    'src/a.js': value(1),
    'src/b.js': value(1),
    'test/a.test.js': testOf('a'),
    'test/b.test.js': testOf('b'),
    ...files,
  })
  const log = folder({ runs: '' })
  const env = { RUNS: log.path('runs') }
  const runs = () => log.read('runs')
  return Object.assign(box, {
    env,
    runs,
    id: (revision = 'HEAD') => box.git('rev-parse', revision),
    command: (...args) => box.cli(args, { env }),
    /** The JSON, with the exit status and the tests that ran. */
    replay(...args) {
      const before = runs().length
      const { status, stdout, stderr } = box.command('replay', '--json', ...args)
      assert.notEqual(stdout, '', stderr)
      return {
        ...JSON.parse(stdout),
        status,
        stderr,
        ran: runs().slice(before).split('').toSorted().join(''),
      }
    },
  })
}

/** A row for each commit. Inherited states are in brackets. */
const grid = ({ runs }, kind = 'tests') =>
  runs.map((run) => run[kind].map(({ state, inherited }) => (inherited ? `(${state})` : state)).join(' '))
const found = ({ discrepancies }) => discrepancies.map(({ commit, path }) => ({ commit, path }))
const codes = ({ warnings }) => warnings.map(({ code }) => code)

describe('history', () => {
  test('equal inputs inherit, and --full gives the same results by running everything', () => {
    const box = project()
      .commit({ 'src/a.js': value(2) })
      .commit({ 'src/b.js': `${value(1)};void 'edited'` })
      .commit({ 'src/a.js': `${value(1)};void 'fixed'` })
    const result = box.replay('--depth', '9')
    assert.deepEqual(grid(result), ['passed passed', 'failed (passed)', '(failed) passed', 'passed (passed)'])
    assert.deepEqual(
      result.runs.map(({ commit }) => commit),
      box.git('rev-list', '--reverse', 'HEAD').split('\n'),
    )
    assert.deepEqual(
      [result.status, result.ran, result.runs[2].tests[0].from],
      [0, 'aaaabb', box.id('HEAD~2')],
    )
    const score = { passes: 2, failures: 2, flips: 2, flaky: false, firstBroken: box.id('HEAD~2') }
    assert.deepEqual(result.stability[0], {
      path: 'test/a.test.js',
      hidden: false,
      ...score,
      cases: [{ name: 'is one', ...score }],
    })
    assert.match(result.stderr, /\[2\/4\] \w{7} Change \(about .+ left\)/)

    const again = box.replay('--depth', '4')
    assert.deepEqual([again.ran, grid(again)], ['', grid(result)])
    assert.ok(again.runs.every(({ stored }) => stored))
    const full = box.replay('--depth', '4', '--full')
    assert.deepEqual(grid(full), ['passed passed', 'failed passed', 'failed passed', 'passed passed'])
    assert.deepEqual([full.ran, full.stability], ['aabb', result.stability])
    assert.equal(box.replay('--force').ran, 'ab')
    assert.equal(box.git('status', '--porcelain'), '')
  })

  test('a failure at the newest commit is a finding, unless it is quarantined', () => {
    const box = project().commit({ 'src/a.js': value(2) }, 'Break \u001B[2J it')
    const { status, stdout } = box.command('replay')
    assert.equal(status, 1)
    assert.match(
      stdout,
      /Break \\u\{1b\}\[2J it +1 failed, 1 passed\n\nfailed test\/a.test.js: 0 green, 1 red/,
    )
    box.write({ 'probity-impact.json': { quarantine: [{ files: 'test/a*', tests: ['is one'] }] } })
    assert.equal(box.replay().status, 0)
  })

  test('a range follows first parents', () => {
    const box = project()
    const start = box.id()
    box.git('switch', '--quiet', '--create', 'side')
    box.commit({ 'src/a.js': value(2) }).commit({ 'src/a.js': value(1) })
    box.git('switch', '--quiet', 'main')
    box.git('merge', '--quiet', '--no-ff', '--message', 'Merge', 'side')
    const commits = (...args) => box.replay(...args).runs.map(({ commit }) => commit)
    assert.deepEqual([commits(`${start}..`), commits('HEAD~1')], [[box.id()], [start]])
    assert.deepEqual(codes(box.replay(`HEAD..${start}`)), ['EMPTY_RANGE'])
  })

  test('a commit that cannot run is recorded, and the rest go on with their own settings', () => {
    const box = project(build('exit 0'))
      .commit(build('echo no compiler && exit 3'))
      .commit({ 'probity-impact.json': '{ broken' })
      .commit({ 'probity-impact.json': `\uFEFF{ "tests": { "exclude": "test/b*" } }\r\n` })
    const result = box.replay('--depth', '4')
    assert.deepEqual(grid(result), ['passed passed', 'not-run not-run', '', 'passed'])
    assert.match(result.runs[1].error, /no compiler/)
    assert.match(result.runs[2].error, /probity-impact\.json/)
    assert.deepEqual([result.status, result.stability[0].failures], [0, 0])
    const { status, stdout } = box.command('replay', '--install', 'echo offline && exit 1')
    assert.equal(status, 1)
    assert.match(stdout, /cannot run[^]*offline/)
  })

  test('files that share one exit status never inherit the failure of another', () => {
    const box = project({ 'probity-impact.json': { runners: [{ command: 'node --test' }] } })
    box.commit({ 'src/a.js': value(2) }).commit({ 'src/a.js': `${value(1)};void 'fixed'` })
    assert.deepEqual(grid(box.replay('HEAD~2..')), ['failed failed', 'passed passed'])
  })

  test('a failure is run again once dependencies have been installed', () => {
    const box = project({ 'test/a.test.js': testOf('a', `await import('dependency')`) })
    assert.deepEqual(grid(box.replay()), ['failed passed'])
    box.write({ 'node_modules/dependency/index.js': '' })
    const result = box.replay()
    assert.deepEqual([grid(result), result.ran, result.stability[0].flaky], [['passed passed'], 'a', false])
  })

  test('a lockfile that differs from the linked one is a warning', () => {
    const box = project({ 'package-lock.json': '{}' }).commit({ 'package-lock.json': '{ }' })
    assert.deepEqual(codes(box.replay()), [])
    assert.match(
      box.replay('--depth', '2').stderr,
      new RegExp(`lockfile at ${box.id('HEAD~1').slice(0, 7)} differs`),
    )
  })

  for (const signal of ['SIGINT', 'SIGKILL']) {
    test(`after ${signal}, a replay resumes`, { skip: process.platform === 'win32' }, async () => {
      const waits = `while (run === 2 && fs.existsSync(process.env.HOLD)) await new Promise((go) => setTimeout(go, 20))`
      const box = project({ 'test/a.test.js': testOf('a', waits) }).commit({ 'src/a.js': value(2) })
      const hold = folder({ hold: '' })
      const env = { ...box.env, HOLD: hold.path('hold') }
      const { child, ended } = box.start(
        process.execPath,
        [inCheckout('js/bin.js'), 'replay', '--depth', '2'],
        { env },
      )
      while (box.runs().length < 3 && child.exitCode === null) await setTimeout(20)
      child.kill(signal)
      const { status } = await ended
      hold.write({ hold: null })
      assert.equal(status, signal === 'SIGINT' ? 130 : null)
      const result = box.replay('--depth', '2')
      assert.deepEqual([result.ran, grid(result)], ['a', ['passed passed', 'passed (passed)']])
    })
  }

  test('a damaged line costs only the results that it held', () => {
    const box = project().commit({ 'src/a.js': `${value(1)};void 'edited'` })
    const before = box.replay('--depth', '2')
    const lines = box.read(HISTORY).split('\n').filter(Boolean)
    for (const [at, line] of lines.entries()) {
      box.write({ [HISTORY]: lines.with(at, line.slice(0, 40)).join('\n') })
      const after = box.replay('--depth', '2')
      assert.deepEqual(after.stability, before.stability)
      assert.equal(after.ran !== '', line.includes('"batch"'))
    }
  })

  test('bad arguments are refused by name', () => {
    const box = project()
    for (const [args, message] of [
      [['--depth', '0'], /above 0/],
      [['--repeat', 'often'], /above 0/],
      [['--depth', '2', 'HEAD'], /cannot be used with/],
      [['nowhere..HEAD'], /nowhere: it names no commit/],
      [['HEAD...HEAD'], /two dots/],
      [['--overlay', 'missing'], /missing: it is not a folder/],
    ]) {
      const { status, stderr } = box.command('replay', ...args)
      assert.equal(status, 2)
      assert.match(stderr, message)
    }
    const unborn = folder()
    assert.match(unborn.cli(['replay']).stderr, /no git repository/)
    unborn.git('init', '--quiet')
    assert.match(unborn.cli(['replay']).stderr, /no commit yet/)
  })
})

describe('discrepancies', () => {
  const reads = (file) => testOf('a', `fs.readFileSync('${file}')`)
  const leaves = (file) =>
    testOf('a', `const found = fs.existsSync('${file}'); fs.writeFileSync('${file}', ''); assert.ok(found)`)
  const stories = {
    'an ignored file': {
      files: { 'test/a.test.js': reads('key.local'), 'key.local': '' },
      suspect: 'key.local',
    },
    'an ignored module': {
      files: { 'test/a.test.js': testOf('a', '', `import '../dist/built.js'`), 'dist/built.js': '' },
      suspect: 'dist/',
    },
    'an ignored file that an earlier run left': {
      files: { 'test/a.test.js': leaves('state.local') },
      suspect: 'state.local',
    },
    'an untracked file that an earlier run left': {
      files: { 'test/a.test.js': leaves('state.txt') },
      suspect: 'state.txt',
    },
    'a module that was left out of the commit': {
      files: { 'src/a.js': `export { default } from './new.js'`, 'src/new.js': value(1) },
      suspect: 'src/new.js',
    },
    'an ignored file that the build needs': {
      files: {
        'package.json': {
          type: 'module',
          scripts: { pretest: 'node dist/build.js', test: 'node --test test/a.test.js' },
        },
        'test/b.test.js': null,
        'dist/build.js': '',
      },
      suspect: 'dist/',
    },
  }
  for (const [name, { files, suspect }] of Object.entries(stories)) {
    test(`green thanks to ${name}`, () => {
      const box = project().write({ 'aside.local': '', ...files })
      box.command('run')
      succeeded(box.command('run'))
      box.git('commit', '--quiet', '--all', '--message', 'Change')
      const result = box.replay()
      assert.deepEqual([result.status, found(result)], [1, [{ commit: box.id(), path: 'test/a.test.js' }]])
      assert.equal(result.discrepancies[0].suspects[0], suspect)
      assert.notEqual(result.discrepancies[0].message, '')
    })
  }

  test('neither a stored commit nor inheritance hides one, and it outlives its evidence', () => {
    const box = project({ 'test/a.test.js': reads('key.local'), 'key.local': '' })
    box.commit({ 'README.md': 'Words' })
    assert.deepEqual(found(box.replay('--depth', '2')), [])
    succeeded(box.command('run', '--all'))
    const result = box.replay('--depth', '2')
    assert.deepEqual([result.ran, grid(result)], ['a', ['failed passed', '(failed) (passed)']])
    assert.deepEqual(
      found(result).map(({ commit }) => commit),
      [box.id('HEAD~1'), box.id()],
    )

    box.write({ '.probity-impact/evidence.jsonl': null })
    const { status, stdout } = box.command('replay')
    assert.equal(status, 1)
    assert.match(stdout, /discrepancy test\/a.test.js\n.*clean checkout[^]*ENOENT[^]*lacks: key.local\n/)
    assert.equal(box.replay('--link', 'key.local').status, 0)
  })

  test('--install exposes a patched dependency, which a linked replay cannot', () => {
    const box = project({
      'test/a.test.js': testOf('a', `assert.equal((await import('dependency')).default, 'patched')`),
      'install.cjs': `require('node:fs').cpSync('vendored', 'node_modules/dependency', { recursive: true })`,
      'vendored/index.js': `module.exports = 'published'`,
      'node_modules/dependency/index.js': `module.exports = 'patched'`,
    })
    succeeded(box.command('run', '--all'))
    assert.deepEqual(grid(box.replay()), ['passed passed'])
    const result = box.replay('--install', 'node install.cjs')
    assert.deepEqual([result.status, result.discrepancies[0].suspects], [1, ['node_modules/']])
    assert.equal(result.stability[0].flaky, false)
    assert.match(box.read('node_modules/dependency/index.js'), /patched/)
  })

  test('evidence about other content is none', () => {
    const box = project()
    succeeded(box.command('run', '--all'))
    const result = box.commit({ 'src/a.js': value(2) }).replay()
    assert.deepEqual([grid(result), found(result)], [['failed passed'], []])
  })

  test('a test that passes on a retry is flaky instead, and so are its heirs', () => {
    const box = project({ 'test/a.test.js': testOf('a', 'assert.ok(run % 3 === 1)') })
    succeeded(box.command('run', '--all'))
    const result = box.commit({ 'README.md': 'Words' }).replay('--depth', '2')
    assert.deepEqual([result.status, found(result)], [0, []])
    assert.deepEqual(grid(result), ['flaky passed', '(flaky) (passed)'])
    assert.deepEqual([result.stability[0].flaky, result.stability[0].firstBroken], [true, null])
  })
})

test('--repeat finds the flaky test in a stored commit', () => {
  const box = project({ 'test/a.test.js': testOf('a', 'assert.notEqual(run, 3)') })
  assert.equal(box.replay().status, 0)
  const { status, ran, stability } = box.replay('--repeat', '4')
  const score = { passes: 3, failures: 1, flips: 2, flaky: true, firstBroken: null }
  assert.deepEqual([status, ran, stability[0].cases], [1, 'aaabbb', [{ name: 'is one', ...score }]])
  assert.deepEqual([stability[1].passes, stability[1].flaky], [4, false])
})

test('hidden tests are reported apart, inherit by their own imports, and stay out of the project', () => {
  const box = project({ 'test/a.test.js': testOf('a', '') })
  box.commit({ 'src/b.js': `${value(1)};void 'edited'` }).commit({ 'src/a.js': value(2) })
  const overlay = folder({ 'test/a.test.js': testOf('a'), 'test/sécret one.test.js': testOf('b') })
  const result = box.replay('--depth', '3', '--overlay', overlay.root)
  assert.deepEqual(grid(result), ['passed passed', '(passed) passed', 'passed (passed)'])
  assert.deepEqual(grid(result, 'hidden'), ['passed passed', '(passed) passed', 'failed (passed)'])
  assert.deepEqual(
    [result.status, result.stability.map(({ hidden }) => hidden)],
    [1, [false, false, true, true]],
  )
  assert.equal(box.git('status', '--porcelain'), '')

  overlay.write({ 'test/a.test.js': null })
  const edited = box.replay('--overlay', overlay.root)
  assert.deepEqual([edited.status, edited.ran, grid(edited, 'hidden')], [0, 'b', ['passed']])
  assert.deepEqual(codes(box.replay('--overlay', folder({ 'notes.txt': '' }).root)), ['NO_TESTS'])
})
