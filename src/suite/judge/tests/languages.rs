//! One row per case: the verdict, then the test's body. In Python and Ruby, ` ¶ ` breaks a line.

use super::{alone, word};

/// Puts each row's body in place of `BODY` in `file`, whose last test it is.
#[track_caller]
fn assert_verdicts(path: &str, file: &str, rows: &str) {
    let judge = |row: &str| {
        let (expected, body) = row.split_once(' ').unwrap_or((row, ""));
        let judged = alone(path, &file.replace("BODY", &body.trim_start().replace(" ¶ ", "\n    ")));
        let found = judged
            .tests
            .last()
            .filter(|_| !judged.has_syntax_error)
            .map_or("broken", |last| word(&last.verdict));
        (found != expected).then(|| format!("{found}, not {row}"))
    };
    let wrong: Vec<_> = rows.lines().map(str::trim).filter(|row| !row.is_empty()).filter_map(judge).collect();
    assert!(wrong.is_empty(), "{}", wrong.join("\n"));
}

const JAVASCRIPT: &str = "import { expect, expect as claim, test } from 'vitest'
    import strict, { equal as eq } from 'node:assert/strict'
    import { assertShape, looksRight } from 'third-party'
    const { ok } = require('assert')
    const same = (a, b) => expect(a).toBe(b)
    function assertNothing(a) { console.log(a) }
    function loop() { return loop() }
    const page = { shows(text) { expect(read()).toBe(text) } }
    test('a', async (t) => { BODY\n})";

#[test]
fn judges_javascript() {
    let rows = "
        empty
        empty // expect(f()).toBe(1)
        no-assertion f(1)
        no-assertion assertNothing(f())
        no-assertion looksRight(f()); loop(); policy.shouldRetry()
        no-assertion const matcher = expect.any(Number); console.log(matcher); t.log('x')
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
        no-matcher await expect(f())
        no-matcher expect(f(), 'why')
        no-matcher expect(f()).to.be; expect(f()).not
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
        swallowed try { same(f(), 1) } catch (e) { console.log(e) }
        swallowed try { f(); throw new Error('no') } catch {}
        swallowed await f().then((x) => expect(x).toBe(1)).catch(() => {})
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
        real await t.test('sub', (t) => t.assert.equal(f(), 1))
        real assertShape(f())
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
        real unknown";
    assert_verdicts("a.test.js", "function idle() { f() }\nit('a', BODY)", bodies);
}

#[test]
fn judges_python() {
    let file = "import pytest, contextlib
from pytest import raises as throws
from numpy.testing import assert_allclose as close
from shop import check_stock
def same(a, b): assert a == b
def assert_nothing(a): print(a)
@pytest.fixture
def priced():
    return lambda n: same(f(n), 1)
class Base(TestCase):
  def sums(self, n): self.assertEqual(f(n), 1)
class TestA(Base):
  def test_a(self, priced):
    BODY";
    let rows = r#"
        empty pass
        empty """assert f() == 1"""
        no-assertion f() == 1
        no-assertion assert_nothing(f()); check_stock(1)
        constant self.assertEqual(1, 1, f())
        constant self.assertTrue(True); self.assertIsNone(None); self.assertIn(1, [1])
        constant x = 5 ¶ assert x == 5
        constant assert not False
        constant same(1, 1)
        self-comparison x = f() ¶ assert x == x
        self-comparison x = f() ¶ self.assertEqual(x, x)
        always-true assert (f() == 1, "why")
        always-true assert f() or True
        always-true assert len(f()) >= 0
        always-true x = f() ¶ assert x is None or x is not None
        always-true self.assertGreaterEqual(len(f()), 0)
        no-matcher pytest.raises(TypeError) ¶ f()
        matcher-not-called mailer.send.assert_called_once
        in-string print("assert f() == 1")
        unreachable if False: assert f()
        unreachable for x in []: assert x
        unreachable def later(): assert f()
        swallowed try: assert f() ¶ except: pass
        swallowed try: self.sums(1) ¶ except (KeyError, AssertionError) as e: print(e)
        swallowed with contextlib.suppress(AssertionError): assert f()
        real try: f() ¶ except Exception: pass ¶ else: assert False
        real try: f(); assert False ¶ except KeyError: pass
        real try: assert f() ¶ except Exception: raise
        real with throws(TypeError): f()
        real with self.assertRaises(TypeError): f()
        real with self.assertNumQueries(2): f()
        real close(f(), 1)
        real self.sums(1)
        real x = None ¶ with f() as x: pass ¶ assert x is None
        real pick = self.assertIn if a else self.assertNotIn ¶ pick(1, f())
        real self.check_elsewhere(1)
        real priced(1)
        real self.assertIs(a.cached, a.cached)
        real eq = self.assertEqual ¶ eq(f(), 1)
        real if f(): raise AssertionError
        real if f(): pytest.fail("no")
        real x = [] ¶ f(x) ¶ assert x == []
        real n = 0 ¶ for x in f(): n += 1 ¶ assert n == 0
        real assert [x for x in f()]"#;
    assert_verdicts("test_a.py", file, rows);
}

