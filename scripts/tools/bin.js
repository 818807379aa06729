// Usage: node scripts/tools/bin.js <tool>. Installs the tool if need be, and prints the folder of its programs.
import { CATALOG } from './catalog.js'
import { provision } from './index.js'

const name = process.argv[2] ?? ''
if (!Object.hasOwn(CATALOG, name)) throw new Error(`Name one of: ${Object.keys(CATALOG).join(', ')}`)
console.log(provision(/** @type {keyof typeof CATALOG} */ (name)).bin)
