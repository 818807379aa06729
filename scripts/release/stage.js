// Usage: node scripts/release/stage.js <binaries> <folder>. Lays out every package of a release in a new folder.
import fs from 'node:fs'
import path from 'node:path'

import { stageMain, stagePlatform, VERSION } from './packages.js'
import { manifestOf, PLATFORMS } from './platforms.js'

const [binaries, folder] = process.argv.slice(2)
if (!folder) throw new Error('Name the folder of the binaries, and a new folder for the packages')

const { GITHUB_REF_TYPE, GITHUB_REF_NAME: tag } = process.env
if (GITHUB_REF_TYPE === 'tag' && tag !== `v${VERSION}`) {
  throw new Error(`The tag is ${tag}, but package.json has version ${VERSION}`)
}
const missing = PLATFORMS.map((platform) => manifestOf(platform).main).filter(
  (binary) => !fs.existsSync(path.join(binaries, binary)),
)
if (missing.length > 0) throw new Error(`${binaries} lacks ${missing.join(', ')}`)

fs.mkdirSync(folder)
for (const platform of PLATFORMS) stagePlatform(path.join(folder, platform), platform, binaries)
stageMain(path.join(folder, 'main'))
