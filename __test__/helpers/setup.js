// `init` and `doctor` read the user's own agent settings, so each test gives them a home of its own.
import { json } from './fee.js'
import { folder } from './sandbox.js'

/** Options for `cli` under which `home` is the user's folder. */
export const atHome = (home = folder()) => ({
  env: { HOME: home.root, CLAUDE_CONFIG_DIR: home.path('.claude'), CODEX_HOME: home.path('.codex') },
})

export const init = (project, ...flags) => json(project, ['init', ...flags], atHome())
