// Usage: node scripts/graph-fixtures.js. Remakes fixtures/graphs/ by running each real producer on a copy of a
// project in fixtures/projects/.
import { execFileSync } from 'node:child_process'
import fs from 'node:fs'
import os from 'node:os'
import path from 'node:path'
import { fileURLToPath } from 'node:url'

import { pathWith, provision } from './tools/index.js'

const FIXTURES = fileURLToPath(new URL('../fixtures', import.meta.url))
const GRAPHIFY = 'graphify update . && cp graphify-out/graph.json out.json'
/** @param {string} options */
const networkx = (options) =>
  `madge --json . | python "${FIXTURES}/graphs/node_link.py" ${options} > out.json`

/**
 * Each command leaves its graph in `out.json`.
 *
 * @type {Record<string, { project: string, tools: Parameters<typeof provision>[0][], command: string }>}
 */
const GRAPHS = {
  graphify: { project: 'shop', tools: ['graphify'], command: GRAPHIFY },
  'graphify-python': { project: 'ledger', tools: ['graphify'], command: GRAPHIFY },
  networkx: { project: 'shop', tools: ['graphify', 'madge'], command: networkx('paths') },
  'networkx-integers': { project: 'shop', tools: ['graphify', 'madge'], command: networkx('integers') },
  madge: { project: 'shop', tools: ['madge'], command: 'madge --json . > out.json' },
  'madge-src': { project: 'shop', tools: ['madge'], command: 'madge --json src > out.json' },
  'dependency-cruiser': {
    project: 'shop',
    tools: ['node22', 'depcruise'],
    command: 'depcruise --no-config -T json src test > out.json',
  },
  nx: {
    project: 'monorepo',
    tools: ['node22', 'nx'],
    // Nx only runs from the workspace's own node_modules.
    command: `npm install --offline
      ln -s "$(dirname "$(command -v nx)")/../nx" node_modules
      nx graph --file=out.json`,
  },
}

for (const [name, { project, tools, command }] of Object.entries(GRAPHS)) {
  const scratch = fs.realpathSync(fs.mkdtempSync(path.join(os.tmpdir(), 'graph-fixture-')))
  const cwd = path.join(scratch, project)
  try {
    fs.cpSync(path.join(FIXTURES, 'projects', project), cwd, { recursive: true })
    const env = { ...process.env, PATH: pathWith(...tools.map(provision)), NX_DAEMON: 'false' }
    execFileSync('sh', ['-ec', command], { cwd, env, stdio: ['ignore', 'inherit', 'inherit'] })
    // dependency-cruiser records the folder that it ran in.
    const graph = fs.readFileSync(path.join(cwd, 'out.json'), 'utf8').replaceAll(scratch, '')
    fs.writeFileSync(path.join(FIXTURES, 'graphs', `${name}.json`), graph)
  } finally {
    fs.rmSync(scratch, { recursive: true })
  }
}
