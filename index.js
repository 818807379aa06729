// Every hook call imports this file in a new process: keep its imports few, and its top level free of work.
import { loadAddon } from './js/load.js'

/** @type {typeof import('./index.js').open} */
export const open = (options) => new (loadAddon().Project)(options)

/** @type {typeof import('./index.js').impacted} */
export const impacted = (files, depth, options) => open(options).impacted(files, depth)
