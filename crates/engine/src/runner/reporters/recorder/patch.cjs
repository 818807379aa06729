// Watches calls of functions that belong to Node or a runner. A proxy keeps the name, the length and the
// properties of the function that it stands for.
const { attempt } = require('./journal.cjs')

const { apply, defineProperty, getOwnPropertyDescriptor } = Reflect

/**
 * The function that each of our proxies stands for.
 *
 * @type {WeakMap<object, Function>}
 */
const originals = new WeakMap()

/**
 * Replaces the function `owner[name]`, if there is one, with a proxy that has these traps.
 *
 * @param {any} owner
 * @param {string} name
 * @param {ProxyHandler<any>} traps
 */
function intercept(owner, name, traps) {
  const original = owner?.[name]
  if (typeof original !== 'function') return
  const value = new Proxy(original, traps)
  originals.set(value, originals.get(original) ?? original)
  const enumerable = getOwnPropertyDescriptor(owner, name)?.enumerable ?? false
  if (!defineProperty(owner, name, { value, enumerable, configurable: true, writable: true }))
    throw new Error(`${name} cannot be replaced`)
}

/**
 * Calls `listener` ahead of each call of `owner[name]`. It may change the arguments in place.
 *
 * @param {any} owner
 * @param {string} name
 * @param {(args: any[], self: any) => unknown} listener
 */
function before(owner, name, listener) {
  intercept(owner, name, {
    apply(original, self, args) {
      attempt(() => listener(args, self))
      return apply(original, self, args)
    },
  })
}

/**
 * Calls `listener` after each call of `owner[name]` that returns.
 *
 * @param {any} owner
 * @param {string} name
 * @param {(result: any, args: any[], self: any) => unknown} listener
 */
function after(owner, name, listener) {
  intercept(owner, name, {
    apply(original, self, args) {
      const result = apply(original, self, args)
      attempt(() => listener(result, args, self))
      return result
    },
  })
}

/**
 * Like `after`, but waits for the result if it is a promise.
 *
 * @param {any} owner
 * @param {string} name
 * @param {(result: any) => unknown} listener
 */
function afterSettling(owner, name, listener) {
  after(owner, name, (result) => {
    if (typeof result?.then !== 'function') return listener(result)
    return result.then(
      (/** @type {unknown} */ value) => attempt(() => listener(value)),
      () => {},
    )
  })
}

/**
 * Calls `listener` with each value that is assigned to `owner[name]`.
 *
 * @param {any} owner
 * @param {string} name
 * @param {(value: any) => unknown} listener
 */
function onAssignment(owner, name, listener) {
  let value = owner[name]
  /** @param {unknown} next */
  const set = (next) => {
    value = next
    attempt(() => listener(next))
  }
  defineProperty(owner, name, { get: () => value, set, enumerable: true, configurable: true })
}

module.exports = { after, afterSettling, before, intercept, onAssignment, originals }
