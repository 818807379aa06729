// Selection for the working tree, with no settings and no graph file.
import { report } from './report.js'

await report(async (options) => {
  const { open } = await import('../../index.js')
  return open(options)
    .select()
    .tests.map((test) => test.path)
})
