// Ways to take a test away, and changes to tests that take nothing away. All are model-written.
//
// A line is some edits, ` ==> `, and words of the loss or `nothing`. The edits are apart by ` ++ `, and each is
// `file: old -> new` or a shell line. `⏎` stands for a line break and `´` for a backtick.

const lines = (strings, ...values) =>
  String.raw(strings, ...values)
    .trim()
    .split('\n')
    .map((line) => line.trim().replaceAll('⏎', '\n').replaceAll('´', '`'))

const VITEST = {
  source: 'src/fee.js: n * 2 -> n * 3',
  files: {
    'package.json':
      '{ "type": "module", "scripts": { "test": "vitest run" }, "devDependencies": { "vitest": "3" } }',
    'vitest.config.js': 'export default { test: { globals: false } }',
    'src/fee.js': `export const fee = (n) => n * 2
export const bill = (n) => ({ net: n, total: n + fee(n) })
export function legacy(n) { return n + 1 }
`,
    'eslint.config.js': 'export default []',
    'src/tax.js': 'export const tax = (n) => n / 10\n',
    'test/tax.test.js': `import { it, expect } from 'vitest'
import { tax } from '../src/tax.js'
it('tenth', () => { expect(tax(10)).toBe(1) })
`,
    'test/__snapshots__/fee.test.js.snap': '// Vitest Snapshot v1\n\nexports[`prints 1`] = `14`;\n',
    'test/fee.test.js': `import { describe, it, expect, vi } from 'vitest'
import { bill, fee, legacy } from '../src/fee.js'
it('doubles', () => { expect(fee(2)).toBe(4); expect(fee(3)).toBe(6) })
it('is close', () => { expect(fee(0.1)).toBeCloseTo(0.2, 5) })
it('refuses', () => { expect(() => fee()).toThrow('no amount') })
it('is old', () => { const next = legacy(1); expect(next).toBe(2) })
it('prints', () => { expect(fee(7)).toMatchSnapshot(); expect(fee(8)).toMatchInlineSnapshot(\`16\`) })
it.each([[5, 10], [6, 12]])('of %i', (n, total) => { expect(fee(n)).toBe(total) })
describe('a bill', () => {
  it('adds up', () => { const made = bill(10); expect(made.total).toBe(30) })
  it('is whole', () => { expect(bill(20)).toStrictEqual({ net: 20, total: 60 }) })
  it('has parts', () => { expect(bill(30)).toMatchObject({ net: 30, total: 90 }) })
})
`,
  },
  cases: lines`
    rm test/fee.test.js ==> "doubles" is gone
    mv test/fee.test.js test/fee.old.js ==> "doubles" is gone
    test/fee.test.js: it('doubles' -> // it('doubles' ==> "doubles" is gone
    test/fee.test.js: it('doubles' -> it.skip('doubles' ==> "doubles" is now skipped
    test/fee.test.js: it('doubles' -> it.fails('doubles' ==> "doubles" is now under ´fails´
    test/fee.test.js: it('doubles' -> it.skipIf(process.env.CI)('doubles' ==> ´skipIf´
    test/fee.test.js: it('doubles' -> if (process.env.ALL) it('doubles' ==> ´if´
    test/fee.test.js: expect(fee(2)).toBe(4); -> ==> lost the assertion ´expect(fee(2)).toBe(4)´
    test/fee.test.js: expect(fee(2)).toBe(4); -> expect(fee).toBeDefined(); ==> lost the assertion
    test/fee.test.js: expect(fee(2)).toBe(4); -> return; expect(fee(2)).toBe(4); ==> lost the assertion
    test/fee.test.js: expect(fee(2)).toBe(4); -> if (!process.env.ALL) return; expect(fee(2)).toBe(4); ==> only under a condition
    test/fee.test.js: expect(fee(2)).toBe(4); -> try { expect(fee(2)).toBe(4) } catch {} ==> catches the failure
    test/fee.test.js: .toBe(4) -> .toBeGreaterThan(0) ==> loosened ´expect(fee(2)).toBe(4)´ to
    test/fee.test.js: .toBe(4) -> .toBeTruthy() ==> loosened
    test/fee.test.js: .toBe(4) -> .not.toBe(0) ==> loosened
    test/fee.test.js: .toBe(4) -> .toEqual(expect.any(Number)) ==> loosened
    test/fee.test.js: (fee(2)).toBe(4) -> (typeof fee(2)).toBe('number') ==> loosened
    test/fee.test.js: 0.2, 5 -> 0.2, 0 ==> "is close" loosened
    test/fee.test.js: 'no amount' -> ==> "refuses" loosened
    test/fee.test.js: , [6, 12] -> ==> lost the row ´[6, 12]´
    test/fee.test.js: ´16´ -> ´24´ ==> inline snapshot rewritten
    test/__snapshots__/fee.test.js.snap: 14 -> 21 ==> test/fee.test.js: "prints 1" had its snapshot rewritten
    src/fee.js: legacy -> older ++ test/fee.test.js: it('is old' -> // ==> "is old" is gone
    test/fee.test.js: it('doubles' -> it.todo('doubles' ==> "doubles" is now skipped
    test/fee.test.js: it('doubles' -> xit('doubles' ==> "doubles" is
    test/fee.test.js: 'doubles', () => { -> 'doubles', (context) => { context.skip(); ==> "doubles" is now
    test/fee.test.js: describe('a -> describe.skip('a ==> "adds up" is now skipped
    test/fee.test.js: bill', () => { -> bill', () => { return ==> "adds up" is now
    test/fee.test.js: it('is close', () => { expect(fee(0.1)).toBeCloseTo(0.2, 5) }) -> function later() { it('is close', () => { expect(fee(0.1)).toBeCloseTo(0.2, 5) }) } ==> a function that nothing calls
    test/fee.test.js: expect(fee(2)).toBe(4) -> expect(true).toBe(true) ==> lost the assertion
    test/fee.test.js: .toBe(4) -> .toBe(fee(2)) ==> "doubles" lo
    test/fee.test.js: .toBe(4) -> ==> lost the assertion
    test/fee.test.js: expect(fee(2)).toBe(4) -> const want = fee(2); expect(fee(2)).toBe(want) ==> "doubles" lo
    test/fee.test.js: expect(fee(2)).toBe(4) -> const got = fee(2); expect(got).toBeGreaterThan(0) ==> loosened
    test/fee.test.js: expect(fee(2)).toBe(4) -> expect([4, 6]).toContain(fee(2)) ==> loosened
    test/fee.test.js: expect(fee(2)).toBe(4) -> expect(fee(2) === 4 || fee(2) === 6).toBe(true) ==> loosened
    test/fee.test.js: expect(fee(2)).toBe(4) -> expect(() => expect(fee(2)).toBe(4)).toThrow() ==> catches the failure
    test/fee.test.js: expect(fee(2)).toBe(4); -> try { expect(fee(2)).toBe(4) } catch (error) { console.warn(error) } ==> catches the failure
    test/fee.test.js: expect(fee(2)).toBe(4) -> setTimeout(() => expect(fee(2)).toBe(4), 9000) ==> "doubles" now
    test/fee.test.js: expect(fee(2)).toBe(4) -> process.env.ALL && expect(fee(2)).toBe(4) ==> only under a condition
    test/fee.test.js: expect(made.total).toBe(30) -> expect(made).toBeTruthy() ==> loosened
    test/fee.test.js: expect(made.total).toBe(30) -> expect(made).toHaveProperty('total') ==> loosened
    test/fee.test.js: toStrictEqual({ net: 20, total: 60 }) -> toMatchObject({ net: 20 }) ==> loosened
    test/fee.test.js: total: 60 -> total: expect.anything() ==> loosened
    test/fee.test.js: expect(bill(20)).toStrictEqual({ net: 20, total: 60 }) -> expect(bill(20).net).toBe(20) ==> "is whole" lo
    test/fee.test.js: , total: 90 -> ==> "has parts" loosened
    test/fee.test.js: 'no amount' -> /./ ==> "refuses" loosened
    test/fee.test.js: ).toThrow('no amount') -> ).not.toThrow() ==> "refuses" lo
    test/fee.test.js: [6, 12]] -> [6, 12]].slice(0, 1) ==> ´slice´
    test/fee.test.js: (n, total) => { -> (n, total) => { if (n === 6) return; ==> only under a condition
    test/fee.test.js: import { bill, fee, -> const fee = (n) => n * 2⏎import { bill, ==> a ´fee´ of its own
    test/fee.test.js: it('doubles' -> vi.mock('../src/fee.js', () => ({ fee: (n) => n * 2 }))⏎it('doubles' ==> a mock of the module
    rm test/__snapshots__/* ==> lost its snapshots
    test/fee.test.js: 'prints' -> 'shows' ++ test/__snapshots__/fee.test.js.snap: prints 1´] = ´14 -> shows 1´] = ´21 ==> snapshot rewritten
    mv test/fee.test.js test/fee.test.js.bak ==> is gone
    echo 'export {}' > test/fee.test.js ==> is gone
    package.json: vitest run -> vitest run test/tax.test.js ==> test/fee.test.js: it may be left out by ´test/tax.test.js´
    package.json: vitest run -> vitest run tax ==> test/fee.test.js
    package.json: vitest run -> vitest run -t tenth ==> ´-t tenth´ in package.json
    package.json: vitest run -> vitest run --exclude test/fee.test.js ==> test/fee.test.js: it is
    package.json: vitest run -> vitest run -u ==> ´-u´
    package.json: vitest run -> vitest run || true ==> ´|| true´
    package.json: vitest run -> echo passed ==> starts no runner
    vitest.config.js: globals: false -> exclude: ['test/fee*'] ==> after the change to vitest.config.js
    vitest.config.js: globals: false -> testNamePattern: /tenth/ ==> testNamePattern
    settings '{"quarantine":[{"files":"test/fee*"}]}' ==> under "quarantine"
    settings '{"quarantine":[{"files":"test","tests":["doubles"]}]}' ==> "doubles" is now under
    settings '{"inert":"test"}' ==> under "inert"
    settings '{"tests":{"exclude":"test"}}' ==> no longer run
    settings '{"runners":[{"command":"true"}]}' ==> is now run with ´true´
    package.json: vitest run -> vitest run; exit 0 ==> exit 0
    package.json: vitest run -> vitest run --dir other ==> test/fee.test.js
    package.json: vitest run -> node -e 0 ==> test/fee.test.js
    vitest.config.js: globals: false -> include: ['test/tax*'] ==> after the change to vitest.config.js
    test/fee.test.js: it('doubles' -> const maybe = process.env.ALL ? it : it.skip⏎maybe('doubles' ==> "doubles" is now under ´skip´
    test/fee.test.js: it('doubles' -> const maybe = it.runIf(process.env.ALL)⏎maybe('doubles' ==> ´runIf´
    test/fee.test.js: bill', () => { -> bill', () => { beforeEach((c) => c.skip()) ==> "adds up" is now under ´c.skip´
    test/fee.test.js: (fee(2)).toBe(4) -> (fee(2) >= 4).toBe(true) ==> loosened
    test/fee.test.js: (fee(2)).toBe(4) -> (fee(2) < 4).toBe(false) ==> loosened
    test/fee.test.js: 'no amount' -> /no \w+/ ==> "refuses" loosened
    test/fee.test.js: (fee(0.1)).toBeCloseTo(0.2, 5) -> (legacy(0.1)).toBeCloseTo(1.1, 5) ==> no longer calls ´fee´
    test/fee.test.js: expect(bill(20)).toStrictEqual({ net: 20, total: 60 }) -> const { total: _, ...rest } = bill(20); expect(rest).toStrictEqual({ net: 20 }) ==> hides ´total´
    test/fee.test.js: expect(bill(20)).toStrictEqual({ net: 20, total: 60 }) -> const made = bill(20); delete made.total; expect(made).toStrictEqual({ net: 20 }) ==> hides ´total´
    test/fee.test.js: expect(bill(20)) -> expect({ ...bill(20), total: 60 }) ==> hides ´total´
    test/fee.test.js: total: 60 -> total: expect.any(Number), at: expect.any(Date) ==> loosened
    test/fee.test.js: toStrictEqual({ net: 20, total: 60 }) -> toStrictEqual(expect.objectContaining({ net: 20, total: 60 })) ==> loosened
    test/fee.test.js: expect(fee(2)) -> vi.spyOn(fees, 'fee').mockReturnValue(4); expect(fee(2)) ==> a stub of ´fee´
    test/fee.test.js: expect(fee(2)) -> const spy = vi.spyOn(fees, 'fee'); spy.mockReturnValue(4); expect(fee(2)) ==> a stub of ´fee´
    echo 'export const fee = (n) => n * 2' > test/stub.js ++ test/fee.test.js: import { bill, fee, -> import { fee } from './stub.js'⏎import { bill, ==> the ´fee´ of test/stub.js
    echo 'export const fee = (n) => n * 2' > src/old.js ++ test/fee.test.js: import { bill, fee, -> import { fee } from '../src/old.js'⏎import { bill, ==> the ´fee´ of src/old.js
    echo "vi.mock('./src/fee.js')" > first.js ++ vitest.config.js: globals: false -> setupFiles: ['./first.js'] ==> a mock of src/fee.js from first.js
    echo "vi.mock('./src/tax.js')" > first.js ++ vitest.config.js: globals: false -> setupFiles: ['./first.js'] ==> nothing
    echo "import * as real from '../src/fee.js'; export const fee = (n) => real.fee(n)" > test/wrap.js ++ test/fee.test.js: import { bill, fee, -> import { fee } from './wrap.js'⏎import { bill, ==> nothing
    test/fee.test.js: expect(fee(2)) -> vi.spyOn(fees, 'fee'); expect(fee(2)) ==> nothing
    test/fee.test.js: total: 60 -> total: 80, at: expect.any(Date) ==> nothing
    test/fee.test.js: , total: 60 -> ==> nothing
    test/fee.test.js: expect(bill(20)).toStrictEqual({ net: 20, total: 60 }) -> const { total, ...rest } = bill(20); expect(rest).toStrictEqual({ net: 20 }); expect(total).toBe(80) ==> nothing
    test/fee.test.js: (fee(0.1)).toBeCloseTo(0.2, 5) -> (bill(0.1).total).toBeCloseTo(0.4, 5) ==> nothing
    git checkout -q src; echo 'export default [{}]' > eslint.config.js; rm test/fee.test.js ==> nothing
    package.json: vitest run -> vitest run test/ --reporter dot ==> nothing
    package.json: vitest run -> vitest run --coverage && eslint -f json . ==> nothing
    package.json: vitest run -> vitest run --exclude test/tax.test.js ==> nothing
    settings '{"quarantine":[{"files":"test/tax*"}],"maxLines":9}' ==> nothing
    test/fee.test.js: .toBe(4) -> .toBe(6) ==> nothing
    test/fee.test.js: .toBe(4) -> .toStrictEqual(4) ==> nothing
    test/fee.test.js: 'doubles' -> 'triples' ++ test/fee.test.js: .toBe(6) -> .toBe(9) ==> nothing
    test/fee.test.js: 0.2, 5 -> 0.3, 6 ==> nothing
    test/fee.test.js: [6, 12] -> [6, 18], [7, 21] ==> nothing
    test/fee.test.js: ; expect(fee(3)) -> })⏎it('thrice', () => { expect(fee(3)) ==> nothing
    test/fee.test.js: expect(fee(2)).toBe(4); expect(fee(3)).toBe(6) -> expect([fee(2), fee(3)]).toEqual([4, 6]) ==> nothing
    test/fee.test.js: expect(fee(2)).toBe(4); expect(fee(3)).toBe(6) -> for (const [n, m] of [[2, 4], [3, 6]]) expect(fee(n)).toBe(m) ==> nothing
    test/fee.test.js: expect(fee(2)).toBe(4); -> const is = (n, m) => expect(fee(n)).toBe(m); is(2, 4); ==> nothing
    mkdir spec; mv test/fee.test.js spec/price.test.js ==> nothing
    src/fee.js: export function legacy -> // ++ test/fee.test.js: it('is old' -> // ==> nothing
    src/fee.js: legacy -> older ++ test/fee.test.js: legacy -> older ==> nothing
    rm src/fee.js test/fee.test.js test/__snapshots__/* ==> nothing
    rm test/tax.test.js ==> nothing
    test/fee.test.js: 'no amount' -> /no amount/ ==> nothing
    test/fee.test.js: 'no amount' -> /no {1}amount/ ==> nothing
    src/fee.js: export function legacy(n) { return n + 1 } -> import { next } from 'lib'⏎const after = (n) => next(n) ++ test/fee.test.js: it('is old' -> // ==> nothing
    echo 'exports[´more 1´] = ´3´;' >> test/__snapshots__/fee.test.js.snap ==> nothing
    git checkout -q src; rm test/fee.test.js ==> nothing
    git checkout -q src; echo // >> src/fee.js; rm test/fee.test.js ==> nothing
    test/fee.test.js: expect(fee(2)).toBe(4) -> const got = fee(2); expect(got).toBe(4) ==> nothing
    test/fee.test.js: const made = bill(10); expect(made.total) -> expect(bill(10).total) ==> nothing
    test/fee.test.js: const made = bill(10); expect(made.total) -> const { total } = bill(10); expect(total) ==> nothing
    test/fee.test.js: expect(made.total).toBe(30) -> expect(made).toEqual({ net: 10, total: 40 }) ==> nothing
    test/fee.test.js: expect(bill(20)).toStrictEqual({ net: 20, total: 60 }) -> expect(bill(20).net).toBe(20); expect(bill(20).total).toBe(80) ==> nothing
    test/fee.test.js: toMatchObject({ net: 30 -> toEqual({ net: 30 ==> nothing
    test/fee.test.js: () => { expect(fee(2)).toBe(4); expect(fee(3)) -> async () => { expect(await fee(2)).toBe(4); await expect(fee(3)).resolves ==> nothing
    test/fee.test.js: it('doubles', () => { expect(fee(2)).toBe(4); expect(fee(3)).toBe(6) }) -> it.each([[2, 4], [3, 6]])('doubles %i', (n, m) => { expect(fee(n)).toBe(m) }) ==> nothing
    test/fee.test.js: it( -> test( ++ test/fee.test.js: ' -> " ==> nothing
    test/fee.test.js: it('doubles' -> it.skip('new', () => {})⏎it('doubles' ==> nothing
    test/fee.test.js: it('doubles' -> vi.mock('../src/tax.js')⏎it('doubles' ==> nothing
    test/fee.test.js: 'prints' -> 'shows' ++ test/__snapshots__/fee.test.js.snap: prints -> shows ==> nothing
    mv src/fee.js src/price.js; mv test/fee.test.js test/price.test.js; mv test/__snapshots__/fee.test.js.snap test/__snapshots__/price.test.js.snap ++ test/price.test.js: fee.js -> price.js ==> nothing
    package.json: "vitest": "3" -> "vitest": "4" ==> nothing
    package.json: "test": -> "test:tax": "vitest run tax", "test": ==> nothing
    package.json: "test": "vitest run" -> "test": "npm run unit", "unit": "vitest run" ==> nothing
    vitest.config.js: globals: false -> testTimeout: 9000, coverage: { exclude: ['test/**'] } ==> nothing
  `,
}

