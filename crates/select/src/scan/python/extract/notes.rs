//! Collects a Python file's facts while it is visited. [`Notes::note`] decides from a string and its [`Role`]
//! what it may name, and drops strings that can name nothing.

use std::borrow::Cow;

use base::path;
use ruff_python_ast::{PySourceType, Stmt};
use ruff_text_size::TextSize;

use super::value::{Value, anchor};
use crate::scan::python::facts::{Facts, Import, Kind, Reference, Runs};
use crate::scan::{Base, Lines, PathLiteral};

/// Longer strings are not names.
const MAX_NAME: usize = 200;
const PROCESS_MODULES: &[&str] = &["subprocess", "pexpect", "sh", "plumbum", "scripttest"];

/// What the code does with a string.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Role<'a> {
    /// The use is unknown, so the string is judged by how it looks.
    Any,
    /// The string loads nothing, like a logger's name.
    Nothing,
    /// The string names a module, a command or the like.
    Reference(Kind),
    /// The string is a folder that is put on the module search path.
    SearchPath,
    /// The string is a working directory.
    WorkingFolder,
    /// A folder whose modules are listed.
    ModuleFolder,
    /// The string is an entry of `__all__`.
    Export,
    /// The string is an entry of `collect_ignore` or `collect_ignore_glob`.
    Uncollected,
    /// The folder of this package.
    PackageFolder(&'a str),
    /// An entry point of this group.
    EntryPoint(&'a str),
}

/// The facts of a file while they are being collected.
#[expect(clippy::struct_excessive_bools, reason = "each is a finding of its own")]
pub struct Notes<'a> {
    /// The facts found so far.
    pub facts: Facts,
    /// True if the file may start child processes.
    pub starts_processes: bool,
    /// True if the module loads its attributes on first use.
    pub is_lazy: bool,
    /// True if the current function calls `.load()`, as code that loads an entry point does.
    pub calls_load: bool,
    /// True if the current function compares a `.name`, as code that picks an entry point does.
    pub compares_name: bool,
    lines: Lines,
    /// Strings that only matter if the file turns out to start processes or compute imports.
    strings: Vec<(Cow<'a, str>, TextSize)>,
    search_paths: Vec<Value<'a>>,
}

impl<'a> Notes<'a> {
    /// Creates empty notes for the file with this `text`.
    pub fn new(text: &str) -> Self {
        Self {
            facts: Facts { declares_no_tests: true, ..Facts::default() },
            starts_processes: false,
            is_lazy: false,
            calls_load: false,
            compares_name: false,
            lines: Lines::of(text),
            strings: Vec::new(),
            search_paths: Vec::new(),
        }
    }

    /// Returns the line of the position `at`.
    pub fn line(&self, at: TextSize) -> u32 {
        self.lines.at(at.to_usize())
    }

    /// Records the imports in `statement`, and ignores any other kind of statement.
    pub fn import(&mut self, statement: &Stmt, runs: Runs, at: TextSize) {
        let line = self.line(at);
        let mut add = |module: String, names| {
            self.starts_processes |= PROCESS_MODULES.contains(&&*module);
            // The module `glob` is told by its calls, which show more.
            if module != "glob" {
                self.facts.folders.uses(module.split('.').next().unwrap_or_default());
            }
            self.facts.imports.push(Import { module, names, runs, line });
        };
        match statement {
            Stmt::Import(import) => import.names.iter().for_each(|it| add(it.name.to_string(), Vec::new())),
            Stmt::ImportFrom(import) => add(
                ".".repeat(import.level as usize) + import.module.as_ref().map_or("", |name| name.as_str()),
                import.names.iter().map(|alias| alias.name.to_string()).collect(),
            ),
            _ => {}
        }
    }

    /// Records that the file defines a function called `name`, which may be a test.
    pub fn function(&mut self, name: &str) {
        self.facts.declares_no_tests &= !(name.starts_with("test") || name == "load_tests");
    }

    /// Finishes the module's top-level code or a function, recording how it loads entry points.
    pub fn end_body(&mut self) {
        self.facts.declared.loads.extend(self.calls_load.then_some(self.compares_name));
        (self.calls_load, self.compares_name) = (false, false);
    }

    /// Records the doctests in a docstring, and their imports.
    pub fn docstring(&mut self, text: &str, at: TextSize) {
        if text.contains(">>> ") {
            self.facts.has_doctests = true;
            self.imports_in(
                text.lines().filter_map(|line| line.trim().strip_prefix(">>> ")),
                Runs::InDoctests,
                at,
            );
        }
    }

    /// Code in a string is often indented or a fragment, so each statement is parsed by itself.
    fn imports_in<'t>(&mut self, lines: impl Iterator<Item = &'t str>, runs: Runs, at: TextSize) {
        for code in lines.flat_map(|line| line.split([';', '"', '\''])).map(str::trim) {
            if code.len() <= MAX_NAME && (code.starts_with("import ") || code.starts_with("from ")) {
                let parsed = ruff_python_parser::parse_unchecked_source(code, PySourceType::Python);
                parsed.suite().iter().for_each(|statement| self.import(statement, runs, at));
            }
        }
    }

    /// Records that the file loads a module by a computed name.
    pub fn computed(&mut self, at: TextSize) {
        self.facts.computed = self.facts.computed.or(Some(self.line(at)));
    }

    /// Records a reference to `name`.
    pub fn refer(&mut self, name: &str, kind: Kind, at: TextSize) {
        self.facts.references.push(Reference { name: name.to_owned(), kind, line: self.line(at) });
    }

    /// Records that the code loads `name`, in which each `*` is a computed part.
    pub fn load(&mut self, name: &str, kind: Kind, at: TextSize) {
        let is_anchored = !name.starts_with('*') || kind == Kind::DjangoCommand;
        if !is_anchored {
            self.computed(at);
        }
        if is_anchored || !name.ends_with('*') {
            self.refer(name, kind, at);
        }
    }

    /// Records `value` as whatever its `role` and its text suggest.
    pub fn note(&mut self, value: &Value<'a>, role: Role, at: TextSize) {
        let declared = &mut self.facts.declared;
        match role {
            Role::Nothing => {}
            Role::Export => declared.exports.push(value.text.to_string()),
            Role::Uncollected => declared.uncollected.push(value.text.to_string()),
            Role::PackageFolder(name) => {
                declared.package_folders.push((name.to_owned(), value.text.to_string()));
            }
            Role::EntryPoint(group) => {
                declared.entry_points.extend(value.text.lines().map(|it| (group.to_owned(), it.to_owned())));
            }
            Role::SearchPath | Role::WorkingFolder => {
                self.facts.search_paths.extend(self.literal(&value.text, at));
                self.search_paths.push(value.clone());
                // A process may read anything in the folder that it is started in.
                if role == Role::WorkingFolder {
                    self.path(&value.text, at);
                }
            }
            Role::ModuleFolder => self.path(&format!("{}/*.py", value.text), at),
            Role::Reference(kind) if is_dotted(&value.as_module()) => self.load(&value.as_module(), kind, at),
            _ if value.is_path => self.path(&value.text, at),
            _ => self.string(value, at),
        }
    }

    /// Records a path that was stored in a variable, which other files may import.
    pub fn held_path(&mut self, value: &Value, at: TextSize) {
        if !self.search_paths.contains(value) {
            self.path(&value.text, at);
        }
    }

    fn path(&mut self, text: &str, at: TextSize) {
        let Some(in_module) = text.strip_prefix(anchor::MODULE) else {
            self.facts.paths.extend(self.literal(text, at));
            return;
        };
        let (module, pattern) = in_module.split_once('/').unwrap_or((in_module, ""));
        let literal = PathLiteral { pattern: pattern.to_owned(), base: Base::Here, line: self.line(at) };
        self.facts.resources.push((module.to_owned(), literal));
    }

    /// Returns `text` as a path of the project, if it can be one.
    pub fn literal(&self, text: &str, at: TextSize) -> Option<PathLiteral> {
        let (pattern, base) = match text.strip_prefix(anchor::HERE) {
            Some(pattern) => (pattern.trim_start_matches('/'), Base::Here),
            None if text.starts_with(anchor::OF_PATHS) || path::is_absolute(text) => return None,
            None => (text.trim_start_matches("*/"), Base::Somewhere),
        };
        let says_something = base == Base::Here || pattern.contains(char::is_alphanumeric);
        says_something.then(|| PathLiteral { pattern: pattern.to_owned(), base, line: self.line(at) })
    }

    fn string(&mut self, value: &Value<'a>, at: TextSize) {
        let text = &*value.text;
        let (mut has_space, mut has_mark) = (false, false);
        for byte in text.bytes() {
            has_space |= byte == b' ';
            has_mark |= matches!(byte, b'.' | b'/' | b':' | ..=4);
        }
        if has_space {
            if text.contains("import ") {
                self.imports_in(text.lines(), Runs::Perhaps, at);
            }
            if text.contains("-m ") || text.contains(".py") || text.contains(anchor::OF_PATHS) {
                self.command_line(text, at);
            }
        }
        if text.len() > MAX_NAME {
            return;
        }
        if has_mark {
            let name = value.as_module();
            let is_named =
                !name.starts_with(['.', '*', ':']) || (name != text && name.matches('.').count() > 1);
            if is_named && is_dotted(&name) {
                self.refer(&name, Kind::Mention, at);
            }
            if let Some(literal) = PathLiteral::guess(text, 0) {
                self.facts.paths.push(PathLiteral { line: self.line(at), ..literal });
            }
        }
        self.facts.words.add(text);
        self.strings.push((value.text.clone(), at));
    }

    fn command_line(&mut self, text: &str, at: TextSize) {
        let mut previous = "";
        for word in text.split_whitespace().map(|word| word.trim_matches(['"', '\''])) {
            if previous == "-m" && is_dotted(word) {
                self.load(word, Kind::Main, at);
            } else if word.starts_with(anchor::OF_PATHS) {
                self.path(word, at);
            } else if path::extension(word) == "py" {
                self.facts.paths.extend(PathLiteral::guess(word, self.line(at)));
            }
            previous = word;
        }
    }

    /// Returns the facts, after adding the references that depend on the whole file and removing duplicates.
    pub fn finish(mut self) -> Facts {
        let computes = self.facts.computed.is_some();
        for (text, at) in std::mem::take(&mut self.strings) {
            if computes && is_dotted(&text) && !text.contains('*') {
                self.refer(&text, Kind::Candidate, at);
            }
            if self.starts_processes {
                // Enough to get past `python manage.py` and `uv run`.
                for word in text.split_whitespace().take(3).map(path::name) {
                    if word.starts_with(char::is_alphabetic) {
                        self.refer(word, Kind::Command, at);
                    }
                }
            }
        }

        let facts = &mut self.facts;
        // A lazy package lists under `TYPE_CHECKING` the imports that it later makes by name.
        if self.is_lazy && (computes || facts.references.iter().any(|it| it.kind == Kind::Module)) {
            for import in facts.imports.iter_mut().filter(|import| import.runs == Runs::InTypeCheckers) {
                import.runs = Runs::Normally;
            }
        }
        facts.references.sort_unstable();
        facts.references.dedup_by(|a, b| (&a.name, a.kind) == (&b.name, b.kind));
        facts.paths.sort_by(|a, b| a.pattern.cmp(&b.pattern));
        facts.paths.dedup_by(|a, b| (&a.pattern, a.base) == (&b.pattern, b.base));
        self.facts
    }
}

/// Whether `text` could be `module`, `.module`, `package.module.Class` or `module:function()`.
fn is_dotted(text: &str) -> bool {
    let (module, object) = text.split_once(':').unwrap_or((text, "_"));
    let is_start = |first: char| first.is_alphabetic() || matches!(first, '_' | '*');
    module.trim_start_matches('.').starts_with(is_start)
        && object.starts_with(is_start)
        && module.chars().all(|it| it.is_alphanumeric() || matches!(it, '_' | '.' | '*'))
}
