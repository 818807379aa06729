//! Finds the code that looks at more than the meaning of what it loads: at docstrings, at source text and line
//! numbers, or at its package's version. For such code, an edit that changes no syntax tree still counts.
//!
//! [`of`] searches a file's text for signs. A sign that is only in a comment costs a rerun, and nothing more.

use serde::{Deserialize, Serialize};

use crate::conventions::Language::{self, Go, JavaScript, Python, Rust};
use crate::graph::{Graph, NodeId};

/// Something that a file's code may look at, and that no link shows.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Interest {
    /// The docstrings of any code that is loaded with it.
    Docstrings,
    /// The text or line numbers of any code that is loaded with it.
    Source,
    /// The same, if the file is a test or its helper. Other code with these signs only logs or passes on.
    SourceIfForTests,
    /// The types of any code, which comments can declare, if the file is a test or its helper.
    Types,
    /// The version in its package's manifest.
    Version,
    /// Also the description, authors and the like.
    Metadata,
    /// The scripts in its package's manifest.
    Scripts,
    /// Any installed package.
    AnyPackage,
}

/// How much a test can see of the code that it loads.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Detail {
    /// The syntax tree without docstrings, and the comments that tools read.
    Code,
    /// Also the docstrings.
    Docstrings,
    /// Every byte.
    Source,
}

impl Detail {
    /// The name of the group node that links the code with this interest.
    pub(super) fn group(self) -> String {
        format!("sees {self:?}")
    }

    /// That node, if any code in `graph` has the interest.
    pub fn node_in(self, graph: &Graph) -> Option<NodeId> {
        graph.find(&format!("//{}", self.group()))
    }
}

/// Pieces of text, with `|` between them.
const SIGNS: &[(Language, Interest, &str)] = &[
    (JavaScript, Interest::Source, "readFileSync(__filename|readFile(__filename"),
    (
        JavaScript,
        Interest::SourceIfForTests,
        ".stack|ineNumber|Function.prototype.toString|(import.meta.filename|Sync(new URL(import.meta.url",
    ),
    (JavaScript, Interest::Types, "typescript'|typescript\"|ts-morph|tsc'|tsc\"|tsc |tsd'|tsd\""),
    (JavaScript, Interest::Version, "npm_package_version|yargs'|yargs\"|yargs/|update-notifier"),
    (
        JavaScript,
        Interest::Metadata,
        "read-pkg|read-package|package-up|pkg-up|pkg-types|pkginfo|meow'|meow\"|oclif|findPackageJSON|npm pkg ",
    ),
    (Python, Interest::Source, "getsource|getcomments|linecache.getline|open(__file__|(__file__).read_"),
    (Python, Interest::SourceIfForTests, "lineno|.__file__|traceback|\", line |', line |.py, line |sphinx"),
    (Python, Interest::Types, "mypy\"|mypy'|import mypy|from mypy|pyright\"|pyright'"),
    (Python, Interest::Docstrings, "__doc__|getdoc|pydoc| help(|doctest|cmd.Cmd|from cmd import"),
    (
        Python,
        Interest::Version,
        "importlib.metadata|importlib_metadata|metadata.version(|pkg_resources|version_option",
    ),
    (
        Python,
        Interest::Metadata,
        " metadata(|.metadata(|distribution(|.distributions(| distributions(|requires(|inipath",
    ),
    (Go, Interest::SourceIfForTests, "runtime.Caller|debug.Stack"),
    (Go, Interest::AnyPackage, "ReadBuildInfo"),
    (Rust, Interest::SourceIfForTests, ".line()|Backtrace"),
    (Rust, Interest::Version, "CARGO_PKG_VERSION|version_sync"),
    (
        Rust,
        Interest::Metadata,
        "CARGO_PKG_A|CARGO_PKG_D|CARGO_PKG_H|CARGO_PKG_L|CARGO_PKG_RE|clap|structopt|cargo_metadata|built::",
    ),
];

/// Python libraries that turn the docstrings of the project's code into help, schemas or grammars.
const DOCSTRING_READERS: &str = "click typer fire docopt argh defopt cyclopts invoke cmd2 pydantic fastapi \
    rest_framework graphene strawberry ply sly langchain langchain_core docstring_parser";

/// The interests that the `text` of the file called `name` shows.
pub fn of(language: Language, name: &str, text: &str) -> Vec<Interest> {
    let has = |sign: &str| memchr::memmem::find(text.as_bytes(), sign.as_bytes()).is_some();
    let rows = SIGNS.iter().filter(|(of, _, signs)| *of == language && signs.split('|').any(has));
    let mut interests: Vec<_> = rows.map(|&(_, interest, _)| interest).collect();
    if spells_a_line_number(text, base::path::extension(name)) {
        interests.push(Interest::SourceIfForTests);
    }
    interests.extend((language == JavaScript).then(|| interest_in_functions(text)).flatten());
    interests.extend(name.contains("test-d.").then_some(Interest::Types));
    interests
}

/// Whether the library with the top module `name` reads docstrings.
pub fn reads_docstrings(name: &str) -> bool {
    super::is_among(name, DOCSTRING_READERS)
}

/// Whether `text` has something like `cart.js:12`.
fn spells_a_line_number(text: &str, extension: &str) -> bool {
    let sign = format!(".{extension}:");
    memchr::memmem::find_iter(text.as_bytes(), &sign)
        .any(|at| text.as_bytes().get(at + sign.len()).is_some_and(u8::is_ascii_digit))
}

/// The interest that `name.toString()` or `String(name)` shows, if `text` declares a function of that name or
/// imports it. What is imported is seldom a function, outside a test.
fn interest_in_functions(text: &str) -> Option<Interest> {
    let is_other = |letter: char| !(letter.is_alphanumeric() || matches!(letter, '_' | '$'));
    let places = |sign: &'static str| memchr::memmem::find_iter(text.as_bytes(), sign);
    let receivers = places(".toString()").filter_map(|at| text[..at].rsplit(is_other).next());
    let arguments = places("String(").filter_map(|at| text[at + "String(".len()..].split(is_other).next());
    let names: foldhash::HashSet<_> = receivers.chain(arguments).filter(|name| !name.is_empty()).collect();
    let has_name = |declaration: &str| declaration.split(is_other).any(|name| names.contains(name));
    let lines = text.lines().take_while(|_| !names.is_empty()).map(str::trim_start);
    if lines.clone().filter_map(|line| line.split_once("function ")?.1.split(is_other).next()).any(has_name) {
        return Some(Interest::Source);
    }
    let mut imports = lines.filter_map(|line| match line {
        _ if line.starts_with("import ") => line.split(" from ").next(),
        _ => line.split_once('=').filter(|(_, value)| value.contains("require(")).map(|(names, _)| names),
    });
    imports.any(has_name).then_some(Interest::SourceIfForTests)
}
