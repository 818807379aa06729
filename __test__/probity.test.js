import assert from 'node:assert/strict'

import { CATALOG } from '../scripts/tools/catalog.js'
import { CACHE } from '../scripts/tools/index.js'
import { packedTarball } from './helpers/install.js'
import { AGENTS, askProbity, installProbity, probityConfig } from './helpers/probity.js'
import { fixture, sample } from './helpers/sandbox.js'
import { testWith } from './helpers/tools.js'

const NAMES_IMPACTED_TESTS = {
  preamble: `
    import type { Action } from '@nizos/probity'
    import { impacted } from 'probity-impact'

    function namesImpactedTests(action: Action) {
      const tests: string[] = action.kind === 'write' ? impacted([action.path], 2) : []
      return tests.length > 0 ? { kind: 'violation', reason: 'Impacted: ' + tests.join(', ') } : { kind: 'pass' }
    }`,
  rules: 'namesImpactedTests',
}

function assertBlocked(decision, reason) {
  assert.equal(decision.allowed, false)
  assert.match(decision.reason, reason)
}

testWith(['pnpm', 'graphify'], 'a rule asks the packed package about a graph that Graphify wrote', () => {
  const shop = sample('shop', { 'probity.config.ts': probityConfig(NAMES_IMPACTED_TESTS) })
  const store = ['--store-dir', `${CACHE}/pnpm-store`, '--prefer-offline']
  shop.exec('pnpm', 'add', '-D', ...store, packedTarball(), ...CATALOG.probity.packages)
  shop.exec('graphify', 'update', '.')

  for (const agent of AGENTS) {
    const decision = askProbity(shop, { write: 'src/money.js' }, { agent })
    assertBlocked(decision, /Impacted: test\/money\.test\.js, test\/cart\.test\.js$/)
    assert.deepEqual(askProbity(shop, { command: 'ls' }, { agent }), { allowed: true })
  }
  assert.deepEqual(askProbity(shop, { write: 'README.md' }), { allowed: true })

  // No source says that the orders need the money, so this answer can only come from the graph file.
  const graph = JSON.parse(shop.read('graphify-out/graph.json'))
  const idIn = (file) => graph.nodes.find((node) => node.source_file === file).id
  graph.links.push({ source: idIn('src/order.js'), target: idIn('src/money.js'), relation: 'uses' })
  shop.write({ 'graphify-out/graph.json': graph })
  assertBlocked(askProbity(shop, { write: 'src/money.js' }), /test\/order\.test\.js/)

  const selected = shop.exec('pnpm', 'exec', 'probity-impact', 'select', 'src/cart.js', '--json')
  assert.equal(JSON.parse(selected).tests[0].path, 'test/cart.test.js')
})

testWith(['probity'], 'the answer is the same when the agent works in a subfolder', () => {
  const shop = sample('shop', { 'graph.json': fixture('graphs/graphify.json') })
  installProbity(shop, NAMES_IMPACTED_TESTS)
  for (const agent of AGENTS) {
    const decision = askProbity(shop, { write: 'src/order.js' }, { agent, cwd: 'src' })
    assertBlocked(decision, /Impacted: test\/order\.test\.js$/)
  }
})

testWith(['probity'], 'a broken graph blocks the write and names the file', () => {
  const shop = sample('shop', { 'graphify-out/graph.json': '{"nodes": [' })
  installProbity(shop, NAMES_IMPACTED_TESTS)
  assertBlocked(askProbity(shop, { write: 'src/money.js' }), /graphify-out\/graph\.json/)
})

testWith(['probity'], 'a missing addon blocks only the actions that need it', () => {
  const shop = installProbity(sample('shop'), { ...NAMES_IMPACTED_TESTS, addon: false })
  assert.deepEqual(askProbity(shop, { command: 'pnpm install' }), { allowed: true })
  assertBlocked(askProbity(shop, { write: 'src/money.js' }), /probity-impact build/)
})
