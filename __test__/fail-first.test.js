import assert from 'node:assert/strict'
import { test } from 'node:test'

import { requireFailFirst } from '../index.js'
import { FEE_FILES, feeProject, feeTest } from './helpers/fee.js'
import { AGENTS, askProbity, installProbity } from './helpers/probity.js'
import { fixture, folder, succeeded } from './helpers/sandbox.js'
import { testWith } from './helpers/tools.js'

const FEE = 'test/fee.test.js'
const PROVING = "test('is six', () => assert.equal(fee(), 6))"
const VACUOUS = "test('is a number', () => assert.equal(typeof fee(), 'number'))"
const FIX = { 'src/fee.js': 'export const fee = () => 6\n' }
const fixWith = (...tests) => ({ ...FIX, [FEE]: feeTest(...tests) })
const COMMIT = 'git commit -am Fix'

/** Why the rule blocks `command`, or undefined. */
const objection = (project, command = COMMIT, options = {}) =>
  requireFailFirst({ root: project.root, ...options })({ kind: 'command', command }).reason

/** Runs the command on a block's last line. */
const follow = (project, reason) => project.cli(reason.split('\n').at(-1).split(' ').slice(2))

for (const agent of AGENTS) {
  testWith(['probity'], `${agent} is blocked, proves, and is allowed`, () => {
    const options = {
      preamble: "import { requireFailFirst } from 'probity-impact'",
      rules: 'requireFailFirst()',
    }
    const project = installProbity(feeProject(), options).commit().write(fixWith(PROVING))
    const ask = () => askProbity(project, { command: COMMIT }, { agent })
    const { reason } = ask()
    assert.match(reason, /Nothing was executed[^]*fee\.test\.js: not proved[^]*\nnpx probity-impact prove$/)
    succeeded(follow(project, reason))
    assert.deepEqual(ask(), { allowed: true })
  })
}

test('a file with no added or edited test neither blocks nor proves', () => {
  const CLAMP = 'test/clamp.test.js'
  const project = feeProject().write({ ...FIX, [CLAMP]: `void 'limits'\n${FEE_FILES[CLAMP]}` })
  follow(project, objection(project))
  assert.match(objection(project), /has no test that fails/)
  follow(project, objection(project.write(fixWith(PROVING))))
  assert.equal(objection(project), undefined)
})

test('a feature may go together with its test, unless a test is required', () => {
  const project = feeProject(fixWith(VACUOUS, PROVING))
  project.write({ 'src/fee.js': FEE_FILES['src/fee.js'], [FEE]: feeTest(VACUOUS) })
  assert.equal(objection(project), undefined)
  assert.match(objection(project, COMMIT, { requireTest: true }), /The commit is blocked/)
})

test('a proof holds for its content only', () => {
  const project = feeProject().write(fixWith(PROVING))
  succeeded(project.cli(['prove']))
  assert.equal(objection(project.write({ 'README.md': '', 'src/clamp.js': '' })), undefined)
  assert.match(objection(project.write({ 'src/fee.js': 'export const fee = () => 3 + 3\n' })), /not proved/)
  assert.equal(objection(project.write(FIX)), undefined)
  project.git('commit', '--quiet', '--message', 'Fix first', 'src/fee.js')
  assert.match(objection(project), /not proved/, 'the old source is another now')
})

test('a vacuous test blocks, and with strict also beside one that proves', () => {
  const project = feeProject().write(fixWith(VACUOUS))
  project.cli(['prove'])
  assert.match(objection(project), /VACUOUS "is a number"[^]*Strengthen/)
  project.write(fixWith(VACUOUS, PROVING)).cli(['prove'])
  assert.equal(objection(project), undefined)
  assert.match(objection(project, COMMIT, { strict: true }), /VACUOUS "is a number"[^]*prove --strict$/)
})

test('a skipped test, a pass with no source changed, and a chosen command are no proof', () => {
  const skipped = feeProject().write(fixWith(PROVING.replace('test', 'test.skip')))
  succeeded(skipped.cli(['prove']))
  assert.match(objection(skipped), /no test that fails without that/)

  const early = feeProject().write({ [FEE]: feeTest(VACUOUS) })
  succeeded(early.cli(['prove']))
  assert.match(objection(early.write({ 'src/clamp.js': '' })), /not proved/)

  const chosen = feeProject().write(fixWith(VACUOUS))
  succeeded(chosen.cli(['prove', '--cmd', 'grep -q 6 src/fee.js']))
  assert.match(objection(chosen), /not proved/)
})

test('source alone passes unless a test is required, and tests or prose alone always do', () => {
  const strictest = { requireTest: true }
  assert.equal(objection(feeProject().write(FIX)), undefined)
  assert.match(objection(feeProject().write(FIX), COMMIT, strictest), /changes source \(src\/fee\.js\)/)
  assert.equal(objection(feeProject().write({ [FEE]: feeTest(VACUOUS) }), COMMIT, strictest), undefined)
  assert.equal(
    objection(feeProject().write({ 'a.md': '' }), 'git add -A && git commit -m Docs', strictest),
    undefined,
  )
})

test('a refactor passes with a trailer that gives a reason', () => {
  const project = feeProject().write(fixWith(VACUOUS))
  for (const ending of ['--trailer "Refactor: renames only"', "-m 'Refactor: renames only'"]) {
    assert.equal(objection(project, `${COMMIT} ${ending}`, { requireTest: true }), undefined)
  }
  assert.match(objection(project, 'git commit -am "refactor: rename"'), /--trailer "Refactor: <reason>"/)
})

test('asks for --staged when the index differs, and for --base when amending', () => {
  const project = feeProject().write(fixWith(PROVING))
  project.git('add', '--all')
  project.write({ 'src/fee.js': 'export const fee = () => 7\n' })
  const staged = objection(project, 'git commit -m Fix')
  assert.match(staged, /prove --staged$/)
  succeeded(follow(project, staged))
  assert.equal(objection(project, 'git commit -m Fix'), undefined)

  const amended = feeProject()
    .commit(FIX)
    .write({ [FEE]: feeTest(PROVING) })
  const amend = 'git commit -a --amend --no-edit'
  succeeded(follow(amended, objection(amended, amend)))
  assert.equal(objection(amended, amend), undefined)
})

test('a first commit has no old code to fail on', () => {
  const project = folder(FEE_FILES)
  project.git('init', '--quiet')
  assert.equal(objection(project, 'git add -A && git commit -m First'), undefined)
})

test('a proof that the first release stored still counts', () => {
  const project = feeProject().write({
    ...fixWith(PROVING),
    '.probity-impact/proofs.jsonl': fixture('stored/proofs-1.jsonl'),
  })
  assert.equal(objection(project), undefined)
})