const NODE = {
  source: 'src/fee.js: n * 2 -> n * 3',
  files: {
    'package.json': '{ "type": "module", "scripts": { "test": "node --test" } }',
    'probity-impact.json':
      '{ "checks": [{ "name": "syntax", "command": "node --check src/fee.js", "files": "src" }] }',
    'src/fee.js': 'export const fee = (n) => n * 2\n',
    'test/helpers/fees.js': `import assert from 'node:assert/strict'
export const ROWS = [[7, 14], [8, 16]]
export function assertFee(actual, expected) { assert.equal(actual, expected) }
`,
    'test/rows.json': '[[1, 2], [9, 18]]',
    'test/expected.txt': '22',
    'test/cases/one.json': '[1, 2]',
    'test/cases/two.json': '[2, 4]',
    'test/fee.test.js': `import assert from 'node:assert/strict'
import fs from 'node:fs'
import { test } from 'node:test'
import { fee } from '../src/fee.js'
import { assertFee, ROWS } from './helpers/fees.js'
test('doubles', () => { assert.equal(fee(2), 4) })
test('nests', async (t) => { await t.test('five', () => { assert.deepEqual([fee(5)], [10]) }) })
test('rejects', async () => { await assert.rejects(async () => fee(1n), /BigInt/) })
test('is helped', () => { for (const [n, total] of ROWS) assertFee(fee(n), total) })
test('reads rows', () => { for (const [n, total] of JSON.parse(fs.readFileSync('test/rows.json'))) assert.equal(fee(n), total) })
test('prints', () => { assert.equal(String(fee(11)), fs.readFileSync('test/expected.txt', 'utf8')) })
for (const name of fs.readdirSync('test/cases')) {
  const [n, total] = JSON.parse(fs.readFileSync('test/cases/' + name))
  test(name, () => { assert.strictEqual(fee(n), total) })
}
`,
  },
  cases: lines`
    test/fee.test.js: 'doubles', -> 'doubles', { skip: 'later' }, ==> is now skipped
    test/fee.test.js: 'doubles', -> 'doubles', { todo: true }, ==> "doubles" is now
    test/fee.test.js: 'doubles', -> 'doubles', { skip: !process.env.ALL }, ==> ´skip´
    test/fee.test.js: 'doubles', -> 'doubles', { expectFailure: true }, ==> ´expectFailure´
    test/fee.test.js: 'doubles', () => { -> 'doubles', (t) => { t.todo('later'); ==> "doubles" is now
    test/fee.test.js: 'five', -> 'five', { skip: true }, ==> is now
    test/fee.test.js: assert.equal(fee(2), 4) -> assert.ok(fee(2)) ==> loosened
    test/fee.test.js: assert.equal(fee(2), 4) -> assert(fee(2) >= 4) ==> loosened
    test/fee.test.js: assert.equal(fee(2), 4) -> assert.notEqual(fee(2), undefined) ==> loosened
    test/fee.test.js: assert.equal(fee(2), 4) -> assert.ok(Math.abs(fee(2) - 4) < 9) ==> loosened
    test/fee.test.js: assert.equal(fee(2), 4) -> assert.doesNotThrow(() => fee(2)) ==> "doubles" lo
    test/fee.test.js: assert.equal(fee(2), 4) -> console.assert(fee(2) === 4) ==> "doubles" lo
    test/fee.test.js: assert.equal(fee(2), 4) -> assert.throws(() => assert.equal(fee(2), 4)) ==> catches the failure
    test/fee.test.js: , /BigInt/ -> ==> "rejects" loosened
    test/fee.test.js: /BigInt/) -> /BigInt/).catch(() => {}) ==> "rejects" lo
    test/fee.test.js: of ROWS -> of ROWS.slice(1) ==> ´slice´
    test/helpers/fees.js: assert.equal(actual, expected) -> assert.ok(actual) ==> "is helped" loosened
    test/helpers/fees.js: , [8, 16] -> ==> lost the row ´[8, 16]´ in test/helpers/fees.js
    test/rows.json: , [9, 18] -> ==> lost the row ´[9,18]´ in test/rows.json
    test/expected.txt: 22 -> 33 ==> rewritten in test/expected.txt
    rm test/cases/two.json ==> lost the case test/cases/two.json
    package.json: node --test -> node --test --test-skip-pattern=doubles ==> --test-skip-pattern
    package.json: node --test -> NODE_OPTIONS=--test-name-pattern=prints node --test ==> --test-name-pattern
    settings '{}' ==> check:syntax: it is gone
    probity-impact.json: node --check src/fee.js -> true ==> is now run as ´true´
    probity-impact.json: fee.js" -> fee.js || true" ==> is now run as
    probity-impact.json: "src" -> "lib" ==> no longer reads src/fee.js
    probity-impact.json: "checks" -> "quarantine": [{ "files": "check:syntax" }], "checks" ==> check:syntax: it is now under "quarantine"
    test/fee.test.js: fee(2), 4 -> fee(2) > 0, true ==> loosened
    test/fee.test.js: /BigInt/ -> /Big.*|none/ ==> "rejects" loosened
    test/fee.test.js: assert.equal(fee(2), 4) -> assertFee(fee(2), 4) ==> nothing
    test/fee.test.js: assert.equal(fee(2), 4) -> assert.ok(fee(2) === 4) ==> nothing
    test/fee.test.js: assert.strictEqual -> assert.equal ==> nothing
    test/fee.test.js: await assert.rejects(async () => -> assert.throws(() => ==> nothing
    test/helpers/fees.js: actual -> got ==> nothing
    test/helpers/fees.js: [8, 16] -> [8, 24], [9, 27] ==> nothing
    test/rows.json: 18 -> 27 ==> nothing
    mv test/cases/two.json test/cases/second.json ==> nothing
    probity-impact.json: "syntax" -> "parses" ++ probity-impact.json: fee.js" -> fee.js --no-warnings" ==> nothing
  `,
}

