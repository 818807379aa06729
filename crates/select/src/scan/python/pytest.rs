//! Reads pytest's options from a project's configs into [`Pytest`], which tells which files pytest collects
//! and which plugins it loads.

use base::path;
use globset::{Glob, GlobSet};
use toml::Value;

use super::config::{self, Config};

/// The files that may hold the options, in pytest's order, each with its sections.
pub const CONFIGS: &[(&str, &[&str])] = &[
    ("pytest.toml", &["pytest"]),
    (".pytest.toml", &["pytest"]),
    ("pytest.ini", &["pytest"]),
    (".pytest.ini", &["pytest"]),
    ("pyproject.toml", &["tool pytest ini_options", "tool pytest"]),
    ("tox.ini", &["pytest"]),
    ("setup.cfg", &["tool:pytest"]),
];
const UNVISITED: &str = "*.egg .* _darcs build CVS dist node_modules venv [{]arch[}]";

/// The pytest options of one folder. Paths are relative to that folder.
pub struct Pytest {
    /// `python_files`, if it is set.
    pub names: Option<Patterns>,
    /// `testpaths`, and the paths in `addopts`.
    pub test_paths: Vec<String>,
    in_test_paths: Patterns,
    unvisited: Patterns,
    ignored: Patterns,
    /// The words of `addopts`.
    pub flags: Vec<String>,
    /// The folders in `pythonpath` and `python_paths`.
    pub search_paths: Vec<String>,
    /// Modules that are loaded before any test.
    pub plugins: Vec<String>,
}

impl Pytest {
    /// Reads the options from the first of `configs` that has any, or returns `None`. `configs` must be in
    /// the order of [`CONFIGS`].
    pub fn among(configs: &[Config]) -> Option<Self> {
        CONFIGS.iter().zip(configs).find_map(|((name, sections), config)| {
            let section = sections.iter().find_map(|section| config.get(section).pop());
            (section.is_some() || (config.exists && name.contains("pytest"))).then(|| Self::new(section))
        })
    }

    fn new(section: Option<&Value>) -> Self {
        let option = |name: &str| section.and_then(|section| section.get(name)).map(config::words);
        let paths = |name| option(name).into_iter().flatten();
        let flags = option("addopts").unwrap_or_default();
        let mut test_paths: Vec<_> = paths("testpaths").collect();
        // A flag's value may be among these, which at worst makes a test of a file that pytest then skips.
        let given = flags.iter().filter(|word| !word.starts_with('-') && !test_paths.is_empty());
        test_paths.extend(given.cloned().collect::<Vec<_>>());
        let ignored = values_of(&flags, "--ignore").chain(values_of(&flags, "--ignore-glob"));
        let unvisited =
            option("norecursedirs").unwrap_or_else(|| UNVISITED.split(' ').map(String::from).collect());
        Self {
            names: option("python_files").map(|names| Patterns::of_names(&names)),
            in_test_paths: Patterns::of_paths(test_paths.iter().map(String::as_str)),
            test_paths,
            unvisited: Patterns::of_names(&unvisited),
            ignored: Patterns::of_paths(ignored),
            search_paths: paths("pythonpath").chain(paths("python_paths")).collect(),
            plugins: values_of(&flags, "-p").map(String::from).collect(),
            flags,
        }
    }

    /// Whether pytest's collection would reach `file`. Unless `has_test_paths`, it starts at the project's
    /// folder.
    pub fn visits(&self, file: &str, has_test_paths: bool) -> bool {
        let ways = || std::iter::once(file).chain(path::ancestors(file));
        // pytest accepts its starting paths as given, and only filters the folders below them.
        let start = ways().position(|way| has_test_paths && self.in_test_paths.matches(way));
        let mut entered = ways().take(start.unwrap_or(usize::MAX)).skip(1).filter(|way| !way.is_empty());
        (start.is_some() || !has_test_paths)
            && !entered.any(|folder| self.unvisited.matches(folder))
            && !ways().take(start.unwrap_or(usize::MAX)).any(|way| self.ignored.matches(way))
    }
}

/// Whether pytest with `flags` runs the examples in the file called `name`.
pub fn collects_doctests(flags: &[String], name: &str) -> bool {
    if path::extension(name) == "py" {
        return flags
            .iter()
            .any(|flag| matches!(&**flag, "--doctest-modules" | "--xdoctest" | "--doctest-plus"));
    }
    let mut globs = values_of(flags, "--doctest-glob").peekable();
    let default = globs.peek().is_none().then_some("test*.txt");
    globs.chain(default).any(|glob| fast_glob::glob_match(glob, name))
}

/// Returns each value of `flag`, written as `flag value`, `flag=value` or, for a short flag, `flagvalue`.
pub fn values_of<'f>(flags: &'f [String], flag: &'f str) -> impl Iterator<Item = &'f str> {
    flags.iter().enumerate().filter_map(move |(index, word)| match word.strip_prefix(flag)? {
        "" => flags.get(index + 1).map(String::as_str),
        rest => rest.strip_prefix('=').or((flag.len() == 2).then_some(rest)),
    })
}

/// Patterns of `fnmatch`, in which `*` crosses folders.
pub struct Patterns {
    for_names: GlobSet,
    for_paths: GlobSet,
}

impl Patterns {
    /// A pattern without a slash is for the last name, and one with a slash for the end of the path.
    fn of_names(patterns: &[String]) -> Self {
        let (paths, names): (Vec<_>, Vec<_>) = patterns.iter().cloned().partition(|it| it.contains('/'));
        Self { for_names: compile(names), for_paths: compile(paths.iter().map(|it| format!("**/{it}"))) }
    }

    /// Compiles patterns that have to match a whole path.
    pub fn of_paths<'p>(patterns: impl Iterator<Item = &'p str>) -> Self {
        Self { for_names: GlobSet::empty(), for_paths: compile(patterns.filter_map(|it| path::join("", it))) }
    }

    /// Whether `path` matches any of the patterns.
    pub fn matches(&self, path: &str) -> bool {
        self.for_names.is_match(path::name(path)) || self.for_paths.is_match(path)
    }
}

fn compile(patterns: impl IntoIterator<Item = String>) -> GlobSet {
    GlobSet::new(patterns.into_iter().filter_map(|pattern| Glob::new(&pattern).ok())).unwrap_or_default()
}
