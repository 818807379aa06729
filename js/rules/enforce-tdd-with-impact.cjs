const { named, PASS } = require('./actions.cjs')
const { loadAddon, timed } = require('./together.cjs')

// In a variable, so that neither a bundler nor the type checker needs the optional peer.
const PROBITY = '@nizos/probity'

/** @type {typeof import('../../index.js').enforceTddWithImpact} */
const enforceTddWithImpact = ({ root, instructions, ...options } = {}) =>
  named('enforceTddWithImpact', async (action, context) => {
    if (action.kind !== 'write') return PASS
    const { enforceTdd } = await import(PROBITY)
    /** @param {string} defaults */
    const withImpact = (defaults) => {
      const rules = typeof instructions === 'function' ? instructions(defaults) : (instructions ?? defaults)
      return `${rules}\n\n## Tests that reach this file\n\n${briefing(action, root)}`
    }
    // Probity reads the instructions once, when the rule is made.
    return enforceTdd({ ...options, instructions: withImpact })(action, context)
  })

/**
 * The list only informs the validator, so failing to make it must not stop the write that would fix the cause.
 *
 * @param {import('../../index.js').Action & { kind: 'write' }} action
 * @param {string | undefined} root
 */
function briefing(action, root) {
  try {
    return timed(briefing, action, (clock) => loadAddon().briefing(action.path, root, clock))
  } catch (error) {
    return `They could not be found: ${/** @type {Error} */ (error).message}`
  }
}

module.exports = { enforceTddWithImpact }
