import { loadAddon } from '../load.js'
import { guardingEvidence, named } from './actions.js'

/** @type {typeof import('../../index.js').requireFailFirst} */
export const requireFailFirst = (options) =>
  named('requireFailFirst', (action) =>
    guardingEvidence(action, (command) => loadAddon().requireFailFirst(command, options)),
  )
