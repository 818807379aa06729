import { execFileSync } from 'node:child_process'
import path from 'node:path'

import { cached, pathWith, provision } from '../../scripts/tools/index.js'
import { unpackRelease } from '../../scripts/tools/releases.js'
import { DJANGO } from './repositories.js'

/** Django's source release with Graphify's graph in `graphify-out/`. It takes minutes once; never write to it. */
export function djangoWithGraph() {
  const env = { ...process.env, PATH: pathWith(provision('graphify')) }
  const folder = cached(`django-${DJANGO.version}`, (empty) => {
    const cwd = unpackRelease(DJANGO, path.join(empty, 'django'))
    execFileSync('graphify', ['update', '.'], { cwd, env, maxBuffer: Infinity })
  })
  return path.join(folder, 'django')
}
