// The packages as they are published. The checked-in manifests lack what only a release knows.
import fs from 'node:fs'
import path from 'node:path'

import { inPackage } from '../../js/load.js'
import { manifestOf, PLATFORMS } from './platforms.js'

const source = JSON.parse(fs.readFileSync(inPackage('package.json'), 'utf8'))

/** @type {string} */
export const VERSION = source.version

/**
 * Fills `folder` with the main package, which has no binary and depends on every platform's.
 *
 * @param {string} folder
 */
export function stageMain(folder) {
  const files = /** @type {string[]} */ (source.files).filter((name) => name !== '*.node')
  const optionalDependencies = Object.fromEntries(PLATFORMS.map((name) => [manifestOf(name).name, VERSION]))
  const manifest = { ...source, files, optionalDependencies, scripts: undefined, devDependencies: undefined }
  stage(folder, manifest, [...files, 'README.md'].map(inPackage))
}

/**
 * Fills `folder` with a platform's package.
 *
 * @param {string} folder
 * @param {string} platform
 * @param {string} binaries The folder that holds its binary.
 */
export function stagePlatform(folder, platform, binaries) {
  const own = manifestOf(platform)
  const shared = { version: VERSION, license: source.license, engines: source.engines }
  // Yarn would otherwise leave the binary inside an archive.
  stage(folder, { ...own, ...shared, preferUnplugged: true }, [path.join(binaries, own.main)])
  const readme = `# ${own.name}\n\n${own.description}. Install \`${source.name}\`, which picks the right one.\n`
  fs.writeFileSync(path.join(folder, 'README.md'), readme)
}

/** @type {(folder: string, manifest: object, files: string[]) => void} */
function stage(folder, manifest, files) {
  for (const file of [...files, inPackage('LICENSE')]) {
    fs.cpSync(file, path.join(folder, path.basename(file)), { recursive: true, dereference: true })
  }
  const text = JSON.stringify({ ...manifest, repository: repository() }, null, 2)
  fs.writeFileSync(path.join(folder, 'package.json'), `${text}\n`)
}

/** npm accepts provenance only from the repository that the manifest names. */
function repository() {
  const { GITHUB_SERVER_URL: server, GITHUB_REPOSITORY: name } = process.env
  return server && name ? { type: 'git', url: `git+${server}/${name}.git` } : undefined
}
