use select::scan::testing::Sample;
use serde_json::json;

use super::{alone, word};
use crate::{Project, Verdict, judge};

/// Judges `text` as new content for `path`, and expects each test's name to end in its verdict.
#[track_caller]
fn assert_named_verdicts(sample: &Sample, path: &str, text: &str) {
    let judged = sample.with_sources(|sources| judge(path, text, &Project::new(sources)).unwrap());
    assert!(!judged.tests.is_empty() && !judged.has_syntax_error);
    for one in judged.tests {
        let expected = if one.test.name.to_lowercase().ends_with("real") { "real" } else { "no-assertion" };
        assert_eq!(word(&one.verdict), expected, "{}", one.test.name);
    }
}

#[test]
fn follows_javascript_imports() {
    let saved = "import { priced } from '#support'\n";
    let sample = Sample::new(&[
        ("package.json", r##"{ "imports": { "#support": "./test/support/priced.js" } }"##),
        (
            "src/guard.js",
            "export function assertValid(x) { if (!x) throw new Error() }\nexport class Token { verify() {} }",
        ),
        ("test/support/index.ts", "export * from './priced.js'\nexport { default as Page } from './page'"),
        (
            "test/support/priced.js",
            "export const priced = (n) => expect(f(n)).toBe(1)\nexport function expectNothing() {}",
        ),
        ("test/support/page.js", "export default class { shows() { expect(f()).toBe(1) } open() {} }"),
        ("test/support/old.cjs", "module.exports = { sums: (n) => assert(f(n)) }"),
        ("test/a.test.js", saved),
    ]);
    let text = "import { priced as renamed, expectNothing, Page } from './support'
        import * as all from './support/priced.js'
        import { assertValid, Token } from '../src/guard.js'
        import { verifyLater } from '../src/unwritten.js'
        import { expectMissing } from './missing.js'
        import { priced } from '#support'
        const old = require('./support/old.cjs')
        it('renamed real', () => renamed(1))
        it('namespace real', () => all.priced(1))
        it('alias real', () => priced(1))
        it('commonjs real', () => old.sums(1))
        it('method real', () => { const page = new Page(); page.shows() })
        it('unresolved real', () => expectMissing(1))
        it('idle method', () => { const page = new Page(); page.open() })
        it('idle helper', () => expectNothing())
        it('product', () => { assertValid(1); new Token().verify(); verifyLater() })";
    assert_named_verdicts(&sample, "test/a.test.js", text);
}

#[test]
fn follows_python_imports_bases_and_fixtures() {
    let sample = Sample::new(&[
        ("shop/__init__.py", "def assert_valid(x):\n    assert x"),
        ("tests/__init__.py", ""),
        (
            "tests/helpers.py",
            "def priced(n):\n    assert f(n)\ndef assert_nothing(): pass\nclass Base:\n    def sums(self):\n        priced(1)",
        ),
        (
            "conftest.py",
            "def sums():\n    def run(n):\n        assert f(n)\n    return run\ndef quiet():\n    yield\n    assert not logs()\ndef db():\n    assert up()\n    yield",
        ),
    ]);
    let text = "from shop import assert_valid
from . import helpers
from tests.helpers import Base, assert_nothing
def test_module_real(): helpers.priced(1)
def test_fixture_real(sums): sums(1)
def test_teardown_real(quiet): f()
def test_setup(db): f()
def test_idle(): assert_nothing()
def test_product(): assert_valid(1)
class TestA(Base):
    def test_base_real(self): self.sums()";
    assert_named_verdicts(&sample, "tests/test_a.py", text);
}

#[test]
fn follows_aliases_and_search_paths_in_a_file_that_is_not_saved_yet() {
    let sample = Sample::new(&[
        ("package.json", r##"{ "imports": { "#support": "./test/priced.js" } }"##),
        ("test/priced.js", "export const priced = (n) => expect(f(n)).toBe(1)"),
        ("tests/shared/__init__.py", ""),
        ("tests/shared/sums.py", "def priced(n):\n    assert f(n)"),
    ]);
    let text = "import { priced } from '#support'\nit('real', () => priced(1))";
    assert_named_verdicts(&sample, "test/new.test.js", text);
    let text = "import sys
sys.path.insert(0, 'tests/shared')
from sums import priced
def test_real(): priced(1)";
    assert_named_verdicts(&sample, "tests/test_new.py", text);
}

#[test]
fn follows_go_imports_but_not_into_other_modules() {
    let text = r#"package a
        import ("x.org/shop/testutil"; "y.org/lib/check")
        func TestIdle(t *testing.T) { testutil.AssertNothing(t) }
        func TestThirdPartyReal(t *testing.T) { check.AssertPriced(F()) }
"#;
    let files = [
        ("testutil/a.go", "package testutil\nfunc AssertNothing(t *testing.T) { t.Log(1) }\n"),
        ("a.go", "package a\n"),
        ("vendor/y.org/lib/check/a.go", "package check\n"),
        ("go.mod", "module x.org/shop\n"),
    ];
    assert_named_verdicts(&Sample::new(&files), "a_test.go", text);
    assert_named_verdicts(&Sample::new(&files[..2]), "a_test.go", text);
}

#[test]
fn finds_helpers_that_need_no_import() {
    let cases: [(&[(&str, &str)], &str); 5] = [
        (
            &[
                ("a_test.go", ""),
                ("b_test.go", "package a\nfunc priced(t *testing.T) { t.Fail() }\nfunc assertEqual(t *testing.T, a, b int) { t.Log(a) }\n"),
                ("a.go", "package a\nfunc AssertValid() { panic(1) }\n"),
            ],
            "package a
            func TestReal(t *testing.T) { priced(t) }
            func TestIdle(t *testing.T) { assertEqual(t, F(), 1) }
            func TestProduct(t *testing.T) { AssertValid() }\n",
        ),
        (
            &[
                ("tests/a.rs", ""),
                ("tests/common/mod.rs", "pub fn priced() { assert!(f()) } pub fn assert_nothing() { f(); }"),
                ("src/lib.rs", "pub fn assert_valid() { assert!(f()) }"),
            ],
            "#[test] fn real() { common::priced(); }
            #[test] fn idle() { common::assert_nothing(); }
            #[test] fn product() { shop::assert_valid(); }",
        ),
        (
            &[
                ("spec/a_spec.rb", ""),
                ("spec/support/sums.rb", "module Sums\n  def priced = assert(f)\n  def expect_nothing = f\nend"),
                ("lib/token.rb", "class Token\nend"),
            ],
            "it('real') { priced }\nit('idle') { expect_nothing }\nit('product') { Token.new.verify_owner }",
        ),
        (
            &[
                ("tests/ATest.php", ""),
                ("tests/Base.php", "<?php\nclass Base { use Sums; function assertNothing() { f(); } }"),
                ("tests/Sums.php", "<?php\ntrait Sums { function priced() { $this->assertTrue(f()); } }"),
                ("src/Guard.php", "<?php\nclass Guard {}"),
            ],
            "<?php class ATest extends Base { function testReal() { $this->priced(); }
            function testIdle() { $this->assertNothing(); } function testProduct() { Guard::assertValid(1); } }",
        ),
        (
            &[
                ("src/test/ATest.java", ""),
                ("src/test/Base.java", "class Base { void priced() { assertTrue(f()); } void assertNothing() { f(); } }"),
                ("src/test/Sums.java", "class Sums { static void sums() { assertTrue(f()); } }"),
                ("src/main/Guard.java", "class Guard {}"),
            ],
            "import static a.Sums.sums; class ATest extends Base { @Test void real() { priced(); }
            @Test void importedReal() { sums(); } @Test void idle() { assertNothing(); }
            @Test void product() { Guard guard = new Guard(); guard.verify(); } }",
        ),
    ];
    for (files, text) in cases {
        assert_named_verdicts(&Sample::new(files), files[0].0, text);
    }
    let extension = "static class E { public static void IsPriced(this Till till) => Assert.True(till.Ok); }";
    let text = "class T { [Fact] void Real() => Make().IsPriced(); [Fact] void Idle() => Make().Open(); }";
    assert_named_verdicts(&Sample::new(&[("A.Tests/E.cs", extension)]), "A.Tests/T.cs", text);
}

