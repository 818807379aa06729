// Keeps the text that V8 was given for each of the project's modules. Coverage counts in that text, which a runner
// has often transformed and wrapped.
const { readFileSync } = require('node:fs')
const Module = require('node:module')
const vm = require('node:vm')

const { attempt } = require('./journal.cjs')
const { before, intercept } = require('./patch.cjs')
const { isOwn, sourceOf } = require('./paths.cjs')

const MAP_ADDRESS = 'sourceMappingURL=data:application/json;base64,'

/**
 * The texts that were compiled since the last `forget`, each with the length that V8 saw.
 *
 * @type {{ name: unknown, file: string, text: string, length: number, isNative: boolean }[]}
 */
const compiled = []
/** What a runner's module may set to steer this one. */
const hooks = {
  /**
   * Called before a script runs through `node:vm`, with the object that holds its globals.
   *
   * @type {(context: any) => void}
   */
  onRun: () => {},
  /**
   * The source map of the script with this name, as JSON, for a runner that keeps it out of the text.
   *
   * @type {(name: string) => unknown}
   */
  mapOf: () => {},
  /** Blank space to append to scripts. V8 takes a script that it has seen from a cache, with its old counts. */
  padding: '',
}

/**
 * @param {unknown} name
 * @param {unknown} text
 * @param {string} [padding] Only for `node:vm`.
 */
function keep(name, text, padding) {
  const file = sourceOf(name)
  if (!file || !isOwn(file) || typeof text !== 'string') return text
  const padded = text + (padding ?? '')
  compiled.push({ name, file, text, length: padded.length, isNative: padding === undefined })
  return padded
}

/**
 * @param {any[]} args The arguments of a function of `node:vm`, whose first is the text.
 * @param {number} place Which of them holds the options.
 */
function keepArguments(args, place) {
  const options = args[place]
  args[0] = keep(options?.filename ?? options?.identifier ?? options, args[0], hooks.padding)
}

function watch() {
  before(Module.prototype, '_compile', ([text, file]) => keep(file, text))
  before(vm, 'compileFunction', (args) => keepArguments(args, 2))
  before(vm, 'runInThisContext', (args) => (hooks.onRun(globalThis), keepArguments(args, 1)))
  before(vm, 'runInContext', (args) => keepArguments(args, 2))
  before(vm.Script.prototype, 'runInContext', ([context]) => hooks.onRun(context))
  for (const name of ['Script', 'SourceTextModule']) {
    intercept(vm, name, {
      construct(original, args, target) {
        attempt(() => keepArguments(args, 1))
        return Reflect.construct(original, args, target)
      },
    })
  }
}

/** @param {string} name */
function mapComment(name) {
  const map = hooks.mapOf(name)
  return typeof map === 'string' ? `\n//# ${MAP_ADDRESS}${Buffer.from(map).toString('base64')}` : ''
}

/**
 * The text of a script of `file` that is `length` characters long, if only one text fits, and whether Node's own
 * loader compiled it.
 *
 * @param {string} file
 * @param {number | undefined} length
 */
function textOf(file, length) {
  const [first, ...others] = compiled.filter((each) => each.length === length && each.file === file)
  if (others.some(({ text }) => text !== first.text)) return undefined
  if (first) return { text: first.text + mapComment(String(first.name)), isNative: first.isNative }
  // Node's loader for ES modules cannot be watched, but mostly runs the file as it is.
  try {
    const text = readFileSync(file, 'utf8').replace(/^\uFEFF/, '')
    return text.length === length ? { text, isNative: true } : undefined
  } catch {
    return undefined
  }
}

/** Returns the files that were compiled since the last call, and lets go of their texts. */
const forget = () => compiled.splice(0).map(({ file }) => file)

module.exports = { compiled, forget, hooks, textOf, watch }
