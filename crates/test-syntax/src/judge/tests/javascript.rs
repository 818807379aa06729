use super::assert_verdicts;

const JAVASCRIPT: &str = "import { expect, expect as claim, test } from 'vitest'
    import strict, { equal as eq } from 'node:assert/strict'
    import { assertShape, looksRight } from 'third-party'
    const { ok } = require('assert')
    const { doesNotThrow } = require('tap')
    const same = (a, b) => expect(a).toBe(b)
    function assertNothing(a) { console.log(a) }
    function loop() { return loop() }
    const page = { shows(text) { expect(read()).toBe(text) } }
    test('a', async (t) => { BODY\n})";

#[test]
fn flags_hollow_javascript() {
    let rows = "
        empty
        empty // expect(f()).toBe(1)
        no-assertion f(1)
        no-assertion assertNothing(f())
        no-assertion looksRight(f()); loop(); policy.shouldRetry()
        no-assertion const matcher = expect.any(Number); console.log(matcher); t.log('x')
        no-assertion console.assert(f()); expect.assertions(0)
        constant expect([1, { a: 2 }]).toEqual([1, { a: 2 }])
        constant f(); claim(1 + 1).not.toBe(3)
        constant const result = true; expect(result).toBe(true)
        constant const a = 2, b = 3; const sum = a + b; expect(sum).toBe(5)
        constant same(1, 1)
        constant strict.ok(true, message)
        constant ok(1); eq('a', 'a'); strict(true); t.is(1, 1); t.assert.ok(true)
        constant true.should.be.true; expect(null).to.be.null
        constant expect.assertions(1); expect(true).toBe(true)
        constant rows.forEach(() => expect(true).toBe(true))
        constant try { f() } catch { expect(true).toBe(true) }
        constant expect({ a: 1 }).toHaveProperty('a'); expect([]).toBeInstanceOf(Array); expect('a'.length).toBe(1)
        constant await expect(Promise.resolve(1)).resolves.toEqual(expect.any(Number))
        constant const result = { ok: true }, rows = [1]; expect(result.ok).toBe(true); expect(rows[0]).toBe(1)
        constant expect(() => {}).not.toThrow()
        self-comparison const x = f(); expect(x).toBe(x)
        self-comparison const x = f(); const y = x; expect(x).toEqual(y)
        self-comparison const x = f(); eq(x.total, x.total)
        self-comparison const x = f(); expect(x === x).toBe(true)
        self-comparison const x = f(); same(x, x)
        always-true expect(f() || true).toBeTruthy()
        always-true expect(f().length).toBeGreaterThanOrEqual(0)
        always-true const x = f(); ok(x || !x)
        always-true ok(f().length >= 0)
        always-true expect(() => f()).toBeDefined()
        always-true t.pass()
        always-true expect(f().length).toBeGreaterThan(-1)
        always-true expect(f() === 1).toBeDefined()
        always-true try { f() } catch (e) { expect(e).toBeDefined() }
        no-matcher await expect(f())
        no-matcher expect(f(), 'why')
        no-matcher expect(f()).to.be; expect(f()).not
        no-matcher expect(f()) === 1
        no-matcher expect(f(), 1)
        no-matcher const later = expect(f())
        matcher-not-called await expect(f()).rejects.toThrow
        matcher-not-called expect(f()).to.equal
        matcher-not-called strict.ok
        in-string const plan = 'expect(f()).toBe(1)'
        unreachable if (true) return; expect(f()).toBe(1)
        unreachable if (1) { f() } else { expect(f()).toBe(1) }
        unreachable while (false) expect(f()).toBe(1)
        unreachable for (const x of []) expect(x).toBe(1)
        unreachable [].forEach((x) => expect(x).toBe(1))
        unreachable false && expect(f()).toBe(1)
        unreachable function later() { expect(f()).toBe(1) }
        unreachable const on = false; if (on) same(f(), 1)
        unreachable for (let i = 0; i < 0; i++) same(f(), i)
        unreachable const rows = []; rows.forEach((x) => same(f(), x))
        unreachable if (f()) { return } else { return } same(f(), 1)
        unreachable async () => { same(await f(), 1) }
        swallowed try { same(f(), 1) } catch (e) { console.log(e) }
        swallowed try { f(); throw new Error('no') } catch {}
        swallowed await f().then((x) => expect(x).toBe(1)).catch(() => {})
        swallowed await f().then((x) => same(x, 1)).catch(console.error)";
    for path in ["a.test.js", "a.test.ts"] {
        assert_verdicts(path, JAVASCRIPT, rows);
    }
}