#[test]
fn judges_go() {
    let file = r#"package a
        import ("testing"; must "github.com/stretchr/testify/require"; "github.com/stretchr/testify/assert")
        func same(x testing.TB, a, b int) { if a != b { x.Fatalf("no") } }
        func assertNothing(t *testing.T) { t.Helper(); t.Log("a") }
        func (c row) run(t *testing.T) { t.Fail() }
        func TestA(t *testing.T) { BODY
        }
        "#;
    let rows = r#"
        empty
        no-assertion assertNothing(t); regexp.MustCompile("a"); _ = F().Error()
        no-assertion t.Run("a", func(t *testing.T) { F() })
        constant assert.True(t, true); must.Equal(t, 1, 1, "why")
        self-comparison x := F(); assert.Equal(t, x, x)
        always-true assert.True(t, len(F()) >= 0)
        no-matcher Expect(F())
        in-string t.Log("assert.Equal(t, 1, F())")
        unreachable return; t.Fatal("no")
        unreachable if false { t.Fatal("no") }
        unreachable if 1 != 1 { t.Error("no") }
        unreachable x := F(); if x != x { t.Error("no") }
        real same(t, F(), 1)
        real elsewhere(t, F())
        real for _, c := range cases { t.Run(c.name, c.run) }
        real rows := []int{1}; for _, n := range rows { same(t, F(), n) }
        unreachable rows := []struct{ n int }{}; for _, c := range rows { same(t, F(), c.n) }
        real must.NoError(t, F())
        real if F() != 1 { t.Fail() }
        real if F() != 1 { t.Error("no") }
        real if F() != 1 { panic("no") }
        real defer func() { if recover() == nil { t.Errorf("no") } }(); F()
        real var _ Reader = (*File)(nil)
        real Expect(F()).To(Equal(1))
        real m.EXPECT().Send()
        skipped t.Skip("later"); t.Fail()"#;
    assert_verdicts("a_test.go", file, rows);
    let suite = "real s.Equal(1, F())\nreal s.Require().NoError(F())\nreal s.T().Fatal(1)\nconstant s.True(true)\nno-assertion s.db.Open()";
    assert_verdicts("a_test.go", "package a\nfunc (s *Suite) TestA() { BODY }\n", suite);
}

