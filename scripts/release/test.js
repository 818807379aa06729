// Usage: node scripts/release/test.js. Runs the end-to-end tests that need only Node, git and bash, against the
// binary in the checkout. So they can run on every platform of a release.
import { spawnSync } from 'node:child_process'

import { inPackage } from '../../js/load.js'

const EVERYWHERE = [
  'bad-graph',
  'cli',
  'formats',
  'graph-spelling',
  'layers',
  'selection-cases',
  'settings',
  'verify',
]
/** They use signals, file modes or symlinks. */
const ON_UNIX = ['prove', 'query', 'run', 'snapshot']

const names = process.platform === 'win32' ? EVERYWHERE : [...EVERYWHERE, ...ON_UNIX]
const files = names.map((name) => inPackage(`__test__/${name}.test.js`))
const { status } = spawnSync(process.execPath, ['--test', '--test-reporter=spec', ...files], {
  stdio: 'inherit',
})
process.exitCode = status ?? 1
