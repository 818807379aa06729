import assert from 'node:assert/strict'
import fs from 'node:fs'
import { test } from 'node:test'

import { graphed, nodeLink, openGraph } from './helpers/graphs.js'
import { repo } from './helpers/sandbox.js'

const STRAIGHT = { 'a.test.js': ['a.js'], 'b.test.js': ['b.js'] }
const CROSSED = { 'a.test.js': ['b.js'], 'b.test.js': ['a.js'] }

const ask = (sandbox, options) => openGraph(sandbox, options).impacted(['a.js'])

function snapshotsOf(sandbox, cache = '.probity-impact') {
  const names = fs.readdirSync(sandbox.path(cache)).filter((name) => name !== '.gitignore')
  assert.notDeepEqual(names, [], 'a snapshot was written')
  return names.map((name) => sandbox.path(cache, name))
}

const askInNewProcess = (sandbox) =>
  sandbox.inNewProcess(({ impacted }) => impacted(['a.js'], Infinity, { scan: false }))

test('a later process answers from the snapshot, and leaves it as it is', async () => {
  const sandbox = graphed(STRAIGHT)
  const identities = () =>
    snapshotsOf(sandbox).map((file) => [file, fs.statSync(file).ino, fs.statSync(file).mtimeMs])
  ask(sandbox)
  const written = identities()
  assert.deepEqual(await askInNewProcess(sandbox), ['a.test.js'])
  assert.deepEqual(identities(), written)
})

test('the cache hides itself from git', () => {
  const sandbox = repo({}, graphed(STRAIGHT))
  ask(sandbox)
  snapshotsOf(sandbox)
  assert.equal(sandbox.git('status', '--porcelain'), '')
})

test('the cache can be moved or switched off', () => {
  const sandbox = graphed(STRAIGHT)
  assert.deepEqual(ask(sandbox, { cache: false }), ['a.test.js'])
  assert.deepEqual(ask(sandbox, { cache: 'build/cache' }), ['a.test.js'])
  snapshotsOf(sandbox, 'build/cache')
  assert.equal(fs.existsSync(sandbox.path('.probity-impact')), false)
})

test('notices a graph rewritten in place at once, with the same size and modification time', () => {
  const sandbox = graphed(STRAIGHT)
  const { size } = fs.statSync(sandbox.path('graph.json'))
  const longLived = openGraph(sandbox)
  for (let round = 0; round < 20; round++) {
    const [imports, expected] = round % 2 ? [STRAIGHT, ['a.test.js']] : [CROSSED, ['b.test.js']]
    sandbox.write({ 'graph.json': nodeLink(imports) })
    fs.utimesSync(sandbox.path('graph.json'), 1e9, 1e9)
    assert.equal(fs.statSync(sandbox.path('graph.json')).size, size)
    assert.deepEqual([ask(sandbox), longLived.impacted(['a.js'])], [expected, expected], `round ${round}`)
  }
})

test('a snapshot does not outlive its graph', () => {
  const sandbox = graphed(STRAIGHT)
  ask(sandbox)
  assert.throws(() => ask(sandbox.write({ 'graph.json': '{"nodes":' })), { code: 'GRAPH_INVALID' })
  assert.throws(() => ask(sandbox.write({ 'graph.json': null })), { code: 'GRAPH_MISSING' })
})

const DAMAGE = {
  emptied: () => '',
  'cut in half': (bytes) => bytes.subarray(0, bytes.length >> 1),
  zeroed: (bytes) => Buffer.alloc(bytes.length),
  'changed in one bit': (bytes) => Buffer.from(bytes.with(bytes.length >> 1, bytes[bytes.length >> 1] ^ 1)),
}
for (const [title, damage] of Object.entries(DAMAGE)) {
  test(`a snapshot that was ${title} is rebuilt, even under a process that has it mapped`, async () => {
    const sandbox = graphed(STRAIGHT)
    ask(sandbox)
    const mapped = openGraph(sandbox)
    mapped.impacted(['a.js'])
    for (const file of snapshotsOf(sandbox)) fs.writeFileSync(file, damage(fs.readFileSync(file)))
    assert.deepEqual(await askInNewProcess(sandbox), ['a.test.js'])
    assert.deepEqual(mapped.impacted(['a.js']), ['a.test.js'])
  })
}

test('twenty processes that open at once agree, and leave one snapshot', async () => {
  const [crowded, alone] = [graphed(STRAIGHT), graphed(STRAIGHT)]
  const answers = await Promise.all(Array.from({ length: 20 }, () => askInNewProcess(crowded)))
  for (const answer of [...answers, ask(crowded), ask(alone)]) assert.deepEqual(answer, ['a.test.js'])
  assert.equal(snapshotsOf(crowded).length, snapshotsOf(alone).length)
})

test('a read-only cache with a stale snapshot still gives the right answer', async (t) => {
  const sandbox = graphed(STRAIGHT)
  ask(sandbox)
  const stale = snapshotsOf(sandbox).map((file) => fs.readFileSync(file))
  sandbox.write({ 'graph.json': nodeLink(CROSSED) })
  fs.chmodSync(sandbox.path('.probity-impact'), 0o555)
  t.after(() => fs.chmodSync(sandbox.path('.probity-impact'), 0o755))
  const answer = await sandbox.inNewProcess(({ open }) => {
    // Permissions do not bind root, and the user that it becomes may be unable to load the addon.
    open({ scan: false, cache: false })
    if (process.getuid?.() === 0) process.setuid('nobody')
    return open({ scan: false }).impacted(['a.js'])
  })
  assert.deepEqual(answer, ['b.test.js'])
  assert.deepEqual(
    snapshotsOf(sandbox).map((file) => fs.readFileSync(file)),
    stale,
  )
})

test('a file in the place of the cache folder is left alone', () => {
  const sandbox = graphed(STRAIGHT, { '.probity-impact': 'mine' })
  assert.deepEqual(ask(sandbox), ['a.test.js'])
  assert.equal(sandbox.read('.probity-impact'), 'mine')
})

test('a graph that is truncated while it is read gives the right answer or an error', async () => {
  const chain = Array.from({ length: 20_000 }, (_, n) => [`m${n + 1}.js`, [`m${n}.js`]])
  const whole = Buffer.from(JSON.stringify(nodeLink(Object.fromEntries(chain))))
  const sandbox = graphed({}, { 'graph.json': whole })
  // As `producer > graph.json` does, at uneven intervals so that some cuts land within a read.
  let rewrites = 0
  let timer
  const rewrite = () => {
    fs.truncateSync(sandbox.path('graph.json'))
    timer = setTimeout(() => {
      sandbox.write({ 'graph.json': whole })
      timer = setTimeout(rewrite, (rewrites++ * 7) % 60)
    }, 2)
  }
  rewrite()
  const outcomes = await sandbox
    .inNewProcess(({ open }) =>
      Array.from({ length: 60 }, () => {
        try {
          return open({ scan: false, cache: false }).dependents(['m0.js']).length
        } catch (error) {
          return error.code
        }
      }),
    )
    .finally(() => clearTimeout(timer))
  const allowed = new Set([chain.length, 'GRAPH_INVALID', 'FILE_CHANGING'])
  assert.deepEqual(
    outcomes.filter((outcome) => !allowed.has(outcome)),
    [],
  )
  assert.equal(openGraph(sandbox.write({ 'graph.json': whole })).dependents(['m0.js']).length, chain.length)
})
