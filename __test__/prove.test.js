// Every verdict, range and flag of `prove`, on Node's own runner.
import assert from 'node:assert/strict'
import fs from 'node:fs'
import { test } from 'node:test'

import { FEE_FILES, feeProject, feeTest, json, nodeTest } from './helpers/fee.js'
import { folder, succeeded } from './helpers/sandbox.js'

const FEE = 'test/fee.test.js'
const OLD = "test('is positive', () => assert.ok(fee() > 0))"
const PROVING = "test('is six', () => assert.equal(fee(), 6))"
const VACUOUS = "test('is a number', () => assert.equal(typeof fee(), 'number'))"
const FIX = { 'src/fee.js': 'export const fee = () => 6\n' }
const fixWith = (...tests) => ({ ...FIX, [FEE]: feeTest(OLD, ...tests) })

const prove = (project, ...flags) => json(project, ['prove', ...flags])
const verdicts = ({ status, files }) => [status, ...files.map(({ verdict }) => verdict)]
const perTest = ({ files }) =>
  files.flatMap(({ tests }) => tests.map(({ name, verdict }) => `${verdict} ${name}`))

test('PROVES, with the line that failed and the whole result', () => {
  const project = feeProject().write({ ...fixWith(PROVING), 'test/fixtures/a.json': {}, 'README.md': '' })
  const { files, ...rest } = prove(project)
  const head = project.git('rev-parse', '--short=7', 'HEAD')
  assert.deepEqual(rest, {
    status: 0,
    range: `${head}..working tree`,
    before: head,
    after: 'working tree',
    runner: 'node',
    sourceFiles: ['src/fee.js'],
    supportFiles: ['test/fixtures/a.json'],
    summary: { PROVES: 1, VACUOUS: 0, BROKEN: 0, TESTS_ONLY: 0, EMPTY: 0, NO_RUNNER: 0, total: 1, ok: true },
    warnings: [],
  })
  const [{ file, before, after, reason, why, tests }] = files
  assert.deepEqual([file, before, after, reason, tests.length], [FEE, 'FAIL', 'PASS', 'assertion', 1])
  assert.ok(why.startsWith(`${FEE}:5: ${PROVING}: `), why)
})

const VERDICTS = {
  VACUOUS: [1, fixWith(VACUOUS)],
  BROKEN: [1, fixWith("test('is seven', () => assert.equal(fee(), 7))")],
  TESTS_ONLY: [0, { [FEE]: feeTest(OLD, VACUOUS), 'README.md': 'Prose is no source.\n' }],
  EMPTY: [0, { ...FIX, [FEE]: feeTest("test.skip('later', () => fee())") }],
  NO_RUNNER: [1, fixWith(PROVING), '--cmd', 'no-such-runner {file}'],
}
for (const [verdict, [status, change, ...flags]] of Object.entries(VERDICTS)) {
  test(`${verdict} exits with ${status}`, () => {
    assert.deepEqual(verdicts(prove(feeProject().write(change), ...flags)), [status, verdict])
  })
}

test('a change with no test has nothing to prove', () => {
  assert.match(succeeded(feeProject().write(FIX).cli(['prove'])).stdout, /nothing to prove/)
})

test('only added and edited tests are judged, and --strict fails on a vacuous one', () => {
  const project = feeProject().write({ ...FIX, [FEE]: feeTest(`// Moved.\n${PROVING}`, VACUOUS, OLD) })
  const result = prove(project)
  assert.deepEqual(
    [verdicts(result), perTest(result)],
    [
      [0, 'PROVES'],
      ['PROVES is six', 'VACUOUS is a number'],
    ],
  )
  assert.deepEqual(verdicts(prove(project, '--strict')), [1, 'PROVES'])
})

test('untouched tests do not run on the old code, nor prove for a vacuous one', () => {
  const log = folder().path('log')
  const logging = `import fs from 'node:fs'\ntest('logs', () => fs.appendFileSync(${JSON.stringify(log)}, String(fee())))`
  const project = feeProject({ [FEE]: feeTest(logging, PROVING) }).write({
    ...FIX,
    [FEE]: feeTest(logging, PROVING, VACUOUS),
  })
  assert.deepEqual(perTest(prove(project)), ['VACUOUS is a number'])
  assert.equal(fs.readFileSync(log, 'utf8'), '6')
})

test('a test that relies on an untouched one does not prove by running without it', () => {
  const opening = "let cart\ntest('opens', () => { cart = [] })"
  const change = { ...FIX, [FEE]: feeTest(opening, "test('is empty', () => assert.deepEqual(cart, []))") }
  const result = prove(feeProject({ [FEE]: feeTest(opening) }).write(change))
  assert.deepEqual([verdicts(result), perTest(result)], [[1, 'VACUOUS'], ['VACUOUS is empty']])
})

