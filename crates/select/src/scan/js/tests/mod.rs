//! Tests of the JavaScript scanner on small projects, each with a file that a test must or must not depend
//! on. This file has the helpers, and each module covers one topic.

mod detection;
mod frameworks;
mod named;
mod resolution;
mod runners;
mod syntax;

use crate::scan::testing::Sample;

type Files<'a> = &'a [(&'a str, &'a str)];

const VITEST: (&str, &str) =
    ("package.json", r#"{"scripts":{"test":"vitest run"},"devDependencies":{"vitest":"3"}}"#);
const JEST: (&str, &str) = ("package.json", r#"{"scripts":{"test":"jest"},"devDependencies":{"jest":"29"}}"#);
/// The test whose dependencies a case is about.
const TEST: &str = "test/a.test.ts";

/// Asserts whether [`TEST`], holding `code`, depends on `target`. A second test imports `target`, so
/// that it is not selected for being unreached, and a third must never be selected.
#[track_caller]
fn assert_link(is_linked: bool, files: Files, code: &str, target: &str) {
    let direct = format!("import '../{target}'");
    let base = [(target, ""), (TEST, code), ("test/direct.test.ts", &direct), ("test/other.test.ts", "")];
    let selected = [TEST, "test/direct.test.ts"];
    let sample = Sample::new(&base).with(files);
    assert_eq!(
        sample.impacted(target),
        selected[usize::from(!is_linked)..],
        "{code} to {target} with {files:?}"
    );
}

/// Asserts that `code` depends on `target`, and not on an unrelated file.
#[track_caller]
fn links(files: Files, code: &str, target: &str) {
    assert_link(true, files, code, target);
    assert_link(false, &[files, &[(target, "")]].concat(), code, "elsewhere/unrelated.js");
}

#[track_caller]
fn ignores(files: Files, code: &str, target: &str) {
    assert_link(false, files, code, target);
}
