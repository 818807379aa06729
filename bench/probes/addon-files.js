// Selection for named files, which takes each as changed in whole.
import { report } from './report.js'

await report(async ({ root, files }) => {
  const { open } = await import('../../index.js')
  return open({ root }).impacted(files)
})
