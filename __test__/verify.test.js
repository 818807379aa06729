import assert from 'node:assert/strict'
import { test } from 'node:test'

import { fixture, folder, repo } from './helpers/sandbox.js'
import { found, hollow, lines, REAL, verify } from './helpers/verify.js'

const SETTINGS = 'probity-impact.json'

test('flags exactly the placeholders of each case', () => {
  const cases = JSON.parse(fixture('cases/placeholders.json'))
  const project = folder(
    Object.fromEntries(cases.map(({ path, content }, at) => [`p${at}/${path}`, content])),
  )
  const { findings } = verify(project)
  for (const [at, { name, flagged }] of cases.entries()) {
    const own = findings.filter(({ path }) => path.startsWith(`p${at}/`)).map((finding) => finding.test)
    assert.deepEqual(own.toSorted(), flagged.toSorted(), name)
  }
})

test('gives each placeholder its place, name and reason, and lists skips apart', () => {
  const text = `describe('cart', () => {\n${hollow('totals')}})\ntest.skip('a', () => {})\ntest.todo('b')
    // probity-impact-ignore: it only must not throw\ntest('c', () => { start() })\n`
  const { findings, skipped, checks, tests } = verify(repo({ 'cart.test.js': text }))
  const [{ message, ...finding }] = findings
  const place = { check: 'placeholder', severity: 'error', path: 'cart.test.js', line: 3 }
  assert.deepEqual(finding, { ...place, test: 'totals', reason: 'constant' })
  assert.match(message, /constants/)
  assert.deepEqual(
    skipped.map(({ state }) => state),
    ['skipped', 'todo', 'suppressed'],
  )
  assert.deepEqual([checks, tests], [[{ check: 'placeholder', files: 1, errors: 1, notices: 0 }], 4])
})

test('judges a helper behind an alias by what it does, and takes names from the settings', () => {
  const project = repo({
    'tsconfig.json': { compilerOptions: { paths: { '@test/*': ['./test/*'] } } },
    'test/helpers.ts':
      'export const holds = (a) => expect(a).toBe(1)\nexport const assertNothing = (a) => a\n',
    'a.test.ts': `import { holds, assertNothing } from '@test/helpers'
      test('a', () => { holds(f()) })\ntest('b', () => { assertNothing(f()) })\ntest('c', () => { audit(f()) })`,
    [SETTINGS]: { assertions: ['audit'] },
  })
  assert.deepEqual(found(project), ['placeholder a.test.ts:3 b'])
})

test('finds tests within source files, and in files that only the runner takes for tests', () => {
  const project = repo({
    'package.json': { scripts: { test: 'jest' }, jest: { testMatch: ['**/*.check.js'] } },
    'src/a.check.js': hollow('odd name'),
    'src/matcher.js': hollow('product code'),
    'src/lib.rs': '#[cfg(test)]\nmod tests {\n    #[test]\n    fn inline() {}\n}\n',
    'src/checks.rs': 'fn holds(a: u8) { assert_eq!(a, 1) }\n#[test]\nfn helped() { holds(f()) }\n',
    'vendor/a.test.js': hollow('foreign'),
    '__fixtures__/a.test.js': hollow('data'),
  })
  assert.deepEqual(found(project), [
    'placeholder src/a.check.js:2 odd name',
    'placeholder src/lib.rs:4 inline',
  ])
})

test('a file as people save it gives the clean result', () => {
  const saved = `\ufeff${hollow('é')}`.replaceAll('\n', '\r\n')
  const project = repo({
    'my café/a.test.js': saved,
    'b.test.js': Buffer.from(saved, 'utf16le'),
    [SETTINGS]: { maxLines: 3 },
  })
  assert.deepEqual(found(project), ['placeholder b.test.js:2 é', 'placeholder my café/a.test.js:2 é'])
})

test('reports a test file that does not parse, unless it is excluded', () => {
  const project = repo({
    'a.test.js': "test('a', () => { expect(",
    'test_a.py': 'def test_a():\n    assert f(\n',
    'src/b.js': '((',
  })
  assert.deepEqual(found(project), ['unparsed a.test.js:1', 'unparsed test_a.py:1'])
  assert.deepEqual(found(project.write({ [SETTINGS]: { verifyExclude: ['*.js', '*.py'] } })), [])
})