#[test]
fn judges_rust() {
    let file = "fn total(n: u8) -> u8 { assert!(n > 0); n }
        #[cfg(test)] mod tests {
            use pretty_assertions::assert_eq as same;
            fn priced(n: u8) { assert_eq!(total(n), 1) }
            fn is_send<T: Send>() {}
            macro_rules! sums { ($n:expr) => { assert_eq!(total($n), 1) }; }
            #[test] fn a() BODY
        }";
    let rows = r#"
        empty { /* assert!(f()) */ }
        no-assertion { let _ = total(1); }
        no-assertion -> Result<()> { f(); Ok(()) }
        constant { assert_eq!(2 + 2, 4, "{}", f()); assert_ne!(vec![1], vec![2]); }
        constant { let result = 2 + 2; same!(result, 4); }
        self-comparison { let x = f(); assert_eq!(x, x); }
        always-true { assert!(f() || true); }
        always-true { let r = f(); assert!(r.is_ok() || r.is_err()); }
        always-true { assert!(f().len() >= 0); }
        in-string { println!("assert!(f())"); }
        unreachable { return; assert!(f()); }
        unreachable { if false { panic!() } }
        unreachable { let _later = || assert!(f()); }
        swallowed { let _ = std::panic::catch_unwind(|| assert!(f())); }
        real { assert!(std::panic::catch_unwind(|| f()).is_err()); }
        real { priced(1); }
        real { sums!(1); }
        real { is_send::<Till>(); }
        real { f().unwrap(); }
        real { assert!(matches!(f(), Some(1) if true)); }
        real { let mut n = 0; f(&mut n); assert_eq!(n, 0); }
        real { match f() { 1 => {} _ => assert!(false) } }
        real { insta::assert_snapshot!(f()); }
        real { mock.expect_send().times(1); }
        real -> Result<()> { f()?; Ok(()) }
        real -> Result<()> { if f() { return Err(E); } Ok(()) }"#;
    assert_verdicts("src/a.rs", file, rows);
}

#[test]
fn judges_ruby() {
    let file = "describe Till do
  def priced(n) = expect(f(n)).to(eq(1))
  def assert_nothing = puts(1)
  def balanced
    assert_equal 0, till.total
  end
  it 'a' do
    BODY
  end
end";
    let rows = "
        empty # expect(f).to eq(1)
        no-assertion till.add(1); assert_nothing
        constant assert true
        constant assert_equal 1, 1; refute false; expect(nil).to be_nil; _(1).must_equal 1
        constant 1.should == 1
        self-comparison x = f ¶ expect(x).to eq(x)
        always-true assert f || true
        always-true pass
        no-matcher expect { f }
        no-matcher expect(f).to
        in-string puts 'expect(f).to eq(1)'
        unreachable next ¶ assert f
        unreachable assert f if false
        unreachable assert f unless true
        swallowed begin ¶ assert f ¶ rescue Exception ¶ end
        swallowed expect(f).to eq(1) ¶ rescue RSpec::Expectations::ExpectationNotMetError => e ¶ puts e
        real assert f ¶ rescue => e ¶ puts e
        real priced 1
        real e = nil ¶ begin ¶ f ¶ rescue => e ¶ end ¶ assert_nil e
        self-comparison expect(subject).to eq(subject)
        real balanced
        real expect(next_id).to eq(next_id)
        real expect('/a').to route_to('a#b')
        real assert_select 'h1'
        real assert_raises(TypeError) { f }
        real f.should == 1
        real should be_valid
        real _(f).must_equal 1
        real mock.verify
        real mailer.expects(:send)
        real s = 'a' ¶ s << f ¶ assert_equal 'a', s
        real raise 'no' unless f
        todo pending 'later'";
    assert_verdicts("a_spec.rb", file, rows);
}

