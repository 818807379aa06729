// Finds the config and the Probity that an action is for. A linked work tree may have neither, and then uses those
// of the work tree from which this command was started.
import Module from 'node:module'

import { quoted } from './agents.js'

const require = Module.createRequire(import.meta.url)
/** @type {typeof import('node:fs')} */
const fs = require('node:fs')
/** @type {typeof import('node:path')} */
const path = require('node:path')
/** @type {typeof import('node:url')} */
const { pathToFileURL } = require('node:url')

const CONFIG_FILES = ['ts', 'mts', 'js', 'mjs'].map((extension) => `probity.config.${extension}`)
const PROBITY = 'node_modules/@nizos/probity/dist/bin.js'
const THIS_PACKAGE = 'node_modules/probity-impact/package.json'

/**
 * Where and how to ask Probity about an action in `agentsFolder`.
 *
 * @param {string} agentsFolder
 * @param {string[]} given Options for Probity.
 */
export function locate(agentsFolder, given) {
  // Paths among the options are relative to the folder that we are about to leave.
  const options = given.map((word) => (word.startsWith('-') ? word : path.resolve(word)))
  const session = path.resolve(process.env.CLAUDE_PROJECT_DIR || '.')
  // The outermost, since pnpm keeps each package in a node_modules of its own.
  const [installation] = process.argv[1].split(`${path.sep}node_modules${path.sep}`)
  const places = [agentsFolder, session, installation]
  const named = options.includes('--config') ? options[options.indexOf('--config') + 1] : undefined
  const home = named
    ? path.dirname(named)
    : (holder(places, CONFIG_FILES) ?? holder(mainWorkTree(), CONFIG_FILES))
  const folder = home ? folderToRunIn(agentsFolder, session, home) : session
  /** @type {(file: string) => string | undefined} */
  const installed = (file) => holder([home ?? '.', ...places], [file]) ?? holder(mainWorkTree(), [file])
  const [ours, theirs] = [installed(THIS_PACKAGE), installed(PROBITY)]
  if (ours && home && !ancestors(home).includes(ours)) sharePackages(ours)
  const probity = theirs ? path.join(theirs, PROBITY) : globalProbity()
  return {
    /** The folder to run Probity in. */
    folder,
    /** The shell line that leads from there to the agent's folder. */
    detour: folder === agentsFolder ? '' : `cd ${quoted(agentsFolder.replaceAll(path.sep, '/'))}\n`,
    /** The URL of Probity's command, if it is installed. */
    probity: probity && pathToFileURL(probity).href,
    options,
  }
}

/**
 * The rules take the folder of the process for the agent's, and the repository around it for the project. That is
 * right unless the agent has left the project, or has entered a submodule that has no config of its own.
 *
 * @param {string} agentsFolder
 * @param {string} session The folder in which the agent was started.
 * @param {string} home The folder of the config.
 */
function folderToRunIn(agentsFolder, session, home) {
  if (!fs.existsSync(agentsFolder) || !ancestors(agentsFolder).includes(home)) return home
  const [top, sessionsTop] = [agentsFolder, session].map((folder) => holder([folder], ['.git']))
  const isNested = top && sessionsTop && top !== sessionsTop && ancestors(top).includes(sessionsTop)
  return isNested && !ancestors(home).includes(top) ? session : agentsFolder
}

/** @type {(folder: string) => string[]} */
const ancestors = (folder) =>
  folder === path.dirname(folder) ? [folder] : [folder, ...ancestors(path.dirname(folder))]

/**
 * The first folder, at or above one of `starts`, that has one of `files`.
 *
 * @type {(starts: string[], files: string[]) => string | undefined}
 */
const holder = (starts, files) =>
  starts
    .flatMap((start) => ancestors(path.resolve(start)))
    .find((folder) => files.some((file) => fs.existsSync(path.join(folder, file))))

/** The current folder's counterpart in the main work tree, if git knows of one. */
function mainWorkTree() {
  /** @type {typeof import('node:child_process')} */
  const { spawnSync } = require('node:child_process')
  const { status, stdout } = spawnSync('git', ['rev-parse', '--git-common-dir', '--show-prefix'], {
    encoding: 'utf8',
  })
  if (status !== 0) return []
  const [gitFolder, prefix] = stdout.split('\n')
  return [path.resolve(gitFolder, '..', prefix)]
}

/** Probity's command on the PATH. */
function globalProbity() {
  const candidates = (process.env.PATH ?? '')
    .split(path.delimiter)
    // npm makes a link on Unix, and on Windows a script beside the packages.
    .flatMap((folder) => [path.join(folder, PROBITY), path.join(folder, 'probity')])
  const files = candidates.filter((file) => fs.existsSync(file)).map((file) => fs.realpathSync(file))
  return files.find((file) => file.endsWith('.js'))
}

/**
 * Lets a config elsewhere import the packages that are installed in `folder`.
 *
 * @param {string} folder
 */
function sharePackages(folder) {
  const folders = [path.join(folder, 'node_modules'), process.env.NODE_PATH]
  process.env.NODE_PATH = folders.filter(Boolean).join(path.delimiter)
  // @ts-expect-error Node reads the variable when it starts, and its types leave out how to read it again.
  Module._initPaths() // oxlint-disable-line no-underscore-dangle
}
