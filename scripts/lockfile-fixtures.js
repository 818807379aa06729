// Usage: node scripts/lockfile-fixtures.js. Remakes the lockfiles in fixtures/lockfiles/, by running each real
// package manager on a copy of the manifests beside them.
import { execFileSync } from 'node:child_process'
import fs from 'node:fs'
import os from 'node:os'
import path from 'node:path'
import { fileURLToPath } from 'node:url'

import { pathWith, provision } from './tools/index.js'

const FIXTURES = fileURLToPath(new URL('../fixtures/lockfiles', import.meta.url))

/**
 * Each fixture's name is the manager's, a dot, and the name of the file that it writes.
 *
 * @type {Record<string, { project: string, tools: Parameters<typeof provision>[0][], command: string }>}
 */
const LOCKFILES = {
  'npm.package-lock.json': { project: 'node', tools: [], command: 'npm install --package-lock-only' },
  'pnpm8.pnpm-lock.yaml': { project: 'node', tools: ['pnpm8'], command: 'pnpm install --lockfile-only' },
  'pnpm12.pnpm-lock.yaml': {
    project: 'node',
    tools: ['node22', 'pnpm'],
    command: 'pnpm install --lockfile-only',
  },
  'yarn1.yarn.lock': { project: 'node', tools: ['classicYarn'], command: 'yarn install' },
  'yarn4.yarn.lock': { project: 'node', tools: ['yarn'], command: 'yarn install --mode=update-lockfile' },
  'bun.bun.lock': { project: 'node', tools: ['bun'], command: 'bun install --lockfile-only' },
  'uv.uv.lock': { project: 'python', tools: ['uv'], command: 'uv lock' },
  'poetry.poetry.lock': { project: 'python', tools: ['poetry'], command: 'poetry lock' },
  'cargo.Cargo.lock': { project: 'rust', tools: [], command: 'cargo generate-lockfile' },
}

for (const [name, { project, tools, command }] of Object.entries(LOCKFILES)) {
  const cwd = fs.mkdtempSync(path.join(os.tmpdir(), 'probity-impact-lockfile-'))
  fs.cpSync(path.join(FIXTURES, project), cwd, { recursive: true })
  const env = { ...process.env, PATH: pathWith(...tools.map(provision)) }
  execFileSync('sh', ['-ec', command], { cwd, env, stdio: 'inherit' })
  const written = fs.readFileSync(path.join(cwd, name.slice(name.indexOf('.') + 1)), 'utf8')
  // The hosts depend on the machine's settings.
  fs.writeFileSync(
    path.join(FIXTURES, name),
    written.replaceAll(/https?:\/\/[^/"\s]+/g, 'https://example.test'),
  )
  fs.rmSync(cwd, { recursive: true })
}