#[test]
fn judges_php() {
    let file = "<?php use PHPUnit\\Framework\\Assert as Check;
        class ATest extends TestCase {
            private function priced($n) { static::assertSame(1, f($n)); }
            private function assertNothing() { echo 1; }
            public function testA() { BODY
            }
        }";
    let rows = "
        empty
        no-assertion $this->assertNothing(); $this->addToAssertionCount(1);
        constant Check::assertSame(1, 1); expect(true)->toBeTrue();
        constant $x = 1; $this->assertEquals(1, $x);
        self-comparison $x = f(); $this->assertSame($x, $x);
        always-true $this->assertTrue(f() || true);
        always-true $this->assertGreaterThanOrEqual(0, count(f()));
        no-matcher expect(f());
        in-string echo '$this->assertTrue(f())';
        unreachable return; $this->priced(1);
        unreachable if (false) { $this->fail(); }
        swallowed try { $this->priced(1); } catch (\\Throwable $e) {}
        real try { f(); $this->fail(); } catch (DomainException $e) {}
        real $this->priced(1);
        real $this->assertsame(1, f());
        real $this->assertLessThanOrEqual(0, count(f()));
        real $this->get('/')->assertOk();
        real $mock->shouldReceive('send')->once();
        real preg_match('/a/', f(), $m); $this->assertSame([], $m);
        real expect(f())->toBe(1);";
    assert_verdicts("ATest.php", file, rows);
}

#[test]
fn judges_csharp() {
    let file = "using Check = Xunit.Assert; using static Xunit.Assert;
        class T { void Priced(int n) => Assert.Equal(1, F(n)); void AssertNothing() { Log(); }
        [Fact] async Task A() { BODY } }";
    let rows = r#"
        empty
        no-assertion AssertNothing(); await F();
        constant Check.Equal(1, 1); Assert.That(true, Is.True); Assert.IsTrue(true, "why"); true.Should().BeTrue();
        constant var x = 1; Assert.AreEqual(1, x); True(true);
        self-comparison var x = F(); Assert.Equal(x, x);
        self-comparison var x = F(); x.Should().Be(x);
        self-comparison var x = F(); Assert.That(x, Is.EqualTo(x));
        always-true Assert.True(F().Count >= 0);
        always-true Assert.Pass();
        no-matcher F().Should();
        in-string Log("Assert.True(F())");
        unreachable return; Priced(1);
        unreachable void Later() { Priced(1); }
        swallowed try { Priced(1); } catch { }
        real try { Priced(1); } catch (IOException) { }
        real try { Priced(1); } catch (Exception e) when (e is IOException) { }
        real Equal(1, F());
        real Assert.That(F());
        real Assert.That(F(), Is.EqualTo(1));
        real await Assert.ThrowsAsync<E>(() => F());
        real Assert.Multiple(() => { Priced(1); });
        real F()?.ShouldBe(1);
        real mailer.Received(1).Send();
        real var n = 0; F(ref n); Assert.Equal(0, n);"#;
    assert_verdicts("T.cs", file, rows);
}

#[test]
fn judges_java() {
    let file = "import static org.junit.Assert.*; import static org.mockito.Mockito.*;
        import static org.assertj.core.api.Assertions.assertThat;
        class T { void priced(int n) { assertEquals(1, f(n)); } void assertNothing() { log(); }
        @Test void a() { BODY } }";
    let rows = r#"
        empty
        no-assertion assertNothing(); when(mock.get()).thenReturn(1);
        constant assertTrue("why", true); assertThat(1).isEqualTo(1); assertThat(1, is(1)); assert true;
        constant assertAll(() -> Assertions.assertEquals(1, 1));
        self-comparison int x = f(); assertEquals(x, x);
        self-comparison int x = f(); assertThat(x).isEqualTo(x);
        always-true assertTrue(f().size() >= 0);
        no-matcher assertThat(f()).as("why");
        no-matcher verify(mock);
        in-string log("assertTrue(f())");
        unreachable if (false) { priced(1); }
        unreachable Runnable later = () -> priced(1);
        swallowed try { priced(1); } catch (IOException | AssertionError e) { log(e); }
        real try { f(); fail(); } catch (Exception expected) { }
        real assertTrue("why", f());
        real assertEquals("why", 1, f());
        real assertThat("why", f());
        real assertThat(f(), is(1));
        real assertThrows(E.class, () -> f());
        real assertThatThrownBy(() -> f());
        real rows.forEach(this::priced);
        real then(mock).should().send();
        real get("/").then().statusCode(200);
        real thrown.expect(E.class); f();
        real assert f() == 1;"#;
    assert_verdicts("T.java", file, rows);
}
