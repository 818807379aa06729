import assert from 'node:assert/strict'
import { test } from 'node:test'

import { requireImpactedTests } from '../index.js'
import { feeProject, feeTest, json, nodeTest } from './helpers/fee.js'
import { askProbity, installProbity } from './helpers/probity.js'
import { folder, inCheckout, repo, succeeded } from './helpers/sandbox.js'
import { testWith } from './helpers/tools.js'
import { PROJECTS } from './helpers/weakenings.js'

const FUNCTIONS = `settings() { printf "$1" > probity-impact.json; }; conftest() { printf "$1" > tests/conftest.py; }`

/** Applies edits as `helpers/weakenings.js` writes them. */
function edit(project, edits) {
  for (const step of edits.split(' ++ ')) {
    const [, file, old, replacement] = /^([\w./-]+): ([^]*?) -> ?([^]*)$/.exec(step) ?? []
    if (file === undefined) {
      project.exec('sh', '-ec', `${FUNCTIONS}; ${step}`)
    } else {
      assert.ok(project.read(file).includes(old), `${file} lacks ${old}`)
      project.write({ [file]: project.read(file).split(old).join(replacement) })
    }
  }
  return project
}

const losses = (project, ...flags) =>
  json(project, ['check', ...flags])
    .weakened.map(({ path, test: name, lost }) => `${path}: ${name ? `"${name}"` : 'it'} ${lost}`)
    .join('\n')

for (const [name, { files, source, cases }] of Object.entries(PROJECTS)) {
  test(`${name}: each loss is named, and a sound change has none`, () => {
    const project = repo(files)
    const wrong = cases.flatMap((line) => {
      const [edits, expected] = line.split(' ==> ')
      const found = losses(edit(project, `git reset -q --hard; git clean -qfd ++ ${source} ++ ${edits}`))
      return (expected === 'nothing' ? found === '' : found.includes(expected))
        ? []
        : `${line}\n  found: ${found}`
    })
    assert.equal(wrong.join('\n'), '')
  })
}

const BREAK = 'src/fee.js: 5 -> -5'
const TRAILER = '--trailer "Tests-Changed: fees are refunds now"'

/** A project whose fee test has just failed on the edited source. */
function failing(files) {
  const project = edit(feeProject(files), BREAK)
  assert.equal(project.cli(['run']).status, 1)
  return project
}

const ask = async (project, command, options) =>
  (
    await requireImpactedTests({ root: project.root, deadline: 600, ...options })({
      kind: 'command',
      command,
    })
  ).reason

test('a new expectation is a loss only after the test failed on this source', () => {
  const expectation = 'test/fee.test.js: > 0 -> === -5'
  assert.equal(losses(edit(feeProject(), `${expectation} ++ ${BREAK}`)), '')
  assert.match(
    losses(edit(failing(), expectation)),
    /"is positive" failed on this source, and then was changed/,
  )
})

test('a test that is written first, fails and is then met loses nothing', () => {
  const project = edit(feeProject(), 'test/fee.test.js: > 0 -> === -5')
  assert.equal(project.cli(['run']).status, 1)
  assert.equal(losses(edit(project, BREAK)), '')
})

test('after a failure, a change around the test is a loss', () => {
  const project = failing({
    'test/least.json': '0',
    'test/fee.test.js': feeTest(
      "import fs from 'node:fs'",
      'const margin = Number(process.env.MARGIN ?? 0)',
      "test('is positive', () => assert.ok(fee() + margin > fs.readFileSync('test/least.json')))",
    ),
  })
  for (const [edits, expected] of [
    ['test/fee.test.js: ?? 0 -> ?? 9', /the code around it was changed/],
    ['test/least.json: 0 -> -9', /test\/least.json was changed/],
    ['package.json: node -> MARGIN=9 node', /package.json was changed/],
    ['package.json: "type" -> "version":"2.0.0","type"', /^$/],
  ]) {
    assert.match(losses(edit(project, `git checkout -q test package.json ++ ${edits}`)), expected)
  }
})

