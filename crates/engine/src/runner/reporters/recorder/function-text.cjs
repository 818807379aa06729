// Notes the functions that are taken as text. A test that does so may depend on code that never runs.
const { caller } = require('./callers.cjs')
const { attempt } = require('./journal.cjs')
const { intercept, originals } = require('./patch.cjs')
const { note } = require('./work.cjs')

const { apply } = Reflect

/**
 * Watches `Function.prototype.toString` of one realm, and makes it show our proxies as what they stand for.
 *
 * @param {{ Function: FunctionConstructor }} [realm]
 */
function watch({ Function: { prototype } } = globalThis) {
  if (originals.has(prototype.toString)) return
  intercept(prototype, 'toString', {
    apply(original, self, args) {
      const text = /** @type {string} */ (apply(original, originals.get(self) ?? self, args))
      attempt(() => see(text))
      return text
    },
  })
}

/** @param {string} text */
function see(text) {
  if (text.endsWith('{ [native code] }')) return
  // Runners read the parameters of tests and fixtures, and keep their bodies to show them.
  if (caller()?.party !== 'runner') note('functionTexts', text)
}

module.exports = { watch }
