//! Tells from a Rust item's attributes whether the item is a test, or is only compiled for tests.

/// Whether an attribute of this `name`, the last segment of its path, makes a function a test. That holds for
/// `test`, `tokio::test`, `rstest`, `test_case`, `wasm_bindgen_test`, `quickcheck` and their like.
pub fn declares_test(name: &str) -> bool {
    name.ends_with("test") || name.starts_with("test_") || name == "quickcheck"
}

/// Whether the item under `attribute`, given as its text, is left out of a normal build: it is a test, or
/// it has `#[cfg(test)]` or `#[cfg(all(test, ..))]`.
pub fn is_test_only(attribute: &str) -> bool {
    let attribute: String = attribute.split_whitespace().collect();
    let inside = attribute.trim_matches(['#', '[', ']']);
    match inside.split_once(['(', '=']).unwrap_or((inside, "")) {
        ("cfg", condition) => condition.strip_suffix(')').is_some_and(requires_test),
        (path, _) => path.rsplit("::").next().is_some_and(declares_test),
    }
}

/// Whether a `cfg` condition can only hold in a test build.
fn requires_test(condition: &str) -> bool {
    let Some(parts) = condition.strip_prefix("all(").and_then(|all| all.strip_suffix(')')) else {
        return condition == "test";
    };
    let mut depth = 0;
    let is_separator = |character| {
        depth += i32::from(character == '(') - i32::from(character == ')');
        character == ',' && depth == 0
    };
    parts.split(is_separator).any(requires_test)
}

#[cfg(test)]
mod tests {
    #[test]
    fn only_tests_and_conditions_that_require_a_test_build_count() {
        for (attribute, expected) in [
            ("#[test]", true),
            ("#[tokio::test(flavor = \"multi_thread\")]", true),
            ("#[test_case(1)]", true),
            ("#[cfg( test )]", true),
            ("#[cfg(all(unix, test))]", true),
            ("#[cfg(all(any(unix, windows), all(test, unix)))]", true),
            ("#[cfg(all(unix, any(a, test, b)))]", false),
            ("#[cfg(any(test, feature = \"testing\"))]", false),
            ("#[cfg(not(test))]", false),
            ("#[cfg_attr(test, derive(Debug))]", false),
            ("#[doc = \"the latest\"]", false),
        ] {
            assert_eq!(super::is_test_only(attribute), expected, "{attribute}");
        }
    }
}
