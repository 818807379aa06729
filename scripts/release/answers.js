// Usage: node scripts/release/answers.js <binary>. Prints a binary's answers on the fixtures, one a line.
// They are the same on every platform. This needs only Node and git, and starts no other Node.
import { execFileSync } from 'node:child_process'
import fs from 'node:fs'
import { createRequire } from 'node:module'
import os from 'node:os'
import path from 'node:path'

import { inPackage } from '../../js/load.js'

/** @typedef {Record<string, string | null>} Files `null` deletes. */

/** @type {import('../../js/load.js').Addon} */
const addon = createRequire(import.meta.url)(path.resolve(process.argv[2]))

const temp = fs.mkdtempSync(path.join(os.tmpdir(), 'probity-impact-answers-'))
process.on('exit', () => fs.rmSync(temp, { recursive: true, force: true, maxRetries: 3 }))

/** @param {string} name */
const fixture = (name) => inPackage(`fixtures/${name}`)
/** @param {string} name */
const cases = (name) => JSON.parse(fs.readFileSync(fixture(`cases/${name}.json`), 'utf8'))

/** @type {(question: string, ask: () => unknown) => void} */
const answer = (question, ask) => console.log(JSON.stringify([question, ask()]))

/** @type {(root: string, files: Files) => void} */
function write(root, files) {
  for (const [name, content] of Object.entries(files)) {
    const file = path.join(root, name)
    fs.mkdirSync(path.dirname(file), { recursive: true })
    if (content === null) fs.rmSync(file, { recursive: true })
    else fs.writeFileSync(file, content)
  }
}

/** @param {(root: string) => void} fill */
function repository(fill) {
  const root = fs.mkdtempSync(path.join(temp, 'project-'))
  fill(root)
  const settings = ['user.name=test', 'user.email=test@example.invalid', 'commit.gpgSign=false']
  for (const args of [['init'], ['add', '--all'], ['commit', '--allow-empty', '--message=Start']]) {
    execFileSync('git', [...settings.flatMap((set) => ['-c', set]), ...args], { cwd: root, stdio: 'pipe' })
  }
  return root
}

/** The scanners, git and the caches. */
function askSelections() {
  for (const { name, files, change } of cases('selection')) {
    const root = repository((empty) => write(empty, files))
    answer(`${name}: before`, () => new addon.Project({ root }).select())
    write(root, change)
    for (const cache of ['stale', 'warm'])
      answer(`${name}: ${cache}`, () => new addon.Project({ root }).select())
  }
}

/** The graph readers, which use each processor's own vector instructions. */
function askGraphs() {
  const graphs = {
    shop: ['graphify', 'networkx', 'networkx-integers', 'madge', 'madge-src', 'dependency-cruiser'],
    ledger: ['graphify-python'],
    monorepo: ['nx'],
  }
  for (const [sample, names] of Object.entries(graphs)) {
    const root = repository((empty) => fs.cpSync(fixture(`projects/${sample}`), empty, { recursive: true }))
    const files = execFileSync('git', ['ls-files'], { cwd: root, encoding: 'utf8' }).trim().split('\n')
    for (const name of names) {
      const project = new addon.Project({ root, graph: fixture(`graphs/${name}.json`), scan: false })
      for (const file of files) answer(`${name}: ${file}`, () => project.dependents([file]))
    }
  }
}

/** The grammars, which are C, and the gate. */
function askRules() {
  const root = repository((empty) => fs.cpSync(fixture('projects/shop'), empty, { recursive: true }))
  for (const { name, path: file, content } of cases('placeholders')) {
    answer(name, () =>
      addon.judgeWrite('forbidPlaceholderTests', path.join(root, file), content, { root }, { spent: 0 }),
    )
  }
  fs.appendFileSync(path.join(root, 'src/money.js'), '\nexport const ZERO = 0\n')
  for (const line of ['git status', 'git commit -am Change', 'cd src && git add . && git commit -m Change']) {
    answer(line, () => addon.judgeCommand('requireImpactedTests', line, { root }, [], { spent: 0 }))
  }
}

askSelections()
askGraphs()
askRules()
