import { loadAddon } from '../load.js'
import { guardingEvidence, named } from './actions.js'

/** @type {typeof import('../../index.js').requireImpactedTests} */
export const requireImpactedTests = (options) =>
  named('requireImpactedTests', (action) => {
    const pushes = Boolean(options?.before)
    const objection = (/** @type {string} */ command) => loadAddon().requireImpactedTests(command, options)
    return guardingEvidence(action, objection, { pushes })
  })
