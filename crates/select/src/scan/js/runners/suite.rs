//! What one runner, or one project of it, takes for tests and does for them.

use base::path;
use regress::Regex;

use super::Runner;
use crate::scan::js::glob::Glob;
use crate::scan::js::syntax::{ANCHOR, CWD, Value};
use crate::scan::{FileId, Via};

/// A set of tests with the same settings.
pub struct Suite {
    pub runner: Runner,
    /// The folder that its settings are relative to.
    pub root: String,
    pub include: Vec<Pattern>,
    pub exclude: Vec<Pattern>,
    /// The folders that it looks in, if not everywhere.
    pub within: Vec<Glob>,
    /// The filters of its command line, of which a test must fit one if there are any.
    pub filters: Vec<Pattern>,
    /// Source files that are tests if they hold any.
    pub in_source: Vec<Pattern>,
    /// The tests of which it runs only the build output.
    pub built: Vec<Built>,
    /// `include` is the whole list, so names are no fallback.
    pub is_exact: bool,
    /// What each of its tests depends on.
    pub needs: Vec<(FileId, Via)>,
    pub aliases: Vec<Alias>,
    /// Where bare specifiers are looked for.
    pub module_folders: Vec<String>,
    /// Every import is given its manual mock.
    pub mocks_all: bool,
    pub types: Types,
    /// Its compiler may read more than the file that it is given, which the runner's cache would not notice.
    pub has_open_compiler: bool,
}

/// Sources that a runner is given in their compiled form, as `src/test/*.ts` is by `dist/test/*.js`.
pub struct Built {
    pub sources: Glob,
    /// The folder that is compiled.
    pub from: String,
    /// The folder that it is compiled into.
    pub to: String,
}

/// What a runner does with TypeScript's types.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Types {
    /// A compiler drops them, with the imports that only they need.
    Erased,
    /// Node strips them itself, which leaves `import {}` of `import { type A }`.
    Stripped,
    /// An error in them fails the test, as under ts-jest.
    Checked,
}

impl Suite {
    pub fn new(runner: Runner, root: &str) -> Self {
        Self {
            runner,
            root: root.to_owned(),
            include: Vec::new(),
            exclude: Vec::new(),
            within: Vec::new(),
            filters: Vec::new(),
            in_source: Vec::new(),
            built: Vec::new(),
            is_exact: false,
            needs: Vec::new(),
            aliases: Vec::new(),
            module_folders: Vec::new(),
            mocks_all: false,
            types: Types::Erased,
            has_open_compiler: false,
        }
    }

    /// Whether it runs the file at `path`. `None` if that is left to the file's name.
    pub fn takes(&self, path: &str, has_inline_tests: bool) -> Option<bool> {
        let any = |patterns: &[Pattern]| patterns.iter().any(|pattern| pattern.matches(path));
        if !self.filters.is_empty() && !any(&self.filters) {
            Some(false)
        } else if any(&self.include) || (has_inline_tests && any(&self.in_source)) {
            let is_within = self.within.is_empty() || self.within.iter().any(|folder| folder.covers(path));
            Some(is_within && !self.excludes(path))
        } else {
            (self.is_exact || self.excludes(path)).then_some(false)
        }
    }

    /// Whether its settings rule out the file at `path`.
    pub fn excludes(&self, path: &str) -> bool {
        self.exclude.iter().any(|pattern| match pattern {
            Pattern::Glob(glob) => glob.covers(path),
            Pattern::Regex(_) => pattern.matches(path),
        })
    }

    /// A config's text as a path from the project's root, which may have a glob at its end.
    pub fn anchored(&self, text: &str) -> String {
        match text.strip_prefix("<rootDir>").or_else(|| text.strip_prefix(CWD)) {
            Some(rest) => format!("{ANCHOR}/{}/{rest}", self.root),
            None if text.starts_with(ANCHOR) => text.to_owned(),
            None => format!("{ANCHOR}/{}/{text}", self.root),
        }
    }

    /// The path that a config's text names.
    pub fn path(&self, text: &str) -> Option<String> {
        path::join("", &self.anchored(text)[1..])
    }

    /// A config's text as a glob.
    pub fn glob(&self, text: &str) -> Option<Glob> {
        match text.strip_prefix(ANCHOR) {
            Some(rest) => Glob::new("", rest),
            None => Glob::new(&self.root, text.trim_start_matches("<rootDir>").trim_start_matches(CWD)),
        }
    }

