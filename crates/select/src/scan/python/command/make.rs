//! Reads the shell lines of the test target in a Makefile, or in a justfile, which has a similar layout.

use std::sync::LazyLock;

use foldhash::HashMap;
use regex::Regex;

use super::{HasFolder, Recipe, substitute};
use crate::scan::python::config::Config;

const TARGETS: [&str; 4] = ["test", "tests", "pytest", "unit"];
/// The limit on nested prerequisites, which stops targets that depend on each other.
const MAX_DEPTH: usize = 4;

#[derive(Default)]
struct Makefile<'t> {
    variables: HashMap<&'t str, &'t str>,
    exported: Vec<&'t str>,
    /// Each target's prerequisites and lines.
    rules: HashMap<&'t str, (&'t str, Vec<&'t str>)>,
}

/// Returns a recipe for each usual name of a test target, including the lines of its prerequisites.
pub fn recipes(config: &Config, _has_folder: HasFolder) -> Vec<Recipe> {
    let text = config.text.replace('\r', "").replace("\\\n", " ");
    let makefile = Makefile::read(&text);
    let variable = |&name: &&str| (name.to_owned(), makefile.expand(makefile.variables[name], "$PWD"));
    let recipe = |target| Recipe {
        lines: makefile.lines(target, MAX_DEPTH),
        env: makefile.exported.iter().map(variable).collect(),
        ..Recipe::default()
    };
    TARGETS.map(recipe).into()
}

impl<'t> Makefile<'t> {
    fn read(text: &'t str) -> Self {
        static ASSIGNMENT: LazyLock<Regex> =
            LazyLock::new(|| Regex::new(r"^(export |)([A-Za-z0-9_]+) *[:?]*= *(.*)$").expect("it is valid"));
        let (mut makefile, mut target) = (Self::default(), "");
        for line in text.lines().filter(|line| !line.trim().is_empty() && !line.trim().starts_with('#')) {
            if line.starts_with(['\t', ' ']) {
                makefile.rules.entry(target).or_default().1.push(line);
            } else if let Some((_, [export, name, value])) = ASSIGNMENT.captures(line).map(|it| it.extract())
            {
                makefile.variables.insert(name, value.trim().trim_matches(['"', '\'']));
                makefile.exported.extend((!export.is_empty()).then_some(name));
            } else if let Some((names, needs)) = line.split_once(':') {
                target = names.split_whitespace().next().unwrap_or_default().trim_start_matches('@');
                makefile.rules.entry(target).or_default().0 = needs.split('#').next().unwrap_or_default();
            }
        }
        makefile
    }

    fn lines(&self, target: &str, depth: usize) -> Vec<String> {
        let Some(((needs, own), depth)) = self.rules.get(target).zip(depth.checked_sub(1)) else {
            return Vec::new();
        };
        let earlier = needs.split_whitespace().flat_map(|needed| self.lines(needed, depth));
        let own =
            own.iter().map(|line| self.expand(line.trim_start_matches(['\t', ' ', '@', '-', '+']), "."));
        earlier.chain(own).collect()
    }

    fn expand(&self, text: &str, root: &str) -> String {
        static REFERENCE: LazyLock<Regex> = LazyLock::new(|| {
            Regex::new(r"\$\(([A-Za-z0-9_]+)\)|\$\{([A-Za-z0-9_]+)\}|\{\{ *([A-Za-z0-9_]+) *\}\}")
                .expect("it is valid")
        });
        let in_braces = |text: &str| REFERENCE.replace_all(text, "{$1$2$3}").into_owned();
        // A variable that the file does not set is for the user's own arguments.
        substitute(&in_braces(text), &|name| match name {
            "CURDIR" | "PWD" => Some(root.to_owned()),
            _ => Some(in_braces(self.variables.get(name).unwrap_or(&""))),
        })
    }
}
