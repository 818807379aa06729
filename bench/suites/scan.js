import fs from 'node:fs'
import path from 'node:path'

import { unpackRelease } from '../../scripts/tools/releases.js'
import { DJANGO, git, repository, repositoryOf } from '../inputs/repositories.js'
import { probe, repeat, runScript, scratch, show, timeCommand } from '../measure.js'

const CHANGED = 'django/utils/text.py'
const CALLS = { warm: 'warm', edited: 'warm, after a further edit', cold: 'cold' }

/** @type {import('../measure.js').Suite} */
export function scan({ rounds, scale }) {
  const copies = Math.round(10 * scale)
  return [
    ...measure(repositoryOf(DJANGO), CHANGED, rounds),
    ...(copies > 1
      ? measure(
          repository((root) => fillWithCopies(root, copies)),
          `copy0/${CHANGED}`,
          rounds,
        )
      : []),
  ]
}

/**
 * Each copy's package gets its own name, and each Python file its own content, as in one large repository.
 *
 * @param {string} root
 * @param {number} copies
 */
function fillWithCopies(root, copies) {
  for (let copy = 0; copy < copies; copy++) {
    const folder = unpackRelease(DJANGO, path.join(root, `copy${copy}`))
    const name = `django${copy || ''}`
    for (const file of fs.readdirSync(folder, { recursive: true, encoding: 'utf8' })) {
      if (!file.endsWith('.py')) continue
      const text = fs.readFileSync(path.join(folder, file), 'utf8')
      fs.writeFileSync(path.join(folder, file), `${text.replaceAll(/\bdjango\b/g, name)}\n# ${name}\n`)
    }
    fs.renameSync(path.join(folder, 'django'), path.join(folder, name))
  }
}

/**
 * @param {string} root
 * @param {string} changed
 * @param {number} rounds
 */
function measure(root, changed, rounds) {
  const edit = () => fs.appendFileSync(path.join(root, changed), 'EDITED = True\n')
  edit()
  const expected = runScript('probes/select.js', { root, cache: false }).answer
  const median = repeat(rounds, () => {
    const options = { root, cache: scratch() }
    // The first one may refresh the index.
    git(root, 'status')
    const status = timeCommand('git', ['status'], { cwd: root })
    const [cold, warm] = [probe('select', options, expected), probe('select', options, expected)]
    edit()
    return { status, cold, warm, edited: probe('select', options, expected) }
  })
  return /** @type {(keyof typeof CALLS)[]} */ (Object.keys(CALLS)).map((call) => ({
    Files: git(root, 'ls-files', '-z').split('\0').slice(1).length.toLocaleString('en'),
    '`git status`': show.time(median((round) => round.status.ms)),
    '`select()`': CALLS[call],
    Time: show.time(median((round) => round[call].ms)),
    Ratio: show.ratio(median((round) => round[call].ms / round.status.ms)),
    'Peak memory': show.size(median((round) => round[call].bytes)),
  }))
}
