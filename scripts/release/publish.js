// Usage: node scripts/release/publish.js <folder> [flags of npm publish]. Publishes what `stage.js` laid out.
import { execFileSync, spawnSync } from 'node:child_process'
import fs from 'node:fs'
import path from 'node:path'

import { PLATFORMS } from './platforms.js'

const [folder, ...flags] = process.argv.slice(2)
if (!folder) throw new Error('Name the folder of the staged packages')

// The main package goes last, so that no one can install it before its binaries exist.
for (const cwd of [...PLATFORMS, 'main'].map((name) => path.join(folder, name))) {
  const { name, version } = JSON.parse(fs.readFileSync(path.join(cwd, 'package.json'), 'utf8'))
  // A version cannot be published twice, and a release that broke off must be able to go on.
  const found = spawnSync('npm', ['view', `${name}@${version}`, 'version'], { cwd, encoding: 'utf8' })
  if (found.stdout.trim() === version) {
    console.log(`${name}@${version} is published already`)
  } else {
    const tag = version.includes('-') ? 'next' : 'latest'
    execFileSync('npm', ['publish', '--access=public', `--tag=${tag}`, ...flags], { cwd, stdio: 'inherit' })
  }
}
