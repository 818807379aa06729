//! Matches names against the space-separated pattern lists ([`Names`]) that this crate's tables are written
//! in, and splits identifiers into words.

/// A list of name patterns, separated by spaces. A `*` in the middle of a pattern, or at either or both of
/// its ends, matches any text.
#[derive(Clone, Copy)]
pub struct Names(pub &'static str);

impl Names {
    /// The empty list.
    pub const NONE: Self = Self("");

    /// Whether `name` is listed.
    pub fn has(self, name: &str) -> bool {
        self.ending_like(name).any(|pattern| fits(pattern, name))
    }

    /// Whether a whole dotted path is listed. A first segment of `*` matches one or more segments.
    pub fn has_path(self, path: &[&str]) -> bool {
        path.last().is_some_and(|name| self.ending_like(name).any(|pattern| fits_path(pattern, path)))
    }

    /// The patterns that end as `name` does, or with a `*`. Finding those is faster than splitting the list.
    fn ending_like(self, name: &str) -> impl Iterator<Item = &'static str> {
        let list = self.0.as_bytes();
        let lasts = memchr::memchr2_iter(name.bytes().last().unwrap_or(b'*'), b'*', list);
        lasts.filter(|&last| list.get(last + 1).is_none_or(u8::is_ascii_whitespace)).map(move |last| {
            &self.0
                [list[..last].iter().rposition(u8::is_ascii_whitespace).map_or(0, |space| space + 1)..=last]
        })
    }
}

/// Whether `name` matches `pattern`, which may have a `*` at either or both ends, or else one in the middle.
pub fn fits(pattern: &str, name: &str) -> bool {
    match (pattern.strip_prefix('*'), pattern.strip_suffix('*')) {
        (Some(rest), Some(_)) => name.contains(rest.trim_end_matches('*')),
        (Some(suffix), None) => name.ends_with(suffix),
        (None, Some(prefix)) => name.starts_with(prefix),
        // Most names are told apart here, before the pattern is searched.
        (None, None) if pattern.bytes().next() != name.bytes().next() => false,
        (None, None) => match pattern.split_once('*') {
            Some((start, end)) => name.strip_prefix(start).is_some_and(|rest| rest.ends_with(end)),
            None => pattern == name,
        },
    }
}

/// Whether `path` matches the dotted `pattern`, segment by segment.
pub fn fits_path(pattern: &str, path: &[&str]) -> bool {
    let mut names = path.iter().rev();
    pattern.rsplit('.').all(|segment| names.next().is_some_and(|name| fits(segment, name)))
        && (names.next().is_none() || pattern.starts_with("*."))
}

/// The words of `assertHTMLEqual` or `assert_html_equal`, in lower case.
pub fn words(name: &str) -> impl Iterator<Item = String> {
    name.split(|c: char| !c.is_ascii_alphabetic()).flat_map(|mut rest| {
        std::iter::from_fn(move || {
            let capitals = rest.bytes().take_while(u8::is_ascii_uppercase).count();
            let small = rest.bytes().skip(capitals).take_while(u8::is_ascii_lowercase).count();
            let (word, after) =
                rest.split_at(if capitals > 1 && small > 0 { capitals - 1 } else { capitals + small });
            rest = after;
            (!word.is_empty()).then(|| word.to_ascii_lowercase())
        })
    })
}

/// Whether a string is a name that users type: a route or a flag.
pub fn is_public_text(text: &str) -> bool {
    let name = text.strip_prefix("--").or_else(|| text.strip_prefix('/'));
    name.is_some_and(|name| name.starts_with(char::is_alphabetic) && !name.contains(' '))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_star_matches_any_text_and_a_first_one_any_segments() {
        let names = Names("a\n  get*By *Case to* *mid* x.*.z *.fail");
        for (name, is_listed) in [
            ("a", true),
            ("aa", false),
            ("getAllBy", true),
            ("TestCase", true),
            ("toé", true),
            ("amidst", true),
            ("By", false),
            ("a ", false),
            ("", false),
        ] {
            assert_eq!(names.has(name), is_listed, "{name}");
        }
        assert!(names.has_path(&["x", "", "z"]) && names.has_path(&["a", "b", "fail"]));
        assert!(!names.has_path(&["w", "x", "y", "z"]) && !names.has_path(&["fail"]) && !names.has_path(&[]));
        assert!(Names("*").has("") && !Names::NONE.has(""));
    }
}
