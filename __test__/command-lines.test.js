import assert from 'node:assert/strict'
import { test } from 'node:test'

import { forbidPlaceholderTests, requireFailFirst, requireImpactedTests } from '../index.js'
import { BROKEN, FILES, GREEN } from './helpers/command-lines.js'
import { sample, succeeded } from './helpers/sandbox.js'

/** The lines of `table` that the recommended rules judge wrongly in `shop`. */
async function misjudged(shop, table) {
  const options = { root: shop.root }
  const rules = [
    requireImpactedTests({ ...options, deadline: 600 }),
    requireFailFirst(options),
    forbidPlaceholderTests(options),
  ]
  const wrong = { blocked: [], allowed: [] }
  for (const command of [...table.sound, ...table.unsound]) {
    let reason
    for (const rule of rules) reason ??= (await rule({ kind: 'command', command })).reason
    if (reason && table.sound.includes(command)) wrong.blocked.push(`${command}\n${reason}`)
    if (!reason && table.unsound.includes(command)) wrong.allowed.push(command)
  }
  return wrong
}

test(
  'no unsound line is allowed, and fewer than 3% of the sound ones are blocked',
  { skip: process.platform === 'win32' && 'the lines name /tmp' },
  async (t) => {
    const shop = sample('shop', FILES)
    const money = shop.read('src/money.js')
    succeeded(shop.write({ 'src/money.js': `${money}export const cent = 1\n` }).cli(['run']))
    const green = await misjudged(shop, GREEN)
    const broken = await misjudged(
      shop.write({ 'src/money.js': `${money}throw new Error('broken')\n` }),
      BROKEN,
    )

    const [sound, blocked] = [GREEN.sound.length + BROKEN.sound.length, [...green.blocked, ...broken.blocked]]
    t.diagnostic(
      `${blocked.length} of ${sound} sound lines blocked; ${GREEN.unsound.length + BROKEN.unsound.length} unsound`,
    )
    for (const line of blocked) t.diagnostic(line.split('\n')[0])
    assert.deepEqual([...green.allowed, ...broken.allowed], [])
    assert.ok(blocked.length < 0.03 * sound, blocked.join('\n\n'))
  },
)
