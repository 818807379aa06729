// The real agents: how to start each against a scripted model and nothing else, and how it words a tool call.
import fs from 'node:fs'
import path from 'node:path'
import readline from 'node:readline'

import { CACHE, provision } from '../../scripts/tools/index.js'
import { Sandbox } from '../helpers/sandbox.js'
import { serveModel } from './model.js'

const PATIENCE_MS = 300_000

const patchAdding = (file, content) =>
  `*** Begin Patch\n*** Add File: ${file}\n${content.replace(/^(?=[^])/gm, '+')}*** End Patch\n`

/** A home folder. Codex sets up no sandbox for one in the temp folder, so it lies beside the tools. */
function newHome(t) {
  const home = Object.assign(new Sandbox(), {
    root: fs.realpathSync(fs.mkdtempSync(path.join(CACHE, 'home-'))),
  })
  t.after(() => fs.rmSync(home.root, { recursive: true, force: true }))
  const PATH = process.env.PATH
  return home.write({
    '.gitconfig': '[user]\nname = test\nemail = test@example.invalid\n',
    '.npmrc': 'offline=true\nupdate-notifier=false\naudit=false\nfund=false\n',
    // A login shell starts with the system's PATH.
    '.profile': `PATH='${PATH}'\n`,
  })
}

const CLAUDE_CODE = {
  agent: 'claude-code',
  tool: 'claudeCode',
  command: (command) => ({ name: 'Bash', input: { command } }),
  write: (file, content) => ({ name: 'Write', input: { file_path: file, content } }),
  launch: ({ url }) => ({
    args: ['claude', '--print', 'Go on.', '--allowedTools', 'Bash,Write,Edit'],
    env: {
      ANTHROPIC_BASE_URL: url,
      ANTHROPIC_API_KEY: 'none',
      CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC: '1',
      CLAUDE_CODE_DISABLE_OFFICIAL_MARKETPLACE_AUTOINSTALL: '1',
      DISABLE_AUTOUPDATER: '1',
      DISABLE_TELEMETRY: '1',
    },
  }),
}

const CODEX = {
  agent: 'codex',
  tool: 'codex',
  command: (cmd, workdir) => ({ name: 'exec_command', input: { cmd, workdir, yield_time_ms: 30_000 } }),
  write: (file, content) => ({ name: 'apply_patch', input: patchAdding(file, content) }),
  async launch({ url, home, project, isTrusted = true }) {
    const settings = `model = "gpt-5.5"
model_provider = "scripted"
sandbox_mode = "workspace-write"
check_for_update_on_startup = false
web_search = "disabled"
analytics.enabled = false
feedback.enabled = false
features = { apps = false, plugins = false, remote_plugin = false, daemon_auto_start = false, daemon_updates = false }
model_providers.scripted = { name = "scripted", base_url = "${url}/v1" }
projects.${JSON.stringify(project.root)}.trust_level = "trusted"
`
    // The sandbox keeps .git read-only, so a user has to allow these once. All else stays inside it.
    const rule = 'prefix_rule(pattern = ["git", ["add", "commit"]], decision = "allow")\n'
    home.write({ '.codex/config.toml': settings, '.codex/rules/default.rules': rule })
    if (isTrusted) {
      const { key, currentHash } = await codexHook(home, project)
      const trust = `hooks.state.${JSON.stringify(key)}.trusted_hash = "${currentHash}"\n`
      home.write({ '.codex/config.toml': settings + trust })
    }
    return { args: ['codex', 'exec', 'Go on.'] }
  },
}

const copilot = (settings) => ({
  agent: 'github-copilot',
  tool: 'copilot',
  command: (command) => ({ name: 'bash', input: { command, description: 'A step', initial_wait: 240 } }),
  write: (file, content) => ({ name: 'create', input: { path: file, file_text: content } }),
  launch: ({ url }) => ({
    args: ['copilot', '--prompt', 'Go on.'],
    env: {
      COPILOT_OFFLINE: 'true',
      COPILOT_AUTO_UPDATE: 'false',
      COPILOT_ALLOW_ALL: 'true',
      COPILOT_PROVIDER_BASE_URL: `${url}/v1`,
      ...settings,
    },
  }),
})
const COPILOT = copilot({ COPILOT_MODEL: 'scripted' })
/** Under this model's name, Copilot CLI writes with patches. */
const COPILOT_WITH_PATCHES = {
  ...copilot({ COPILOT_MODEL: 'gpt-5.4', COPILOT_PROVIDER_WIRE_API: 'responses' }),
  write: CODEX.write,
}

/** `agent` is the name that `init` is given. */
export const PROGRAMS = {
  'Claude Code': CLAUDE_CODE,
  Codex: CODEX,
  'Copilot CLI': COPILOT,
  'Copilot CLI with patches': COPILOT_WITH_PATCHES,
  "Copilot CLI under Claude Code's hook": { ...COPILOT, agent: 'claude-code' },
  "Copilot CLI with patches under Claude Code's hook": { ...COPILOT_WITH_PATCHES, agent: 'claude-code' },
}

/** Starts a program of `tool` with no variable of ours but the PATH. */
function start(tool, [program, ...args], { folder, home, env, stdin = 'ignore' }) {
  const cleared = Object.fromEntries(Object.keys(process.env).map((name) => [name, undefined]))
  return folder.start(path.join(provision(tool).bin, program), args, {
    env: { ...cleared, PATH: process.env.PATH, HOME: home.root, ...env },
    stdio: [stdin, 'pipe', 'pipe'],
    timeout: PATIENCE_MS,
  })
}

/** What Codex's `/hooks` shows of the project's hook. */
async function codexHook(home, project) {
  const { child, ended } = start('codex', ['codex', 'app-server'], { folder: project, home, stdin: 'pipe' })
  const requests = [
    { id: 1, method: 'initialize', params: { clientInfo: { name: 'test', version: '1' } } },
    { method: 'initialized' },
    { id: 2, method: 'hooks/list', params: { cwds: [project.root] } },
  ]
  for (const request of requests) child.stdin.write(`${JSON.stringify(request)}\n`)
  readline.createInterface(child.stdout).on('line', (line) => JSON.parse(line).id === 2 && child.stdin.end())
  const { stdout } = await ended
  const replies = stdout
    .trim()
    .split('\n')
    .map((line) => JSON.parse(line))
  return replies.find(({ id }) => id === 2).result.data[0].hooks[0]
}

/**
 * Has `program` make the calls that the generator `script` yields, and returns the home folder that it used.
 * It starts in `folder`, which is a work tree of `project`.
 */
export async function drive(t, program, script, { project, folder = project, ...options }) {
  const [home, model] = [newHome(t), await serveModel(script)]
  let output = ''
  try {
    const { args, env } = await program.launch({ url: model.url, home, project, ...options })
    const { stdout, stderr } = await start(program.tool, args, { folder, home, env }).ended
    output = stdout + stderr
  } finally {
    model.close(output)
  }
  return home
}