for (const [fault, body, ...flags] of [
  ['hang', 'for (;;);', '--timeout', '8'],
  ['exit', 'process.exit(3)'],
  ['crash', "process.kill(process.pid, 'SIGKILL')"],
]) {
  test(`a test does not prove by its neighbour's ${fault}`, () => {
    const project = feeProject({ 'src/fee.js': `export const fee = () => { ${body} }\n` })
    const change = { ...FIX, [FEE]: feeTest(PROVING, "test('is there', () => assert.ok(fee))") }
    assert.deepEqual(perTest(prove(project.write(change), ...flags)), ['PROVES is six', 'VACUOUS is there'])
  })
}

test('a test proves by its subtests', () => {
  const parent = "test('fee', (t) => t.test('is six', () => assert.equal(fee(), 6)))"
  assert.deepEqual(perTest(prove(feeProject().write(fixWith(parent)))), ['PROVES fee'])
})

test('the old source meets a snapshot that `run` wrote, before and after it is committed', () => {
  const matching = `import fs from 'node:fs'
test('matches', () => {
  if (!fs.existsSync('test/fee.snap')) fs.writeFileSync('test/fee.snap', String(fee()))
  assert.equal(String(fee()), fs.readFileSync('test/fee.snap', 'utf8'))
})`
  const project = feeProject().write(fixWith(matching))
  succeeded(project.cli(['run']))
  assert.deepEqual(perTest(prove(project)), ['PROVES matches'])
  assert.deepEqual(perTest(prove(project.commit())), ['PROVES matches'])
})

const table = (rows) =>
  feeTest(OLD, `for (const n of [${rows}]) test(\`is above \${n}\`, () => assert.ok(fee() > n))`)

test('a new row in a table edits the test that it feeds', () => {
  const project = feeProject({ [FEE]: table('1') }).write({ ...FIX, [FEE]: table('1, 5') })
  const result = prove(project, '--strict')
  assert.deepEqual([verdicts(result), result.files[0].tests.length], [[0, 'PROVES'], 1])
})

test('a renamed test file adds no test', () => {
  const project = feeProject().write({ ...FIX, [FEE]: null, 'test/charge.test.js': FEE_FILES[FEE] })
  assert.deepEqual(verdicts(prove(project)), [0])
})

const REASONS = {
  error: ["export const fee = () => { throw new TypeError('no rate') }\n", fixWith(PROVING)],
  timeout: ['export const fee = () => { for (;;); }\n', fixWith(PROVING), '--timeout', '5'],
  load: ['export const charge = 5\n', fixWith(PROVING)],
}
for (const [reason, [old, change, ...flags]] of Object.entries(REASONS)) {
  test(`tells a failure by ${reason}`, () => {
    const [file] = prove(feeProject({ 'src/fee.js': old }).write(change), ...flags).files
    assert.deepEqual([file.verdict, file.reason, file.weak], ['PROVES', reason, reason === 'load'], file.why)
  })
}

test('a missing module is weak proof if the change adds it', () => {
  const change = {
    'src/tax.js': 'export default 2\n',
    'test/tax.test.js': nodeTest(
      "import rate from '../src/tax.js'",
      "test('is two', () => assert.equal(rate, 2))",
    ),
  }
  assert.match(
    succeeded(feeProject().write(change).cli(['prove'])).stdout,
    /PROVES is two\n +weak: .* without tax/,
  )
})

test('a load failure that the change does not explain is no proof', () => {
  const project = feeProject({ 'src/fee.js': "import 'not-installed'\nexport const fee = () => 6\n" })
  assert.deepEqual(verdicts(prove(project.write(fixWith(PROVING)))), [1, 'INCONCLUSIVE'])
})

function proofUnder(command, old) {
  const project = feeProject({ 'src/fee.js': old }).write(fixWith(PROVING))
  const [{ verdict, weak }] = prove(project, '--cmd', command).files
  return [verdict, weak]
}

for (const command of ['node {file}', 'node --test {file}']) {
  test(`a load failure under \`${command}\` is weak proof or none`, () => {
    assert.deepEqual(proofUnder(command, 'export const charge = 5\n'), ['PROVES', true])
    assert.deepEqual(proofUnder(command, "import 'not-installed'\nexport const fee = () => 6\n"), [
      'INCONCLUSIVE',
      false,
    ])
  })
}

