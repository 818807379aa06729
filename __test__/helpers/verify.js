// What the tests of `verify` and of the rules for writes share.
import assert from 'node:assert/strict'

export const REAL = `import { total } from './cart.js'\ntest('adds up', () => {\n  expect(total([1])).toBe(1)\n})\n`
export const hollow = (name) => `test('${name}', () => {\n  expect(true).toBe(true)\n})\n`
export const lines = (number) => 'export {}\n'.repeat(number)
export const LAYERS = ['src/domain', { name: 'app', files: ['src/app'] }, 'src/ui']

/** The result of `verify --json`, whose exit code must agree with it. */
export function verify(sandbox, args = [], options = {}) {
  const { status, stdout, stderr } = sandbox.cli(['verify', '--json', ...args], options)
  assert.notEqual(status, 2, stderr)
  const result = JSON.parse(stdout)
  assert.equal(status, result.findings.some(({ severity }) => severity === 'error') ? 1 : 0)
  return result
}

/** Each finding as `check path:line`, then its test and whether it is only a notice. */
export const found = (...args) =>
  verify(...args).findings.map(({ check, severity, path, line, test }) =>
    [check, `${path}:${line}`, test, severity === 'notice' && '(notice)'].filter(Boolean).join(' '),
  )
