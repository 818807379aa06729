// `init` and `doctor` read the user's own agent settings, so each test gives them a home of its own.
import { json } from './fee.js'
import { folder } from './sandbox.js'

/** Options for `cli` under which `home` is the user's folder. */
export const atHome = (home = folder()) => ({
  env: {
    HOME: home.root,
    CLAUDE_CONFIG_DIR: home.path('.claude'),
    CODEX_HOME: home.path('.codex'),
    COPILOT_HOME: home.path('.copilot'),
  },
})

export const init = (project, ...flags) => json(project, ['init', ...flags], atHome())

/** The shell line in the hook file that `init` wrote for `agent`. */
export function hookLine(project, agent, { isPowerShell = false } = {}) {
  const file = { 'claude-code': '.claude/settings.json', codex: '.codex/hooks.json' }[agent]
  const { hooks } = JSON.parse(project.read(file ?? '.github/hooks/probity.json'))
  const handler = hooks.PreToolUse?.[0].hooks[0] ?? hooks.preToolUse[0]
  return isPowerShell ? (handler.commandWindows ?? handler.powershell) : (handler.command ?? handler.bash)
}
