import { test } from 'node:test'

import { pathWith, provision } from '../../scripts/tools/index.js'

/** Why a download failed, so that it is tried once. */
const failures = new Map()

/**
 * What `download` returns. If it fails, test `t` is skipped and nothing is returned, or it fails where
 * `PROBITY_IMPACT_NO_SKIP` is set.
 */
export function obtainOrSkip(t, name, download) {
  try {
    if (!failures.has(name)) return download()
  } catch (cause) {
    failures.set(
      name,
      new Error(`${name} could not be installed (${cause.message.split('\n')[0]})`, { cause }),
    )
  }
  if (process.env.PROBITY_IMPACT_NO_SKIP) throw failures.get(name)
  return void t.skip(failures.get(name).message)
}

/** A test that runs with tools of `scripts/tools/catalog.js` first on the PATH. */
export function testWith(names, title, body) {
  return test(title, async (t) => {
    const tools = names.map((name) => obtainOrSkip(t, name, () => provision(name)))
    if (!tools.every(Boolean)) return
    const { PATH } = process.env
    process.env.PATH = pathWith(...tools)
    try {
      await body(t)
    } finally {
      process.env.PATH = PATH
    }
  })
}
