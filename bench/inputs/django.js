import { execFileSync } from 'node:child_process'
import fs from 'node:fs'
import path from 'node:path'

import { cached, pathWith, provision } from '../../scripts/tools/index.js'

const VERSION = '5.2.7'

/** Django's source release with Graphify's graph in `graphify-out/`. It takes minutes once; never write to it. */
export function djangoWithGraph() {
  const env = { ...process.env, PATH: pathWith(provision('graphify')) }
  const folder = cached(`django-${VERSION}`, (cwd) => {
    const source = path.join(cwd, 'django')
    fs.mkdirSync(source)
    const download = ['-m', 'pip', 'download', '--no-deps', '--no-binary', 'django', `django==${VERSION}`]
    execFileSync('python', download, { cwd, env })
    const unpack = [
      'xzf',
      `django-${VERSION}.tar.gz`,
      '--strip-components=1',
      '--no-same-owner',
      '-C',
      source,
    ]
    execFileSync('tar', unpack, { cwd })
    execFileSync('graphify', ['update', '.'], { cwd: source, env, maxBuffer: Infinity })
  })
  return path.join(folder, 'django')
}
