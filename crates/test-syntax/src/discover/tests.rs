use crate::{State, Test, declared};

/// Each test as `suite > name`, with its state unless it is active.
#[track_caller]
fn assert_lists(path: &str, text: &str, expected: &[&str]) {
    let describe = |test: &Test| {
        let state = match &test.state {
            State::Active => String::new(),
            State::Skipped { reason: Some(reason) } => format!(" [skip: {reason}]"),
            State::Skipped { reason: None } => " [skip]".into(),
            State::Todo => " [todo]".into(),
            State::Focused => " [focus]".into(),
        };
        [&test.suites[..], &[format!("{}{state}", test.name)]].concat().join(" > ")
    };
    for text in [text.to_owned(), format!("\u{feff}{}", text.replace('\n', "\r\n"))] {
        let found = declared(path, &text).unwrap();
        assert_eq!(found.tests.iter().map(describe).collect::<Vec<_>>(), expected);
        assert!(!found.has_syntax_error);
    }
}

fn only_test(path: &str, text: &str) -> Test {
    declared(path, text).unwrap().tests.remove(0)
}

#[test]
fn lists_javascript_tests() {
    let text = "import { it as spec, test as base } from 'vitest'
        const withDb = base.extend({})
        describe('till', () => {
          beforeEach(() => {})
          it('won\\'t round', async (t) => { await t.test('sub', () => {}) })
          describe.skip('old', () => { test('gone', () => {}) })
          test.each([[1]])('adds %i', () => {})
          test.concurrent.only('alone', () => {})
        })
        for (const n of [1]) spec(`case ${n}`, run)
        withDb('saves', () => {})
        it('pending'); test.todo('later'); xit('off', () => {})
        test('option', { skip: 'flaky' }, () => {})
        test('maybe', { skip: isWindows }, () => { test.skip(isMobile, 'no') })
        it('inside', function () { this.skip() })
        test.describe('page', () => { test.beforeEach(() => {}); test.skip(isMobile, 'no'); test('opens', () => {}) })
        Deno.test({ name: 'deno', ignore: true, fn() {} })
        pattern.test('text')";
    let expected = [
        "till > won't round",
        "till > old > gone [skip]",
        "till > adds %i",
        "till > alone [focus]",
        "case ${n}",
        "saves",
        "pending [todo]",
        "later [todo]",
        "off [skip]",
        "option [skip: flaky]",
        "maybe",
        "inside [skip]",
        "page > opens",
        "deno [skip]",
    ];
    for path in ["a.test.js", "a.test.ts", "A.TEST.TSX"] {
        assert_lists(path, text, &expected);
    }
}

#[test]
fn lists_no_tests_in_a_plain_script() {
    assert_lists("a.test.js", "function test(name, run) { run() }\ntest('own', () => {})", &[]);
    assert_lists("test_a.py", "assert 1 + 1 == 2", &[]);
    assert!(declared("a.lua", "").is_none());
}

#[test]
fn lists_python_tests() {
    let text = "import pytest
@pytest.fixture
def test_data(): pass
@pytest.mark.parametrize('n', [1])
async def test_plain(n):
    def test_inner(): pass
@pytest.mark.skipif(WINDOWS, reason='no')
def test_maybe(): pass
def test_inside():
    pytest.skip('later')
@pytest.mark.skip(reason='old')
class TestOld:
    def test_gone(self): pass
class Till(unittest.TestCase):
    def helper(self): pass
    def testAdds(self): pass
class Fake:
    def test_connection(self): pass";
    let expected = [
        "test_plain",
        "test_maybe",
        "test_inside [skip: later]",
        "TestOld > test_gone [skip: old]",
        "Till > testAdds",
    ];
    assert_lists("test_a.py", text, &expected);
    assert_lists("test_a.py", "pytestmark = [pytest.mark.skip]\ndef test_a(): pass", &["test_a [skip]"]);
}

#[test]
fn lists_go_tests() {
    let text = "package a
        func TestMain(m *testing.M) {}
        func Testify(t *testing.T) {}
        func TestA(t *testing.T) { if testing.Short() { t.Skip() } }
        func TestB(t *testing.T) { t.Skip(\"slow\") }
        func (s *Suite) TestC() {}
        func FuzzD(f *testing.F) {}
        func ExampleE() {}
        func ExampleF() {
            // Output: 1
        }
        var _ = Describe(\"till\", func() { FIt(\"adds\", func() {}) })\n";
    assert_lists(
        "a_test.go",
        text,
        &["TestA", "TestB [skip: slow]", "TestC", "FuzzD", "ExampleF", "till > adds [focus]"],
    );
}

#[test]
fn lists_rust_tests() {
    let text = "fn helper() {}
        #[cfg(test)] mod tests {
            #[test] // why
            #[ignore = \"slow\"] fn a() {}
            #[tokio::test(flavor = \"multi_thread\")] async fn b() {}
            #[rstest] #[case(1)] fn c(#[case] n: u8) {}
            proptest! { #[test] fn d(n in 0..9u8) { assert!(n < 9); } }
        }";
    assert_lists("a.rs", text, &["tests > a [skip: slow]", "tests > b", "tests > c", "tests > d"]);
}

#[test]
fn lists_ruby_tests() {
    let text = "RSpec.describe Till do
          it { is_expected.to be_empty }
          it 'adds', :focus do end
          it 'is pending'
          context 'old', skip: 'gone' do
            specify('rounds') { }
          end
        end
        class TillTest < Minitest::Test
          def test_empty; end
          def test_off
            skip
          end
          test 'rails' do end
        end";
    let expected = [
        "Till > { is_expected.to be_empty }",
        "Till > adds [focus]",
        "Till > is pending [todo]",
        "Till > old > rounds [skip: gone]",
        "TillTest > test_empty",
        "TillTest > test_off [skip]",
        "TillTest > rails",
    ];
    assert_lists("a_spec.rb", text, &expected);
}

#[test]
fn lists_php_tests() {
    let text = "<?php class ATest extends TestCase {
            public function testA() {}
            /** @test */
            public function b() {}
            #[Test] public function c() { $this->markTestIncomplete(); }
            private function testHelper() {}
            abstract public function testAbstract();
        }
        it('pest', function () {})->skip('why');";
    assert_lists("ATest.php", text, &["ATest > testA", "ATest > b", "ATest > c [todo]", "pest [skip: why]"]);
}

#[test]
fn lists_csharp_and_java_tests() {
    let csharp = "namespace N; class T { [Fact(Skip = \"why\")] void A() {} [Theory, InlineData(1)] void B(int n) => F();
        [Test][Ignore(\"old\")] void C() {} [SetUp] void D() {} }";
    assert_lists("T.cs", csharp, &["T > A [skip: why]", "T > B", "T > C [skip: old]"]);
    let java =
        "class T extends TestCase { @Test @Disabled(\"why\") void a() {} public void testB() {} void c() {}
        @Nested class In { @org.testng.annotations.Test(enabled = false) void d() {} } }";
    assert_lists("T.java", java, &["T > a [skip: why]", "T > testB", "T > In > d [skip]"]);
}

#[test]
fn gives_the_lines_of_a_test_and_of_the_first_focus() {
    assert_eq!(only_test("test_a.py", "\n@mark\ndef test_a():\n    pass\n\nx = 1").lines, 2..=4);
    assert_eq!(declared("a.js", "it('a', f)\ndescribe.only('b', () => {})").unwrap().focus, Some(2));
    assert_eq!(declared("a.js", "// it.only('a', f)\nit('.only', f)").unwrap().focus, None);
}

#[test]
fn fingerprints_change_with_code_and_not_with_layout() {
    let cases = [
        ("a.js", "it('a', () => { f(1, 'x') })", "\nit(\"a\", () => {\n  // why\n  f(1, \"x\",);\n});", true),
        ("a.js", "describe('a', () => { it('a', f) })", "describe('b', () => { it('a', f); g() })", true),
        ("a.js", "it('a', () => f(`a\nb`))", "it('a', () => f(`a\r\nb`))", true),
        ("a.js", "it('a', () => f(1 + 2))", "it('a', () => f(1 - 2))", false),
        ("a.js", "it('a', () => f(','))", "it('a', () => f(';'))", false),
        ("a.js", "it('a', () => (a + b) * c)", "it('a', () => a + b * c)", false),
        ("a.js", "const rows = [1]; it.each(rows)('a', f)", "const rows = [2]; it.each(rows)('a', f)", false),
        ("a.js", "[1].forEach((n) => it('a', f))", "[1, 2].forEach((n) => it('a', f))", false),
        ("a.js", "for (const n of [1]) it('a', f)", "for (const n of [2]) it('a', f)", false),
        ("a.py", "def test():\n if a:\n  b\n  c", "def test():\n if a:\n  b\n c", false),
        ("a.py", "@cases(1)\ndef test(): pass", "@cases(2)\ndef test(): pass", false),
        ("a.rs", "#[test] fn a() { assert!(f(1)) }", "#[test] fn a() { assert!(f(2)) }", false),
    ];
    for (path, before, after, is_same) in cases {
        assert_eq!(
            only_test(path, before).fingerprint == only_test(path, after).fingerprint,
            is_same,
            "{after}"
        );
    }
}

#[test]
fn knows_the_names_that_runners_report() {
    let cases = [
        ("a.py", "def test_x(): pass", "test_x[1-a/b]", "test_xy"),
        ("a.go", "package a\nfunc TestX(t *testing.T) {}\n", "TestX/sub", "TestXY/sub"),
        ("a.js", "it.each(rows)('total of %i is $want', f)", "total of 1 is 6", "sum of 1 is 6"),
        ("a.js", "it('100%s sure', f)", "100%s sure", "100 sure"),
        ("a.js", "it(`${a} adds ${b}!`, f)", "1 adds 2!", "1 adds 2"),
        ("a.rb", "it \"adds #{n}\" do end", "test_0001_adds 2", "test_0001_rounds"),
        ("a.rb", "test 'adds one' do end", "test_adds_one", "test_adds"),
    ];
    for (path, text, own, other) in cases {
        let test = only_test(path, text);
        assert!(test.is_reported_as(own) && !test.is_reported_as(other), "{text}");
    }
}

#[test]
fn survives_broken_deep_and_huge_files() {
    assert!(declared("a.js", "it('a', () => {").unwrap().has_syntax_error);
    assert!(declared("a.js", &"(".repeat(100_000)).unwrap().has_syntax_error);
    assert!(declared("a.py", &"# filler\n".repeat(1 << 20)).unwrap().has_syntax_error);
    for deep in [
        "!".repeat(20_000) + "a",
        "a".to_owned() + &".b()".repeat(20_000),
        "m!(".repeat(900) + &")".repeat(900),
    ] {
        assert_eq!(declared("a.rs", &format!("#[test] fn a() {{ {deep}; }}")).unwrap().tests.len(), 1);
    }
}
