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
        self.0.split_ascii_whitespace().any(|pattern| fits(pattern, name))
    }

    /// Whether a whole dotted path is listed. A first segment of `*` matches one or more segments.
    pub fn has_path(self, path: &[&str]) -> bool {
        self.0.split_ascii_whitespace().any(|pattern| fits_path(pattern, path))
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
