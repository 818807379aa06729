//! Strings and paths as far as they can be known without running the code.

use std::borrow::Cow;

/// Where a value starts. One of these may be its first character.
pub mod anchor {
    /// The name of the file's package.
    pub const OWN_PACKAGE: char = '\u{1}';
    /// The file's folder.
    pub const HERE: char = '\u{2}';
    /// The folder of the module whose name follows, up to the first slash.
    pub const MODULE: char = '\u{3}';
    /// A temporary folder, which holds nothing of the project.
    pub const SCRATCH: char = '\u{4}';
    pub const OF_PATHS: [char; 3] = [HERE, MODULE, SCRATCH];
}

/// Text with `*` for each part that is computed.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Value<'a> {
    pub text: Cow<'a, str>,
    /// Whether the code has treated it as a path.
    pub is_path: bool,
}

/// A value, or `None` if nothing is known of it.
pub type Known<'a> = Option<Value<'a>>;

/// The text of `value`, which is `*` if it is unknown.
pub fn text_of<'v>(value: Option<&'v Value>) -> &'v str {
    value.map_or("*", |value| &value.text)
}

impl<'a> Value<'a> {
    pub fn string(text: impl Into<Cow<'a, str>>) -> Self {
        let text = text.into();
        Self { is_path: text.starts_with(anchor::OF_PATHS), text }
    }

    pub fn path(text: impl Into<Cow<'a, str>>) -> Self {
        Self { text: text.into(), is_path: true }
    }

    /// `parts` with `separator` between them.
    pub fn concat(parts: &[Known], separator: &str) -> Known<'a> {
        let texts = || parts.iter().map(|part| text_of(part.as_ref())).collect::<Vec<_>>();
        parts.iter().any(Option::is_some).then(|| Self::string(texts().join(separator)))
    }

    /// As `os.path.join`, in which an absolute part drops those before it.
    pub fn join(parts: &[Known]) -> Known<'a> {
        let start = parts.iter().rposition(|part| text_of(part.as_ref()).starts_with(anchor::OF_PATHS));
        Self::concat(&parts[start.unwrap_or(0)..], "/").map(|joined| Self::path(joined.text))
    }

    /// As `os.path.dirname`.
    pub fn parent(&self) -> Self {
        Self::path(match self.text.rsplit_once('/') {
            Some((parent, name)) if !matches!(name, ".." | ".") => parent.to_owned(),
            _ if self.text.contains('*') => "*".to_owned(),
            _ => format!("{}/..", self.text),
        })
    }

    /// As the `%` operator.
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

    /// As `str.format`.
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

    /// The value as a module's name, in the spelling of an import.
    pub fn as_module(&self) -> Cow<'_, str> {
        match self.text.strip_prefix(anchor::OWN_PACKAGE) {
            Some("") => ".".into(),
            Some(relative) if relative.starts_with('.') => relative.into(),
            Some(rest) => format!(".{rest}").into(),
            None => Cow::Borrowed(&self.text),
        }
    }

    /// The value that holds the name of `module`.
    pub fn naming(module: &str) -> Self {
        Self::string(match module {
            "." => anchor::OWN_PACKAGE.to_string(),
            _ if module.starts_with('.') => format!("{}{module}", anchor::OWN_PACKAGE),
            _ => module.to_owned(),
        })
    }

    /// The folder of `module`, or the one that holds it if it is no package.
    pub fn folder_of(module: &str) -> Self {
        Self::path(format!("{}{module}", anchor::MODULE))
    }
}
