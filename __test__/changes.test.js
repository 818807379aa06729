// Which change is selected for, and how it is explained.
import assert from 'node:assert/strict'
import { test } from 'node:test'

import { testPaths, warningCodes } from './helpers/graphs.js'
import { folder, repo, succeeded } from './helpers/sandbox.js'
import { testWith } from './helpers/tools.js'

const FILES = {
  'package.json': { type: 'module' },
  'src/fee.js': 'export const fee = 5\n',
  'src/total.js': "// Sums.\nimport './fee.js'\n",
  'src/clamp.js': '',
  'total.test.js': "import './src/total.js'\n",
  'clamp.test.js': "import './src/clamp.js'\n",
}
const selected = (project, query) => testPaths(project.open().select(query))

test('a rename selects the importers of the old path', () => {
  const project = repo(FILES)
  project.git('mv', 'src/fee.js', 'src/charge.js')
  for (const query of [{}, { staged: true }]) {
    const { changed, tests, untested } = project.open().select(query)
    assert.deepEqual(changed, ['src/charge.js', 'src/fee.js'])
    assert.deepEqual(tests[0].via, ['src/fee.js', 'src/total.js', 'total.test.js'])
    assert.deepEqual([tests.length, untested], [1, ['src/charge.js']])
  }
})

test('a deleted test is not returned, and one that is not written yet is', () => {
  const project = repo(FILES).write({ 'clamp.test.js': null }).open()
  assert.deepEqual(project.impacted(['clamp.test.js', 'src/clamp.js']), [])
  assert.deepEqual(project.impacted(['new.test.js']), ['new.test.js'])
})

test('a file that is not written yet selects the tests that wait for it', () => {
  const project = repo({ ...FILES, 'tax.test.js': "import './src/tax.js'\n" })
  const { tests, widened } = project.open().select({ files: ['src/tax.js'] })
  assert.deepEqual([tests.map(({ path }) => path), widened], [['tax.test.js'], []])
})

test('a staged selection scans the staged content', () => {
  const project = repo(FILES).write({ 'src/fee.js': '// staged\n', 'src/clamp.js': "import './fee.js'\n" })
  project.git('add', 'src/fee.js')
  assert.deepEqual(selected(project, { staged: true }), ['total.test.js'])
  project.git('add', 'src/clamp.js')
  project.write({ 'src/clamp.js': '' })
  assert.deepEqual(selected(project, { files: ['src/fee.js'], staged: true }), [
    'clamp.test.js',
    'total.test.js',
  ])
  assert.deepEqual(selected(project, { files: ['src/fee.js'] }), ['total.test.js'])
})

test('a base counts from the merge base, with what is not committed', () => {
  const project = repo(FILES)
  project.git('branch', 'topic')
  project.commit({ 'src/clamp.js': '// on main\n' }).git('switch', '--quiet', 'topic')
  project.commit({ 'src/fee.js': '// on topic\n' }).write({ 'new.test.js': '' })
  assert.deepEqual(selected(project, { base: 'main' }), ['new.test.js', 'total.test.js'])
  assert.throws(() => selected(project, { base: 'mian' }), { code: 'UNKNOWN_REVISION' })
})

test('a base that a shallow clone lacks says how to fetch it', () => {
  const origin = repo(FILES).commit({ 'src/fee.js': '' })
  const clone = folder()
  clone.git('clone', '--quiet', '--depth=1', `file://${origin.root}`, '.')
  const { status, stderr } = clone.cli(['select', '--base', 'HEAD~1'])
  assert.equal(status, 2)
  assert.match(stderr, /git fetch --unshallow/)
})

test('files can be named outside a repository, where a change set cannot be had', () => {
  const project = folder(FILES).open()
  assert.deepEqual(project.impacted(['src']), ['clamp.test.js', 'total.test.js'])
  assert.throws(() => project.select(), { code: 'NOT_A_REPOSITORY' })
})

test('an open project sees later edits', () => {
  const sandbox = repo(FILES)
  const project = sandbox.open()
  assert.deepEqual(project.impacted(['src/fee.js']), ['total.test.js'])
  sandbox.write({ 'src/clamp.js': "import './fee.js'\n" })
  assert.deepEqual(project.impacted(['src/fee.js']), ['clamp.test.js', 'total.test.js'])
})

test('a half-written file loses no tests', () => {
  const project = repo(FILES).write({ 'src/total.js': "import { fee from './fee.js'\nexport function (" })
  assert.deepEqual(warningCodes(project.open().select()), ['UNPARSED_FILE'])
  const { tests, widened } = project.open().select({ files: ['src/fee.js'] })
  assert.deepEqual(tests[0].via, ['src/fee.js', 'src/total.js', 'total.test.js'])
  assert.match(widened[0].reason, /src\/total\.js does not parse/)
})

