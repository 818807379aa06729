import fs from 'node:fs'

const POLL_MS = 200

/**
 * Runs `action` while no other process holds the lock `file`. A dead holder's lock is taken over.
 *
 * @param {string} file
 * @param {() => void} action
 */
export function withLock(file, action) {
  // Linking publishes the lock and its holder's id in one step.
  const claim = `${file}.${process.pid}`
  fs.writeFileSync(claim, String(process.pid))
  while (failsWith('EEXIST', () => fs.linkSync(claim, file))) {
    failsWith('ENOENT', () => {
      const holder = Number(fs.readFileSync(file, 'utf8'))
      if (failsWith('ESRCH', () => process.kill(holder, 0))) fs.rmSync(file)
    })
    Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, POLL_MS)
  }
  fs.rmSync(claim)
  try {
    action()
  } finally {
    fs.rmSync(file, { force: true })
  }
}

/** @type {(code: string, attempt: () => unknown) => boolean} */
function failsWith(code, attempt) {
  try {
    attempt()
    return false
  } catch (error) {
    if (/** @type {NodeJS.ErrnoException} */ (error).code === code) return true
    throw error
  }
}