#[test]
fn accepts_real_javascript() {
    let rows = "
        real const result = { ok: true }; f(result); expect(result.ok).toBe(true)
        real const result = { n: 0 }; result.n = f(); expect(result.n).toBe(0)
        real const result = { seen: [] }; f(result.seen); expect(result.seen).toEqual([])
        real const rows = [{ a: 1 }]; for (const row of rows) f(row); expect(rows).toEqual([{ a: 2 }])
        real const rows = []; rows.push(f()); expect(rows.length).toBe(1)
        real for (let i = 3; i > 0; i--) same(f(), i)
        real try { f() } catch (e) { expect(e).toBeUndefined() }
        real expect.assertions(1); try { f() } catch (e) { expect(e).toBeDefined() }
        real await expect(() => f()).resolves.toBeDefined()
        real browser.assertCount('li', 2)
        real expectTypeOf(1).toEqualTypeOf(1)
        real expectNotAssignable(1)
        real expect(f()).toBe(f())
        real let n = 0; f(() => n++); expect(n).toBe(1)
        real const seen = []; f(seen); expect(seen).toEqual([])
        real let ok2 = false; f(() => { ok2 = true }); expect(ok2).toBe(true)
        real const before = x.n; f(); expect(x.n).toBe(before)
        real expect('a-b').toBeSlug()
        real expect(`${f()}`).toBe('1')
        real expect(() => f()).toThrow()
        real const e = expect(f()); e.toBe(1)
        real if (f()) expect(true).toBe(false)
        real if (f() !== 1) throw new Error('wrong')
        real try { f() } catch (e) { expect(e.code).toBe(1) }
        real try { expect(f()).toBe(1) } catch (e) { log(e); throw e }
        real try { expect.soft(f()).toBe(1) } catch {}
        real t.plan(1); f(() => t.ok(true))
        real t.throws(() => f())
        real doesNotThrow(() => f())
        real t['throws'](() => f())
        real await t.test('sub', (t) => t.assert.equal(f(), 1))
        real assertShape(f())
        real require('node:assert/strict').equal(f(), 1)
        real require('chai').expect(f()).to.equal(1)
        constant require('assert').ok(true)
        real page.shows('a')
        real rows.forEach(same)
        real f(same.bind(null, 1))
        real const app = f(); eq(await app, app)
        real later(); function later() { expect(f()).toBe(1) }
        real sinon.assert.calledOnce(spy)
        real mock.verify()
        real screen.getByText('a')
        real await agent.expect(200)
        real f((error) => t(error))
        real await new Promise((resolve, reject) => f().on('error', reject))
        suppressed f() // probity-impact-ignore: only checks that it starts
        no-assertion f() // probity-impact-ignore:
        skipped t.skip()";
    for path in ["a.test.js", "a.test.ts"] {
        assert_verdicts(path, JAVASCRIPT, rows);
    }
}

#[test]
fn accepts_type_assertions() {
    let types = "
        real assertEqual<A, B>(true)
        real util.assertNever(f())
        real f() satisfies number
        real /* @ts-expect-error */ f('a')
        real const _x: number = f()
        real type _ = Expect<Equal<A, B>>
        constant expect(1 as number).toBe(1)
        no-assertion const x: number = f()";
    assert_verdicts("a.test.ts", JAVASCRIPT, types);
}

#[test]
fn judges_every_form_of_body() {
    let bodies = "
        no-matcher () => expect(f())
        no-assertion (done) => { f(); done() }
        real (done) => { f(done) }
        real (check) => { check.deepEqual(f(), 1) }
        real wrap(() => expect(f()).toBe(1))
        no-assertion wrap(() => f())
        no-assertion idle
        constant (assert) => { assert.ok(true); assert.end() }
        constant ({ expect }) => { expect(1).toBe(1) }
        real ({ end, same }) => { same(f(), 1); end() }
        real ({ end, equal }) => { compareWith(equal, f()) }
        real (t) => { t.test('sub', ({ end, throws }) => throws(f)) }
        constant ({ end, is }) => { is(1, 1); end() }
        no-assertion ({ end, is }) => { f(); end() }
        real (t) => { try { f() } catch { t.end() } }
        no-assertion (t) => { f(); t.end() }
        real () => { shows({ text: f() }) }
        real unknown";
    let file =
        "function idle() { f() }\nconst shows = ({ text }) => expect(text).toBeTruthy()\nit('a', BODY)";
    for path in ["a.test.js", "a.test.ts"] {
        assert_verdicts(path, file, bodies);
    }
}
