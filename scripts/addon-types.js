// Usage: node scripts/addon-types.js [--check]. Writes js/addon.d.ts from the addon's #[napi] items, or checks it.
// tsc then holds index.d.ts to it, through index.js.
import { execFileSync } from 'node:child_process'
import fs from 'node:fs'
import os from 'node:os'
import path from 'node:path'
import { fileURLToPath } from 'node:url'

import { generateTypeDef } from '@napi-rs/cli'

const cwd = fileURLToPath(new URL('..', import.meta.url))
const file = path.join(cwd, 'js/addon.d.ts')
const dtsHeader = '// Generated from src/addon/ by `npm run types`.\n'

// napi's macros describe each item as they expand, so checking this one crate is enough: nothing is linked.
const typeDefDir = fs.mkdtempSync(path.join(os.tmpdir(), 'probity-impact-types-'))
process.on('exit', () => fs.rmSync(typeDefDir, { recursive: true }))
const env = { ...process.env, NAPI_TYPE_DEF_TMP_FOLDER: typeDefDir }
const isCheck = process.argv.includes('--check')
// CI has only the release profile's dependencies at hand.
const profile = isCheck ? ['--release'] : []
execFileSync('cargo', ['check', '--lib', '--locked', ...profile], { cwd, env, stdio: 'inherit' })
const { dts } = await generateTypeDef({ typeDefDir, dtsHeader, cwd })

if (!isCheck) {
  fs.writeFileSync(file, dts)
} else if (fs.readFileSync(file, 'utf8') !== dts) {
  console.error('js/addon.d.ts does not match the addon. Run `npm run types` and commit the result.')
  process.exitCode = 1
}
