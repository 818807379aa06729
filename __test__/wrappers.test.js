import assert from 'node:assert/strict'
import { test } from 'node:test'

import { whenImpacting } from '../index.js'
import { installPackage } from './helpers/install.js'
import { AGENTS, askProbity, installProbity } from './helpers/probity.js'
import { sample, succeeded } from './helpers/sandbox.js'
import { testWith } from './helpers/tools.js'

const preamble = `
  import { enforceFilenameCasing, enforceTdd, forbidCommandPattern, forbidContentPattern, requireCommand } from '@nizos/probity'
  import { enforceTddWithImpact, whenImpacting } from 'probity-impact'`
/** Blocks with its prompt, so that a test can read what a validator is told. */
const ECHO = `async (prompt) => ({ kind: 'violation', reason: prompt })`
const ALLOWED = { allowed: true }

// The cart depends on the money, and not on the orders.
const shopWith = (rules, options) =>
  installProbity(sample('shop', { '.gitignore': 'probity.config.ts\n' }), {
    preamble,
    rules,
    ai: ECHO,
    ...options,
  })
const append = (shop, file, text = 'void 0\n') => shop.write({ [file]: shop.read(file) + text })

testWith(['probity'], 'rules for writes apply only to a file that reaches a watched one', () => {
  const shop = shopWith(`whenImpacting(
    ['src/cart.js', 'src/billing'],
    enforceFilenameCasing({ style: 'kebab-case' }),
    forbidContentPattern({ match: 'parseFloat', reason: 'Count in cents.' }),
    enforceTdd(),
  )`)
  const ask = (write, content, agent) => askProbity(shop, { write, content }, { agent })
  for (const agent of AGENTS)
    assert.match(ask('src/money.js', 'parseFloat(a)\n', agent).reason, /Count in cents/)
  assert.deepEqual(ask('src/order.js', 'parseFloat(a)\n'), ALLOWED)
  assert.match(ask('src/billing/NewFee.js').reason, /kebab-case/)
  assert.deepEqual(ask('src/NewFee.js'), ALLOWED)
  assert.match(ask('src/cart.js').reason, /You are a TDD validator/)
})

testWith(['probity'], 'rules for commands apply only while the pending change reaches a watched file', () => {
  const shop = shopWith(`whenImpacting(
    'src/cart.js',
    forbidCommandPattern({ match: 'deploy', reason: 'Review the cart first.' }),
    requireCommand({ before: { kind: 'command', match: /git commit/ }, command: 'npm run audit', reason: 'Audit.' }),
  )`)
  const ask = (command) => askProbity(shop, { command })
  append(shop, 'src/order.js')
  assert.deepEqual(ask('npm run deploy'), ALLOWED)
  assert.deepEqual(ask('git commit -am x'), ALLOWED)
  assert.match(ask('./generate && git commit -am x').reason, /Audit/)
  append(shop, 'src/money.js')
  assert.match(ask('npm run deploy').reason, /Review the cart first/)
  assert.match(ask('git commit -am x').reason, /Audit/)
  assert.deepEqual(ask('git commit -m x src/order.js'), ALLOWED)
})

testWith(['probity'], 'the validator is told which tests reach the file, and their state', () => {
  const shop = shopWith(`enforceTddWithImpact({ instructions: (defaults) => defaults + '\\nHouse rule.' })`)
  const prompt = (write, agent) => askProbity(shop, { write }, { agent }).reason
  for (const agent of AGENTS) {
    assert.match(
      prompt('src/order.js', agent),
      /## TDD rules[^]*House rule\.[^]*- test\/order\.test\.js: never run/,
    )
  }
  append(shop, 'test/money.test.js', 'throw new Error("red")\n')
  shop.cli(['run', '--all'])
  assert.match(prompt('src/money.js'), /- test\/money\.test\.js: failed[^]*- test\/cart\.test\.js: passed/)
  assert.match(prompt('README.md'), /No test reaches this file/)
  assert.deepEqual(askProbity(shop, { command: 'ls' }), ALLOWED)
})

testWith(['probity'], 'the options of enforceTdd are passed on', () => {
  const shop = shopWith(`enforceTddWithImpact({ instructions: 'Only this.', fastPath: true })`)
  const { reason } = askProbity(shop, { write: 'src/order.js' })
  assert.match(reason, /Only this\./)
  assert.doesNotMatch(reason, /## TDD rules/)
  assert.deepEqual(askProbity(shop, { write: 'test/new.test.js', content: `test('a', () => {})\n` }), ALLOWED)
})

testWith(['probity'], 'without the addon, an install passes and the validator still judges', () => {
  const rules = `whenImpacting('src', forbidCommandPattern({ match: 'deploy', reason: 'No.' })), enforceTddWithImpact()`
  const shop = shopWith(rules, { addon: false })
  assert.deepEqual(askProbity(shop, { command: 'pnpm install' }), ALLOWED)
  assert.match(askProbity(shop, { command: 'npm run deploy' }).reason, /probity-impact build/)

  const tdd = shopWith('enforceTddWithImpact()', { addon: false })
  assert.match(askProbity(tdd, { write: 'src/order.js' }).reason, /TDD validator[^]*could not be found/)
})

test('the package imports, and its rules are made, without Probity', () => {
  const program = `import { enforceTddWithImpact } from 'probity-impact'; console.log(enforceTddWithImpact().name)`
  const result = installPackage(sample('shop')).run(process.execPath, [
    '--input-type=module',
    '--eval',
    program,
  ])
  assert.equal(succeeded(result).stdout, 'enforceTddWithImpact\n')
})

test('whenImpacting takes a root and a depth, hands the context on, and names wrong arguments', async () => {
  const shop = sample('shop')
  const write = { kind: 'write', path: shop.path('src/money.js'), content: '' }
  const ask = (options) =>
    whenImpacting({ root: shop.root, files: 'test/cart.test.js', ...options }, (_, context) => context)(
      write,
      {
        kind: 'violation',
      },
    )
  assert.equal((await ask({})).kind, 'violation')
  assert.equal((await ask({ depth: 1 })).kind, 'pass')
  await assert.rejects(ask({ files: '!src' }), /whenImpacting: negation is not supported/)
  assert.throws(() => whenImpacting('src'), /pass the globs and then the rules/)
})
