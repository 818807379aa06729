// What `vitest related` does before it runs anything.
import { createRequire } from 'node:module'
import path from 'node:path'
import { pathToFileURL } from 'node:url'

import { report } from './report.js'

await report(async ({ root, changed }) => {
  const entry = createRequire(path.join(root, 'index.js')).resolve('vitest/node')
  const { createVitest } = await import(pathToFileURL(entry).href)
  const vitest = await createVitest('test', { root, watch: false, related: [path.join(root, changed)] })
  /** @type {{ moduleId: string }[]} */
  const specifications = await vitest.getRelevantTestSpecifications()
  await vitest.close()
  return specifications.map(({ moduleId }) => path.relative(root, moduleId))
})
