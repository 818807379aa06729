// A graph file as people and tools really save it gives the clean file's answer.
import assert from 'node:assert/strict'
import { test } from 'node:test'

import { graphed, nodeLink, openGraph, testPaths } from './helpers/graphs.js'

const IMPORTS = {
  'src/menu du café.js': ['src/price.js'],
  'test/menu.test.js': ['src/menu du café.js'],
  'test/other.test.js': ['src/other.js'],
}
const CLEAN = JSON.stringify(nodeLink(IMPORTS), null, 2)

/** The graph's text with `change` applied to each of its values. */
const revived = (change) => JSON.stringify(JSON.parse(CLEAN, change))
const withPaths = (spell) => revived((key, value) => (key === 'source_file' ? spell(value) : value))
const withRecords = (change) => revived((_, value) => (value.constructor === Object ? change(value) : value))
const utf16 = (text) => Buffer.from(`\uFEFF${text}`, 'utf16le')

const SPELLINGS = {
  'one line': () => JSON.stringify(JSON.parse(CLEAN)),
  'tabs and CRLF': () => CLEAN.replaceAll('  ', '\t').replaceAll('\n', '\r\n'),
  'a UTF-8 BOM': () => `\uFEFF${CLEAN}`,
  'UTF-16 from a PowerShell redirect': () => utf16(`${CLEAN}\n`.replaceAll('\n', '\r\n')),
  'big-endian UTF-16': () => utf16(CLEAN).swap16(),
  'escaped keys and values': () =>
    CLEAN.replaceAll('é', '\\u00e9').replaceAll('/', '\\/').replaceAll('"source', '"\\u0073ource'),
  'keys in reverse order': () =>
    withRecords((record) => Object.fromEntries(Object.entries(record).toReversed())),
  'nested records and strings that look like records': () =>
    withRecords((record) => ({
      label: '"},{"id":"n0","source_file":"src/other.js"}],"links":[\\',
      also_seen: [{ id: 'n3', source: 'n3', target: 'n1' }, { links: [] }],
      ...record,
    })),
  'backslashes in paths': () => withPaths((file) => file.replaceAll('/', '\\')),
  'paths that start with ./': () => withPaths((file) => `./${file}`),
  'absolute paths': (sandbox) => withPaths((file) => sandbox.path(file)),
  'absolute paths of another machine': () =>
    withPaths((file) => `D:\\ci\\shop\\${file.replaceAll('/', '\\')}`),
}

for (const [title, spell] of Object.entries(SPELLINGS)) {
  test(`reads ${title}`, () => {
    const sandbox = graphed(IMPORTS)
    const select = () => openGraph(sandbox).select({ files: ['src/price.js'] })
    const clean = select()
    assert.deepEqual(clean.tests[0].via, ['src/price.js', 'src/menu du café.js', 'test/menu.test.js'])
    sandbox.write({ 'graph.json': spell(sandbox) })
    assert.deepEqual(select(), clean)
  })
}

const fromSubfolder = () =>
  graphed(IMPORTS, {
    'graph.json': withPaths((file) => file.replace(/^src\//, '').replace(/^test/, '../test')),
  })

for (const prefix of ['src', 'src/', './src', 'src\\']) {
  test(`the prefix ${prefix} places paths that are relative to a subfolder`, () => {
    const project = openGraph(fromSubfolder(), { graph: { file: 'graph.json', prefix } })
    const selection = project.select({ files: ['src/price.js'] })
    assert.deepEqual([testPaths(selection), selection.warnings], [['test/menu.test.js'], []])
  })
}

test('says so when most paths match no file', () => {
  const sandbox = graphed(IMPORTS, { 'graph.json': withPaths((file) => file.replace(/^\w+\//, '')) })
  const { warnings } = sandbox.open().select({ files: ['src/price.js'] })
  assert.match(warnings.map(({ message }) => message).join('\n'), /match no file.*prefix/)
})
