// Headless Chromium, driven by playwright-core. The browser is the system's, so that nothing else is downloaded.
import fs from 'node:fs'
import { createRequire } from 'node:module'
import path from 'node:path'

import { provision } from './index.js'

const NAMES = ['chromium', 'chromium-browser', 'google-chrome']

/** A function that starts the browser. Throws if there is none, or Playwright cannot be had. */
export function provisionBrowser() {
  const folders = process.env.PATH?.split(path.delimiter) ?? []
  const candidates = NAMES.flatMap((name) => folders.map((folder) => path.join(folder, name)))
  const executablePath = process.env.PROBITY_IMPACT_CHROMIUM || candidates.find((file) => fs.existsSync(file))
  if (!executablePath) throw new Error('it is not on the PATH, and PROBITY_IMPACT_CHROMIUM is not set')
  const { chromium } = createRequire(path.join(provision('playwright').folder, 'package.json'))(
    'playwright-core',
  )
  return () => chromium.launch({ executablePath, args: ['--disable-gpu', '--disable-quic'] })
}
