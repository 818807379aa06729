// Tells whether a command runs nothing but Node. What any other program reads cannot be seen.
const { closeSync, openSync, readSync } = require('node:fs')
const { basename, delimiter, resolve } = require('node:path')

const { pathOf } = require('./paths.cjs')

/**
 * @typedef {object} Launch
 * @property {string[]} args The program and its arguments.
 * @property {unknown} cwd
 * @property {NodeJS.ProcessEnv} env
 */

const SHELL = /^(sh|bash|dash|zsh|cmd)(\.exe)?$/i
/** A word that a shell takes as it is: it expands nothing, and redirects nothing. */
const WORD = /(?:'[^']*'|"[^"$`]*"|[^\s'"$`;&|<>()*?[\]{}~#])+/g

/**
 * The first bytes of `file`, if it can be read.
 *
 * @param {string} file
 */
function startOf(file, length = 128) {
  try {
    const [descriptor, bytes] = [openSync(file, 'r'), Buffer.alloc(length)]
    try {
      return bytes.toString('utf8', 0, readSync(descriptor, bytes))
    } finally {
      closeSync(descriptor)
    }
  } catch {
    return undefined
  }
}

/**
 * Whether `program` is Node, or a script that names Node in its first line.
 *
 * @param {string} program
 * @param {Launch} launch
 */
function isNode(program, { cwd, env }) {
  if (program === process.execPath || /^node(\.exe)?$/i.test(basename(program))) return true
  const folders = /[\\/]/.test(program) ? [''] : (env.PATH ?? '').split(delimiter)
  const starts = folders.map((folder) => startOf(resolve(pathOf(cwd || '.') ?? '', folder, program)))
  return /^#!.*\bnode\b/.test(starts.find((start) => start !== undefined) ?? '')
}

/**
 * Whether a shell's `line` is one plain call of Node, perhaps with variables before it.
 *
 * @param {string} line
 * @param {Launch} launch
 */
function isPlainCall(line, launch) {
  if (!/^[ \t]*$/.test(line.replace(/ 2>&1$/, '').replace(WORD, ''))) return false
  const program = line.match(WORD)?.find((word) => !/^\w+=/.test(word))
  return program !== undefined && isNode(program.replace(/['"]/g, ''), launch)
}

/**
 * Whether an environment file sets `NODE_OPTIONS`. Node would ignore that in favour of ours.
 *
 * @param {Launch} launch
 */
function hasOptionsInFile({ args, cwd }) {
  const flags = [...args.join(' ').matchAll(/--env-file[\w-]*[= ]["']?([^\s"']+)/g)]
  return flags.some(([, file]) =>
    startOf(resolve(pathOf(cwd || '.') ?? '', file), 1e6)?.includes('NODE_OPTIONS'),
  )
}

/** @param {Launch} launch */
function startsOnlyNode(launch) {
  const [program, ...args] = launch.args
  // The permission model would refuse the recorder, and with it the whole process.
  if (/--(experimental-)?permission/.test(`${args.join(' ')} ${launch.env.NODE_OPTIONS}`)) return false
  if (hasOptionsInFile(launch)) return false
  if (!SHELL.test(basename(program))) return isNode(program, launch)
  const [flag, line] = args.slice(-2)
  return flag === '/c' ? isPlainCall(line.slice(1, -1), launch) : flag === '-c' && isPlainCall(line, launch)
}

module.exports = { startsOnlyNode }
