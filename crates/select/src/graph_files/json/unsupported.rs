//! Rewrites valid JSON that `simd_json` rejects: numbers beyond 64 bits, and halves of surrogate pairs.
//!
//! Python writes both. Each is replaced by a placeholder that keeps different values different, as node ids
//! require.

use std::borrow::Cow;
use std::sync::LazyLock;

use regex::{Captures, Regex};

static STRING_OR_NUMBER: LazyLock<Regex> =
    LazyLock::new(|| Regex::new(r#""(?:[^"\\]|\\.)*"|[-0-9][-+.0-9eE]*"#).expect("the pattern is valid"));

/// Any escape, taking a whole pair as one. Only a lone half is captured.
static ESCAPE: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r"\\u[dD][89abAB]..\\u[dD][c-fC-F]..|\\u([dD][89a-fA-F]..)|\\.").expect("the pattern is valid")
});

/// Returns `json`, which must be valid, with placeholders for the values that `simd_json` rejects.
pub fn replace_unsupported(json: &str) -> Cow<'_, str> {
    STRING_OR_NUMBER.replace_all(json, |found: &Captures| match &found[0] {
        string if string.starts_with('"') => ESCAPE.replace_all(string, tame_escape).into_owned(),
        number if simd_json::to_tape(&mut number.as_bytes().to_vec()).is_ok() => number.to_owned(),
        number => format!("\"\u{fffd}{number}\""),
    })
}

fn tame_escape(escape: &Captures) -> String {
    match escape.get(1) {
        Some(half) => format!("\u{fffd}{}", half.as_str().to_ascii_lowercase()),
        None => escape[0].to_owned(),
    }
}