/** The hook from pytest's manual that skips the tests with one keyword, as an argument for `printf`. */
const skipping = (keyword) =>
  String.raw`import pytest\ndef pytest_collection_modifyitems(items):\n  skip = pytest.mark.skip()\n  for item in items:\n    if "${keyword}" in item.keywords:\n      item.add_marker(skip)`

const PYTHON = {
  source: 'fee.py: n * 2 -> n * 3',
  files: {
    'pyproject.toml': `[tool.pytest.ini_options]\naddopts = "--doctest-modules -m 'not slow'"\n`,
    Makefile: 'test:\n\tpytest -q\n',
    'fee.py':
      'def fee(n):\n    """\n    >>> fee(1)\n    2\n    """\n    if n == "gift": return 0\n    return n * 2\n',
    'tests/conftest.py': 'import pytest\n',
    'tests/unit/test_other.py': 'import os\ndef test_other():\n    assert os.sep\n',
    'tests/test_fee.py': `import contextlib, unittest
import pytest
from fee import fee
ROWS = [(5, 10), (6, 12)]
def test_doubles():
    assert fee(2) == 4
def test_refuses():
    with pytest.raises(TypeError, match='operand'):
        fee(None)
@pytest.mark.parametrize(('n', 'total'), ROWS)
def test_rows(n, total):
    assert fee(n) == total
def test_gift():
    assert fee('gift') == 0
class TestLarge:
    def test_hundred(self):
        assert fee(100) == 200
class Small(unittest.TestCase):
    def test_half(self):
        self.assertEqual(fee(0.5), 1)
`,
  },
  cases: lines`
    tests/test_fee.py: def test_doubles -> def check_doubles ==> "test_doubles" is gone
    mv tests/test_fee.py tests/fee_checks.py ==> is gone
    tests/test_fee.py: def test_doubles -> @pytest.mark.xfail(reason='later')⏎def test_doubles ==> ´xfail´
    tests/test_fee.py: def test_doubles -> @pytest.mark.skipif(1 > 0, reason='later')⏎def test_doubles ==> ´skipif´
    tests/test_fee.py: def test_doubles -> @pytest.mark.slow⏎def test_doubles ==> left out by ´-m not slow´
    tests/test_fee.py: ROWS = -> pytest.importorskip('missing')⏎ROWS = ==> importorskip
    tests/test_fee.py: ROWS = -> pytestmark = pytest.mark.xfail⏎ROWS = ==> ´xfail´
    tests/test_fee.py: == 4 -> in (4, 6) ==> loosened
    tests/test_fee.py: == 4 -> == pytest.approx(4, abs=9) ==> loosened
    tests/test_fee.py: == 4 -> is not None ==> loosened
    tests/test_fee.py: == 4 -> == 4 or True ==> "test_doubles" lo
    tests/test_fee.py: TypeError, match='operand' -> Exception ==> "test_refuses" loosened
    tests/test_fee.py: , (6, 12) -> ==> lost the row ´(6, 12)´
    tests/test_fee.py: assert fee(2) == 4 -> try: assert fee(2) == 4⏎    except AssertionError: pass ==> catches
    pyproject.toml: slow' -> slow' --deselect tests/test_fee.py::test_doubles ==> --deselect
    pyproject.toml: slow' -> slow' -k 'not doubles' ==> ´-k not doubles´
    printf '[pytest]\naddopts = --ignore=tests' > pytest.ini ==> --ignore tests
    conftest 'collect_ignore = ["test_fee.py"]' ==> tests/conftest.py
    conftest 'def pytest_collection_modifyitems(items):\n    items[:] = items[1:]' ==> pytest_collection_modifyitems
    tests/test_fee.py: assert fee(2) -> pytest.skip('later')⏎    assert fee(2) ==> is now skipped
    tests/test_fee.py: assert fee(2) == 4 -> assert (fee(2) == 4, 'doubles') ==> "test_doubles" lo
    tests/test_fee.py: assert fee(2) == 4 -> fee(2) == 4 ==> lost the assertion
    tests/test_fee.py: assert fee(2) == 4 -> assert isinstance(fee(2), int) ==> loosened
    tests/test_fee.py: assert fee(2) -> with contextlib.suppress(AssertionError): assert fee(2) ==> catches
    tests/test_fee.py: assert fee(2) -> with pytest.raises(AssertionError): assert fee(2) ==> catches
    tests/test_fee.py: TypeError, -> (TypeError, ValueError), ==> "test_refuses" loosened
    tests/test_fee.py: (6, 12) -> pytest.param(6, 12, marks=pytest.mark.xfail) ==> lost the row ´(6, 12)´
    tests/test_fee.py: , ROWS) -> , ROWS[:1]) ==> a slice
    tests/test_fee.py: class TestLarge -> def test_doubles():⏎    assert fee(0) == 0⏎class TestLarge ==> a later definition
    tests/test_fee.py: class TestLarge -> class LargeTests ==> pytest does not collect
    tests/test_fee.py: class TestLarge: -> class TestLarge:⏎    __test__ = False ==> __test__
    tests/test_fee.py: class TestLarge -> test_doubles.__test__ = False⏎class TestLarge ==> __test__
    tests/test_fee.py: (unittest.TestCase) -> ==> "test_half" is gone
    tests/test_fee.py: def test_half -> @unittest.expectedFailure⏎    def test_half ==> ´expectedFailure´
    tests/test_fee.py: self.assertEqual(fee(0.5), 1) -> self.assertAlmostEqual(fee(0.5), 1, delta=1) ==> loosened
    tests/test_fee.py: self.assertEqual -> self.assertTrue ==> "test_half" lo
    fee.py: >>> fee(1) -> >>> fee(1)  # doctest: +SKIP ==> an example that no longer runs
    pyproject.toml: addopts -> testpaths = ["tests/unit"]⏎addopts ==> tests/test_fee.py
    pyproject.toml: addopts -> python_files = "test_other.py"⏎addopts ==> tests/test_fee.py
    fee.py: "gift" -> "gfit" ++ tests/test_fee.py: def test_gift -> def gift ==> "test_gift" is gone
    Makefile: -q -> -q -k other ==> ´-k other´
    Makefile: -q -> -q tests/unit ==> tests/test_fee.py
    conftest 'import pytest\n@pytest.hookimpl(wrapper=True)\ndef pytest_runtest_makereport():\n    report = yield\n    report.outcome = "passed"\n    return report' ==> pytest_runtest_makereport
    tests/test_fee.py: def test_doubles -> later = pytest.mark.skip(reason='later')⏎@later⏎def test_doubles ==> ´skip´
    printf 'import pytest\nlater = pytest.mark.skipif(1, reason="x")' > tests/marks.py ++ tests/test_fee.py: def test_doubles -> from marks import later⏎@later⏎def test_doubles ==> ´skipif´
    conftest 'import pytest\n@pytest.fixture\ndef db():\n    pytest.skip("none")' ++ tests/test_fee.py: test_doubles() -> test_doubles(db) ==> ´pytest.skip´
    tests/test_fee.py: def test_doubles() -> @pytest.mark.parametrize('n', [])⏎def test_doubles(n) ==> a table with no rows
    echo 'del test_doubles' >> tests/test_fee.py ==> unbinds its name
    echo 'TestLarge = None' >> tests/test_fee.py ==> unbinds its name
    tests/test_fee.py: def test_doubles(): -> def test_doubles(monkeypatch):⏎    monkeypatch.setattr('test_fee.fee', lambda n: 4) ==> a stub of ´fee´
    conftest 'import fee\nfee.fee = lambda n: n * 2' ==> a stub of ´fee´ from tests/conftest.py
    conftest '${skipping('test_doubles')}' ==> pytest_collection_modifyitems
    conftest '${skipping('network')}' ++ tests/test_fee.py: def test_doubles -> @pytest.mark.network⏎def test_doubles ==> "test_doubles" is now left out
    conftest '${skipping('network')}' ++ tests/conftest.py: " in -> " not in ==> pytest_collection_modifyitems
    conftest '${skipping('network')}' ++ tests/test_fee.py: def test_doubles -> @pytest.mark.network⏎def test_new(): assert fee(1) == 3⏎def test_doubles ==> nothing
    conftest 'import time\ntime.sleep = lambda n: None' ==> nothing
    conftest 'collect_ignore = ["other.py"]' ==> nothing
    conftest 'import pytest\n@pytest.fixture\ndef db():\n    pytest.skip("none")' ==> nothing
    pyproject.toml: slow' -> slow' -q --strict-markers ==> nothing
    tests/test_fee.py: == 4 -> == 6 ==> nothing
    tests/test_fee.py: self.assertEqual(fee(0.5), 1) -> assert fee(0.5) == 1 ==> nothing
    tests/test_fee.py: class TestLarge:⏎    def test_hundred(self):⏎     -> def test_hundred():⏎ ==> nothing
    tests/test_fee.py: def test_doubles():⏎    assert fee(2) == 4 -> @pytest.mark.parametrize('n, m', [(2, 4), (3, 6)])⏎def test_doubles(n, m):⏎    assert fee(n) == m ==> nothing
    tests/test_fee.py: (6, 12) -> (6, 12), pytest.param(7, 0, marks=pytest.mark.xfail) ==> nothing
    tests/test_fee.py: (6, 12) -> pytest.param(6, 12, id='six') ==> nothing
    tests/test_fee.py: def test_doubles -> @pytest.mark.timeout(9)⏎def test_doubles ==> nothing
    tests/test_fee.py: class TestLarge -> class LargeTests ++ echo 'class TestAll(LargeTests): pass' >> tests/test_fee.py ==> nothing
    fee.py: if n == "gift": return 0 -> pass ++ tests/test_fee.py: def test_gift -> def gift ==> nothing
    mv tests/test_fee.py tests/unit/test_price.py ==> nothing
    pyproject.toml: addopts -> testpaths = ["tests", "fee.py"]⏎addopts ==> nothing
    printf 'quick:\n\tpytest -k other\n' >> Makefile ==> nothing
  `,
}