    /// Takes no test at all, as a project does that the command line leaves out.
    pub fn switch_off(&mut self) {
        self.include.clear();
        self.in_source.clear();
        self.is_exact = true;
    }

    /// Includes the files that fit `globs`, and excludes those that fit one which starts with `!`.
    pub fn include<'t>(&mut self, globs: impl IntoIterator<Item = &'t str>) {
        let globs: Vec<_> = globs.into_iter().collect();
        for (at, text) in globs.iter().enumerate() {
            // In Jest the last glob that fits decides, so a later one may take files back.
            let may_be_undone =
                self.runner == Runner::Jest && globs[at..].iter().any(|later| !later.starts_with('!'));
            match text.strip_prefix('!') {
                Some(_) if may_be_undone => {}
                Some(text) => self.exclude([text]),
                None => self.include.extend(self.glob(text).map(Pattern::Glob)),
            }
        }
    }

    /// Excludes the files that fit `globs`, except where a negation makes that unsure.
    pub fn exclude<'t>(&mut self, globs: impl IntoIterator<Item = &'t str>) {
        let globs: Vec<_> = globs.into_iter().collect();
        if !globs.iter().any(|glob| glob.contains('!')) {
            let globs: Vec<_> = globs.into_iter().filter_map(|text| self.glob(text)).collect();
            self.exclude.extend(globs.into_iter().map(Pattern::Glob));
        }
    }

    /// Includes `given`, and `defaults` unless that is known to be all.
    pub fn include_or(&mut self, given: &Value, defaults: &[&str]) {
        self.include(given.texts());
        if !given.is_known() {
            self.include(defaults.iter().copied());
        }
    }

    /// Adds an alias for each text that `targets` may be.
    pub fn alias(&mut self, find: &Value, targets: &Value) {
        let find = match find {
            Value::Text(start) => Find::Start(start.clone()),
            Value::Regex(source) if let Ok(regex) = Regex::new(source) => Find::Regex(regex),
            _ => return,
        };
        let spellings = |target: &str| {
            // What is not anchored may start at the root, or be resolved from the importer.
            let is_plain = !target.starts_with([ANCHOR, CWD, '<']);
            [(!target.starts_with('$')).then(|| self.anchored(target)), is_plain.then(|| target.to_owned())]
        };
        let targets = targets.texts().into_iter().flat_map(spellings).flatten().collect();
        self.aliases.push(Alias { find, targets });
    }
}

/// A test for paths.
pub enum Pattern {
    Glob(Glob),
    /// Jest matches these against absolute paths, which here start with [`ANCHOR`].
    Regex(Regex),
}

impl Pattern {
    /// A regular expression that the runner looks for in a path, in any letter case.
    pub fn search(source: &str) -> Option<Self> {
        Regex::with_flags(source, "i").ok().map(Self::Regex)
    }

    fn matches(&self, path: &str) -> bool {
        match self {
            Self::Glob(glob) => glob.matches(path),
            Self::Regex(regex) => regex.find(&format!("{ANCHOR}/{path}")).is_some(),
        }
    }
}

/// Rewrites specifiers.
pub struct Alias {
    find: Find,
    targets: Vec<String>,
}

enum Find {
    Start(String),
    Regex(Regex),
}

impl Alias {
    /// What `specifier` becomes. Jest replaces all of it, and Vite the part that matches.
    pub fn apply(&self, specifier: &str, runner: Runner) -> Vec<String> {
        match &self.find {
            Find::Start(start) => {
                let rest = specifier
                    .strip_prefix(start)
                    .filter(|rest| rest.is_empty() || rest.starts_with('/') || start.ends_with('/'));
                let slash = if start.ends_with('/') { "/" } else { "" };
                rest.iter()
                    .flat_map(|rest| self.targets.iter().map(move |target| format!("{target}{slash}{rest}")))
                    .collect()
            }
            Find::Regex(regex) => {
                let Some(found) = regex.find(specifier) else { return Vec::new() };
                let (before, after) = if runner == Runner::Jest {
                    ("", "")
                } else {
                    (&specifier[..found.start()], &specifier[found.end()..])
                };
                let fill = |target: &String| {
                    let group = |number| found.group(number).map_or("", |range| &specifier[range]);
                    let filled = (0..=found.captures.len()).rev().fold(target.clone(), |text, number| {
                        text.replace(&format!("${number}"), group(number))
                    });
                    format!("{before}{filled}{after}")
                };
                self.targets.iter().map(fill).collect()
            }
        }
    }
}