test("knows each language's test beside a source file", () => {
  const pairs = `a.ts a.test.ts|b.tsx b.spec.js|c.js __tests__/c.js|d/index.js d/d.test.js|e.py test_e.py|f.py tests/f_test.py
    |g.go g_test.go|h.rb h_spec.rb|src/main/java/I.java src/test/java/ITest.java|j.rs j/tests.rs|k.ts k.unit.test.ts`
  const files = Object.fromEntries(pairs.split(/[\s|]+/).map((path) => [path, '']))
  const exempt = {
    'l.d.ts': '',
    'vite.config.ts': '',
    'p/__init__.py': '',
    'm.rs': '#[test]\nfn a() { assert!(f()) }',
  }
  const lonely = { 'ab.ts': '', 'a.utils.ts': '', 'g.py': '', 'deep/a.ts': '' }
  const project = repo({ ...files, ...exempt, ...lonely, [SETTINGS]: { siblingTest: true } })
  assert.deepEqual(
    found(project),
    Object.keys(lonely)
      .toSorted()
      .map((path) => `sibling-test ${path}:1`),
  )
})

test('takes severities and line limits by glob', () => {
  const project = repo({
    'core/a.js': lines(3),
    'core/main.js': lines(2),
    'web/b.js': lines(5),
    'web/c.js': lines(4).trim(),
    'notes.md': lines(9),
    [SETTINGS]: {
      siblingTest: { error: 'core', notice: 'web/b.js', exclude: '**/main.js' },
      maxLines: [
        { files: 'core', max: 2 },
        { files: '**', max: 4 },
      ],
    },
  })
  assert.deepEqual(found(project), [
    'sibling-test core/a.js:1',
    'sibling-test web/b.js:1 (notice)',
    'max-lines core/a.js:3',
    'max-lines web/b.js:5',
  ])
})

test('finds the source that no test reaches', () => {
  const project = repo({
    'cart.js': "import './money.js'",
    'money.js': '',
    'orphan.js': '',
    'cart.test.js': REAL,
    [SETTINGS]: { untested: true },
  })
  assert.deepEqual(found(project), ['untested orphan.js:1'])
  assert.deepEqual(found(project.write({ 'cart.js': '' }), ['--base', 'HEAD']), ['untested money.js:1'])
})

const SAMA = {
  'src/c11_server.ts': '',
  'src/c31_cart.ts': "import './c11_server.ts'\nexport type Cart = {}",
  'src/c32_total.ts': "import './c31_cart.ts'",
  'src/c32_total.test.ts': REAL,
  'src/c51_view.ts': lines(700),
  'src/other.ts': lines(701),
  'other.test.ts': hollow('outside the standard'),
}
for (const [failing, files, expected] of [
  [undefined, {}, []],
  [
    'Sorted',
    { 'src/c11_server.ts': "import type { Cart } from './c31_cart'" },
    ['layer-order src/c11_server.ts:1'],
  ],
  ['Architecture', { 'src/c99_misc.ts': '' }, ['known-layer src/c99_misc.ts:1']],
  ['Modeled', { 'src/c32_total.test.ts': null }, ['sibling-test src/c32_total.ts:1']],
  ['Atomic', { 'src/c51_view.ts': lines(701) }, ['max-lines src/c51_view.ts:701']],
  ['Atomic', { 'src/c32_total.test.ts': hollow('a') }, ['placeholder src/c32_total.test.ts:2 a']],
]) {
  test(`SAMA, whatever the settings say: ${expected[0] ?? 'a notice fails nothing'}`, () => {
    const project = repo({ ...SAMA, [SETTINGS]: { maxLines: 5000, verifyExclude: 'src' } }).write(files)
    const notice = 'sibling-test src/c31_cart.ts:1 (notice)'
    assert.deepEqual(found(project, ['--preset', 'sama']).toSorted(), [...expected, notice].toSorted())
    const verdicts = ['Sorted', 'Architecture', 'Modeled', 'Atomic'].map(
      (name) => `${name}: ${name === failing ? 'FAIL' : 'pass'}`,
    )
    assert.ok(project.cli(['verify', '--preset', 'sama']).stdout.includes(verdicts.join('\n')))
  })
}

test('warns when a preset or a layer covers nothing', () => {
  const project = repo({ 'a.test.js': REAL, [SETTINGS]: { layers: ['scr/domain'] } })
  assert.match(project.cli(['verify', '--preset', 'sama']).stderr, /the preset checked nothing/)
  assert.match(project.cli(['verify']).stderr, /No file is in the layer scr\/domain/)
})

