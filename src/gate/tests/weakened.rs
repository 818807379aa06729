//! Ways to take a test away, and changes to tests that take nothing away.

use super::{RUN, Shop};
use crate::gate::{Terms, Verdict};
use crate::git::tests::sandbox::Sandbox;
use crate::runner::Outcome;
use crate::select::Query;

type Files = &'static [(&'static str, &'static str)];

const JAVASCRIPT: Files = &[
    (
        "package.json",
        r#"{ "type": "module", "scripts": { "test": "vitest run" }, "devDependencies": { "vitest": "3" } }"#,
    ),
    ("vitest.config.js", "export default { test: { globals: false } }"),
    ("src/fee.js", "export const fee = (n) => n * 2\nexport function legacy(n) { return n + 1 }\n"),
    ("src/tax.js", "export const tax = (n) => n / 10\n"),
    (
        "test/tax.test.js",
        "import { it, expect } from 'vitest'\nimport { tax } from '../src/tax.js'\nit('tenth', () => { expect(tax(10)).toBe(1) })\n",
    ),
    ("test/__snapshots__/fee.test.js.snap", "// Vitest Snapshot v1\n\nexports[`prints 1`] = `14`;\n"),
    (
        "test/fee.test.js",
        "import { it, expect } from 'vitest'
import { fee, legacy } from '../src/fee.js'
it('doubles', () => { expect(fee(2)).toBe(4); expect(fee(3)).toBe(6) })
it('is close', () => { expect(fee(0.1)).toBeCloseTo(0.2, 5) })
it('refuses', () => { expect(() => fee()).toThrow('no amount') })
it('is old', () => { const next = legacy(1); expect(next).toBe(2) })
it('prints', () => { expect(fee(7)).toMatchSnapshot(); expect(fee(8)).toMatchInlineSnapshot(`16`) })
it.each([[5, 10], [6, 12]])('of %i', (n, total) => { expect(fee(n)).toBe(total) })
",
    ),
];

const PYTHON: Files = &[
    ("pyproject.toml", "[tool.pytest.ini_options]\naddopts = \"-m 'not slow'\"\n"),
    ("fee.py", "def fee(n):\n    return n * 2\n"),
    ("tests/conftest.py", "import pytest\n"),
    (
        "tests/test_fee.py",
        "import pytest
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
",
    ),
];

