import assert from 'node:assert/strict'
import fs from 'node:fs'
import path from 'node:path'

import { provision } from '../../scripts/tools/index.js'
import { unpackRelease } from '../../scripts/tools/releases.js'
import { repository, ZOD } from '../inputs/repositories.js'
import { BIN, repeat, runScript, scratch, show, timeCommand } from '../measure.js'

const FASTIFY = { package: 'fastify', version: '5.6.1', registry: 'npm' }

// The release has no runner config. This one lets Vitest follow zod's imports of itself into the source.
const VITEST_CONFIG = `const conditions = ['@zod/source', 'default']
export default { resolve: { conditions }, ssr: { resolve: { conditions } } }`

/** @type {import('../measure.js').Suite} */
export function related({ rounds }) {
  const zod = project(ZOD, 'vitest', { 'vitest.config.js': VITEST_CONFIG })
  const fastify = project(FASTIFY, 'jest', {
    'jest.config.js': `module.exports = { testRegex: '[.]test[.]m?js$' }`,
  })
  return [
    compare(rounds, 'zod 4.1.12', zod, 'src/v4/core/util.ts', "Vitest's `related`", (changed) => {
      const { wallMs, answer } = runScript('probes/vitest-related.js', { root: zod, changed })
      return { ms: wallMs, tests: answer }
    }),
    compare(rounds, 'fastify 5.6.1', fastify, 'lib/reply.js', '`jest --findRelatedTests`', (changed) => {
      const args = ['--findRelatedTests', changed, '--listTests', '--cacheDirectory', scratch()]
      const { ms, stdout } = timeCommand(path.join(fastify, 'node_modules/.bin/jest'), args, { cwd: fastify })
      return {
        ms,
        tests: stdout
          .trim()
          .split('\n')
          .map((test) => path.relative(fastify, test)),
      }
    }),
  ]
}

/**
 * @param {import('../../scripts/tools/releases.js').Release} release
 * @param {'vitest' | 'jest'} runner
 * @param {Record<string, string>} files
 */
function project(release, runner, files) {
  return repository((root) => {
    unpackRelease(release, root)
    fs.symlinkSync(path.join(provision(runner).folder, 'node_modules'), path.join(root, 'node_modules'))
    for (const [name, content] of Object.entries(files)) fs.writeFileSync(path.join(root, name), content)
  })
}

/**
 * @param {number} rounds
 * @param {string} name
 * @param {string} root
 * @param {string} changed
 * @param {string} peerName
 * @param {(changed: string) => { ms: number, tests: string[] }} askPeer
 */
function compare(rounds, name, root, changed, peerName, askPeer) {
  const median = repeat(rounds, () => {
    fs.rmSync(path.join(root, '.probity-impact'), { recursive: true, force: true })
    const { ms, stdout } = timeCommand(process.execPath, [BIN, 'select', changed], { cwd: root })
    const [ours, peer] = [{ ms, tests: stdout.trim().split('\n') }, askPeer(changed)]
    assert.ok(peer.tests.length > 0)
    assert.deepEqual(
      peer.tests.filter((test) => !ours.tests.includes(test)),
      [],
      `only ${peerName} selects these`,
    )
    return { ours, peer }
  })
  return {
    Project: name,
    Peer: peerName,
    'Its time': show.time(median((round) => round.peer.ms)),
    'Our time': show.time(median((round) => round.ours.ms)),
    Faster: show.ratio(median((round) => round.peer.ms / round.ours.ms)),
    'Its tests': String(median((round) => round.peer.tests.length)),
    'Our tests': String(median((round) => round.ours.tests.length)),
  }
}
