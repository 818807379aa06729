// What each agent sends and expects, and what Probity 1.10 can read of it. `actionOf` turns the one into the other.
import { createRequire } from 'node:module'

const require = createRequire(import.meta.url)
/** @type {typeof import('node:fs')} */
const fs = require('node:fs')
/** @type {typeof import('node:path')} */
const path = require('node:path')

/** @typedef {'claude-code' | 'codex' | 'github-copilot' | 'github-copilot-chat'} Agent */
/** @typedef {Record<string, any>} Fields JSON from an agent. */
/** @typedef {[tool: string, input: Fields]} Call */
/** @typedef {{ file: string, before: string, after: string, isEverywhere?: boolean }} Edit */

/**
 * For each agent, the calls that Probity reads as a command and as a write.
 *
 * @type {Record<Agent, { shell: string, write: (file: string, content: string) => Call }>}
 */
const READABLE = {
  'claude-code': { shell: 'Bash', write: (file, content) => ['Write', { file_path: file, content }] },
  codex: { shell: 'Bash', write: (_file, section) => ['apply_patch', { command: section }] },
  'github-copilot': {
    shell: 'bash',
    write: (file, content) => ['create', { path: file, file_text: content }],
  },
  'github-copilot-chat': {
    shell: 'run_in_terminal',
    write: (file, content) => ['create_file', { filePath: file, content }],
  },
}
export const AGENTS = /** @type {Agent[]} */ (Object.keys(READABLE))

const SHELL = /^(?:bash|powershell|run_in_terminal)$/i
/** Copilot CLI can also type into a shell that is already running. */
const RUNNING_SHELL = /^write_(?:bash|powershell)$/
const COPILOT_EDITOR = /^(?:create|write|edit|str_replace_editor)$/i
const VS_CODE_TOOL = /^(?:run_in_terminal|create_file|(?:multi_)?replace_string_in_file)$/
const PATCH_SECTION = /^(?=\*\*\* (?:Add|Update|Delete) File: )/m
/** A call is among the last things that Codex logs before it runs the hook. */
const TRANSCRIPT_TAIL_BYTES = 1 << 18

/**
 * The pending action in a hook's payload.
 *
 * @param {Fields} payload
 * @param {Agent} named The agent that the hook was written for.
 */
export function actionOf(payload, named) {
  const tool = payload?.toolName ?? payload?.tool_name
  if (typeof tool !== 'string') throw new Error('the payload names no tool')
  const input = inputOf(payload.toolArgs ?? payload.tool_input)
  const agent = senderOf(payload, tool, input, named)
  const workdir =
    agent === 'codex' && SHELL.test(tool) ? (input.workdir ?? loggedWorkdir(payload)) : undefined
  const folder = path.resolve(payload.cwd || '.', workdir || '.')
  const command = commandIn(tool, input)

  /** @type {(call: Call) => Fields} */
  const payloadFor = ([name, fields]) =>
    agent === 'github-copilot'
      ? {
          sessionId: payload.session_id,
          ...payload,
          cwd: folder,
          toolName: name,
          toolArgs: JSON.stringify(fields),
        }
      : { ...payload, cwd: folder, tool_name: name, tool_input: fields }
  return {
    agent,
    /** Where the action happens. */
    folder,
    command,
    /** What to ask Probity: one payload, or one for each file. `prefix` goes in front of a command. */
    payloads(prefix = '') {
      /** @type {Call[]} */
      const calls =
        command === undefined
          ? otherCalls(agent, tool, input, folder)
          : [[READABLE[agent].shell, { ...input, command: prefix + command }]]
      return calls.map(payloadFor)
    },
  }
}

/**
 * Copilot CLI gives a tool's arguments as an object, as JSON in a string, or as the bare text of a patch.
 *
 * @param {Fields | string | undefined} given
 * @returns {Fields}
 */
function inputOf(given) {
  if (typeof given !== 'string') return given ?? {}
  return given.trimStart().startsWith('{') ? JSON.parse(given) : { input: given }
}

/**
 * Copilot CLI and VS Code share their hook files, and also run the hooks of Claude Code.
 *
 * @type {(payload: Fields, tool: string, input: Fields, named: Agent) => Agent}
 */
function senderOf(payload, tool, input, named) {
  if ('toolName' in payload) return 'github-copilot'
  if (named === 'codex') return named
  if (VS_CODE_TOOL.test(tool) || (tool === 'apply_patch' && 'transcript_path' in payload))
    return 'github-copilot-chat'
  const hasCopilotsNames = COPILOT_EDITOR.test(tool) && ('path' in input || 'input' in input)
  if (hasCopilotsNames || ('timestamp' in payload && !('transcript_path' in payload))) return 'github-copilot'
  return named === 'claude-code' ? named : 'github-copilot-chat'
}

/** @type {(tool: string, input: Fields) => string | undefined} */
function commandIn(tool, input) {
  if (RUNNING_SHELL.test(tool)) return String(input.input ?? '').replaceAll('{enter}', '\n')
  if (!SHELL.test(tool)) return undefined
  if (Array.isArray(input.command)) return input.command.map(quoted).join(' ')
  if (typeof input.command !== 'string') throw new Error(`the payload for ${tool} has no command`)
  return input.command
}