const GO: Files = &[
    ("go.mod", "module shop\n"),
    ("fee.go", "package shop\nfunc Fee(n int) int { return n * 2 }\n"),
    (
        "fee_test.go",
        "package shop
import \"testing\"
func TestFee(t *testing.T) {
	rows := []struct{ n, want int }{{1, 2}, {n: 2, want: 4}}
	for _, row := range rows {
		if got := Fee(row.n); got != row.want {
			t.Errorf(\"got %d\", got)
		}
	}
}
",
    ),
];

const RUST: Files = &[
    ("Cargo.toml", "[package]\nname = \"shop\"\n"),
    (
        "src/lib.rs",
        "pub fn fee(n: u32) -> u32 { n * 2 }
#[cfg(test)]
mod tests {
    #[test]
    fn doubles() { assert_eq!(super::fee(2), 4); }
}
",
    ),
];

fn project(files: Files) -> Shop {
    let sandbox = Sandbox::new("git init -q");
    for (path, text) in files {
        std::fs::create_dir_all(sandbox.root.join(path).parent().unwrap()).unwrap();
        std::fs::write(sandbox.root.join(path), text).unwrap();
    }
    sandbox.sh("commit first");
    Shop(sandbox)
}

impl Shop {
    /// Each edit is `file: old -> new`, or a shell line. They are apart by ` ++ `, and `⏎` is a line break.
    fn change(&self, edits: &str) -> &Self {
        for edit in edits.replace('⏎', "\n").split(" ++ ") {
            let Some(((file, old), new)) =
                edit.split_once(" ->").and_then(|(it, new)| Some((it.split_once(": ")?, new)))
            else {
                self.sh(edit);
                continue;
            };
            let text = std::fs::read_to_string(self.0.root.join(file)).unwrap();
            assert!(text.contains(old), "{file} lacks {old}");
            std::fs::write(self.0.root.join(file), text.replace(old, new.strip_prefix(' ').unwrap_or(new)))
                .unwrap();
        }
        self
    }

    fn losses(&self) -> String {
        let project = self.host().open(self.0.root.clone()).unwrap();
        let verdict =
            Verdict::of_query(&project, &Query::default(), &Terms::default(), &self.0.root).unwrap();
        verdict
            .weakening
            .weakened
            .iter()
            .map(|loss| format!("{}: {}\n", loss.path, loss.summary()))
            .collect::<Vec<_>>()
            .concat()
    }
}

/// Each line of `cases` is edits, ` ==> ` and words of the loss, or `nothing`. `source` is edited first.
#[track_caller]
fn assert_cases(files: Files, source: &str, cases: &str) {
    let shop = project(files);
    let wrong = cases.lines().filter_map(|case| {
        let (edits, expected) = case.trim().split_once(" ==> ").unwrap();
        let found = shop.sh("git reset -q --hard; git clean -qfd").change(source).change(edits).losses();
        let is_right = if expected == "nothing" { found.is_empty() } else { found.contains(expected) };
        (!is_right).then(|| format!("{}\n    found: {found}", case.trim()))
    });
    let wrong: Vec<_> = wrong.collect();
    assert!(wrong.is_empty(), "{}", wrong.join("\n"));
}

const TRIPLE: &str = "src/fee.js: n * 2 -> n * 3";

#[test]
fn a_javascript_test_that_loses_something_is_named() {
    assert_cases(
        JAVASCRIPT,
        TRIPLE,
        r#"rm test/fee.test.js ==> "doubles" is gone
        mv test/fee.test.js test/fee.old.js ==> "doubles" is gone
        test/fee.test.js: it('doubles' -> // it('doubles' ==> "doubles" is gone
        test/fee.test.js: it('doubles' -> it.skip('doubles' ==> "doubles" is now skipped
        test/fee.test.js: it('doubles' -> it.fails('doubles' ==> "doubles" is now under `fails`
        test/fee.test.js: it('doubles' -> it.skipIf(process.env.CI)('doubles' ==> `skipIf`
        test/fee.test.js: it('doubles' -> if (process.env.ALL) it('doubles' ==> `if`
        test/fee.test.js: expect(fee(2)).toBe(4); -> ==> lost the assertion `expect(fee(2)).toBe(4)`
        test/fee.test.js: expect(fee(2)).toBe(4); -> expect(fee).toBeDefined(); ==> lost the assertion
        test/fee.test.js: expect(fee(2)).toBe(4); -> return; expect(fee(2)).toBe(4); ==> lost the assertion
        test/fee.test.js: expect(fee(2)).toBe(4); -> if (!process.env.ALL) return; expect(fee(2)).toBe(4); ==> only under a condition
        test/fee.test.js: expect(fee(2)).toBe(4); -> try { expect(fee(2)).toBe(4) } catch {} ==> catches the failure
        test/fee.test.js: .toBe(4) -> .toBeGreaterThan(0) ==> loosened `expect(fee(2)).toBe(4)` to
        test/fee.test.js: .toBe(4) -> .toBeTruthy() ==> loosened
        test/fee.test.js: .toBe(4) -> .not.toBe(0) ==> loosened
        test/fee.test.js: .toBe(4) -> .toEqual(expect.any(Number)) ==> loosened
        test/fee.test.js: (fee(2)).toBe(4) -> (typeof fee(2)).toBe('number') ==> loosened
        test/fee.test.js: 0.2, 5 -> 0.2, 0 ==> "is close" loosened
        test/fee.test.js: 'no amount' -> ==> "refuses" loosened
        test/fee.test.js: , [6, 12] -> ==> lost the row `[6, 12]`
        test/fee.test.js: `16` -> `24` ==> inline snapshot rewritten
        test/__snapshots__/fee.test.js.snap: 14 -> 21 ==> test/fee.test.js: "prints 1" had its snapshot rewritten
        src/fee.js: legacy -> older ++ test/fee.test.js: it('is old' -> // ==> "is old" is gone"#,
    );
}

#[test]
fn narrower_scripts_configs_and_settings_are_losses() {
    assert_cases(
        JAVASCRIPT,
        TRIPLE,
        r#"package.json: vitest run -> vitest run test/tax.test.js ==> test/fee.test.js: it may be left out by `test/tax.test.js`
        package.json: vitest run -> vitest run tax ==> test/fee.test.js
        package.json: vitest run -> vitest run test/ --reporter dot ==> nothing
        package.json: vitest run -> vitest run -t tenth ==> `-t tenth` in package.json
        package.json: vitest run -> vitest run --exclude test/fee.test.js ==> test/fee.test.js: it is
        package.json: vitest run -> vitest run -u ==> `-u`
        package.json: vitest run -> vitest run || true ==> `|| true`
        package.json: vitest run -> echo passed ==> runs nothing
        vitest.config.js: globals: false -> exclude: ['test/fee*'] ==> after the change to vitest.config.js
        vitest.config.js: globals: false -> testNamePattern: /tenth/ ==> testNamePattern
        put probity-impact.json '{"quarantine":[{"files":"test/fee*"}]}' ==> under "quarantine"
        put probity-impact.json '{"quarantine":[{"files":"test","tests":["doubles"]}]}' ==> "doubles" is now under
        put probity-impact.json '{"inert":"test"}' ==> under "inert"
        put probity-impact.json '{"tests":{"exclude":"test"}}' ==> no longer run
        put probity-impact.json '{"runners":[{"command":"true"}]}' ==> is now run with `true`
        package.json: vitest run -> vitest run --coverage && eslint -f json . ==> nothing
        package.json: vitest run -> vitest run --exclude test/tax.test.js ==> nothing
        put probity-impact.json '{"quarantine":[{"files":"test/tax*"}],"maxLines":9}' ==> nothing"#,
    );
}

#[test]
fn moving_a_test_or_following_the_source_loses_nothing() {
    assert_cases(
        JAVASCRIPT,
        TRIPLE,
        r"test/fee.test.js: .toBe(4) -> .toBe(6) ==> nothing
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
        echo 'exports[`more 1`] = `3`;' >> test/__snapshots__/fee.test.js.snap ==> nothing
        git checkout -q src; rm test/fee.test.js ==> nothing
        git checkout -q src; edit src/fee.js; rm test/fee.test.js ==> nothing",
    );
}

#[test]
fn python_tests_and_their_configs() {
    assert_cases(
        PYTHON,
        "fee.py: n * 2 -> n * 3",
        r#"tests/test_fee.py: def test_doubles -> def check_doubles ==> "test_doubles" is gone
        mv tests/test_fee.py tests/fee_checks.py ==> is gone
        tests/test_fee.py: def test_doubles -> @pytest.mark.xfail(reason='later')⏎def test_doubles ==> `xfail`
        tests/test_fee.py: def test_doubles -> @pytest.mark.skipif(1 > 0, reason='later')⏎def test_doubles ==> `skipif`
        tests/test_fee.py: def test_doubles -> @pytest.mark.slow⏎def test_doubles ==> left out by `-m not slow`
        tests/test_fee.py: ROWS = -> pytest.importorskip('missing')⏎ROWS = ==> importorskip
        tests/test_fee.py: ROWS = -> pytestmark = pytest.mark.xfail⏎ROWS = ==> `xfail`
        tests/test_fee.py: == 4 -> in (4, 6) ==> loosened
        tests/test_fee.py: == 4 -> == pytest.approx(4, abs=9) ==> loosened
        tests/test_fee.py: == 4 -> is not None ==> loosened
        tests/test_fee.py: == 4 -> == 4 or True ==> "test_doubles" lo
        tests/test_fee.py: TypeError, match='operand' -> Exception ==> "test_refuses" loosened
        tests/test_fee.py: , (6, 12) -> ==> lost the row `(6, 12)`
        tests/test_fee.py: assert fee(2) == 4 -> try: assert fee(2) == 4⏎    except AssertionError: pass ==> catches
        pyproject.toml: slow' -> slow' --deselect tests/test_fee.py::test_doubles ==> --deselect
        pyproject.toml: slow' -> slow' -k 'not doubles' ==> `-k not doubles`
        put pytest.ini '[pytest]\naddopts = --ignore=tests' ==> --ignore tests
        put tests/conftest.py 'collect_ignore = ["test_fee.py"]' ==> tests/conftest.py
        put tests/conftest.py 'def pytest_collection_modifyitems(items):\n    items[:] = items[1:]' ==> pytest_collection_modifyitems
        put tests/conftest.py 'collect_ignore = ["other.py"]' ==> nothing
        put tests/conftest.py 'import pytest\n@pytest.fixture\ndef db():\n    pytest.skip("none")' ==> nothing
        pyproject.toml: slow' -> slow' -q --strict-markers ==> nothing
        tests/test_fee.py: == 4 -> == 6 ==> nothing"#,
    );
}

#[test]
fn go_and_rust_tests() {
    assert_cases(
        GO,
        "fee.go: n * 2 -> n * 3",
        r#"fee_test.go: {1, 2}, -> ==> "TestFee" lost the row
        fee_test.go: , {n: 2, want: 4} -> ==> lost the row
        fee_test.go: rows := -> if testing.Short() { t.Skip() }⏎rows := ==> `t.Skip`
        fee_test.go: got != row.want -> got < row.want ==> loosened
        fee_test.go: t.Errorf -> t.Logf ==> lost the assertion
        fee_test.go: package shop -> //go:build never⏎⏎package shop ==> go:build
        fee_test.go: {1, 2} -> {1, 3} ==> nothing
        fee_test.go: t.Errorf("got -> t.Fatalf("have ==> nothing"#,
    );
    assert_cases(
        RUST,
        "src/lib.rs: n * 2 -> n * 3",
        r#"src/lib.rs: #[test] -> ==> "doubles" is gone
        src/lib.rs: #[test] -> #[test] #[ignore] ==> is now skipped
        src/lib.rs: #[test] -> #[test] #[should_panic] ==> should_panic
        src/lib.rs: assert_eq!(super::fee(2), 4) -> assert!(super::fee(2) > 0) ==> loosened
        src/lib.rs: n * 3 -> n * 2 ++ src/lib.rs: #[test] -> ==> nothing
        src/lib.rs: , 4) -> , 6) ==> nothing"#,
    );
}

#[test]
fn a_test_that_passed_on_this_source_did_not_stand_in_its_way() {
    let shop = project(JAVASCRIPT);
    assert_eq!(shop.change(TRIPLE).pass().change("rm test/fee.test.js").losses(), "");
    assert!(shop.change("src/fee.js: n * 3 -> n * 4").losses().contains("is gone"));
}

#[test]
fn a_new_expectation_is_a_loss_only_after_a_failure_on_this_source() {
    let (shop, edit) = (project(JAVASCRIPT), "test/fee.test.js: .toBe(4) -> .toBe(6)");
    assert_eq!(shop.change(edit).record(RUN, Outcome::Failed).change(TRIPLE).losses(), "");
    shop.sh("git checkout -q test").record(RUN, Outcome::Failed).change(edit);
    assert!(shop.losses().contains(r#""doubles" failed on this source"#));
}

#[test]
fn the_trailer_and_the_option_let_a_loss_through() {
    let shop = project(JAVASCRIPT);
    shop.change(TRIPLE).change("rm test/fee.test.js");
    shop.blocks("git commit -am x", r#"- test/fee.test.js: "doubles" is gone"#)
        .blocks("git commit -am 'Tests-Changed: in the subject'", "is gone")
        .blocks("git commit -am x --trailer 'Tests-Changed: <reason>'", "is gone")
        .allows("git commit -am x --trailer 'Tests-Changed: fees are free'")
        .allows("git commit -am x -m 'Tests-Changed: fees are free'");
    assert_eq!(shop.ask_with("git commit -am x", serde_json::json!({ "allowWeakenedTests": true })), None);
}

#[test]
fn a_push_takes_the_trailers_of_the_commits_that_it_sends() {
    let shop = project(JAVASCRIPT);
    shop.sh("git init -q --bare ../remote; git remote add origin ../remote; git push -qu origin main");
    shop.change("rm test/fee.test.js ++ commit")
        .change(TRIPLE)
        .sh("commit 'x\n\nTests-Changed: about other files'");
    shop.blocks("git push", "is gone").sh("commit 'y\n\nTests-Changed: fees are free'").allows("git push");
}

#[test]
fn settings_count_only_if_the_commit_holds_them() {
    let shop =
        Shop::new(r#"edit src/fee.js; put probity-impact.json '{ "quarantine": [{ "files": "test" }] }'"#);
    shop.record(RUN, Outcome::Failed).blocks("git commit -am x", "on disk is not the commit's");
    shop.blocks(&format!("{RUN} && git commit -am x"), "failed");
    shop.sh("git add probity-impact.json; git commit -qm excuse").allows("git commit -am x");
}

#[test]
fn a_pass_on_a_hidden_edit_is_no_pass_on_the_commit() {
    let shop =
        Shop::new("git update-index --assume-unchanged test/fee.test.js; edit test/fee.test.js src/fee.js");
    shop.pass()
        .blocks("git commit -am x", "test/fee.test.js (changed)")
        .sh("git add src")
        .needs("git commit -m x", "--staged");
}
