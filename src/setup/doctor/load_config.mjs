// Loads a config with Probity's own loader, and writes its rules to ANSWER as JSON, without running them.
//
// Usage: node load_config.mjs LOADER CONFIG ANSWER
import fs from 'node:fs'
import { pathToFileURL } from 'node:url'

/** @typedef {{ name: string }} Rule */

const [loader, config, answer] = process.argv.slice(2)

/** Each of our rules adds itself here when it is made. @type {Map<Rule, unknown>} */
const made = new Map()
Reflect.set(globalThis, Symbol.for('probity-impact.rules'), made)

async function describe() {
  const { loadConfig } = await import(pathToFileURL(loader).href)
  /** @type {{ rules: (Rule & { rules?: Rule[] })[] }} */
  const { rules } = await loadConfig(config)
  const listed = rules.flatMap((entry) => entry.rules ?? entry)
  return [...new Set([...listed, ...made.keys()])].map((rule) => ({
    name: rule.name ?? '',
    options: made.get(rule) ?? null,
    isOurs: made.has(rule),
    isListed: listed.includes(rule),
  }))
}

const result = await describe().then(
  (rules) => ({ rules }),
  (error) => ({ error: String(error?.message ?? error) }),
)
fs.writeFileSync(answer, JSON.stringify(result))
// The config may have left a timer behind.
process.exit(0)
