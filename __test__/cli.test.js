import assert from 'node:assert/strict'
import { test } from 'node:test'

import { testPaths } from './helpers/graphs.js'
import { fixture, inCheckout, sample, succeeded } from './helpers/sandbox.js'

const shop = sample('shop', {
  'probity-impact.json': { scan: false },
  'graph.json': fixture('graphs/graphify.json'),
  'graphs/orders.json': { 'test/order.test.js': ['src/money.js'], 'src/money.js': [] },
  'graphs/broken.json': '{"nodes": [',
})
const select = (args, options) => succeeded(shop.cli(['select', ...args], options))
const MONEY_TESTS = 'test/money.test.js\ntest/cart.test.js\ntest/checkout.test.js\n'

test('select prints one test a line', () => {
  assert.equal(select(['src/money.js']).stdout, MONEY_TESTS)
})

test('--json prints what the library returns', () => {
  const files = ['src/money.js', 'src/unknown.js']
  assert.deepEqual(JSON.parse(select([...files, '--json']).stdout), shop.open().select({ files }))
})

test('--depth limits the walk, and its warning goes to stderr', () => {
  const { stdout, stderr } = select(['src/money.js', '--depth', '1'])
  assert.equal(stdout, 'test/money.test.js\n')
  assert.match(stderr, /depth/i)
})

test('--graph replaces the usual graph, and may be repeated', () => {
  const orders = ['src/money.js', '--graph', 'graphs/orders.json']
  assert.equal(select(orders).stdout, 'test/order.test.js\n')
  assert.equal(testPaths(JSON.parse(select([...orders, '--graph', 'graph.json', '--json']).stdout)).length, 4)
})

test('paths go in relative to the current folder, and come out relative to the root', () => {
  assert.equal(select(['money.js', '--graph', '../graph.json'], { cwd: 'src' }).stdout, MONEY_TESTS)
})

test('a change that reaches no test prints nothing and succeeds', () => {
  assert.equal(select(['README.md']).stdout, '')
})

test('a closed pipe is not an error', () => {
  const command = [process.execPath, inCheckout('js/bin.js'), 'select', 'src/money.js']
  const piped = shop.run('bash', ['-o', 'pipefail', '-c', '"$@" | true', 'bash', ...command])
  assert.equal(succeeded(piped).stderr, '')
})

test('--help lists the commands', () => {
  assert.match(succeeded(shop.cli(['--help'])).stdout, /^ +select\b[^]*^ +build\b/m)
})

const MISTAKES = {
  'no command': [[], /Usage/],
  'an unknown command': [['slect'], /select/],
  'an unknown flag': [['select', 'src/money.js', '--deep'], /--deep/],
  'a depth that is no number': [['select', 'src/money.js', '--depth', 'far'], /--depth/],
  'a missing graph': [['select', 'src/money.js', '--graph', 'gone.json'], /gone\.json/],
  'a broken graph': [['select', 'src/money.js', '--graph', 'graphs/broken.json'], /broken\.json.*line 1/],
}
for (const [title, [args, message]] of Object.entries(MISTAKES)) {
  test(`${title} exits with 2, and explains on stderr`, () => {
    const { status, stdout, stderr } = shop.cli(args)
    assert.deepEqual({ status, stdout }, { status: 2, stdout: '' })
    assert.match(stderr, message)
  })
}

test('the demo selects the tests of the bundled sample', () => {
  assert.ok(shop.exec(process.execPath, inCheckout('scripts/demo.js')).endsWith(MONEY_TESTS.trim()))
})
