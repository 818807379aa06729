import { test } from 'node:test'

import { pathWith, provision } from '../../scripts/tools/index.js'

/** Each tool, or why it cannot be had, so that a failing install is tried once. */
const outcomes = new Map()

function obtain(name) {
  if (!outcomes.has(name)) {
    try {
      outcomes.set(name, provision(name))
    } catch (cause) {
      const reason = cause.message.split('\n')[0]
      outcomes.set(name, new Error(`${name} could not be installed (${reason})`, { cause }))
    }
  }
  return outcomes.get(name)
}

/**
 * A test that runs with tools of `scripts/tools/catalog.js` first on the PATH. If one cannot be installed the
 * test is skipped, or fails where `PROBITY_IMPACT_NO_SKIP` is set.
 */
export function testWith(names, title, body) {
  return test(title, async (t) => {
    const tools = names.map(obtain)
    const failure = tools.find((tool) => tool instanceof Error)
    if (failure && process.env.PROBITY_IMPACT_NO_SKIP) throw failure
    if (failure) return t.skip(failure.message)
    const { PATH } = process.env
    process.env.PATH = pathWith(...tools)
    try {
      await body(t)
    } finally {
      process.env.PATH = PATH
    }
  })
}
