// Usage: try-project.js CHECKOUT SOURCE_FILE 'OWN TEST COMMAND'
//
// Tries this build, with no settings, in a project that is set up as its own guide says. The project's own
// command and `run --all` must both be green, a fault in SOURCE_FILE must turn `run` and `check` red, and a
// harmless edit must be green again. The two counts of passed tests are printed for comparison.
import { spawnSync } from 'node:child_process'
import fs from 'node:fs'
import path from 'node:path'
import { fileURLToPath } from 'node:url'

/** @typedef {{ path: string, state: string, cases: { status: string }[], failure?: { message: string } }} File */

const [cwd, source, ownCommand] = process.argv.slice(2)
if (!ownCommand) throw new Error("Usage: try-project.js CHECKOUT SOURCE_FILE 'OWN TEST COMMAND'")
const bin = fileURLToPath(new URL('../js/bin.js', import.meta.url))
const options = /** @type {const} */ ({ cwd, encoding: 'utf8', maxBuffer: 1 << 28 })
/** @param {string[]} args */
const cli = (...args) => spawnSync(process.execPath, [bin, ...args], options)
const isPython = source.endsWith('.py')

/** @type {(line: string, work: () => boolean) => boolean} */
function withLine(line, work) {
  const file = path.join(cwd, source)
  const original = fs.readFileSync(file)
  fs.appendFileSync(file, `\n${line}\n`)
  try {
    return work()
  } finally {
    fs.writeFileSync(file, original)
  }
}

function problem() {
  const own = spawnSync(ownCommand, { ...options, shell: true })
  const counts = `${own.stdout}${own.stderr}`
    .split('\n')
    .filter((line) => /\bpass(ed|ing)?\b.*\d|\d.*\bpass|^Ran \d/i.test(line))
  console.log(`own: ${counts.slice(-2).join(' | ').trim()}`)
  if (own.status !== 0) return `its own command fails:\n${`${own.stdout}${own.stderr}`.slice(-1500)}`

  fs.rmSync(path.join(cwd, '.probity-impact'), { recursive: true, force: true })
  const all = cli('run', '--all', '--json')
  if (!all.stdout) return `no result: ${all.stderr}`
  /** @type {{ tests: File[], warnings: { message: string }[] }} */
  const { tests, warnings } = JSON.parse(all.stdout)
  const passed = tests.flatMap(({ cases }) => cases).filter(({ status }) => status === 'passed')
  console.log(`ours: ${passed.length} passed in ${tests.length} files`)
  for (const { message } of warnings) console.log(`  ${message}`)
  const red = tests.filter(({ state }) => state !== 'passed' && state !== 'skipped')
  if (red.length > 0)
    return `${red.length} red, first ${red[0].path}, ${red[0].state}: ${JSON.stringify(red[0].failure ?? red[0].cases.find(({ status }) => status === 'failed'))}`

  const fault = isPython ? 'raise RuntimeError("a fault")' : 'throw new Error("a fault")'
  if (withLine(fault, () => cli('run', '--bail').status === 0 || cli('check').status === 0))
    return 'GREEN WITH A FAULT'
  if (withLine(isPython ? 'pass' : 'void 0', () => cli('run').status !== 0 || cli('check').status !== 0))
    return 'red after a harmless edit'
}

const found = problem()
console.log(found ?? 'works')
process.exitCode = found ? 1 : 0