/** @param {string} word */
export const quoted = (word) => (/^[\w./-]+$/.test(word) ? word : `'${word.replaceAll("'", `'\\''`)}'`)

/**
 * A call that is no command, as calls that Probity reads. One that it reads already, or that writes nothing, is kept.
 *
 * @type {(agent: Agent, tool: string, input: Fields, folder: string) => Call[]}
 */
function otherCalls(agent, tool, input, folder) {
  const { write } = READABLE[agent]
  const patch = input.input ?? input.patch ?? input.command
  if (/^(?:apply_patch|edit|write)$/i.test(tool) && typeof patch === 'string' && PATCH_SECTION.test(patch)) {
    // Probity gives rules each file's section of a Codex patch, and so do we for the others.
    if (agent === 'codex') return [write('', patch)]
    const sections = patch.split(PATCH_SECTION).filter((section) => PATCH_SECTION.test(section))
    return sections.map((section) => write(section.replace(/^.*?: (.*)[^]*/, '$1').trim(), section))
  }
  if (agent === 'github-copilot' && COPILOT_EDITOR.test(tool)) {
    if ('file_text' in input) return [['create', input]]
    if ('old_str' in input) return [['edit', { new_str: '', ...input }]]
  }
  const edits = editsIn(tool, input)
  return edits ? [...edited(edits, folder)].map(([file, content]) => write(file, content)) : [[tool, input]]
}

/** @type {(edit: Fields) => Edit} */
const ofVsCode = (edit) => ({ file: edit.filePath, before: edit.oldString, after: edit.newString })

/** @type {(tool: string, input: Fields) => Edit[] | undefined} */
function editsIn(tool, input) {
  /** @type {(edit: Fields) => Edit} */
  const ofClaude = (edit) => ({
    file: input.file_path,
    before: edit.old_string,
    after: edit.new_string,
    isEverywhere: edit.replace_all,
  })
  if (tool === 'MultiEdit') return input.edits.map(ofClaude)
  if (tool === 'multi_replace_string_in_file') return input.replacements.map(ofVsCode)
  // Replacing nothing is how Claude Code's Edit creates a file.
  return tool === 'Edit' && input.old_string === '' ? [ofClaude(input)] : undefined
}

/**
 * The content of each file after `edits`, with the line ends that Probity gives for a single edit.
 *
 * @type {(edits: Edit[], folder: string) => Map<string, string>}
 */
function edited(edits, folder) {
  const contents = new Map()
  for (const edit of edits) {
    const file = path.resolve(folder, edit.file)
    const current = contents.get(file) ?? (fs.existsSync(file) ? fs.readFileSync(file, 'utf8') : '')
    const [text, before, after] = [current, edit.before, edit.after].map((it) => it.replaceAll('\r\n', '\n'))
    if (!text.includes(before)) throw new Error(`${file} does not hold the text to replace. Read it again`)
    contents.set(
      file,
      text[edit.isEverywhere ? 'replaceAll' : 'replace'](before, () => after),
    )
  }
  return contents
}

/**
 * The folder that Codex was asked to run a command in. Older versions leave it out of the payload.
 *
 * @param {Fields} payload
 * @returns {string | undefined}
 */
function loggedWorkdir({ transcript_path: transcript, tool_use_id: id, cwd }) {
  if (!id || !transcript) return undefined
  try {
    const descriptor = fs.openSync(transcript, 'r')
    const tail = Buffer.allocUnsafe(TRANSCRIPT_TAIL_BYTES)
    const start = Math.max(0, fs.fstatSync(descriptor).size - tail.length)
    const lines = tail.toString('utf8', 0, fs.readSync(descriptor, tail, 0, tail.length, start)).split('\n')
    const call = lines.findLast((line) => line.includes(`"call_id":"${id}"`) && line.includes('"arguments"'))
    const workdir = call && JSON.parse(JSON.parse(call).payload.arguments).workdir
    // The hook starts in the session's folder. A payload that names another has followed the relative path already.
    return workdir && (path.isAbsolute(workdir) || cwd === process.cwd()) ? workdir : undefined
  } catch {
    // A session need not keep a transcript.
    return undefined
  }
}

/**
 * The reason in a block of Probity's, for any agent.
 *
 * @param {string} decision
 * @returns {string}
 */
export function reasonIn(decision) {
  const fields = JSON.parse(decision)
  return fields.reason ?? (fields.hookSpecificOutput ?? fields).permissionDecisionReason
}

/**
 * What a hook that was written for `agent` prints to block the action.
 *
 * @type {(agent: Agent, reason: string) => string}
 */
export function denial(agent, reason) {
  const denied = { permissionDecision: 'deny', permissionDecisionReason: reason }
  const nested = { hookSpecificOutput: { hookEventName: 'PreToolUse', ...denied } }
  if (agent === 'codex') return JSON.stringify({ decision: 'block', reason })
  // Either Copilot may be reading, and each looks in a place of its own.
  return JSON.stringify(agent === 'claude-code' ? nested : { ...denied, ...nested })
}
