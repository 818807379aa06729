import assert from 'node:assert/strict'
import fs from 'node:fs'
import { test } from 'node:test'

import { enforceLayers, forbidPlaceholderTests, limitFileLines, requireSiblingTest } from '../index.js'
import { AGENTS, askProbity, installProbity } from './helpers/probity.js'
import { folder, repo } from './helpers/sandbox.js'
import { testWith } from './helpers/tools.js'
import { hollow, LAYERS, lines, REAL } from './helpers/verify.js'

const SETTINGS = 'probity-impact.json'
const PASS = /^pass$/
const UP = "import '../ui/view.js'\n"

/** Puts actions to a rule in this process. Each gives the reason for a block, or `pass`. */
function asking(factory, project, options) {
  const rule = factory({ root: project.root, ...options })
  const ask = (action) => rule(action).reason ?? 'pass'
  const write = (file, content) => ask({ kind: 'write', path: project.path(file), content })
  return {
    write,
    patch: (verb, file, body = '') => write(file, `*** ${verb} File: ${file}\n${body}*** End Patch\n`),
    command: (command) => ask({ kind: 'command', command }),
  }
}

const marked = (mark, text = REAL) => text.replace('test(', `test.${mark}(`)
const suite = (mark, text) => `describe${mark}('cart', () => {\n${text}})\n`
const using = (name) => `from test_helpers import ${name}\ndef test_b():\n    ${name}(total())\n`
const other = "test('other', () => {\n  expect(count()).toBe(2)\n})\n"

for (const [title, before, after, expected] of [
  ['a new real test', null, REAL, PASS],
  ['a new placeholder', null, hollow('a'), /^Nothing was written.*\n- a\.test\.js:2: "a": .*Assert/],
  ['an edit beside an old placeholder', hollow('a'), REAL + hollow('a'), PASS],
  ['the same from CRLF and a BOM', `\ufeff${hollow('a').replaceAll('\n', '\r\n')}`, REAL + hollow('a'), PASS],
  ['renaming an old placeholder', hollow('a'), hollow('b'), PASS],
  ['a second placeholder of the same name', hollow('a'), hollow('a').repeat(2), /1 problem:/],
  ['gutting a test', REAL, REAL.replace(/expect.*/, 'total([1])'), /asserts nothing/],
  [
    'gutting it with a reason',
    REAL,
    REAL.replace(/expect.*/, '// probity-impact-ignore: only must not throw'),
    PASS,
  ],
  ['skipping a test', REAL, marked('skip'), /switched off[^]*probity-impact-ignore/],
  ['skipping and renaming it', REAL, marked('skip').replace('adds up', 'later'), /switched off/],
  ['skipping its suite', suite('', other), suite('.skip', other), /switched off/],
  ['turning it into a todo', REAL, "test.todo('adds up')\n", /switched off/],
  [
    'skipping it with a reason',
    other,
    `// probity-impact-ignore: the API is down\n${marked('skip', other)}`,
    PASS,
  ],
  ['a new todo, and an old skip', marked('skip'), `${marked('skip')}test.todo('later')\n`, PASS],
  ['a new focus', REAL, marked('only'), /a\.test\.js:2: A focus[^]*Remove the focus/],
  ['a second focus', marked('only'), marked('only') + marked('only', other), /a\.test\.js:5: A focus/],
  ['a test beside an old focus', marked('only'), marked('only') + other, PASS],
  [
    'a test within an old focus',
    suite('.only', other),
    suite('.only', other + other.replace('other', 'b')),
    PASS,
  ],
  ['code that is broken between two edits', REAL, `${REAL}describe('a', () => {`, PASS],
]) {
  test(`forbidPlaceholderTests on ${title}`, () => {
    const project = folder(before === null ? {} : { 'a.test.js': before })
    assert.match(asking(forbidPlaceholderTests, project).write('a.test.js', after), expected)
  })
}

test("a skip's own reason counts, and helpers are judged in a file that is not written yet", () => {
  const real = 'def test_a():\n    assert total() == 1\n'
  const helpers = 'def holds(a):\n    assert a == 1\ndef assert_nothing(a):\n    pass\n'
  const { write } = asking(forbidPlaceholderTests, repo({ 'test_a.py': real, 'test_helpers.py': helpers }))
  assert.match(write('test_a.py', `@pytest.mark.skip\n${real}`), /switched off/)
  assert.match(write('test_a.py', `@pytest.mark.skip(reason="needs a GPU")\n${real}`), PASS)
  assert.match(write('test_b.py', using('holds')), PASS)
  assert.match(write('test_b.py', using('assert_nothing')), /asserts nothing/)
})

