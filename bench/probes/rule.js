// What a rule adds to a hook call: importing the package, loading the addon and judging one action.
const { rule, options, action } = JSON.parse(process.argv[2])
const start = performance.now()
const library = /** @type {Record<string, Function>} */ (await import('../../index.js'))
const result = await library[rule](options)(action)
const ms = performance.now() - start
console.log(JSON.stringify({ ms, result }))
