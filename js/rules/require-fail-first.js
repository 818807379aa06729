import { loadAddon } from '../load.js'
import { guardingEvidence } from './actions.js'

/** @type {typeof import('../../index.js').requireFailFirst} */
export const requireFailFirst = (options) =>
  function requireFailFirst(action) {
    return guardingEvidence(action, (command) => loadAddon().requireFailFirst(command, options))
  }
