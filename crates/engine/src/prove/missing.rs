//! Decides whether a test failed to load on the old source because it needs something that the change adds.
//! [`Additions`] collects the new names, and [`Additions::explain`] looks for them in the error message.

use std::collections::BTreeSet;
use std::sync::LazyLock;

use base::path;
use regex::Regex;

/// How runtimes and compilers say that a name, or a parameter, does not exist.
static COMPLAINT: LazyLock<Regex> = LazyLock::new(|| {
    let phrases = "cannot find|could not find|can't find|not found|no such file|failed to (load|resolve)|unresolved|undefined\
                   |not defined|uninitialized constant|cannot (load|import)|no (module|method|field|function|variant|attribute|member|export\\w*)\
                   |does not (provide|exist|export)|not exported|is private|unknown field|not a (function|constructor)\
                   |not in std|no required module|ENOENT|arguments?\\b|mismatched types|cannot use";
    Regex::new(&format!("(?i-u){phrases}")).expect("the pattern is valid")
});
/// Words that are ignored, since they appear in such messages and any change may add them to the source.
const COMMON: &str = "a an and argument arguments be cannot const could defined does error exist export exported exports failed \
                      field file find fn for found from func function has import imported in is it js load method module \
                      name named no not of or provide py requested require resolve scope src such test tests the this to ts type \
                      undefined url use value";

/// Whether a command's output shows that an import failed and no assertion did. It is for commands that
/// report no single tests.
pub fn reads_as_failed_import(output: &str) -> bool {
    let signs = [
        "MODULE_NOT_FOUND",
        "Cannot find module",
        "does not provide an export named",
        "ModuleNotFoundError",
        "ImportError",
        "cannot load such file",
    ];
    signs.iter().any(|sign| output.contains(sign)) && !output.contains("AssertionError")
}

/// The words and file names that a change adds to the source.
#[derive(Debug, Default)]
pub struct Additions {
    /// Words that a file did not have, and the names of new files.
    names: BTreeSet<String>,
    /// Words on new lines, such as a function whose signature changed.
    on_new_lines: BTreeSet<String>,
}

impl Additions {
    /// Collects what the change adds to `file`. A text is `None` if the file does not exist in that version.
    pub fn add(&mut self, file: &str, old: Option<&str>, new: Option<&str>) {
        let (Some(new), old_text) = (new, old.unwrap_or_default()) else { return };
        let (old_words, old_lines): (BTreeSet<_>, BTreeSet<_>) =
            (words(old_text).collect(), old_text.lines().map(str::trim).collect());
        for word in new.lines().filter(|line| !old_lines.contains(line.trim())).flat_map(words) {
            let set = if old_words.contains(word) { &mut self.on_new_lines } else { &mut self.names };
            set.insert(word.into());
        }
        if old.is_none() {
            let is_index =
                matches!(path::stem(file), "index" | "__init__" | "mod") || path::extension(file) == "go";
            let name = if is_index { path::name(path::parent(file)) } else { path::stem(file) };
            self.names.extend(words(name).map(String::from));
        }
    }

    /// Finds the line of `message` that reports a missing name which the change adds. Returns the line and
    /// the name.
    pub fn explain<'m>(&self, message: &'m str) -> Option<(&'m str, &'m str)> {
        let complaints = || message.lines().filter(|line| COMPLAINT.is_match(line));
        let named = |line: &'m str, set: &BTreeSet<String>| {
            Some((line, subjects(line).find(|word| set.contains(*word))?))
        };
        // Compilers name a changed signature, or a name that has become public, on the lines that follow.
        let edited = || {
            Some((complaints().next()?, message.lines().find_map(|line| named(line, &self.on_new_lines))?.1))
        };
        complaints()
            .find_map(|line| named(line, &self.names))
            .or_else(|| edited().filter(|(line, _)| !is_about_a_file(line)))
    }
}

fn words(text: &str) -> impl Iterator<Item = &str> {
    text.split(|character: char| !character.is_alphanumeric() && character != '_')
        .filter(|word| word.starts_with(|first: char| !first.is_numeric()))
}

/// The words of a complaint that could be what it is about. The folders of a path are not.
fn subjects(line: &str) -> impl Iterator<Item = &str> {
    let names = line.split_whitespace().map(|token| token.rsplit(['/', '\\']).next().unwrap_or(token));
    names.flat_map(words).filter(|word| !COMMON.split(' ').any(|common| common.eq_ignore_ascii_case(word)))
}

/// Whether `line` reports a missing file or package. Only a new name explains that, and never an edited line.
fn is_about_a_file(line: &str) -> bool {
    let line = line.to_lowercase();
    [
        "find module",
        "find package",
        "no module",
        "such file",
        "failed to load",
        "failed to resolve import",
        "enoent",
    ]
    .iter()
    .any(|phrase| line.contains(phrase))
}

#[cfg(test)]
mod tests {
    use super::Additions;

    fn missing(message: &str) -> Option<String> {
        let mut additions = Additions::default();
        additions.add(
            "src/fee.js",
            Some("import pad from 'pad'\ntotal(a)\nkeep"),
            Some("import pad from 'pad' \n total(a, b)\nkeep\nround // error"),
        );
        additions.add("src/tax/index.js", None, Some(""));
        additions.explain(message).map(|(_, name)| name.into())
    }

    #[test]
    fn finds_what_the_change_adds() {
        for (message, name) in [
            (
                "SyntaxError: The requested module '../src/fee.js' does not provide an export named 'round'",
                "round",
            ),
            ("Error: Cannot find module '../src/tax'\nRequire stack:", "tax"),
            ("E   ImportError: cannot import name 'round' from 'fee' (/tmp/x/fee.py)", "round"),
            ("./fee_test.go:6:5: undefined: round", "round"),
            (
                "error[E0061]: this function takes 1 argument but 2 arguments were supplied\n  |  total(1, 2)",
                "total",
            ),
        ] {
            assert_eq!(missing(message).as_deref(), Some(name), "{message}");
        }
    }

    #[test]
    fn any_other_failure_is_unexplained() {
        for message in [
            "Error: Cannot find package 'left-pad' imported from /tmp/round/fee.js\n  at total (fee.js:2)",
            "SyntaxError: Unexpected token ')'\n  round(",
            "error: cannot find value `other` in this scope",
        ] {
            assert_eq!(missing(message), None, "{message}");
        }
    }
}