test('--base leaves out old faults through moved lines and renamed tests and files', () => {
  const old = `${REAL}${hollow('old')}test('to rename', () => { run(1) })\n`
  const project = repo({ 'a.test.js': old, 'big.js': lines(30), [SETTINGS]: { maxLines: 20 } })
  project.git('switch', '--quiet', '--create', 'work')
  const edited = `\n${old.replace('to rename', 'renamed')}${hollow('new')}`
  project.commit({ 'a.test.js': null, 'b/c.test.js': edited, 'big.js': lines(31) })
  assert.deepEqual(found(project, ['--base', 'main']), ['placeholder b/c.test.js:11 new'])
  assert.equal(verify(project, ['--base', 'main']).old, 3)

  project.write({ 'b/c.test.js': null })
  assert.deepEqual(found(project, ['--base', 'main']), [])
  assert.deepEqual(found(project, ['--base', 'main', '--ref', 'HEAD']), ['placeholder b/c.test.js:11 new'])
  assert.equal(found(project, ['--ref', 'main']).length, 3)
})

test('a fixed placeholder does not excuse a new one like it', () => {
  const project = repo({ 'a.test.js': hollow('adds up') }).write({ 'a.test.js': REAL + hollow('other') })
  assert.deepEqual(found(project, ['--base', 'HEAD']), ['placeholder a.test.js:6 other'])
})

test('a path is a project, or a part of one', () => {
  const project = repo({ 'a/a.test.js': hollow('a'), 'b/b.test.js': hollow('b'), [`b/${SETTINGS}`]: {} })
  assert.deepEqual(found(project, ['a']), ['placeholder a/a.test.js:2 a'])
  assert.deepEqual(found(project, ['a.test.js'], { cwd: 'a' }), ['placeholder a/a.test.js:2 a'])
  assert.deepEqual(found(project, ['b']), ['placeholder b.test.js:2 b'])
  assert.equal(found(folder(), [project.root]).length, 2)
})

test('text lists 20 findings of a check and counts the rest', () => {
  const project = repo({ 'a.test.js': Array.from({ length: 23 }, (_, at) => hollow(`t${at}`)).join('') })
  const { status, stdout } = project.cli(['verify'])
  assert.equal(status, 1)
  assert.equal(stdout.match(/^ {2}a\.test\.js:\d+: "t\d+"/gm).length, 20)
  assert.match(stdout, /And 3 more[^]*Failed: 23 errors/)
})

test("a test's name stays text in every format", () => {
  const project = repo({ 'a b#.test.js': hollow('<b>|[x](1) {0} \x1b[2J') })
  const output = (...format) => project.cli(['verify', ...format]).stdout
  assert.ok(output().includes(String.raw`\u{1b}[2J`))
  assert.ok(output('--md').includes(String.raw`&lt;b&gt;\|\[x\](1)`))
  const [{ tool, results }] = JSON.parse(output('--sarif')).runs
  assert.deepEqual(
    [tool.driver.rules[0].id, results[0].ruleId, results[0].level],
    ['placeholder', 'placeholder', 'error'],
  )
  assert.ok(results[0].message.text.includes(String.raw`\[x\](1) {{0}}`))
  assert.equal(results[0].locations[0].physicalLocation.artifactLocation.uri, 'a%20b%23.test.js')
})

test('bad input exits with 2 and names the cause', () => {
  const project = repo()
  for (const [args, settings, cause] of [
    [['nowhere'], {}, /nowhere/],
    [['--ref', 'nope'], {}, /nope: it names no commit/],
    [['--preset', 'solid'], {}, /sama/],
    [['--json', '--md'], {}, /cannot be used with/],
    [[], { maxLines: 0 }, /nonzero.*"maxLines"/],
    [[], { siblingTest: { eror: 'src' } }, /`eror`.*"siblingTest"/],
    [[], { layers: ['src/['] }, /missing '\]'.*"layers\[0\]"/],
    [[], { knownLayer: true }, /no layer is declared/],
  ]) {
    const { status, stderr } = project.write({ [SETTINGS]: settings }).cli(['verify', ...args])
    assert.equal(status, 2)
    assert.match(stderr, cause)
  }
})