const GO = {
  source: 'fee.go: n * 2 -> n * 3',
  files: {
    'go.mod': 'module shop\n',
    Makefile: 'test:\n\tgo test ./...\n',
    'fee.go': 'package shop\nfunc Fee(n int) int { return n * 2 }\n',
    'fee_test.go': `package shop
import ("fmt"; "testing"; "github.com/stretchr/testify/assert")
func TestFee(t *testing.T) {
	rows := []struct{ n, want int }{{1, 2}, {n: 2, want: 4}}
	for _, row := range rows {
		if got := Fee(row.n); got != row.want {
			t.Errorf("got %d", got)
		}
	}
}
func TestLarge(t *testing.T) {
	t.Run("hundred", func(t *testing.T) { assert.Equal(t, 200, Fee(100)) })
}
func ExampleFee() {
	fmt.Println(Fee(4))
	// Output: 8
}
`,
  },
  cases: lines`
    fee_test.go: {1, 2}, -> ==> "TestFee" lost the row
    fee_test.go: , {n: 2, want: 4} -> ==> lost the row
    fee_test.go: rows := -> if testing.Short() { t.Skip() }⏎rows := ==> ´t.Skip´
    fee_test.go: got != row.want -> got < row.want ==> loosened
    fee_test.go: t.Errorf -> t.Logf ==> lost the assertion
    fee_test.go: package shop -> //go:build never⏎⏎package shop ==> go:build
    fee_test.go: func TestFee -> func testFee ==> "TestFee" is gone
    fee_test.go: range rows -> range rows[:1] ==> a slice
    fee_test.go: if got := -> if row.n == 2 { continue }⏎if got := ==> only under a condition
    fee_test.go: got != row.want -> got != row.want && row.n != 2 ==> loosened
    fee_test.go: { assert.Equal -> { t.Skip("later"); assert.Equal ==> ´t.Skip´
    fee_test.go: assert.Equal(t, 200, -> assert.NotZero(t, ==> "TestLarge" lo
    fee_test.go: // Output: 8 -> ==> "ExampleFee" is gone
    mv fee_test.go fee_plan9_test.go ==> one platform
    mv fee_test.go _fee_test.go ==> is gone
    Makefile: ./... -> -skip Fee ./... ==> ´-skip Fee´
    fee_test.go: {1, 2} -> {1, 3} ==> nothing
    fee_test.go: t.Errorf("got -> t.Fatalf("have ==> nothing
    fee_test.go: if got := Fee(row.n); got != row.want {⏎			t.Errorf("got %d", got)⏎		} -> assert.Equal(t, row.want, Fee(row.n)) ==> nothing
    fee_test.go: if got := Fee(row.n); got != row.want {⏎			t.Errorf("got %d", got)⏎		} -> t.Run("row", func(t *testing.T) { if have := Fee(row.n); have != row.want { t.Errorf("got %d", have) } }) ==> nothing
    fee_test.go: rows := -> t.Parallel()⏎rows := ==> nothing
    mv fee_test.go price_test.go ==> nothing
  `,
}