#[test]
fn takes_assertion_names_from_the_settings() {
    let sample = Sample::new(&[("src/a.js", "export function holds() {}")])
        .settings(json!({ "assertions": ["holds", "page.see*"] }));
    let text = "import { holds } from '../src/a.js'
        it('real', () => holds()); it('pattern real', () => this.page.seeTitle()); it('other', () => user.seeTitle())";
    assert_named_verdicts(&sample, "test/a.test.js", text);
}

#[test]
fn opens_no_project_for_tests_that_assert_directly() {
    let settings = base::config::Settings::default();
    let project = Project::lazy(&settings, || panic!("the project was opened"));
    for (path, text) in [
        (
            "a.test.js",
            "import { f } from './f.js'\nimport { expect } from 'vitest'\nit('a', () => { f(); expect(f()).toBe(1) })",
        ),
        (
            "test_a.py",
            "from a import Base\nclass TestA(Base):\n  def test_a(self, db):\n    self.load()\n    self.assertEqual(f(), 1)",
        ),
        ("a_test.go", "package a\nfunc TestA(t *testing.T) { load(t); if F() { t.Fatal() } }\n"),
    ] {
        assert_eq!(judge(path, text, &project).unwrap().tests[0].verdict, Verdict::Real);
    }
}

#[test]
fn points_at_the_line_to_mend() {
    let text = "const same = (a, b) => expect(a).toBe(b)\nit('a', () => {\n  f()\n  same(1, 1)\n})\nit('b', () => {\n  f()\n})";
    let line = |verdict| if let Verdict::Placeholder(placeholder) = verdict { placeholder.line } else { 0 };
    assert_eq!(
        alone("a.js", text).tests.into_iter().map(|one| line(one.verdict)).collect::<Vec<_>>(),
        [4, 6]
    );
}

#[test]
fn a_comment_suppresses_only_its_own_test() {
    let text = "# probity-impact-ignore: a smoke test\n@slow\ndef test_a(): f()\ndef test_b(): f()";
    let verdicts: Vec<_> = alone("test_a.py", text).tests.into_iter().map(|one| one.verdict).collect();
    assert_eq!(verdicts[0], Verdict::Suppressed { reason: "a smoke test".into() });
    assert_eq!(word(&verdicts[1]), "no-assertion");
}

#[test]
fn gives_the_benefit_of_the_doubt_to_code_that_is_too_deep_or_tangled() {
    let fanning: Vec<_> = (0..60).map(|n| format!("function f{n}() {{ f{0}(); f{0}() }}", n + 1)).collect();
    let chained: Vec<_> = (0..5000).map(|n| format!("const f{n} = () => f{}()", n + 1)).collect();
    let nested = format!("const f0 = () => {}x{}", "g(() => ".repeat(450), ")".repeat(450));
    for helpers in [fanning.join("\n"), chained.join("\n"), nested] {
        assert_eq!(alone("a.js", &format!("{helpers}\nit('a', () => f0())")).tests[0].verdict, Verdict::Real);
    }
}
