// A graph file that cannot be trusted gives an error or a warning, never a quietly empty answer.
import assert from 'node:assert/strict'
import fs from 'node:fs'
import { test } from 'node:test'

import { graphed, nodeLink, openGraph, testPaths, warningCodes } from './helpers/graphs.js'

const IMPORTS = { 'a.test.js': ['a.js'], 'b.test.js': ['b.js'] }
const SOUND = JSON.stringify(nodeLink(IMPORTS), null, 2)
const select = (sandbox, options) => openGraph(sandbox, options).select({ files: ['a.js'] })
const withLine = (number, text) =>
  SOUND.split('\n')
    .toSpliced(number - 1, 0, text)
    .join('\n')

function assertRefused(call, input, code, cause) {
  assert.throws(call, (error) => {
    assert.deepEqual({ code: error.code, input: error.input }, { code, input })
    assert.match(error.message, cause)
    assert.ok(error.remedy && error.message.includes(error.remedy) && error.message.includes(input))
    return true
  })
}

const BROKEN = {
  'an empty file': ['', 'GRAPH_INVALID', /empty/],
  'a file of white space': ['\r\n', 'GRAPH_INVALID', /empty/],
  'a truncated file': [SOUND.split('\n').slice(0, 6).join('\n'), 'GRAPH_INVALID', /line 6/],
  'merge conflict markers': [withLine(4, '<<<<<<< HEAD'), 'GRAPH_INVALID', /(?=.*conflict)(?=.*line 4)/],
  'a Git LFS pointer': [
    `version https://git-lfs.github.com/spec/v1\noid sha256:${'0'.repeat(64)}\nsize 48000000\n`,
    'GRAPH_INVALID',
    /LFS/,
  ],
  'a stray word in a record': [withLine(5, 'oops'), 'GRAPH_INVALID', /line 5/],
  'a second graph after the first': [`${SOUND}\n${SOUND}`, 'GRAPH_INVALID', /line \d+/],
  'nesting past the limit': [
    `{"nodes":[{"id":${'['.repeat(1e6)}${']'.repeat(1e6)}}],"links":[]}`,
    'LIMIT_EXCEEDED',
    /nest/,
  ],
}
for (const [title, [content, code, cause]] of Object.entries(BROKEN)) {
  test(`refuses ${title}, configured or not`, () => {
    const sandbox = graphed(IMPORTS, { 'graph.json': content })
    assertRefused(() => select(sandbox), 'graph.json', code, cause)
    assertRefused(() => select(sandbox, { graph: 'graph.json' }), 'graph.json', code, cause)
  })
}

test('refuses a file cut at any byte', () => {
  const sandbox = graphed(IMPORTS)
  const whole = sandbox.read('graph.json')
  for (let length = 0; length < whole.length; length++) {
    sandbox.write({ 'graph.json': whole.slice(0, length) })
    assert.throws(() => select(sandbox, { cache: false }), { code: 'GRAPH_INVALID' }, `${length} bytes`)
  }
})

test('refuses a file past the size limit without reading it', () => {
  const sandbox = graphed(IMPORTS)
  fs.truncateSync(sandbox.path('graph.json'), 2 ** 37)
  assertRefused(() => select(sandbox), 'graph.json', 'LIMIT_EXCEEDED', /GiB/)
})

test('refuses a configured graph that is missing or a folder', () => {
  const sandbox = graphed(IMPORTS, { 'graphs/one.json': SOUND })
  assertRefused(() => select(sandbox, { graph: 'gone.json' }), 'gone.json', 'GRAPH_MISSING', /no such/)
  assertRefused(() => select(sandbox, { graph: 'graphs' }), 'graphs', 'GRAPH_MISSING', /no such/)
})

test('refuses to answer with neither a graph file nor a scan', () => {
  assert.throws(() => select(graphed(IMPORTS).write({ 'graph.json': null })), { code: 'GRAPH_MISSING' })
  assert.throws(() => select(graphed(IMPORTS), { graph: false }), { code: 'GRAPH_MISSING' })
})

test('one broken file of several is an error, not a smaller answer', () => {
  const sandbox = graphed(IMPORTS, { 'more.json': '{' })
  assert.throws(() => select(sandbox, { graph: ['graph.json', 'more.json'] }), { input: 'more.json' })
})

for (const other of ['{}', '[1, 2]', 'null', '{"type": "bar", "series": [1, 2]}', '{"colours": ["red"]}']) {
  test(`${other} is no graph, and is ignored only as an unconfigured graph.json`, () => {
    const sandbox = graphed(IMPORTS, { 'graph.json': other, 'graphify-out/graph.json': SOUND })
    const selection = select(sandbox)
    assert.deepEqual(testPaths(selection), ['a.test.js'])
    assert.deepEqual(warningCodes(selection), ['GRAPH_IGNORED'])

    assertRefused(() => select(sandbox, { graph: 'graph.json' }), 'graph.json', 'GRAPH_UNRECOGNISED', /graph/)
    sandbox.write({ 'graph.json': SOUND, 'graphify-out/graph.json': other })
    assertRefused(() => select(sandbox), 'graphify-out/graph.json', 'GRAPH_UNRECOGNISED', /graph/)
  })
}

test('counts dangling links in a warning, from the snapshot too', () => {
  const graph = nodeLink(IMPORTS)
  graph.links.push({ source: 'n0', target: 'gone' }, { source: 'lost', target: 'n1' })
  const sandbox = graphed(IMPORTS, { 'graph.json': graph })
  for (const selection of [select(sandbox), select(sandbox)]) {
    assert.deepEqual([testPaths(selection), warningCodes(selection)], [['a.test.js'], ['DANGLING_LINKS']])
    assert.match(selection.warnings[0].message, /\b2 dangling/)
  }
})
