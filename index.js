// Every hook call imports this file in a new process. So it loads neither the addon nor a rule until that is used.
import { loadAddon, loader } from './js/load.js'

/** @typedef {typeof import('./index.js')} Library */

/** @type {Library['open']} */
export function open(options) {
  return new (loadAddon().Project)(options)
}

/** @type {Library['impacted']} */
export const impacted = (files, depth, options) => open(options).impacted(files, depth)

/**
 * The rules are CommonJS, since a factory cannot wait for an `import`. So they cannot import the loader either.
 *
 * @param {string} name
 */
function rulesIn(name) {
  const fromJsFolder = loader()
  fromJsFolder('./rules/together.cjs').connect(loadAddon)
  return fromJsFolder(`./rules/${name}.cjs`)
}

/** @type {() => typeof import('./js/rules/evidence.cjs')} */
const evidence = () => rulesIn('evidence')
/** @type {() => typeof import('./js/rules/writes.cjs')} */
const writes = () => rulesIn('writes')
/** @type {() => typeof import('./js/rules/when-impacting.cjs')} */
const wrapper = () => rulesIn('when-impacting')
/** @type {() => typeof import('./js/rules/enforce-tdd-with-impact.cjs')} */
const tdd = () => rulesIn('enforce-tdd-with-impact')

/** @type {Library['requireImpactedTests']} */
export const requireImpactedTests = (options) => evidence().requireImpactedTests(options)
/** @type {Library['requireFailFirst']} */
export const requireFailFirst = (options) => evidence().requireFailFirst(options)
/** @type {Library['requireTestedChanges']} */
export const requireTestedChanges = (options) => evidence().requireTestedChanges(options)
/** @type {Library['forbidPlaceholderTests']} */
export const forbidPlaceholderTests = (options) => writes().forbidPlaceholderTests(options)
/** @type {Library['enforceLayers']} */
export const enforceLayers = (options) => writes().enforceLayers(options)
/** @type {Library['requireSiblingTest']} */
export const requireSiblingTest = (options) => writes().requireSiblingTest(options)
/** @type {Library['limitFileLines']} */
export const limitFileLines = (options) => writes().limitFileLines(options)
/** @type {Library['whenImpacting']} */
export const whenImpacting = (watched, ...rules) => wrapper().whenImpacting(watched, ...rules)
/** @type {Library['enforceTddWithImpact']} */
export const enforceTddWithImpact = (options) => tdd().enforceTddWithImpact(options)
