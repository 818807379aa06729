// Packages with their tests, from beyond npm and PyPI. They are downloaded at run time, and never committed.
import { execFileSync } from 'node:child_process'
import fs from 'node:fs'
import os from 'node:os'
import path from 'node:path'

import { cached } from './index.js'

/** @typedef {(release: { package: string, version: string }, destination: string) => void} Unpack */

/** The line that tells apt to take Debian 12's sources from this machine's own mirror. */
function sourcesLine() {
  const query = [
    'indextargets',
    '--no-release-info',
    '--format',
    '$(REPO_URI)',
    'Component: main',
    'Release: bookworm',
  ]
  const [mirror] = execFileSync('apt-get', query, { encoding: 'utf8' }).split('\n')
  if (!mirror) throw new Error('apt has no source for Debian 12 (bookworm)')
  return `deb-src ${mirror} bookworm main\n`
}

/**
 * Runs `apt-get` on package lists of its own, which need no root.
 *
 * @param {string} state The folder of those lists.
 * @param {string} cwd
 * @param {...string} args
 */
function apt(state, cwd, ...args) {
  const options = [
    `Dir::State::Lists=${state}`,
    `Dir::Cache=${state}`,
    `Dir::Etc::SourceList=${state}/sources/sources.list`,
    'Dir::Etc::SourceParts=-',
  ]
  execFileSync('apt-get', [...options.flatMap((option) => ['-o', option]), ...args], { cwd, stdio: 'pipe' })
}

/**
 * The upstream archive of a source package of Debian 12, without Debian's patches.
 *
 * @type {Unpack}
 */
export function unpackDebianSource({ package: name, version }, destination) {
  const state = cached('debian-source-lists', (empty) => {
    for (const folder of ['partial', 'sources']) fs.mkdirSync(path.join(empty, folder))
    fs.writeFileSync(path.join(empty, 'sources/sources.list'), sourcesLine())
    apt(empty, empty, 'update')
  })
  const downloads = cached(`debian-${name}-${version}`, (empty) =>
    apt(state, empty, 'source', '--download-only', '--tar-only', '--only-source', name),
  )
  // apt only asks for a version together with Debian's revision, which security updates replace.
  const archive = fs.readdirSync(downloads).find((file) => file.startsWith(`${name}_${version}.orig.tar.`))
  if (!archive) throw new Error(`Debian 12 no longer has ${name} ${version}`)
  untar(path.join(downloads, archive), destination)
}

/** @type {Unpack} */
export function unpackCrate({ package: name, version }, destination) {
  // Describing a crate downloads it into Cargo's cache.
  execFileSync('cargo', ['info', `${name}@${version}`], { cwd: os.tmpdir(), stdio: 'pipe' })
  const cache = path.join(process.env.CARGO_HOME ?? path.join(os.homedir(), '.cargo'), 'registry/cache')
  const archives = fs
    .readdirSync(cache)
    .map((registry) => path.join(cache, registry, `${name}-${version}.crate`))
  untar(archives.filter((archive) => fs.existsSync(archive))[0], destination)
}

/**
 * A gem, as conda-forge packages it. Needs `micromamba`.
 *
 * @type {Unpack}
 */
export function unpackGem({ package: name, version }, destination) {
  const prefix = `${destination}.env`
  const options = [
    '--yes',
    '--no-deps',
    '--prefix',
    prefix,
    '--override-channels',
    '--channel',
    'conda-forge',
  ]
  execFileSync('micromamba', ['create', ...options, `rb-${name}=${version}`], { stdio: 'pipe' })
  const gems = path.join(prefix, 'lib/ruby/gems')
  fs.renameSync(path.join(gems, fs.readdirSync(gems)[0], 'gems', `${name}-${version}`), destination)
}

/** @type {(archive: string, destination: string) => void} */
function untar(archive, destination) {
  fs.mkdirSync(destination, { recursive: true })
  execFileSync('tar', ['xf', archive, '--strip-components=1', '--no-same-owner'], { cwd: destination })
}
