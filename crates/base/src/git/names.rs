//! Converts file names between git's bytes and our UTF-8 strings. Invalid bytes are escaped, so the
//! conversion is lossless.

use std::borrow::Cow;
use std::path::{Path, PathBuf};

/// The escape mark. Two hexadecimal digits follow it, for a byte that is not UTF-8 or is part of this mark.
const MARK: &str = "\u{fffd}";

/// Converts an entry's path to its name on disk. The two differ only where the path escapes a byte, such as
/// one that is not UTF-8, as U+FFFD and two hexadecimal digits.
pub fn native_path(path: &str) -> Cow<'_, Path> {
    match to_bytes(path) {
        Cow::Borrowed(_) => Path::new(path).into(),
        Cow::Owned(bytes) => path_from_bytes(bytes).into(),
    }
}

/// Converts git's bytes to a native path.
pub(super) fn path_from_bytes(bytes: Vec<u8>) -> PathBuf {
    #[cfg(unix)]
    let name: std::ffi::OsString = std::os::unix::ffi::OsStringExt::from_vec(bytes);
    #[cfg(not(unix))]
    let name = String::from_utf8_lossy(&bytes).into_owned();
    name.into()
}

/// Converts a native path to bytes with `/` as the separator, as git would store it.
pub(super) fn slashed(path: &Path) -> Vec<u8> {
    let bytes = path.as_os_str().as_encoded_bytes().iter();
    bytes.map(|&byte| if std::path::is_separator(byte.into()) { b'/' } else { byte }).collect()
}

/// Converts git's bytes to a string, escaping those that are not UTF-8.
pub(super) fn to_text(bytes: &[u8]) -> String {
    let escape =
        |bytes: &[u8]| bytes.iter().map(|&byte| MARK.to_owned() + &hex::encode([byte])).collect::<String>();
    let mut text = String::with_capacity(bytes.len());
    for chunk in bytes.utf8_chunks() {
        if is_marked(chunk.valid()) {
            text += &chunk.valid().replace(MARK, &escape(MARK.as_bytes()));
        } else {
            text += chunk.valid();
        }
        text += &escape(chunk.invalid());
    }
    text
}

/// The inverse of [`to_text`].
pub(super) fn to_bytes(text: &str) -> Cow<'_, [u8]> {
    if !is_marked(text) {
        return text.as_bytes().into();
    }
    let mut pieces = text.split(MARK);
    let mut bytes = Vec::from(pieces.next().unwrap_or_default());
    for piece in pieces {
        let escaped =
            piece.split_at_checked(2).and_then(|(digits, rest)| Some((hex::decode(digits).ok()?, rest)));
        let (head, rest) = escaped.unwrap_or((MARK.into(), piece));
        bytes.extend(head.into_iter().chain(rest.bytes()));
    }
    bytes.into()
}

fn is_marked(text: &str) -> bool {
    !text.is_ascii() && text.contains(MARK)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_name_survives_the_round_trip() {
        assert_eq!(to_text(b"caf\xe9.js"), "caf\u{fffd}e9.js");
        for name in
            [&b"plain"[..], b"caf\xe9", b"\xff\xfe/a", "caf\u{fffd}e9".as_bytes(), "\u{e9}".as_bytes()]
        {
            assert_eq!(to_bytes(&to_text(name)), name);
        }
    }
}
