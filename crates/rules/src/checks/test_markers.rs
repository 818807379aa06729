//! Quick searches of a file's text for signs of tests, which need no parser.

use std::sync::LazyLock;

use regex::bytes::Regex;

/// Whether `text` has a marker of inline tests: Rust's `#[test]` or Vitest's `import.meta.vitest`.
pub fn has_inline_tests(text: &str) -> bool {
    static MARK: LazyLock<Regex> = LazyLock::new(|| pattern(r"#\[[\w:]*test[\](_]|import\.meta\.vitest"));
    MARK.is_match(text.as_bytes())
}

/// A quick check for text that looks like a test. A runner may collect a file of any name, but finding that
/// out requires listing the project's files, which this avoids for most product code.
pub fn seems_to_declare_tests(text: &str) -> bool {
    static MARK: LazyLock<Regex> = LazyLock::new(|| {
        pattern(r"(?m)^\s*(?:await )?(?:Deno\.)?[fx]?(?:it|test|describe|suite)[.(]|def test")
    });
    MARK.is_match(text.as_bytes())
}

fn pattern(ascii: &str) -> Regex {
    regex::bytes::RegexBuilder::new(ascii).unicode(false).build().expect("the pattern is valid")
}
