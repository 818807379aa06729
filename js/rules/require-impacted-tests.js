import { loadAddon } from '../load.js'
import { guardingEvidence } from './actions.js'

/** @type {typeof import('../../index.js').requireImpactedTests} */
export const requireImpactedTests = (options) =>
  function requireImpactedTests(action) {
    const pushes = Boolean(options?.before)
    return guardingEvidence(action, (command) => loadAddon().requireImpactedTests(command, options), {
      pushes,
    })
  }
