// Drives the real `probity` command as each coding agent does. Tests that use this need the tool `probity`.
import path from 'node:path'

import { provision } from '../../scripts/tools/index.js'
import { installPackage } from './install.js'
import { fixture, folder, succeeded } from './sandbox.js'

const LOCAL_AI = `async () => ({ kind: 'pass', reason: 'local validator' })`

const inJson = (text) => JSON.stringify(text).slice(1, -1)
const withInput = (payload, input) => ({ ...payload, tool_input: input })
const withCommand = (payload, command) => withInput(payload, { command })
const addFilePatch = (file, content) =>
  `*** Begin Patch\n*** Add File: ${file}\n${content.replace(/^(?=[^])/gm, '+').trimEnd()}\n*** End Patch\n`

/** Per agent: where it keeps each sample log, and how it words an action. */
const DIALECTS = {
  'claude-code': {
    logs: { 'transcript.jsonl': 'transcript.jsonl' },
    command: withCommand,
    write: (payload, file, content) => withInput(payload, { file_path: file, content }),
  },
  codex: {
    logs: { 'transcript.jsonl': 'transcript.jsonl' },
    command: withCommand,
    write: (payload, file, content) =>
      withCommand(payload, addFilePatch(path.relative(payload.cwd, file), content)),
  },
  'github-copilot': {
    logs: { 'transcript.jsonl': 'session-state/demo/events.jsonl' },
    command: (payload, command) => ({ ...payload, toolArgs: JSON.stringify({ command }) }),
    write: (payload, file, content) => ({
      ...payload,
      toolArgs: JSON.stringify({ path: file, file_text: content }),
    }),
  },
  'github-copilot-chat': {
    logs: {
      'transcript.jsonl': 'GitHub.copilot-chat/transcripts/demo.jsonl',
      'chat-session.jsonl': 'chatSessions/demo.jsonl',
    },
    command: withCommand,
    write: (payload, file, content) => withInput(payload, { filePath: file, content }),
  },
}

export const AGENTS = Object.keys(DIALECTS)

/**
 * The text of a `probity.config.ts`, from pieces of source. Its validator is always the local function `ai`, so
 * no test can reach a model.
 */
export const probityConfig = ({ preamble = '', rules, ai = LOCAL_AI }) => `
import { defineConfig } from '@nizos/probity'
${preamble}

export default defineConfig({ ai: { reason: ${ai} }, rules: [${rules}] })
`

/** Gives the sandbox this package, Probity and a config. `options` go to `probityConfig` and `installPackage`. */
export function installProbity(sandbox, options) {
  return installPackage(sandbox, options)
    .symlink(
      'node_modules/@nizos/probity',
      path.join(provision('probity').folder, 'node_modules/@nizos/probity'),
    )
    .symlink('node_modules/.bin/probity', '../@nizos/probity/dist/bin.js')
    .write({ 'probity.config.ts': probityConfig(options) })
}

/**
 * Probity's decision on `{ command }` or `{ write, content }`: `{ allowed: true }`, or `{ allowed: false, reason }`.
 * `cwd` is the agent's folder, relative to the root. `line` is a hook's own shell line for starting Probity.
 */
export function askProbity(sandbox, action, { agent = 'claude-code', cwd = '.', env, line } = {}) {
  const dialect = DIALECTS[agent]
  const home = folder()
  const input = (name, root) =>
    fixture(`hook-inputs/${agent}/${name}`)
      .replaceAll('{{ROOT}}', inJson(root))
      .replaceAll('{{TRANSCRIPT}}', inJson(home.path(dialect.logs['transcript.jsonl'])))
  for (const [name, place] of Object.entries(dialect.logs)) home.write({ [place]: input(name, sandbox.root) })

  const template = (name) => JSON.parse(input(name, sandbox.path(cwd)))
  const payload = action.write
    ? dialect.write(template('payload-write.json'), sandbox.path(action.write), action.content ?? '\n')
    : dialect.command(template('payload.json'), action.command)
  const options = { cwd, input: JSON.stringify(payload), env: { COPILOT_HOME: home.root, ...env } }
  const { stdout } = succeeded(
    line
      ? sandbox.run('sh', ['-c', line], options)
      : sandbox.run(sandbox.path('node_modules/.bin/probity'), ['--agent', agent], options),
  )

  if (stdout === '') return { allowed: true }
  const decision = JSON.parse(stdout)
  return {
    allowed: false,
    reason: decision.reason ?? (decision.hookSpecificOutput ?? decision).permissionDecisionReason,
  }
}