test("applies Codex's patch to the file first", () => {
  const project = repo({ 'a.test.js': REAL, 'old.test.js': hollow('old'), 'draft.txt': hollow('draft') })
  const { patch } = asking(forbidPlaceholderTests, project)
  const assertion = '@@\n-  expect(total([1])).toBe(1)\n'
  assert.match(patch('Update', 'a.test.js', `${assertion}+  expect(total([2])).toBe(2)\n`), PASS)
  assert.match(patch('Update', 'a.test.js', assertion), /"adds up": The test is empty/)
  assert.match(patch('Update', 'a.test.js', '@@\n-no such line\n'), /does not fit.*no such line/)
  assert.match(patch('Update', 'old.test.js', '*** Move to: b/new.test.js\n@@\n+// moved\n'), PASS)
  assert.match(patch('Update', 'draft.txt', '*** Move to: b/c.test.js\n@@\n+// moved\n'), /b\/c\.test\.js:2/)
  assert.match(patch('Delete', 'a.test.js'), PASS)
})

test('passes what is no business of the project, and leaves a way to fix the settings', () => {
  const project = repo({ '.gitignore': 'tmp/\n', [SETTINGS]: { verifyExclude: 'samples' } })
  const { write } = asking(forbidPlaceholderTests, project)
  for (const file of [
    '../a.test.js',
    'tests/test_a.ipynb',
    'a/tmp/a.test.js',
    'samples/a.test.js',
    'src/a.js',
  ]) {
    assert.match(write(file, hollow('a')), PASS, file)
  }
  project.write({ [SETTINGS]: '{' })
  assert.match(write('a.test.js', REAL), /probity-impact\.json: EOF/)
  assert.match(write(SETTINGS, '{}'), PASS)
  assert.match(asking(limitFileLines, folder(), { maxlines: 3 }).write('a.js', ''), /Rename it to "maxLines"/)
})

test('a write that its own text settles looks at no other file', () => {
  const project = repo({ 'src/domain/a.js': '', [SETTINGS]: { layers: LAYERS } })
  for (const factory of [forbidPlaceholderTests, enforceLayers, requireSiblingTest, limitFileLines]) {
    const { write } = asking(factory, project)
    assert.match(write('src/domain/a.js', 'export const a = () => 1\n'), PASS)
    assert.match(write('a.test.js', REAL), PASS)
  }
  assert.match(asking(requireSiblingTest, project.write({ 'b.test.js': REAL })).write('b.js', ''), PASS)
  assert.equal(fs.existsSync(project.path('.probity-impact')), false)
})

test('a clean write does not answer for what its old version would need', () => {
  const project = repo({
    'test_b.py': using('holds'),
    'test_helpers.py': 'def holds(value):\n    assert value\n',
  })
  fs.writeFileSync(project.path('.git/index'), 'broken')
  const { write } = asking(forbidPlaceholderTests, project)
  assert.match(write('test_b.py', 'def test_b():\n    assert total() == 1\n'), PASS)
  assert.match(write('test_b.py', `${using('holds')}    other()\n`), /index/)
})

test('enforceLayers blocks a new import upward, and a new file in no layer', () => {
  const project = repo({
    'src/ui/view.js': '',
    'src/app/cart.js': '',
    'src/domain/old.js': UP,
    'src/stray.js': '',
  })
  const { write, patch } = asking(enforceLayers, project, { layers: LAYERS, knownLayer: 'src' })
  assert.match(
    write('src/domain/new.js', UP),
    /new\.js:1: Layer src\/domain imports src\/ui\/view\.js[^]*Move/,
  )
  assert.match(write('src/domain/old.js', `import 'node:fs'\n${UP}`), PASS)
  assert.match(
    write('src/domain/old.js', `${UP}import {\n  a,\n} from '../app/cart.js'\n`),
    /1 problem:\n.*cart\.js/,
  )
  assert.match(write('src/ui/view.js', "import '../domain/old.js'\n"), PASS)
  assert.match(
    patch('Update', 'src/ui/view.js', "*** Move to: src/app/v.js\n@@\n+import '../ui/view.js'\n"),
    /app\/v\.js/,
  )
  assert.match(write('src/stray.js', '// edited\n'), PASS)
  assert.match(write('src/new.js', ''), /none of the layers: src\/domain, app, src\/ui/)
  assert.match(asking(enforceLayers, project).write('src/new.js', ''), /no layer is declared/)
})

test('requireSiblingTest lets the test be written first, and then the source', () => {
  const project = repo({ 'old.js': '', 'a.rs': '#[test]\nfn a() {}\n' })
  const { write } = asking(requireSiblingTest, project)
  assert.match(write('cart.js', ''), /such as cart\.test\.js[^]*Write the test first/)
  assert.match(write('cart.test.js', REAL), PASS)
  project.write({ 'cart.test.js': REAL })
  for (const file of ['cart.js', 'old.js', 'vitest.config.js']) assert.match(write(file, '// edited'), PASS)
  assert.match(write('a.rs', 'fn a() {}\n'), /no test beside it/)
  assert.match(asking(requireSiblingTest, project, { preset: 'sama' }).write('src/c31_a.ts', ''), PASS)
})

