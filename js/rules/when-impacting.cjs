const { named, PASS } = require('./actions.cjs')
const { loadAddon, timed, unregister } = require('./together.cjs')

/** @type {typeof import('../../index.js').whenImpacting} */
function whenImpacting(watched, ...rules) {
  if (rules.length === 0 || rules.some((rule) => typeof rule !== 'function')) {
    throw new TypeError(
      "whenImpacting: pass the globs and then the rules, as in whenImpacting('src/**', enforceTdd())",
    )
  }
  // They may not apply to a commit, so another rule's block must not speak for them.
  rules.forEach(unregister)
  const options = /** @type {import('../types.js').ImpactOptions} */ (
    typeof watched === 'string' || Array.isArray(watched) ? { files: watched } : watched
  )

  /** @type {import('../../index.js').Rule} */
  async function applyRules(action, context) {
    /** @type {import('../../index.js').RuleResult} */
    let result = PASS
    for (const rule of rules) {
      result = await rule(action, context)
      // Probity reports a result that is off its contract.
      if (result?.kind !== 'pass') break
    }
    return result
  }

  return named('whenImpacting', async (action, context) => {
    if (action.kind === 'write') {
      const reaches = timed(applyRules, action, (clock) =>
        loadAddon().writeReaches(action.path, options, clock),
      )
      return reaches ? applyRules(action, context) : PASS
    }
    // Most commands pass the rules anyway, so the graph is only asked about one that does not.
    const outcome = applyRules(action, context)
    const passes = await Promise.resolve(outcome).then(
      (result) => result?.kind === 'pass',
      () => false,
    )
    const reaches = () =>
      timed(applyRules, action, (clock) => loadAddon().commandReaches(action.command, options, clock))
    return passes || reaches() ? outcome : PASS
  })
}

module.exports = { whenImpacting }