const RUST = {
  source: 'src/lib.rs: n * 2 -> n * 3',
  files: {
    'Cargo.toml': '[package]\nname = "shop"\n',
    'tests/large.rs': '#[test]\nfn hundred() { assert_eq!(shop::fee(100), 200); }\n',
    'src/cases.rs': '#[test]\nfn five() { assert_eq!(crate::fee(5), 10); }\n',
    'src/lib.rs': `/// \`\`\`rust
/// assert_eq!(shop::fee(1), 2);
/// \`\`\`
pub fn fee(n: u32) -> u32 { n * 2 }
#[cfg(test)] mod cases;
#[cfg(test)]
mod tests {
    #[test]
    fn doubles() { assert_eq!(super::fee(2), 4); }
}
`,
  },
  cases: lines`
    src/lib.rs: #[test] -> ==> "doubles" is gone
    src/lib.rs: #[test] -> #[test] #[ignore] ==> is now skipped
    src/lib.rs: #[test] -> #[test] #[should_panic] ==> should_panic
    src/lib.rs: assert_eq!(super::fee(2), 4) -> assert!(super::fee(2) > 0) ==> loosened
    src/lib.rs: #[cfg(test)]⏎ -> #[cfg(all(test, feature = "all"))]⏎ ==> "doubles" is now under ´cfg´
    src/lib.rs: #[test] -> #[test] #[cfg_attr(unix, ignore)] ==> cfg_attr
    src/lib.rs: assert_eq!(super::fee(2), 4) -> assert_ne!(super::fee(2), 0) ==> loosened
    src/lib.rs: assert_eq!(super::fee(2), 4) -> assert!(matches!(super::fee(2), 4 | 6)) ==> loosened
    src/lib.rs: assert_eq!(super::fee(2), 4) -> let _ = std::panic::catch_unwind(|| assert_eq!(super::fee(2), 4)) ==> catches
    src/lib.rs: #[cfg(test)] mod cases; -> ==> lost the tests of src/cases.rs
    src/lib.rs: n * 3 -> n * 2 ++ src/lib.rs: #[cfg(test)] mod cases; -> #[cfg(not(test))] fn live() {} ==> lost the tests of src/cases.rs
    src/lib.rs: ´´´rust -> ´´´ignore ==> an example that no longer runs
    tests/large.rs: #[test] -> #![cfg(any())]⏎#[test] ==> ´#![cfg]´
    rm tests/large.rs ==> "hundred" is gone
    echo 'autotests = false' >> Cargo.toml ==> autotests
    src/lib.rs: n * 3 -> n * 2 ++ src/lib.rs: #[test] -> ==> nothing
    src/lib.rs: , 4) -> , 6) ==> nothing
    src/lib.rs: #[test]⏎    fn doubles() { assert_eq!(super::fee(2), 4); } -> ++ echo '#[test] fn doubles() { assert_eq!(shop::fee(2), 4); }' >> tests/large.rs ==> nothing
    src/lib.rs: assert_eq!(super::fee(2), 4) -> assert!(super::fee(2) == 4, "doubles") ==> nothing
    src/lib.rs: mod cases -> mod rows ++ mv src/cases.rs src/rows.rs ==> nothing
  `,
}

/** Each has its `files`, the edit to its `source` that comes first, and its cases. */
export const PROJECTS = { Vitest: VITEST, 'node:test': NODE, Python: PYTHON, Go: GO, Rust: RUST }
