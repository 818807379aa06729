import assert from 'node:assert/strict'
import { after } from 'node:test'
import { pathToFileURL } from 'node:url'

import { provisionBrowser } from '../../scripts/tools/browser.js'
import { succeeded } from './sandbox.js'
import { obtainOrSkip } from './tools.js'

/** One for the whole test file, started on first need. */
let browser
after(async () => (await browser)?.close())

/**
 * Writes the project's report and opens it from disk. Returns nothing if test `t` is skipped for want of a
 * browser. The test fails if the page logs anything, throws, opens a dialog or asks for another file.
 */
export async function openReport(t, project, { args = [], ...contextOptions } = {}) {
  const launch = obtainOrSkip(t, 'Chromium', provisionBrowser)
  if (!launch) return undefined
  const file = project.path('.probity-impact/report.html')
  succeeded(project.cli(['report', '--html', file, ...args]))

  const page = await (await (browser ??= launch())).newPage({ offline: true, ...contextOptions })
  const [url, events] = [pathToFileURL(file).href, []]
  page.on('request', (request) => events.push(request.url()))
  for (const name of ['console', 'pageerror', 'dialog'])
    page.on(name, (event) => events.push(`${name}: ${event}`))
  t.after(async () => {
    await page.close()
    assert.deepEqual(events, [url])
  })
  await page.goto(url)
  return page
}
