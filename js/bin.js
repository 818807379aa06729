#!/usr/bin/env node
// The addon is the command line. Only `build` and `hook` are JavaScript, since they have to work without one.
import { loadAddon } from './load.js'

const USAGE_ERROR = 2
const BUILD_HELP = `Compile the addon from the Rust source that ships with this package

Usage: probity-impact build [--debug]

Options:
      --debug  Compile faster, without optimisations
  -h, --help   Print help

Example:
  npx probity-impact build`

/** @param {string[]} args */
async function buildCommand(args) {
  const { parseArgs } = await import('node:util')
  const { values } = parseArgs({
    args,
    options: { debug: { type: 'boolean' }, help: { type: 'boolean', short: 'h' } },
  })
  const { build } = await import('./build.js')
  console.log(values.help ? BUILD_HELP : build(values))
  return 0
}

/**
 * Returns only if the arguments name no agent. The addon then prints the help or the mistake.
 *
 * @param {string[]} args
 */
async function hookCommand(args) {
  const { agentIn, hook } = await import('./hook/index.js')
  const agent = agentIn(args)
  if (agent) await hook(agent)
}

async function loadOrBuildAddon() {
  try {
    return loadAddon()
  } catch (error) {
    const { code, message } = /** @type {import('../index.js').ImpactError} */ (error)
    if (code !== 'ADDON_MISSING') throw error
    console.error(`${message}\nCompiling it now, once, which takes minutes.`)
  }
  const { build } = await import('./build.js')
  build()
  return loadAddon()
}

try {
  const args = process.argv.slice(2)
  if (args[0] === 'hook') await hookCommand(args.slice(1))
  process.exitCode =
    args[0] === 'build' ? await buildCommand(args.slice(1)) : (await loadOrBuildAddon()).main(args)
} catch (error) {
  console.error(`error: ${/** @type {Error} */ (error).message}`)
  process.exitCode = USAGE_ERROR
}
