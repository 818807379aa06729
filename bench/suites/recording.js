// What it costs to record which code each test uses: in time, beside other tools that do, and on disk.
import assert from 'node:assert/strict'
import fs from 'node:fs'
import path from 'node:path'

import { checkOut, environmentOf, LIBRARIES } from '../inputs/libraries.js'
import { pythonSuite } from '../inputs/python-suite.js'
import { BIN, chosen, repeat, show, timeCommand } from '../measure.js'

/** @typedef {import('../inputs/libraries.js').Place} Place */
/** @typedef {import('../measure.js').Rows} Rows */

const CASES = 10_000
const RUN = [process.execPath, BIN, 'run', '--all', '--force', '--json']
const [PLAIN, EXACT, TRACED] = ['The runner alone', '`run --exact`', '`run`']
const OURS = { [EXACT]: [...RUN, '--exact'], [TRACED]: RUN }

const PYTEST = ['-m', 'pytest', '-q', '-p', 'no:cacheprovider']
const COMMANDS = {
  pytest: {
    [PLAIN]: ['python', ...PYTEST],
    ...OURS,
    'pytest-testmon': ['python', '-m', 'pytest', '-q', '--testmon-noselect'],
    'coverage.py': ['python', '-m', 'coverage', 'run', '--source=src', ...PYTEST],
  },
  vitest: {
    [PLAIN]: ['vitest', 'run'],
    ...OURS,
    "Vitest's V8 coverage": ['vitest', 'run', '--coverage', '--coverage.reporter=json'],
  },
}

/** @type {import('../measure.js').Suite} */
export function recording({ rounds, scale, project }) {
  const { click, ufo } = LIBRARIES
  const projects = {
    click: () => [
      ...compare('click, Python 3.11', { ...click, tool: 'palletsOnOldPython' }, rounds),
      ...compare('click, Python 3.14', click, rounds),
    ],
    ufo: () => compare('ufo, Vitest', ufo, rounds),
    generated: () => store(CASES * scale),
  }
  return chosen(projects, project).flatMap(([, measure]) => measure())
}

/** @type {(name: string, library: import('../inputs/libraries.js').Library, rounds: number) => Rows} */
function compare(name, library, rounds) {
  const place = checkOut(library)
  const commands = Object.entries(COMMANDS[library.runner])
  // Any command that fails throws, so all of them pass the same tests.
  const time = (/** @type {string[]} */ [program, ...args]) => timeCommand(program, args, place).ms
  // This fills the caches of bytecode and of the scan.
  time(RUN)
  const stored = show.size(storedBytes(place))
  const median = repeat(rounds, () => Object.fromEntries(commands.map(([by, words]) => [by, time(words)])))
  return commands.map(([by]) => ({
    Project: name,
    'Run by': by,
    Time: show.time(median((round) => round[by])),
    'To the runner alone': show.ratio(median((round) => round[by] / round[PLAIN])),
    'To `--exact`': show.ratio(median((round) => round[by] / round[EXACT])),
    Stored: by === TRACED ? stored : '',
  }))
}

/** @type {(cases: number) => Rows} */
function store(cases) {
  const place = { cwd: pythonSuite(cases), env: environmentOf('palletsOnNewPython') }
  /** @param {string[]} args */
  function run(...args) {
    const { ms, stdout } = timeCommand(process.execPath, [BIN, 'run', '--all', '--json', ...args], place)
    /** @type {{ cached: boolean, cases: unknown[] }[]} */
    const tests = JSON.parse(stdout).tests
    return { ms, count: tests.reduce((sum, test) => sum + (test.cached ? 0 : test.cases.length), 0) }
  }
  const { ms, count } = run()
  const bytes = storedBytes(place)

  // The size only means something if the traces are there, and keep passes.
  const edited = path.join(place.cwd, 'shop/m20.py')
  fs.writeFileSync(edited, fs.readFileSync(edited, 'utf8').replace('depth and', 'int(depth) and'))
  const again = run().count
  assert.ok(count >= cases && again > 0 && again < count / 4, `${again} of ${count} cases ran again`)
  return [
    {
      Project: `${count.toLocaleString('en')} generated cases`,
      'Run by': TRACED,
      Time: show.time(ms),
      'To the runner alone': '',
      'To `--exact`': '',
      Stored: show.size(bytes),
    },
  ]
}

/**
 * The size of the evidence folder.
 *
 * @param {Place} place
 */
const storedBytes = ({ cwd }) =>
  fs
    .readdirSync(path.join(cwd, '.probity-impact'), { recursive: true, withFileTypes: true })
    .filter((entry) => entry.isFile())
    .reduce((sum, entry) => sum + fs.statSync(path.join(entry.parentPath, entry.name)).size, 0)