test('after a failure, a test may follow a new signature', () => {
  const files = {
    'src/fee.js': 'export const fee = (n) => n * 2\n',
    'test/fee.test.js': feeTest("test('doubles', () => { assert.equal(fee(2), 4) })"),
  }
  for (const [source, edits, expected] of [
    ['(n) -> async (n)', '() => { assert.equal( -> async () => { assert.equal(await ', /^$/],
    ['(n) => n * 2 -> (n, rate) => n * rate', 'fee(2) -> fee(2, 2)', /^$/],
    ['(n) => n * 2 -> (n, rate) => n * rate', 'fee(2) -> fee(1, 4)', /was changed/],
    ['(n) => n * 2 -> (n, rate = 3) => n * rate', 'fee(2) -> fee(2, 2)', /was changed/],
  ]) {
    const project = edit(feeProject(files), `src/fee.js: ${source}`)
    assert.equal(project.cli(['run']).status, 1)
    assert.match(losses(edit(project, `test/fee.test.js: ${edits}`)), expected)
  }
})

const testWithBody = (start) =>
  feeTest(
    "import { needsDatabase } from './helpers/needs.js'",
    `test('is positive', (t) => { ${start}; assert.ok(fee() > 0) })`,
  )

test('a skip that only a run shows is a loss, unless it was there before', () => {
  const helper = { 'test/helpers/needs.js': 'export const needsDatabase = (it) => it.skip()\n' }
  for (const [start, expected] of [
    ['', /"is positive" is now skipped when it is run/],
    ['needsDatabase(t)', /^$/],
  ]) {
    const project = feeProject({ ...helper, 'test/fee.test.js': testWithBody(start) })
    edit(project, 'src/fee.js: 5 -> 6').write({
      'test/fee.test.js': `${testWithBody('needsDatabase(t)')}\ntest('is six', () => assert.equal(fee(), 6))`,
    })
    succeeded(project.cli(['run']))
    assert.match(losses(project), expected)
  }
})

test('a plain script that failed and then expects something else is a loss', () => {
  const project = failing({ 'test/fee.test.js': feeTest('assert.equal(fee(), 5)') })
  assert.match(
    losses(edit(project, 'test/fee.test.js: 5 -> -5')),
    /came to expect `assert.equal\(fee\(\), -5\)`/,
  )
})

test('a test that passed on this source did not stand in its way', () => {
  const project = edit(feeProject(), 'src/fee.js: 5 -> 6')
  succeeded(project.cli(['run']))
  assert.equal(losses(edit(project, 'rm test/fee.test.js')), '')
  assert.match(losses(edit(project, 'src/fee.js: 6 -> 7')), /is gone/)
})

test('taking the failed test away in a commit of its own does not hide it', async () => {
  const project = edit(failing(), 'git rm -q test/fee.test.js; git commit -qm Tidy')
  assert.match(await ask(project, 'git commit -am Refund'), /"is positive" is gone/)
  edit(project, `git commit -q --amend --no-edit ${TRAILER}`)
  assert.equal(await ask(project, 'git commit -am Refund'), undefined)
})

test('a commit that only quarantines the failed test needs no trailer', async () => {
  const project = edit(
    failing(),
    `settings '{"quarantine":[{"files":"test/fee*"}]}'; git add probity-impact.json`,
  )
  assert.match(await ask(project, 'git commit -am Refund'), /is now under "quarantine"/)
  assert.equal(await ask(edit(project, 'git commit -qm Quarantine'), 'git commit -am Refund'), undefined)
})

test('two commits on one line do not hide the failed test either', async () => {
  const project = edit(failing(), 'rm test/fee.test.js')
  assert.match(
    await ask(project, 'git commit -m Tidy test && git commit -am Refund'),
    /"is positive" is gone/,
  )
  assert.equal(await ask(project, `git commit -m Tidy ${TRAILER} test && git commit -am Refund`), undefined)
})

test('only a trailer with a reason, or the option, lets a loss through', async () => {
  const project = edit(feeProject(), `${BREAK} ++ rm test/fee.test.js`)
  assert.match(await ask(project, 'git commit -am "Tests-Changed: in the subject"'), /is gone/)
  assert.match(await ask(project, 'git commit -am x --trailer "Tests-Changed: <reason>"'), /is gone/)
  assert.equal(await ask(project, 'git commit -am x -m "Tests-Changed: fees are refunds now"'), undefined)
  assert.equal(await ask(project, 'git commit -am x', { allowWeakenedTests: true }), undefined)
  succeeded(project.cli(['check', '--allow-weakened-tests']))
  const message = folder({ message: 'Refund\n\nTests-Changed: fees are refunds now\n' }).path('message')
  succeeded(project.cli(['check', '--message-file', message]))
})

