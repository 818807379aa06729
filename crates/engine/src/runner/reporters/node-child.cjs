// Loaded into the process of each test file, to see what `node --test` does not report: it counts a file
// that calls `process.exit(0)` as passed, whatever became of its tests.
const { writeFileSync, writeSync } = require('node:fs')
const { Writable } = require('node:stream')
const { isMainThread } = require('node:worker_threads')

// The runner loads this too, and so may the workers and processes that a test starts.
if (isMainThread && process.env.NODE_TEST_CONTEXT && !process.env.PROBITY_IMPACT_WATCHED) {
  process.env.PROBITY_IMPACT_WATCHED = '1'
  const { emit } = require('./events.cjs')
  const file = process.argv[1]
  // Reaches the reporter ahead of this file's tests, which name the module that declares them instead.
  writeSync(1, 'probity-impact: start\n')
  // The results travel on the standard output. Where a sandbox such as Codex's refuses to say what kind of socket
  // that is, Node makes it a bare stream that drops everything.
  for (const stream of [process.stdout, process.stderr]) {
    if (Object.getPrototypeOf(stream) !== Writable.prototype) continue
    // oxlint-disable-next-line no-underscore-dangle -- it is how a stream is given its destination
    stream._write = (chunk, _encoding, done) => {
      writeFileSync(stream.fd, chunk)
      done()
    }
  }

  let hasRunOut = false
  process.on('beforeExit', () => (hasRunOut = true))
  process.on('exit', () => {
    Error.stackTraceLimit = 10
    // @ts-expect-error Node's types leave out that this restores the default format.
    Error.prepareStackTrace = undefined
    const caller = /** @type {string} */ (new Error().stack).match(/at process\.exit .*\n(.*)/)?.[1] ?? ''
    const isForcedByRunner = caller.includes('node:internal/test_runner/')
    // @ts-expect-error Node's types leave out this list.
    if (!process.moduleLoadList.includes('NativeModule test')) emit('script', { file })
    if (!hasRunOut && !isForcedByRunner) emit('exited', { file })
  })
}
