// Lends the addon to `python/probity_impact.py`. That sends a line of JSON when its run starts and another when
// it ends, and gets a line in answer to each. An empty line ends this process.
import { createInterface } from 'node:readline'

import { loadAddon } from '../load.js'
import { lineFor } from './run.js'

/** @type {import('../addon.js').OwnRun | undefined} */
let run

/** @param {string} message */
function answer(message) {
  try {
    if (run) return { line: run.finish(JSON.parse(message)) }
    run = new (loadAddon().OwnRun)(JSON.parse(message))
    return { reporter: run.reporter }
  } catch (error) {
    return { line: lineFor(error) }
  }
}

for await (const message of createInterface({ input: process.stdin })) {
  if (!message) break
  console.log(JSON.stringify(answer(message)))
}
process.stdin.destroy()
