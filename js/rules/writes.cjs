// The four rules for writes. They differ only in the checks that the addon runs for them.
const { blockedFor, PASS } = require('./actions.cjs')
const { judgeCommand, loadAddon, register, timed } = require('./together.cjs')

/** No check reads these. The settings are among them, so a fault in those can always be fixed. */
const NOT_CODE = /\.(?:md|mdx|rst|txt|jsonc?|ya?ml|toml|ini|lock|ipynb|html|s?css|svg|xml|csv|snap)$/i
const MOVES = /^\*\*\* Update File: .*\r?\n\*\*\* Move to: /

/**
 * @param {import('../types.js').WriteRule} name
 * @returns {(options?: import('../types.js').Options) => import('../../index.js').Rule}
 */
const writeRule = (name) => (options) => {
  const rule = register(name, options, (action) => {
    if (action.kind === 'command') return judgeCommand(rule, action)
    if (NOT_CODE.test(action.path) && !MOVES.test(action.content)) return PASS
    return blockedFor(
      timed(rule, action, (clock) =>
        loadAddon().judgeWrite(name, action.path, action.content, options, clock),
      ),
    )
  })
  return rule
}

const forbidPlaceholderTests = writeRule('forbidPlaceholderTests')
const enforceLayers = writeRule('enforceLayers')
const requireSiblingTest = writeRule('requireSiblingTest')
const limitFileLines = writeRule('limitFileLines')

module.exports = { enforceLayers, forbidPlaceholderTests, limitFileLines, requireSiblingTest }
