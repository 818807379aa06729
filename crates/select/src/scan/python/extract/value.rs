//! [`Value`] represents a Python string or path as far as it can be known without running the code. Its
//! methods imitate the operations that build such strings.

use std::borrow::Cow;

/// Marker characters that say what a value is relative to. One of them may be the value's first character.
pub mod anchor {
    /// The name of the file's package.
    pub const OWN_PACKAGE: char = '\u{1}';
    /// The file's folder.
    pub const HERE: char = '\u{2}';
    /// The folder of the module whose name follows, up to the first slash.
    pub const MODULE: char = '\u{3}';
    /// A temporary folder, which holds nothing of the project.
    pub const SCRATCH: char = '\u{4}';
    /// The markers that start a path, as opposed to a module's name.
    pub const OF_PATHS: [char; 3] = [HERE, MODULE, SCRATCH];
}

/// Text with `*` for each part that is computed.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Value<'a> {
    /// The text, which may start with a marker from [`anchor`].
    pub text: Cow<'a, str>,
    /// Whether the code has treated it as a path.
    pub is_path: bool,
}

/// A value, or `None` if nothing is known of it.
pub type Known<'a> = Option<Value<'a>>;

/// Returns the text of `value`, or `*` if it is unknown.
pub fn text_of<'v>(value: Option<&'v Value>) -> &'v str {
    value.map_or("*", |value| &value.text)
}

impl<'a> Value<'a> {
    /// Creates a string, which only counts as a path if it starts with a path's marker.
    pub fn string(text: impl Into<Cow<'a, str>>) -> Self {
        let text = text.into();
        Self { is_path: text.starts_with(anchor::OF_PATHS), text }
    }

    /// Creates a value that is known to be a path.
    pub fn path(text: impl Into<Cow<'a, str>>) -> Self {
        Self { text: text.into(), is_path: true }
    }

    /// Joins `parts` with `separator`. Returns `None` if all of them are unknown.
    pub fn concat(parts: &[Known], separator: &str) -> Known<'a> {
        let texts = || parts.iter().map(|part| text_of(part.as_ref())).collect::<Vec<_>>();
        parts.iter().any(Option::is_some).then(|| Self::string(texts().join(separator)))
    }

    /// Joins `parts` like `os.path.join`, in which an absolute part drops those before it.
    pub fn join(parts: &[Known]) -> Known<'a> {
        let start = parts.iter().rposition(|part| text_of(part.as_ref()).starts_with(anchor::OF_PATHS));
        Self::concat(&parts[start.unwrap_or(0)..], "/").map(|joined| Self::path(joined.text))
    }

    /// Returns the parent folder, like `os.path.dirname`.
    pub fn parent(&self) -> Self {
        Self::path(match self.text.rsplit_once('/') {
            Some((parent, name)) if !matches!(name, ".." | ".") => parent.to_owned(),
            _ if self.text.contains('*') => "*".to_owned(),
            _ => format!("{}/..", self.text),
        })
    }

    /// Fills in `arguments` like the `%` operator.
    pub fn percent(&self, arguments: &[Known]) -> Self {
        let mut arguments = arguments.iter();
        self.fill('%', |hole| match hole.strip_prefix('(').and_then(|named| named.split_once(')')) {
            Some((_, rest)) => ("*", rest.get(1..).unwrap_or_default()),
            None => (
                text_of(arguments.next().and_then(Option::as_ref)),
                hole.split_once(char::is_alphabetic).map_or("", |(_, rest)| rest),
            ),
        })
    }

    /// Fills in `arguments` like `str.format`.
    pub fn format(&self, arguments: &[Known]) -> Self {
        let mut positions = 0..;
        self.fill('{', |hole| {
            let (field, rest) = hole.split_once('}').unwrap_or(("*", hole));
            let position = if field.is_empty() { positions.next() } else { field.parse().ok() };
            (text_of(position.and_then(|position: usize| arguments.get(position)?.as_ref())), rest)
        })
    }

    /// `filling` is given what follows each `opener`, and answers with the hole's text and the rest.
    fn fill<'t>(&'t self, opener: char, mut filling: impl FnMut(&'t str) -> (&'t str, &'t str)) -> Self {
        let mut pieces = self.text.split(opener);
        let mut text = pieces.next().unwrap_or_default().to_owned();
        text.extend(pieces.flat_map(|piece| <[&str; 2]>::from(filling(piece))));
        Self::string(text)
    }

    /// Returns the value as a module's name, written as in an import.
    pub fn as_module(&self) -> Cow<'_, str> {
        match self.text.strip_prefix(anchor::OWN_PACKAGE) {
            Some("") => ".".into(),
            Some(relative) if relative.starts_with('.') => relative.into(),
            Some(rest) => format!(".{rest}").into(),
            None => Cow::Borrowed(&self.text),
        }
    }

    /// Creates the value that contains the name of `module`, which may be relative.
    pub fn naming(module: &str) -> Self {
        Self::string(match module {
            "." => anchor::OWN_PACKAGE.to_string(),
            _ if module.starts_with('.') => format!("{}{module}", anchor::OWN_PACKAGE),
            _ => module.to_owned(),
        })
    }

    /// Creates the path of the folder of `module`, or of the folder that contains it if it is not a package.
    pub fn folder_of(module: &str) -> Self {
        Self::path(format!("{}{module}", anchor::MODULE))
    }
}
