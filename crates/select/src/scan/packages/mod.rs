//! Reads manifests by key and lockfiles by package, so that a change to one selects only the tests that use
//! the part which changed. Start at [`Format::read`], which turns a file into an [`Outline`].
//!
//! `manifests` and `locks` have one reader for each format. `roles` knows which packages run tests and which
//! only lint or release, and `needs` which load others.
//! `names` matches imports to packages, `settings` finds the packages that configs name,
//! and `part` names the graph's nodes for all this.

mod locks;
mod manifests;
pub mod names;
pub mod needs;
mod outline;
mod part;
mod roles;
mod settings;

use base::path;

pub use super::declared::{Audience, Declared, Role};
pub use outline::Outline;
pub use part::{Part, Piece};
pub(super) use settings::link_as_setting;

use crate::conventions::Language::{self, Go, JavaScript, Python, Rust};

/// Reads one format. The error is the cause, as the end of a sentence.
type Reader = fn(&str) -> Result<Outline, String>;

/// One kind of file that lists packages.
pub struct Format {
    name: &'static str,
    /// The language of the packages.
    pub language: Language,
    /// False for a manifest, which says what the project asks for.
    pub is_lockfile: bool,
    read: Reader,
}

const fn manifest(name: &'static str, language: Language, read: Reader) -> Format {
    Format { name, language, is_lockfile: false, read }
}

const fn lockfile(name: &'static str, language: Language, read: Reader) -> Format {
    Format { name, language, is_lockfile: true, read }
}

const FORMATS: [Format; 14] = [
    manifest("package.json", JavaScript, manifests::node::read),
    manifest("pnpm-workspace.yaml", JavaScript, manifests::node::read_workspace),
    manifest("pyproject.toml", Python, manifests::python::read),
    manifest("Cargo.toml", Rust, manifests::cargo::read),
    manifest("go.mod", Go, manifests::go::read),
    lockfile("package-lock.json", JavaScript, locks::npm::read),
    lockfile("npm-shrinkwrap.json", JavaScript, locks::npm::read),
    lockfile("pnpm-lock.yaml", JavaScript, locks::pnpm::read),
    lockfile("yarn.lock", JavaScript, locks::yarn::read),
    lockfile("bun.lock", JavaScript, locks::bun::read),
    lockfile("uv.lock", Python, locks::tables::read_python),
    lockfile("poetry.lock", Python, locks::tables::read_python),
    lockfile("Cargo.lock", Rust, locks::tables::read_cargo),
    lockfile("go.sum", Go, locks::go::read),
];

impl Format {
    /// The format of the file at `path`, or `None` if it is no manifest or lockfile that can be read in parts.
    pub fn of(path: &str) -> Option<&'static Self> {
        let name = path::name(path);
        FORMATS.iter().find(|format| format.name == name)
    }

    /// The names of the lockfiles of `language`.
    pub fn lockfiles_of(language: Language) -> impl Iterator<Item = &'static str> {
        FORMATS
            .iter()
            .filter(move |format| format.is_lockfile && format.language == language)
            .map(|it| it.name)
    }

    /// Reads a file of this format, or says why it cannot be read.
    pub fn read(&self, text: &str) -> Result<Outline, String> {
        if memchr::memmem::find(text.as_bytes(), b"\n=======").is_some() && text.contains("<<<<<<< ") {
            return Err("it has merge conflict markers".into());
        }
        if memchr::memchr(b'\r', text.as_bytes()).is_some() {
            (self.read)(&text.replace("\r\n", "\n"))
        } else {
            (self.read)(text)
        }
    }
}

/// Parses TOML into JSON values, which can be indexed without checks. The parser limits its own depth.
fn parse_toml(text: &str) -> Result<serde_json::Value, String> {
    toml::from_str(text).map_err(|error| format!("it is not valid TOML ({})", error.message().trim()))
}

fn invalid_json(error: impl std::fmt::Display) -> String {
    format!("it is not the JSON that was expected ({error})")
}
