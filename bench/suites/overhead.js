import assert from 'node:assert/strict'
import fs from 'node:fs'
import path from 'node:path'

import { unpackRelease } from '../../scripts/tools/releases.js'
import { DJANGO, repository } from '../inputs/repositories.js'
import { BIN, repeat, show, timeCommand } from '../measure.js'

const TEST = 'shop/fee.test.js'
/** @param {number} amount */
const shop = (amount) => ({
  'shop/package.json': '{ "type": "module", "scripts": { "test": "node --test" } }',
  'shop/fee.js': `export const fee = ${amount}\n`,
  [TEST]: `import assert from 'node:assert'\nimport { test } from 'node:test'\nimport { fee } from './fee.js'
    test('fee', () => assert.equal(fee, ${amount}))\n`,
})

/** @type {(root: string, files: Record<string, string>) => void} */
function write(root, files) {
  fs.mkdirSync(path.join(root, 'shop'), { recursive: true })
  for (const [name, content] of Object.entries(files)) fs.writeFileSync(path.join(root, name), content)
}

/** @type {import('../measure.js').Suite} */
export function overhead({ rounds }) {
  const small = repository((root) => write(root, shop(5)))
  // Django has a test that is meant not to parse, and so any edit would select it.
  const settings = { 'probity-impact.json': '{ "tests": { "exclude": ["django", "tests", "js_tests"] } }' }
  const large = repository((root) => write(unpackRelease(DJANGO, root), { ...shop(5), ...settings }))
  return [...measure('3 files', small, rounds), ...measure('Django and those 3', large, rounds)]
}

/** @type {(name: string, cwd: string, rounds: number) => Record<string, string>[]} */
function measure(name, cwd, rounds) {
  const node = (/** @type {string[]} */ ...args) => timeCommand(process.execPath, args, { cwd })
  node(BIN, 'select')
  let amount = 5
  const median = repeat(rounds, () => {
    write(cwd, shop(++amount))
    const [runner, run, prove] = [
      node('--test', TEST),
      node(BIN, 'run', '--json'),
      node(BIN, 'prove', '--json'),
    ]
    assert.equal(JSON.parse(run.stdout).summary.passed, 1)
    assert.equal(JSON.parse(prove.stdout).summary.PROVES, 1)
    return { runner: runner.ms, run: run.ms, prove: prove.ms }
  })
  return /** @type {const} */ ([
    ['run', 1],
    ['prove', 2],
  ]).map(([command, runs]) => ({
    Repository: name,
    Command: `\`${command}\``,
    'Whole process': show.time(median((round) => round[command])),
    'The runner alone': show.time(median((round) => runs * round.runner)),
    Overhead: show.time(median((round) => round[command] - runs * round.runner)),
  }))
}
