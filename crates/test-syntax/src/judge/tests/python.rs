use super::assert_verdicts;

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
        constant xs = [1, 2] ¶ assert len(xs) == 2 ¶ self.assertIsInstance(1, int)
        constant d = {"a": 1} ¶ assert d["a"] == 1
        self-comparison x = f() ¶ assert x == x
        self-comparison x = f() ¶ self.assertEqual(x, x)
        self-comparison x = f() ¶ self.assertListEqual(x, x)
        always-true assert (f() == 1, "why")
        always-true assert f() or True
        always-true assert len(f()) >= 0
        always-true x = f() ¶ assert x is None or x is not None
        always-true self.assertGreaterEqual(len(f()), 0)
        always-true assert f"{f()} is wrong"
        always-true assert (x > 0 for x in f())
        always-true assert isinstance(f(), object)
        always-true assert mailer.send.called_once_with(1)
        no-matcher pytest.raises(TypeError) ¶ f()
        matcher-not-called mailer.send.assert_called_once
        in-string print("assert f() == 1")
        unreachable if False: assert f()
        unreachable for x in []: assert x
        unreachable def later(): assert f()
        unreachable for x in range(0): assert f(x)
        swallowed try: assert f() ¶ except: pass
        swallowed try: self.sums(1) ¶ except (KeyError, AssertionError) as e: print(e)
        swallowed with contextlib.suppress(AssertionError): assert f()
        real d = {"a": []} ¶ d["a"].append(f()) ¶ assert d["a"] == [1]
        real xs = [1] ¶ xs[0] = f() ¶ assert xs[0] == 1
        real xs = [1] ¶ del xs[f()] ¶ assert xs == []
        real assert isinstance(1, Number)
        real self.assertCount(2)
        real warnings.simplefilter("error") ¶ f()
        real subprocess.run(["a"], check=True)
        real near = partial(assert_allclose, atol=1) ¶ near(f(), 1)
        real check.equal(f(), 1)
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
fn accepts_an_expected_exception_in_a_table() {
    let file = "@pytest.mark.parametrize('outcome', [BODY])\ndef test_a(outcome):\n  with outcome: f()";
    assert_verdicts("test_a.py", file, "real pytest.raises(E)\nno-assertion nullcontext()");
}

#[test]
fn takes_no_access_check_for_a_test() {
    let view = "class StaffMixin(UserPassesTestMixin):\n  def test_func(self): return True";
    assert!(super::alone("test_a.py", view).tests.is_empty());
}