const EXTREMES = {
  'brackets.js': '('.repeat(1e6),
  'operators.js': `${'!'.repeat(2e5)}x`,
  'sum.js': `x = ${'a+'.repeat(1e5)}a`,
  'arrows.ts': `${'a=>'.repeat(5e4)}a`,
  'elements.jsx': '<a>'.repeat(5e4),
  'huge.js': '// padding\n'.repeat(2e6),
  'brackets.py': '['.repeat(1e6),
  'sum.py': `x = ${'a+'.repeat(1e5)}a`,
  'signs.py': `x = ${'-'.repeat(2e5)}a`,
  'signs.rs': `fn f() { ${'-'.repeat(2e5)}a }`,
}
for (const [name, content] of Object.entries(EXTREMES)) {
  test(`an extreme ${name} does not crash the process`, () => {
    const project = repo({ ...FILES, [name]: content })
    assert.match(succeeded(project.cli(['select', 'src/fee.js'])).stdout, /^total\.test\.js$/m)
  })
}

test('select reports changed source that no test reaches, and can end paths with NUL', () => {
  const project = repo(FILES).write({ 'src/lonely.js': '', 'a b.test.js': '' })
  const { stdout, stderr } = succeeded(project.cli(['select', '-z']))
  assert.deepEqual([stdout, stderr], ['a b.test.js\0', 'no test reaches: src/lonely.js\n'])
})

test('why prints the file and line of each hop', () => {
  const project = repo(FILES).write({ 'src/fee.js': '' })
  assert.equal(
    succeeded(project.cli(['why', '../total.test.js'], { cwd: 'src' })).stdout,
    'src/fee.js changed\n  src/total.js:2 imports src/fee.js\n  total.test.js:1 imports src/total.js\n',
  )
  assert.equal(project.cli(['why', 'clamp.test.js']).status, 1)
  assert.match(
    project.cli(['why', 'clamp.test.js', 'package.json']).stdout,
    /may depend on package\.json: a config/,
  )
})

const uses = (name) => `def check_${name.toLowerCase()}\n  ${name}.new\nend\n`
const RUBY = {
  'lib/fee.rb': 'class Fee\nend\n',
  'lib/clamp.rb': 'class Clamp\nend\n',
  'lib/patch.rb': 'class Patch\nend\n',
  'spec/fee_spec.rb': uses('Fee'),
  'spec/clamp_spec.rb': uses('Clamp'),
}

test('a language without a scanner or a graph selects all its tests, and says so', () => {
  const selection = repo({ ...FILES, ...RUBY })
    .write({ 'lib/fee.rb': '' })
    .open()
    .select()
  assert.deepEqual(testPaths(selection), ['spec/clamp_spec.rb', 'spec/fee_spec.rb'])
  assert.deepEqual(warningCodes(selection), ['LANGUAGE_NOT_SCANNED'])
})

testWith(['graphify'], 'files changed since the graph was built count as changed', () => {
  const project = repo(RUBY)
  project.exec('graphify', 'update', '.')
  assert.deepEqual(project.open().impacted(['lib/fee.rb']), ['spec/fee_spec.rb'])
  assert.equal(project.open().impacted(['lib/patch.rb']).length, 2, 'the graph leads from it to no test')

  project.commit({ 'lib/clamp.rb': RUBY['lib/clamp.rb'] + uses('Fee') })
  for (const forget of [{}, { 'graphify-out/manifest.json': null }]) {
    const selection = project
      .write(forget)
      .open({ cache: false })
      .select({ files: ['lib/fee.rb'] })
    assert.deepEqual(selection.changed, ['lib/clamp.rb', 'lib/fee.rb'])
    assert.deepEqual(testPaths(selection), ['spec/clamp_spec.rb', 'spec/fee_spec.rb'])
    assert.match(selection.warnings.find(({ code }) => code === 'GRAPH_STALE').message, /graphify update \./)
  }
})

test('warns of a named file that does not exist, but not of a deleted or an ignored one', () => {
  const project = repo({ '.gitignore': '.env', '.env': '', 'a.js': '' }).write({ 'a.js': null })
  const codesFor = (file) =>
    project
      .open()
      .select({ files: [file] })
      .warnings.map(({ code }) => code)
  assert.deepEqual(['typo.js', 'a.js', '.env'].map(codesFor), [['FILE_NOT_FOUND'], [], []])
})
