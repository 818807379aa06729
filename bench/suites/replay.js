import assert from 'node:assert/strict'
import fs from 'node:fs'
import path from 'node:path'

import { git, repository } from '../inputs/repositories.js'
import { BIN, repeat, show, timeCommand } from '../measure.js'

const COMMITS = 20
/** Each commit edits one module, and so reaches a tenth of the tests. */
const MODULES = 10

/** @type {import('../measure.js').Suite} */
export function replay({ rounds, scale }) {
  const tests = MODULES * Math.ceil(2 * scale)
  const root = history(tests)
  /** @param {string[]} flags */
  const measure = (...flags) => {
    const args = [BIN, 'replay', '--json', `--depth=${COMMITS}`, ...flags]
    const { ms, stdout } = timeCommand(process.execPath, args, { cwd: root })
    /** @type {{ runs: { tests: { path: string, state: string }[] }[] }} */
    const { runs } = JSON.parse(stdout)
    return { ms, results: runs.flatMap((run) => run.tests.map((test) => `${test.path} ${test.state}`)) }
  }
  const forget = () => fs.rmSync(path.join(root, '.probity-impact'), { recursive: true, force: true })
  const median = repeat(rounds, () => {
    forget()
    const full = measure('--full')
    forget()
    const [inheriting, stored] = [measure(), measure()]
    assert.equal(full.results.filter((result) => result.endsWith(' passed')).length, COMMITS * tests)
    assert.deepEqual([inheriting.results, stored.results], [full.results, full.results])
    return { full, inheriting, stored }
  })
  return [
    {
      Commits: String(COMMITS),
      'Test files': String(tests),
      '`replay --full`': show.time(median((round) => round.full.ms)),
      '`replay`': show.time(median((round) => round.inheriting.ms)),
      Ratio: show.ratio(median((round) => round.full.ms / round.inheriting.ms)),
      'Once stored': show.time(median((round) => round.stored.ms)),
    },
  ]
}

/** @param {number} tests */
function history(tests) {
  const root = repository((folder) => {
    /** @type {(file: string, text: string) => void} */
    const write = (file, text) => fs.writeFileSync(path.join(folder, file), text)
    write('package.json', JSON.stringify({ type: 'module', scripts: { test: 'node --test' } }))
    for (let number = 0; number < MODULES; number++)
      write(`m${number}.js`, 'export const add = (a, b) => a + b\n')
    for (let number = 0; number < tests; number++) {
      write(
        `t${number}.test.js`,
        `import assert from 'node:assert/strict'
        import { test } from 'node:test'
        import { add } from './m${number % MODULES}.js'
        test('adds', () => assert.equal(add(${number}, 1), ${number + 1}))`,
      )
    }
  })
  for (let commit = 1; commit < COMMITS; commit++) {
    fs.appendFileSync(path.join(root, `m${commit % MODULES}.js`), `export const edit${commit} = true\n`)
    git(root, 'commit', '--quiet', '--all', '--message', `Edit ${commit}`)
  }
  return root
}
