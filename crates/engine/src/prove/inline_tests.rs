//! Splits a Rust file into its source and its inline tests, since Rust keeps both in one file. [`Versions`]
//! takes the old and the new text, and can combine the old source with the new tests.

use std::ops::Range;

use select::scan::rust::attributes::is_test_only;
use tree_sitter::{Node, Parser};

/// A Rust file before and after, each split into source and tests.
pub struct Versions {
    old: Option<Parts>,
    new: Option<Parts>,
}

struct Parts {
    source: String,
    /// Each test item, and the modules that it is nested in.
    tests: Vec<(Vec<String>, String)>,
    /// Where in `source` the body of each other module ends.
    module_ends: Vec<(Vec<String>, usize)>,
}

impl Versions {
    /// Splits both texts. `None` means that the file does not exist in that version.
    pub fn split(old: Option<&str>, new: Option<&str>) -> Self {
        Self { old: old.map(Parts::of), new: new.map(Parts::of) }
    }

    /// Whether anything but tests and blank lines differs.
    pub fn has_source_changed(&self) -> bool {
        let lines = |parts: &Parts| {
            parts.source.lines().filter(|line| !line.trim().is_empty()).map(str::to_owned).collect::<Vec<_>>()
        };
        self.old.as_ref().map(lines) != self.new.as_ref().map(lines)
    }

    pub fn have_tests_changed(&self) -> bool {
        self.old.as_ref().map(|old| &old.tests) != self.new.as_ref().map(|new| &new.tests)
    }

    /// The old source with the new tests, if both versions exist and their tests differ.
    pub fn old_with_new_tests(&self) -> Option<String> {
        let (old, new) = self.old.as_ref().zip(self.new.as_ref()).filter(|_| self.have_tests_changed())?;
        let mut text = old.source.clone();
        // From the back, so that the places before it stay valid.
        for (module, end) in old.module_ends.iter().rev() {
            let items = new.tests.iter().filter(|(within, _)| within == module);
            text.insert_str(*end, &items.flat_map(|(_, item)| ["\n", item, "\n"]).collect::<String>());
        }
        Some(text)
    }
}

impl Parts {
    fn of(text: &str) -> Self {
        let mut parts = Self { source: String::new(), tests: Vec::new(), module_ends: Vec::new() };
        let mut copied = 0;
        for (module, found) in find(text) {
            match found {
                Found::Test(bytes) => {
                    parts.source.push_str(&text[std::mem::replace(&mut copied, bytes.end)..bytes.start]);
                    parts.tests.push((module, text[bytes].to_owned()));
                }
                Found::End(end) => {
                    parts.source.push_str(&text[std::mem::replace(&mut copied, end)..end]);
                    parts.module_ends.push((module, parts.source.len()));
                }
            }
        }
        parts.source.push_str(&text[copied..]);
        parts
    }
}

enum Found {
    /// An item that is only compiled for tests, with its attributes.
    Test(Range<usize>),
    /// The end of a module's items.
    End(usize),
}

/// The bytes of each item that is only compiled for tests.
pub fn test_items(text: &str) -> Vec<Range<usize>> {
    find(text)
        .into_iter()
        .filter_map(|(_, found)| if let Found::Test(bytes) = found { Some(bytes) } else { None })
        .collect()
}

fn find(text: &str) -> Vec<(Vec<String>, Found)> {
    let found = select::scan::guarded(text, || {
        let mut parser = Parser::new();
        parser.set_language(&tree_sitter_rust::LANGUAGE.into()).ok()?;
        let mut found = Vec::new();
        visit(parser.parse(text, None)?.root_node(), text, &[], &mut found);
        found.push((Vec::new(), Found::End(text.len())));
        Some(found)
    });
    found.unwrap_or_default()
}

fn visit(items: Node, text: &str, module: &[String], found: &mut Vec<(Vec<String>, Found)>) {
    let (mut start, mut is_test) = (None, false);
    for item in items.named_children(&mut items.walk()) {
        let first = *start.get_or_insert(item.start_byte());
        if item.kind() == "attribute_item" || item.is_extra() {
            is_test |= !item.is_extra() && is_test_only(&text[item.byte_range()]);
            continue;
        }
        let body = item
            .child_by_field_name("name")
            .zip(item.child_by_field_name("body"))
            .filter(|_| item.kind() == "mod_item");
        if is_test {
            found.push((module.to_vec(), Found::Test(first..item.end_byte())));
        } else if let Some((name, body)) = body {
            let inner = [module, &[text[name.byte_range()].to_owned()]].concat();
            visit(body, text, &inner, found);
            found.push((
                inner,
                Found::End(body.end_byte() - usize::from(text[body.byte_range()].ends_with('}'))),
            ));
        }
        (start, is_test) = (None, false);
    }
}

#[cfg(test)]
mod tests {
    use super::Versions;

    const OLD: &str =
        "fn fee() -> u8 { 5 }\nmod tax {\n    #[test]\n    fn old() {}\n}\n#[cfg(not(test))]\nfn live() {}\n";

    #[test]
    fn new_tests_go_into_their_own_module_of_the_old_source() {
        let new = "fn fee() -> u8 { 6 }\nmod tax {\n    #[tokio::test]\n    async fn new() {}\n}\n#[cfg(all(unix, test))]\nmod tests { }\n";
        let carried = Versions::split(Some(OLD), Some(new)).old_with_new_tests().unwrap();
        let expected = "fn fee() -> u8 { 5 } mod tax { #[tokio::test] async fn new() {} } \
                        #[cfg(not(test))] fn live() {} #[cfg(all(unix, test))] mod tests { }";
        assert_eq!(carried.split_whitespace().collect::<Vec<_>>().join(" "), expected);
    }

    #[test]
    fn adding_a_test_module_changes_no_source() {
        let versions =
            Versions::split(Some(OLD), Some(&format!("{OLD}\n// Tests.\n#[cfg(test)]\nmod tests;\n")));
        assert!(versions.have_tests_changed() && !versions.has_source_changed());
    }
}
