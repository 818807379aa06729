import assert from 'node:assert/strict'
import fs from 'node:fs'
import path from 'node:path'

import { LOCKFILES, lockfileOf } from '../inputs/lockfiles.js'
import { git, repository } from '../inputs/repositories.js'
import { probe, repeat, show } from '../measure.js'

const BYTES = 2e6

/** @type {import('../measure.js').Suite} */
export const lockfile = ({ rounds }) => Object.keys(LOCKFILES).map((name) => compare(name, rounds))

/** @type {(name: string, rounds: number) => Record<string, string>} */
function compare(name, rounds) {
  const { files, bump, importer, everyTest } = lockfileOf(name, BYTES)
  const root = repository((folder) => {
    for (const [file, text] of Object.entries(files)) fs.writeFileSync(path.join(folder, file), text)
  })
  /** @param {number} round */
  const edit = (round) => fs.writeFileSync(path.join(root, name), bump(round))
  let edits = 0
  const median = repeat(rounds, () => {
    edit(++edits)
    git(root, 'commit', '--quiet', '--all', '--message', 'Update')
    probe('addon-files', { root, files: [name] }, everyTest)
    // Each side meets an edit that no cache has seen. The diff has not read the committed version either.
    edit(++edits)
    const whole = probe('addon-files', { root, files: [name] }, everyTest).ms
    edit(++edits)
    const first = probe('select', { root }, [importer]).ms
    return { whole, first, again: probe('select', { root }, [importer]).ms }
  })
  assert.ok(files[name].length >= BYTES)
  return {
    Lockfile: `\`${name}\``,
    'As a whole': show.time(median((round) => round.whole)),
    'By package': show.time(median((round) => round.first)),
    Added: show.time(median((round) => round.first - round.whole)),
    'Asked again': show.time(median((round) => round.again)),
  }
}
