// The debug log tells what a call did, and never gets into its result.
import assert from 'node:assert/strict'
import { test } from 'node:test'

import { askProbity, installProbity } from './helpers/probity.js'
import { folder, sample, succeeded } from './helpers/sandbox.js'
import { testWith } from './helpers/tools.js'

const ON = { PROBITY_IMPACT_LOG: 'debug' }

test('it goes to stderr with times, leaves stdout as it is, and is off by default', () => {
  const select = ['select', 'src/money.js', '--json']
  const shop = sample('shop')
  const logged = succeeded(shop.cli(select, { env: ON }))
  assert.match(logged.stderr, /^\[\d+ \+[\d.]+\S*s\] read the working tree \([\d.]+\S*s\)$/m)
  assert.match(
    logged.stderr,
    /missed the cache project\.snapshot[^]*scanned \d+ files[^]*cached project\.snapshot/,
  )

  const { stdout, stderr } = succeeded(shop.cli(select))
  assert.deepEqual([stdout, stderr], [logged.stdout, ''])
})

test('it goes to a file on request, and names what was started but no variable', () => {
  const logs = folder()
  const env = { ...ON, PROBITY_IMPACT_LOG_FILE: logs.path('a log.txt'), TOKEN: 'secret-value' }
  assert.doesNotMatch(succeeded(sample('shop').cli(['run', '--all'], { env })).stderr, /read the settings/)
  assert.match(logs.read('a log.txt'), /read the settings[^]*started \S*node\S* .*--test/)
  assert.doesNotMatch(logs.read('a log.txt'), /secret-value/)
})

test('a file that cannot be opened is named as the cause, and the log goes to stderr', () => {
  const env = { ...ON, PROBITY_IMPACT_LOG_FILE: folder().path('no/such/folder') }
  const { stderr } = succeeded(sample('shop').cli(['select'], { env }))
  assert.match(stderr, /PROBITY_IMPACT_LOG_FILE cannot be opened[^]*read the settings/)
})

testWith(['probity'], "a hook's verdict is the same with the log on", () => {
  const shop = sample('shop')
  installProbity(shop, {
    preamble: "import { requireImpactedTests } from 'probity-impact'",
    rules: 'requireImpactedTests()',
  })
  shop.write({ 'src/money.js': 'export const cents = () => 0\n' })
  const commit = { command: 'git commit -am Change' }
  const verdict = askProbity(shop, commit)
  assert.match(verdict.reason, /The commit is blocked/)
  assert.deepEqual(askProbity(shop, commit, { env: ON }), verdict)
})
