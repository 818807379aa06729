//! Reads a file and has its scanner parse it into [`Facts`]: its unresolved imports, paths and commands.
//! [`key`] tells which files are read, and how their facts are cached.

use base::git::{BlobId, Mode};
use base::path;
use foldhash::HashMap;
use serde::{Deserialize, Serialize};

use super::{AnyScanner, FileId, Interest, Sources, guard, interests};
use crate::conventions::Language;

/// The result of parsing one file, in a form that is the same for all scanners.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Facts {
    /// The index of the scanner that handles the file, or `None` if none does.
    pub scanner: Option<usize>,
    /// The file's language, going by its name or, for a script without an extension, by its `#!` line.
    pub language: Option<Language>,
    /// The scanner's own facts, serialized. `None` if the file could not be read or parsed.
    #[serde(with = "serde_bytes")]
    pub bytes: Option<Vec<u8>>,
    /// What the file's code looks at besides the meaning of what it loads.
    pub interests: Vec<Interest>,
}

/// Cached facts, keyed by blob id and file name, which together determine them.
pub type Known = HashMap<(BlobId, String), Facts>;

/// Returns the key of `file` in [`Known`], or `None` if the file does not need to be read.
pub fn key(
    sources: &Sources,
    scanners: &[Box<dyn AnyScanner + '_>],
    file: FileId,
) -> Option<(BlobId, String)> {
    let entry = sources.entry(file);
    let name = path::name(&entry.path);
    let may_be_script = || {
        !name.contains('.')
            && (entry.mode == Mode::Executable || path::name(path::parent(&entry.path)) == "bin")
    };
    // What a setup.py reads is for packaging, and would tie every test to the README.
    let is_packaging = name == "setup.py" && sources.package_of(&entry.path) == path::parent(&entry.path);
    let is_read = matches!(entry.mode, Mode::File | Mode::Executable)
        && (scanners.iter().any(|scanner| scanner.reads(name)) || may_be_script())
        && !is_packaging;
    is_read.then(|| (entry.id, name.to_owned()))
}

/// Reads and parses `file`.
pub fn extract(sources: &Sources, scanners: &[Box<dyn AnyScanner + '_>], file: FileId) -> Facts {
    let text = sources.read_source(file);
    let name = path::name(sources.path(file));
    let name = text.as_deref().filter(|_| !name.contains('.')).and_then(script_name).unwrap_or(name);
    let scanner = scanners.iter().position(|scanner| scanner.reads(name));
    let language = Language::of(name);
    let interests = language.zip(text.as_deref()).map(|(language, text)| interests::of(language, name, text));
    let bytes = scanner
        .zip(text)
        .and_then(|(scanner, text)| guard::guarded(&text, || scanners[scanner].extract(name, &text)));
    Facts { scanner, language, bytes, interests: interests.unwrap_or_default() }
}

/// A file name for the language that the script's `#!` line runs.
fn script_name(text: &str) -> Option<&'static str> {
    text.strip_prefix("#!")?.lines().next()?.split(['/', ' ']).find_map(|word| {
        match word.trim_end_matches(|last: char| last.is_ascii_digit() || last == '.') {
            "node" => Some("script.js"),
            "bun" | "deno" | "tsx" | "ts-node" => Some("script.ts"),
            "python" | "uv" => Some("script.py"),
            "sh" | "bash" | "zsh" | "dash" => Some("script.sh"),
            _ => None,
        }
    })
}
