import assert from 'node:assert/strict'
import fs from 'node:fs'
import path from 'node:path'
import { fileURLToPath } from 'node:url'

import { provision } from '../../scripts/tools/index.js'
import { git } from '../inputs/repositories.js'
import { BIN, repeat, scratch, show, timeCommand } from '../measure.js'

const PACKAGE = fileURLToPath(new URL('../..', import.meta.url))
/** Starting Probity varies by more than the command adds, so it takes many rounds to see it. */
const CALLS_PER_ROUND = 9

/**
 * What the line that `init` writes costs, beside calling Probity directly. The project is tiny, so that the rules'
 * own work hides nothing.
 *
 * @type {import('../measure.js').Suite}
 */
export function hookCommand({ rounds }) {
  const [root, linked] = [project(), path.join(scratch(), 'linked')]
  git(root, 'worktree', 'add', '--quiet', '--detach', linked)
  for (const top of [root, linked]) fs.appendFileSync(path.join(top, 'src/fee.js'), 'void 0\n')
  const { hooks } = JSON.parse(fs.readFileSync(path.join(root, '.codex/hooks.json'), 'utf8'))
  const ours = hooks.PreToolUse[0].hooks[0].command
  const direct = '"$(git rev-parse --show-toplevel)"/node_modules/.bin/probity --agent codex'

  /** @type {(place: string, cwd: string, command: string, expected: RegExp) => Record<string, string>} */
  const row = (place, cwd, command, expected) => {
    /** @type {(line: string, folder: string) => number} */
    const time = (line, folder) => {
      const input = JSON.stringify({ cwd: folder, tool_name: 'Bash', tool_input: { command } })
      const { ms, stdout } = timeCommand('sh', ['-c', line], { cwd: folder, input })
      assert.match(stdout, expected)
      return ms
    }
    // A direct call only works where the packages are installed.
    const median = repeat(rounds * CALLS_PER_ROUND, () => ({
      without: time(direct, root),
      within: time(ours, cwd),
    }))
    return {
      Action: `\`${command}\` in ${place}`,
      'Probity directly': show.time(median((round) => round.without)),
      'Through `hook`': show.time(median((round) => round.within)),
      Added: show.share(median((round) => round.within / round.without - 1)),
    }
  }
  return [
    row('the root', root, 'ls', /^$/),
    row('the root', root, 'git commit -am x', /never run/),
    row('a linked work tree', linked, 'ls', /^$/),
  ]
}

/** A committed project with one test, both packages, and all that `init` writes for Codex. */
function project() {
  const root = scratch()
  const files = {
    '.gitignore': 'node_modules\n',
    'package.json': '{ "type": "module", "scripts": { "test": "node --test" } }',
    'src/fee.js': 'export const fee = 5\n',
    'src/fee.test.js': "import 'node:test'\nimport './fee.js'\n",
  }
  const links = {
    '@nizos/probity': path.join(provision('probity').folder, 'node_modules/@nizos/probity'),
    '.bin/probity': '../@nizos/probity/dist/bin.js',
    '.bin/probity-impact': '../probity-impact/js/bin.js',
  }
  for (const folder of ['src', 'node_modules/.bin', 'node_modules/@nizos']) {
    fs.mkdirSync(path.join(root, folder), { recursive: true })
  }
  for (const [name, text] of Object.entries(files)) fs.writeFileSync(path.join(root, name), text)
  for (const [name, target] of Object.entries(links))
    fs.symlinkSync(target, path.join(root, 'node_modules', name))
  const addons = fs.readdirSync(PACKAGE).filter((name) => name.endsWith('.node'))
  for (const name of ['package.json', 'index.js', 'js', ...addons]) {
    fs.cpSync(path.join(PACKAGE, name), path.join(root, 'node_modules/probity-impact', name), {
      recursive: true,
    })
  }
  git(root, 'init', '--quiet')
  timeCommand(process.execPath, [BIN, 'init', '--agent', 'codex'], { cwd: root })
  git(root, 'add', '--all')
  git(root, 'commit', '--quiet', '--message', 'Set up')
  return root
}