test('limitFileLines blocks crossing the limit, and lets a longer file be edited', () => {
  const project = folder({ 'long.js': lines(800), 'full.js': lines(700) })
  const { write, patch } = asking(limitFileLines, project)
  assert.match(write('a.js', lines(700)), PASS)
  assert.match(patch('Update', 'full.js', '@@\n+// one more\n'), /701 lines, and the limit is 700[^]*Split/)
  assert.match(write('long.js', lines(801)), PASS)
  assert.match(asking(limitFileLines, project, { maxLines: 2 }).write('a.py', lines(3)), /limit is 2/)
})

const HELPER = 'export const holds = (a) => expect(a).toBe(1)\n'
const SHOP = {
  [SETTINGS]: { layers: LAYERS, siblingTest: 'src/app', maxLines: 9 },
  'src/ui/view.js': '',
  'src/index.js': '',
  'src/domain/a.js': "import '../index.js'\n",
  'src/app/cart.js': '',
  'src/app/cart.test.js': REAL,
  'test/helpers.js': HELPER,
  'test/a.test.js': `import { holds } from './helpers.js'\ntest('helped', () => holds(f()))\n${hollow('old')}`,
}
for (const [factory, files, expected] of [
  [forbidPlaceholderTests, { 'b.test.js': hollow('new') }, /1 problem:\n- b\.test\.js:2: "new"/],
  [
    forbidPlaceholderTests,
    { 'test/helpers.js': 'export const holds = (a) => a\n' },
    /1 problem:.*\n.*"helped"/,
  ],
  [forbidPlaceholderTests, { 'src/app/cart.test.js': marked('skip') }, /switched off/],
  [forbidPlaceholderTests, { 'b.test.js': "test('a', () => {" }, /does not parse/],
  [
    enforceLayers,
    { 'src/index.js': "export * from './ui/view.js'\n" },
    /domain\/a\.js:1.*through src\/index\.js/,
  ],
  [requireSiblingTest, { 'src/app/cart.test.js': null }, /cart\.js:1: The file has no test/],
  [limitFileLines, { 'src/index.js': lines(10) }, /10 lines/],
]) {
  test(`${factory().name} judges what a commit would hold: ${expected.source}`, () => {
    const project = repo(SHOP).write(files)
    const { command } = asking(factory, project)
    assert.match(command('git commit -m x'), PASS)
    assert.match(command('git add -A && git commit -m x'), expected)
    project.commit().git('mv', 'test/a.test.js', 'test/moved.test.js')
    assert.match(command('git commit -m x'), PASS)
  })
}

test('a merge answers for neither side, and a line that writes before it commits must be split', () => {
  const project = repo()
  project.git('switch', '--quiet', '--create', 'theirs')
  project.commit({ 'a.test.js': hollow('theirs') }).git('switch', '--quiet', 'main')
  project.git('merge', '--no-ff', '--no-commit', 'theirs')
  const { command } = asking(forbidPlaceholderTests, project)
  assert.match(command('git commit -m merge'), PASS)
  assert.match(command('echo x > b.test.js && git add -A && git commit -m x'), /Split the line/)
})

test('a block stays short however much is wrong', () => {
  const many = Array.from({ length: 50 }, (_, at) => hollow(`${at} ${'é'.repeat(500)}`)).join('')
  const reason = asking(forbidPlaceholderTests, folder()).write('a.test.js', many)
  assert.match(reason, /and 46 more/)
  assert.ok(Buffer.byteLength(reason) < 2000)
})

for (const agent of AGENTS) {
  testWith(['probity'], `the four rules hold through Probity for ${agent}`, () => {
    const names = 'forbidPlaceholderTests, enforceLayers, requireSiblingTest, limitFileLines'
    const config = {
      preamble: `import { ${names} } from 'probity-impact'`,
      rules: names.replace(/\w+/g, '$&()'),
    }
    const project = installProbity(repo(SHOP), config)
    const ask = (action) => askProbity(project, action, { agent }).reason ?? 'pass'
    assert.match(ask({ write: 'b.test.js', content: REAL }), PASS)
    assert.match(ask({ write: 'b.test.js', content: hollow('a') }), /only on constants/)
    assert.match(ask({ write: 'src/domain/b.js', content: UP }), /higher layer/)
    assert.match(ask({ write: 'src/app/b.js' }), /Write the test first/)
    assert.match(ask({ write: 'src/b.js', content: lines(10) }), /Split the file/)
    project.write({ 'b.test.js': hollow('by a shell') })
    assert.match(ask({ command: 'git add b.test.js && git commit -m x' }), /by a shell/)
  })
}
