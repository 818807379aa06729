// Every graph under fixtures/graphs/ is a real producer's output.
import assert from 'node:assert/strict'
import { test } from 'node:test'

import { graphed, nodeLink, openGraph, testPaths } from './helpers/graphs.js'
import { fixture, sample } from './helpers/sandbox.js'

const openSample = (project, graph) =>
  openGraph(sample(project, { 'graph.json': fixture(`graphs/${graph}.json`) }))

for (const graph of ['graphify', 'networkx', 'networkx-integers', 'madge', 'dependency-cruiser']) {
  test(`${graph}: gives the shop's tests, nearest first`, () => {
    const shop = openSample('shop', graph)
    const selection = shop.select({ files: ['src/money.js'] })
    assert.deepEqual(testPaths(selection), [
      'test/money.test.js',
      'test/cart.test.js',
      'test/checkout.test.js',
    ])
    assert.deepEqual([selection.widened, selection.warnings], [[], []])
    assert.deepEqual(shop.impacted(['src/receipt.js']), ['test/checkout.test.js'], 'a dynamic import')
    assert.deepEqual(shop.impacted(['src/customer.js']), ['test/order.test.js'], 'a cycle')
    assert.deepEqual(shop.dependents(['src/order.js']).toSorted(), ['src/customer.js', 'test/order.test.js'])
    assert.deepEqual(shop.impacted(['test/helpers/basket.js']), [
      'test/cart.test.js',
      'test/checkout.test.js',
    ])
  })
}

test('graphify: follows Python imports and inheritance', () => {
  const ledger = openSample('ledger', 'graphify-python')
  assert.deepEqual(ledger.impacted(['ledger/entry.py']), ['tests/test_book.py'])
  assert.deepEqual(ledger.impacted(['ledger/dates.py']), ['tests/test_dates.py'])
})

test('nx: a file belongs to the deepest project above it', () => {
  const monorepo = openSample('monorepo', 'nx')
  const projects = (file) => monorepo.impacted([file]).map((path) => path.replace('/index.test.js', ''))
  assert.deepEqual(projects('libs/core/index.js'), ['libs/core', 'libs/ui', 'apps/web'])
  assert.deepEqual(projects('libs/ui/icons/index.js'), ['apps/admin', 'libs/ui/icons'])
  assert.deepEqual(projects('apps/web/not-written-yet.js'), ['apps/web'])
})

const LINKS = [
  ['an unheard-of relation counts', { relation: 'decorates' }, ['b.js'], []],
  ['a prose link does not', { relation: 'rationale_for' }, [], []],
  ['a collapsed cycle runs both ways', { reverse_import: true }, ['b.js'], ['a.js']],
  ['_src and _tgt give the true direction', { _src: 'n1', _tgt: 'n0' }, [], ['a.js']],
]
for (const [title, fields, usersOfA, usersOfB] of LINKS) {
  test(`node-link: ${title}`, () => {
    const graph = nodeLink({ 'b.js': ['a.js'] })
    Object.assign(graph.links[0], fields)
    const project = openGraph(graphed({ 'b.js': ['a.js'] }, { 'graph.json': graph }))
    assert.deepEqual([project.dependents(['a.js']), project.dependents(['b.js'])], [usersOfA, usersOfB])
  })
}

test('node-link: an erased import counts only with typeImports', () => {
  const graph = nodeLink({ 'b.ts': ['a.ts'] })
  graph.links[0].type_only = true
  const sandbox = graphed({ 'b.ts': ['a.ts'] }, { 'graph.json': graph })
  assert.deepEqual(openGraph(sandbox).dependents(['a.ts']), [])
  assert.deepEqual(openGraph(sandbox, { typeImports: true }).dependents(['a.ts']), ['b.ts'])
})

test('a walk crosses from one graph file into another', () => {
  const shop = sample('shop', {
    'sources.json': fixture('graphs/madge-src.json'),
    'tests.json': nodeLink({ 'test/checkout.test.js': ['src/checkout.js'] }),
  })
  const project = openGraph(shop, { graph: [{ file: 'sources.json', prefix: 'src' }, 'tests.json'] })
  assert.deepEqual(project.select({ files: ['src/money.js'] }).tests, [
    {
      path: 'test/checkout.test.js',
      depth: 3,
      via: ['src/money.js', 'src/cart.js', 'src/checkout.js', 'test/checkout.test.js'],
    },
  ])
})

test('both usual graph files are read when none is configured, and only the configured one otherwise', () => {
  const sandbox = graphed(
    { 'a.test.js': ['a.js'] },
    { 'b.test.js': '', 'graphify-out/graph.json': nodeLink({ 'b.test.js': ['a.js'] }) },
  )
  assert.deepEqual(openGraph(sandbox).impacted(['a.js']), ['a.test.js', 'b.test.js'])
  assert.deepEqual(openGraph(sandbox, { graph: 'graph.json' }).impacted(['a.js']), ['a.test.js'])
})
