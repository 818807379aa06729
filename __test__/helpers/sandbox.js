// Temporary projects, removed when the test file ends.
import assert from 'node:assert/strict'
import { spawn, spawnSync } from 'node:child_process'
import { once } from 'node:events'
import fs from 'node:fs'
import os from 'node:os'
import path from 'node:path'
import { text } from 'node:stream/consumers'
import { fileURLToPath } from 'node:url'

import { open } from '../../index.js'

/** The absolute path of a file of this checkout. */
export const inCheckout = (...parts) => path.join(fileURLToPath(new URL('../..', import.meta.url)), ...parts)

/** The text of a file under `fixtures/`. */
export const fixture = (name) => fs.readFileSync(inCheckout('fixtures', name), 'utf8')

const TEMP = fs.realpathSync(fs.mkdtempSync(path.join(os.tmpdir(), 'probity-impact-test-')))
// Tests that give up root must still reach their files.
fs.chmodSync(TEMP, 0o755)
process.on('exit', () => fs.rmSync(TEMP, { recursive: true, force: true }))

// Nothing that a test starts may see the developer's git settings, or a surrounding git hook.
for (const name of Object.keys(process.env)) {
  if (/^(GIT_|FORCE_COLOR$)/.test(name)) delete process.env[name]
}
const gitSettings = path.join(TEMP, 'gitconfig')
fs.writeFileSync(
  gitSettings,
  '[user]\nname = test\nemail = test@example.invalid\n[init]\ndefaultBranch = main\n',
)
Object.assign(process.env, { GIT_CONFIG_GLOBAL: gitSettings, GIT_CONFIG_NOSYSTEM: '1' })

let made = 0

export class Sandbox {
  root = path.join(TEMP, String(made++))

  constructor() {
    fs.mkdirSync(this.root)
  }

  path(...parts) {
    return path.resolve(this.root, ...parts)
  }

  read(name) {
    return fs.readFileSync(this.path(name), 'utf8')
  }

  /** Writes text and buffers as they are, anything else as JSON. `null` deletes. */
  write(files) {
    for (const [name, content] of Object.entries(files)) {
      const file = this.path(name)
      if (content === null) {
        fs.rmSync(file, { recursive: true })
      } else {
        fs.mkdirSync(path.dirname(file), { recursive: true })
        const isRaw = typeof content === 'string' || Buffer.isBuffer(content)
        fs.writeFileSync(file, isRaw ? content : JSON.stringify(content))
      }
    }
    return this
  }

  symlink(name, target) {
    fs.mkdirSync(path.dirname(this.path(name)), { recursive: true })
    fs.symlinkSync(target, this.path(name))
    return this
  }

  /** Runs a program to its end, whatever its status. `cwd` is relative to the root; `env` adds variables. */
  run(program, args, options = {}) {
    const settings = { encoding: 'utf8', maxBuffer: Infinity, ...this.#spawnOptions(options) }
    const { error, status, signal, stdout, stderr } = spawnSync(program, args, settings)
    if (error) throw error
    return { status, signal, stdout, stderr }
  }

  /** Starts a program without waiting. `ended` resolves to what `run` returns. */
  start(program, args, options = {}) {
    const child = spawn(program, args, this.#spawnOptions(options))
    const ended = Promise.all([once(child, 'close'), text(child.stdout), text(child.stderr)]).then(
      ([[status, signal], stdout, stderr]) => ({ status, signal, stdout, stderr }),
    )
    return { child, ended }
  }

  /** The trimmed output of a program that must succeed. */
  exec(program, ...args) {
    return succeeded(this.run(program, args)).stdout.trim()
  }

  git(...args) {
    return this.exec('git', ...args)
  }

  /** Writes `files`, then commits everything. */
  commit(files = {}, message = 'Change') {
    this.write(files).git('add', '--all')
    this.git('commit', '--quiet', '--allow-empty', '--message', message)
    return this
  }

  /** Runs `probity-impact`. */
  cli(args, options) {
    return this.run(process.execPath, [inCheckout('js/bin.js'), ...args], options)
  }

  /** Opens the project in this process. */
  open(options) {
    return open({ root: this.root, ...options })
  }

  /** Calls `action(library, input)` in a new process and resolves to its result. It cannot use outer variables. */
  async inNewProcess(action, input, options) {
    const program = `import * as library from ${JSON.stringify(new URL('../../index.js', import.meta.url))}
      console.log(JSON.stringify(await (${action})(library, ${JSON.stringify(input)})))`
    const { ended } = this.start(process.execPath, ['--input-type=module', '--eval', program], options)
    return JSON.parse(succeeded(await ended).stdout)
  }

  #spawnOptions({ cwd = '.', env, ...rest }) {
    // With this test run's context, a nested `node --test` would report to its grandparent.
    return { cwd: this.path(cwd), env: { ...process.env, NODE_TEST_CONTEXT: undefined, ...env }, ...rest }
  }
}

/** Asserts that a program exited with 0, and passes its result on. */
export function succeeded(result) {
  assert.equal(result.signal ?? result.status, 0, result.stdout + result.stderr)
  return result
}

/** A plain folder that holds `files`. */
export const folder = (files = {}) => new Sandbox().write(files)

/** A git repository with `files` committed. */
export function repo(files = {}, sandbox = new Sandbox()) {
  sandbox.git('init', '--quiet')
  sandbox.write({ '.git/info/exclude': 'node_modules\n' })
  return sandbox.commit(files)
}

/** A git repository of a project in `fixtures/projects/`, with `files` added. */
export function sample(name, files = {}) {
  const sandbox = new Sandbox()
  fs.cpSync(inCheckout('fixtures/projects', name), sandbox.root, { recursive: true })
  return repo(files, sandbox)
}
