import { loadAddon } from '../load.js'
import { blockedFor, mayCommit, PASS } from './actions.js'

const STATE_FOLDER = /(?<![\w.-])\.probity-impact(?![\w.-])/i
// Codex reports a moved file by its old path.
const MOVE_TARGET = /(?<=^\*\*\* Move to: ).*/m
const WRITE_REFUSED =
  'Nothing was written. .probity-impact/ holds the evidence of test runs. Leave it to `npx probity-impact run`.'

/** @type {typeof import('../../index.js').requireImpactedTests} */
export const requireImpactedTests = (options) =>
  function requireImpactedTests(action) {
    if (action.kind === 'write') {
      const paths = `${action.path}\n${MOVE_TARGET.exec(action.content) ?? ''}`
      return STATE_FOLDER.test(paths) ? blockedFor(WRITE_REFUSED) : PASS
    }
    const { command } = action
    const matters = STATE_FOLDER.test(command) || mayCommit(command, { pushes: Boolean(options?.before) })
    return matters ? blockedFor(loadAddon().requireImpactedTests(command, options)) : PASS
  }
