import assert from 'node:assert/strict'
import { test } from 'node:test'

import { impacted } from '../index.js'
import { graphed, openGraph, testPaths, warningCodes } from './helpers/graphs.js'
import { folder, repo } from './helpers/sandbox.js'

const sandbox = graphed({
  'src/cart.js': ['src/money.js'],
  'src/money.test.js': ['src/money.js'],
  'src/z.test.js': ['src/money.js', 'src/cart.js'],
  'src/cart.test.js': ['src/cart.js'],
  'src/menu.test.js': ['src/caf\u00e9.js', 'src/the\u0301.js'],
})
const project = openGraph(sandbox)
const NEAR = ['src/money.test.js', 'src/z.test.js']
const REACHED = [...NEAR, 'src/cart.test.js']

test('tests come nearest first, then by path, each with its shortest way', () => {
  assert.deepEqual(project.select({ files: ['src/money.js'] }), {
    changed: ['src/money.js'],
    tests: [
      { path: 'src/money.test.js', depth: 1, via: ['src/money.js', 'src/money.test.js'] },
      { path: 'src/z.test.js', depth: 1, via: ['src/money.js', 'src/z.test.js'] },
      { path: 'src/cart.test.js', depth: 2, via: ['src/money.js', 'src/cart.js', 'src/cart.test.js'] },
    ],
    widened: [],
    untested: [],
    warnings: [],
  })
})

test('dependents are every file reached, without the inputs', () => {
  assert.deepEqual(project.dependents(['src/money.js'], 1), ['src/cart.js', ...NEAR])
  assert.deepEqual(project.dependents(['src/money.js', 'src/cart.js']), REACHED.toSorted())
})

test('no change reaches no test', () => {
  assert.deepEqual(project.impacted([]), [])
})

for (const [depth, tests] of [
  [0, []],
  [1, NEAR],
  [2, REACHED],
  [2 ** 40, REACHED],
  [Infinity, REACHED],
  [undefined, REACHED],
]) {
  test(`depth ${depth} selects ${tests.length} tests, and warns if that cuts some off`, () => {
    assert.deepEqual(impacted(['src/money.js'], depth, { root: sandbox.root, scan: false }), tests)
    const selection = project.select({ files: ['src/money.js'], depth })
    assert.deepEqual(testPaths(selection), tests)
    assert.deepEqual(warningCodes(selection), tests === REACHED ? [] : ['DEPTH_LIMIT'])
  })
}

test('depth 0 is the changed tests themselves, written yet or not', () => {
  const changed = ['src/cart.test.js', 'src/money.js', 'src/new.test.js']
  assert.deepEqual(project.impacted(changed, 0), ['src/cart.test.js', 'src/new.test.js'])
})

test('a file that the graph does not know widens to every test, and warns', () => {
  const selection = project.select({ files: ['src/new.js'] })
  assert.deepEqual(testPaths(selection), [...REACHED, 'src/menu.test.js'].toSorted())
  assert.deepEqual(
    selection.widened.map(({ file }) => file),
    ['src/new.js'],
  )
  assert.deepEqual(warningCodes(selection), ['UNKNOWN_FILE'])
})

test('every spelling of a path is the same file', () => {
  const link = folder().symlink('link', sandbox.root).path('link')
  const spellings = [
    './src/money.js',
    'src\\money.js',
    'src//lib/../money.js',
    sandbox.path('src/money.js'),
    `${link}/src/money.js`,
  ]
  for (const opened of [project, openGraph(sandbox, { root: link })]) {
    for (const spelled of spellings) assert.deepEqual(opened.impacted([spelled]), REACHED, spelled)
    assert.deepEqual(opened.select({ files: spellings }).changed, ['src/money.js'])
  }
})

test('either Unicode normal form finds a file in the other', () => {
  for (const spelled of ['src/cafe\u0301.js', 'src/th\u00e9.js']) {
    assert.deepEqual(project.impacted([spelled]), ['src/menu.test.js'])
  }
})

test('a path outside the root reaches nothing, and warns', () => {
  const selection = project.select({ files: ['../money.js', '/elsewhere/src/money.js', 'C:\\src\\money.js'] })
  assert.deepEqual([selection.tests, warningCodes(selection)], [[], ['OUTSIDE_ROOT']])
})

test('no path throws, or hides the answer for another', () => {
  for (const odd of ['', '.', '/', 'src', 'a\0b', '\ud800.js', '*.js', 'x/'.repeat(50_000)]) {
    assert.ok(project.impacted([odd, 'src/cart.js']).includes('src/cart.test.js'))
  }
})

test('the root is the git root above the current folder', async () => {
  const inner = repo({}, graphed({ 'src/a.test.js': ['src/a.js'] }))
  const tests = await inner.inNewProcess((library) => library.impacted(['src/a.js']), null, { cwd: 'src' })
  assert.deepEqual(tests, ['src/a.test.js'])
})

const circular = { files: [] }
circular.files.push(circular)

const WRONG_CALLS = {
  'no files': [() => project.impacted(), /files/],
  'one path for a list': [() => project.impacted('src/money.js'), /files/],
  'a hole in the list': [() => project.dependents([undefined]), /files/],
  'a negative depth': [() => project.impacted([], -1), /depth/],
  'a fractional depth': [() => project.impacted([], 1.5), /depth/],
  'a depth that is NaN': [() => project.impacted([], NaN), /depth/],
  'a depth that is text': [() => project.select({ files: [], depth: '2' }), /depth/],
  'a query that contains itself': [() => project.select(circular), /query/],
  'a misspelled key': [() => project.select({ file: ['src/money.js'] }), /"files"/],
}
for (const [title, [call, message]] of Object.entries(WRONG_CALLS)) {
  test(`refuses ${title}`, () => {
    assert.throws(call, { code: 'INVALID_ARGUMENT', message })
  })
}
