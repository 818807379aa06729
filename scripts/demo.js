// Selects the tests that a change to one file reaches, in the sample shop with the graph that Graphify wrote for it.
import { spawnSync } from 'node:child_process'
import fs from 'node:fs'
import os from 'node:os'
import path from 'node:path'
import { fileURLToPath } from 'node:url'

/** @param {string} file */
const inCheckout = (file) => fileURLToPath(new URL(`../${file}`, import.meta.url))

// A copy, or this checkout would be taken for the sample's root.
const cwd = fs.mkdtempSync(path.join(os.tmpdir(), 'probity-impact-demo-'))
fs.cpSync(inCheckout('fixtures/projects/shop'), cwd, { recursive: true })
fs.copyFileSync(inCheckout('fixtures/graphs/graphify.json'), path.join(cwd, 'graph.json'))

const args = process.argv.length > 2 ? process.argv.slice(2) : ['select', 'src/money.js']
console.log(`\nfixtures/projects/shop$ probity-impact ${args.join(' ')}`)
const { status } = spawnSync(process.execPath, [inCheckout('js/bin.js'), ...args], { cwd, stdio: 'inherit' })
fs.rmSync(cwd, { recursive: true })
process.exitCode = status ?? 1
