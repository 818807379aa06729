// What a hook does: import the package, load the addon, ask once.
import { report } from './report.js'

await report(async ({ changed, ...options }) => {
  const { open } = await import('../../index.js')
  return open({ ...options, scan: false }).dependents(changed)
})