test('new support is copied to the old source', () => {
  const helped = feeTest("import { check } from './check.js'", "test('helped', () => check(fee()))")
  const change = { ...FIX, [FEE]: helped, 'test/check.js': 'export const check = () => {}\n' }
  assert.deepEqual(verdicts(prove(feeProject().write(change))), [1, 'VACUOUS'])
})

test('ranges: the last commit, a merge base, a named head and the index', () => {
  const project = feeProject()
  project.git('switch', '--quiet', '--create', 'topic')
  project.commit(fixWith(PROVING))
  assert.deepEqual(verdicts(prove(project)), [0, 'PROVES'])

  project.git('switch', '--quiet', 'main')
  project.commit(FIX).git('switch', '--quiet', 'topic')
  project.commit({ 'README.md': '' })
  assert.deepEqual(verdicts(prove(project)), [0])
  assert.deepEqual(verdicts(prove(project, '--base', 'main')), [0, 'PROVES'])

  project.write({ 'src/clamp.js': '', [FEE]: feeTest(OLD, PROVING, VACUOUS) }).git('add', FEE)
  assert.deepEqual(verdicts(prove(project, '--head', 'HEAD~1')), [0, 'PROVES'])
  assert.deepEqual(verdicts(prove(project, '--staged')), [0, 'TESTS_ONLY'])
  assert.deepEqual(verdicts(prove(project)), [1, 'VACUOUS'])
})

test('--cmd and --tests take any command and any files', () => {
  const check = "import { fee } from '../src/fee.js'\nif (fee() !== 6) throw new Error('not six')\n"
  const project = feeProject().write({ ...FIX, "checks/it's $(six).js": check, 'checks/b.js': '' })
  const withCommand = (command) => verdicts(prove(project, '--cmd', command, '--tests', 'checks/*.js'))
  assert.deepEqual(withCommand('node {file}'), [1, 'VACUOUS', 'PROVES'])
  assert.deepEqual(withCommand('node {dir}/it*'), [0, 'PROVES', 'PROVES'])
  assert.deepEqual(withCommand('grep -q 6 src/fee.js'), [0, 'PROVES', 'PROVES'])
})

const source = (amount, unit) =>
  `export const fee = () => ${amount}\n\n// Money.\nexport const unit = '${unit}'\n`

test('--hunks shows which tests pin which hunk', () => {
  const project = feeProject({ 'src/fee.js': source(5, 'eur') }).write({
    ...fixWith(PROVING),
    'src/fee.js': source(6, 'usd'),
    'src/clamp.js': `void 'bounds'\n${FEE_FILES['src/clamp.js']}`,
    'src/unused.js': 'export {}\n',
  })
  const hunks = prove(project, '--hunks').hunks.map(({ file, line, reachedBy, pinnedBy }) => [
    `${file}:${line}`,
    reachedBy,
    ...pinnedBy.map((pin) => pin.test),
  ])
  assert.deepEqual(hunks, [
    ['src/clamp.js:1', 1],
    ['src/fee.js:1', 1, 'is six'],
    ['src/fee.js:4', 1],
    ['src/unused.js:1', 0],
  ])
})

test('--md keeps names and messages as text', () => {
  const project = feeProject().write(fixWith("test('a|b <i>\\n@you', () => assert.equal(fee(), 6, '`x`'))"))
  const { stdout } = succeeded(project.cli(['prove', '--md']))
  const row = stdout.split('\n').find((line) => line.startsWith('|  | a'))
  assert.ok(row.startsWith(String.raw`|  | a\|b &lt;i&gt; @&#8203;you | PROVES | `), row)
  assert.equal(row.split(/(?<!\\)\|/).length, 6)
})

test('warns when the change also touches dependencies', () => {
  const { warnings } = prove(feeProject().write({ ...fixWith(PROVING), 'package-lock.json': {} }))
  assert.deepEqual(
    warnings.map(({ code }) => code),
    ['DEPENDENCIES_CHANGED'],
  )
})

const ERRORS = {
  'the first commit': () => [feeProject()],
  'names no commit': () => [feeProject(), '--base', 'nowhere'],
  'no git repository': () => [folder(FEE_FILES)],
  'no test runner was recognised': () => [feeProject().write({ 'FeeTest.java': '' })],
  'a number of seconds': () => [feeProject(), '--timeout', 'soon'],
}
for (const [message, arrange] of Object.entries(ERRORS)) {
  test(`exits with 2 for "${message}"`, () => {
    const [project, ...flags] = arrange()
    const { status, stderr } = project.cli(['prove', ...flags])
    assert.deepEqual([status, stderr.includes(message)], [2, true], stderr)
  })
}