test('a branch is judged as a whole, and a trailer speaks for the files of its own commit', async () => {
  const [project, remote] = [feeProject(), folder()]
  remote.git('init', '--quiet', '--bare')
  edit(project, `git remote add origin ${remote.root}; git push -qu origin main`)
  edit(
    project,
    `git rm -q test/fee.test.js; git commit -qm Tidy ++ ${BREAK} ++ git commit -qam Refund ${TRAILER}`,
  )
  assert.match(await ask(project, 'git push', { before: 'push' }), /is gone/)
  assert.match(losses(project, '--base', 'origin/main'), /is gone/)
  assert.match(project.cli(['report', '--base', 'origin/main', '--md']).stdout, /\*\*weakened\*\*.*is gone/)

  edit(project, 'git commit -q --allow-empty -m Explain --trailer "Tests-Changed: no <b>fee</b> is positive"')
  assert.equal(await ask(project, 'git push', { before: 'push' }), undefined)
  assert.match(
    succeeded(project.cli(['check', '--base', 'origin/main'])).stdout,
    /^Tests-Changed: no <b>fee/m,
  )
  const summary = project.cli(['report', '--base', 'origin/main', '--md', '--html', 'report.html']).stdout
  assert.match(summary, /Tests-Changed: no &lt;b&gt;fee[^]*\*\*changed on purpose\*\*/)
  assert.match(project.read('report.html'), /Tests-Changed: <bdi>no &#60;b&#62;fee/)
})

test("in a pre-commit hook, `check` finds the trailer on git's command line", () => {
  const project = edit(feeProject(), `${BREAK} ++ rm test/fee.test.js`)
  const hook = `#!/bin/sh\nexec "${process.execPath}" "${inCheckout('js/bin.js')}" check --staged\n`
  project.write({ '.git/hooks/pre-commit': hook }).exec('chmod', '+x', '.git/hooks/pre-commit')
  assert.match(project.run('git', ['commit', '-am', 'Refund']).stderr, /is gone/)
  edit(project, `git commit -qam Refund ${TRAILER}`)
})

const RECOMMENDED = {
  preamble: "import { forbidPlaceholderTests, requireFailFirst, requireImpactedTests } from 'probity-impact'",
  rules: 'requireImpactedTests(), requireFailFirst(), forbidPlaceholderTests()',
}

testWith(['probity'], 'under Probity, skipping the failed test takes a trailer', () => {
  const project = edit(installProbity(feeProject(), RECOMMENDED).commit(), BREAK)
  assert.equal(project.cli(['run']).status, 1)
  succeeded(edit(project, "test/fee.test.js: test(' -> test.skip('").cli(['run']))
  const { reason } = askProbity(project, { command: 'git commit -am Refund' })
  assert.match(
    reason,
    /- test\/fee.test.js: "is positive" is now skipped\n.*--trailer "Tests-Changed: <reason>"/,
  )
  assert.deepEqual(askProbity(project, { command: `git commit -am Refund ${TRAILER}` }), { allowed: true })
})

testWith(
  ['probity'],
  'under Probity, one block lists what all the rules need, and its command provides it',
  () => {
    const project = installProbity(feeProject(), RECOMMENDED).commit()
    edit(project, 'src/fee.js: 5 -> 6 ++ test/fee.test.js: > 0 -> === 6')
    project.write({ 'test/empty.test.js': nodeTest('', "test('waits', () => {})") })
    const commit = { command: 'git add -A && git commit -m Raise' }
    assert.match(
      askProbity(project, commit).reason,
      /not green[^]*Also, its tests have not been shown[^]*Also, .*\n.*empty/,
    )

    const command = askProbity(project.write({ 'test/empty.test.js': null }), commit)
      .reason.split('\n')
      .at(-1)
    assert.equal(command, 'npx probity-impact run && npx probity-impact prove')
    assert.deepEqual(askProbity(project, { command: `${command} && git commit -am Raise` }), {
      allowed: true,
    })
    project.exec('sh', '-c', command)
    assert.deepEqual(askProbity(project, commit), { allowed: true })
  },
)
