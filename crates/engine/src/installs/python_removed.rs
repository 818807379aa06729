//! Finds the Python packages that a change removes from the project's dependencies, but that are still
//! installed and imported. Tests would pass here and fail on a fresh install. Start at [`mismatches`].

use std::collections::BTreeSet;
use std::sync::LazyLock;

use base::path;
use regex::Regex;
use select::conventions;
use select::scan::{self, Sources};
use serde_json::Value;

use select::scan::packages::names::normalized;

use super::python::{Environment, Installed};
use super::{Disk, Mismatch, importers, read};

/// Files that name dependencies in a form that is not parsed here. Any word in them may be one.
const UNPARSED_LISTS: [&str; 5] = ["setup.py", "tox.ini", "noxfile.py", "hatch.toml", "Pipfile"];

/// A distribution's normalized name, and one of its extras or an empty string.
type Need = (String, String);

/// The packages that are still imported, but that `environment` only has because the old lists in `before`
/// asked for them. `home` is the folder where the tests run.
pub fn mismatches(
    sources: &Sources,
    before: &Sources,
    disk: &Disk,
    home: &str,
    environment: &Environment,
) -> Vec<Mismatch> {
    let folders: indexmap::IndexSet<_> = std::iter::once(home).chain(path::ancestors(home)).collect();
    let lists = |sources: &Sources| -> Vec<(String, &str, Vec<Need>)> {
        let in_folder = |&folder| {
            let inner = path::join(folder, "requirements").unwrap_or_default();
            let files: Vec<_> = sources.children(folder).chain(sources.children(&inner)).collect();
            files.into_iter().filter_map(move |file| {
                let list = sources.path(file);
                let needs = needs_in(path::beneath(list, folder)?, || sources.text(file))?;
                Some((list.to_owned(), folder, needs))
            })
        };
        folders.iter().flat_map(in_folder).collect()
    };
    // The project's own installed metadata still lists its old requirements, so it is left out.
    let is_listed_here = |installed: &Installed| folders.iter().any(|it| installed.is_of(&disk.path(it)));
    let closure = |needs: Vec<Need>| with_requirements(needs, environment, &is_listed_here);
    let kept = closure(lists(sources).into_iter().flat_map(|(.., needs)| needs).collect());
    let mut found = Vec::new();
    for (list, folder, needs) in lists(before) {
        if !disk.changed.contains(&list) || UNPARSED_LISTS.contains(&path::name(&list)) {
            continue;
        }
        // A virtualenv comes with pip, whatever is listed.
        for name in closure(needs).difference(&kept).filter(|name| *name != "pip") {
            let Some(installed) = environment.get(name).filter(|it| !is_listed_here(it)) else { continue };
            let files = importers::of_modules(sources, folder, &modules_of(installed, sources));
            let command = (environment.uninstall(name, &disk.path(folder)), folder.to_owned());
            found.extend(Mismatch::of_removal(&list, name, files, command));
        }
    }
    found
}

/// The names in `pending`, and of all that their installed distributions require, directly or not.
fn with_requirements(
    mut pending: Vec<Need>,
    environment: &Environment,
    is_left_out: &dyn Fn(&Installed) -> bool,
) -> BTreeSet<String> {
    static EXTRA: LazyLock<Regex> =
        LazyLock::new(|| Regex::new(r#"extra *== *['"]([^'"]+)"#).expect("it is valid"));
    let mut seen = BTreeSet::new();
    while let Some(need) = pending.pop() {
        let installed = environment.get(&need.0).filter(|installed| !is_left_out(installed));
        if seen.insert(need.clone())
            && let Some(metadata) = installed.and_then(|it| read(&it.folder.join("METADATA")))
        {
            let is_wanted = |line: &&str| {
                let mut extras = EXTRA.captures_iter(line).peekable();
                extras.peek().is_none() || extras.any(|extra| normalized(&extra[1]) == need.1)
            };
            let lines = metadata.lines().filter_map(|line| line.strip_prefix("Requires-Dist:"));
            pending.extend(lines.filter(is_wanted).flat_map(needs_of));
        }
    }
    seen.into_iter().map(|(name, _)| name).collect()
}

/// What the file `name` requires on any platform and in any group. `None` if it is no readable dependency
/// list.
fn needs_in(name: &str, text: impl FnOnce() -> Option<String>) -> Option<Vec<Need>> {
    let of_lines = |text: &str| text.lines().flat_map(needs_of).collect();
    Some(match name {
        "pyproject.toml" => {
            let mut needs = Vec::new();
            gather(&toml::from_str(&text()?).ok()?, false, &mut needs);
            needs
        }
        "setup.cfg" => {
            let mut config = configparser::ini::Ini::new();
            config.set_multiline(true);
            let sections = config.read(text()?).ok()?;
            let lists = sections.iter().flat_map(|(section, keys)| {
                keys.iter().filter(move |(key, _)| {
                    section.ends_with("extras_require") || key.contains("_require") || *key == "deps"
                })
            });
            of_lines(&lists.filter_map(|(_, lines)| lines.as_deref()).collect::<Vec<_>>().join("\n"))
        }
        _ if UNPARSED_LISTS.contains(&name) => of_lines(&text()?.replace(['"', '\'', ' ', ':'], "\n")),
        _ if name.contains("requirements") && matches!(path::extension(name), "txt" | "in") => {
            of_lines(&text()?)
        }
        _ => return None,
    })
}

/// Collects the dependencies in a `pyproject.toml`. Every tool keeps them under a key such as
/// `dev-dependencies` or `dependency-groups`.
fn gather(value: &Value, is_in_list: bool, needs: &mut Vec<Need>) {
    match value {
        Value::Array(lines) if is_in_list => {
            needs.extend(lines.iter().filter_map(Value::as_str).flat_map(needs_of));
        }
        Value::Object(table) => {
            for (key, inner) in table {
                // Poetry has a key for each dependency, where the others have one for each group.
                if is_in_list && !inner[0].is_string() {
                    let extras = inner["extras"].as_array().into_iter().flatten().filter_map(Value::as_str);
                    needs.extend(extras.chain([""]).map(|extra| (normalized(key), normalized(extra))));
                }
                if !is_in_list || inner.is_array() {
                    gather(inner, is_in_list || key.contains("dependenc"), needs);
                }
            }
        }
        _ => {}
    }
}

fn needs_of(line: &str) -> Vec<Need> {
    static START: LazyLock<Regex> = LazyLock::new(|| {
        Regex::new(r"(?:^\s*|#egg=)([A-Za-z0-9][A-Za-z0-9._-]*) *(?:\[([^\]]*)\])?").expect("it is valid")
    });
    let Some(found) = START.captures_iter(line).last() else { return Vec::new() };
    let extras = found.get(2).into_iter().flat_map(|extras| extras.as_str().split(','));
    extras.chain([""]).map(|extra| (normalized(&found[1]), normalized(extra.trim()))).collect()
}

/// The dotted names of a distribution's modules, except those that the standard library or the project also
/// has.
fn modules_of(installed: &Installed, sources: &Sources) -> Vec<String> {
    let record = read(&installed.folder.join("RECORD")).unwrap_or_default();
    let module = |line: &str| {
        let file = line.split(',').next().filter(|it| matches!(path::extension(it), "py" | "so" | "pyd"))?;
        Some(file.split('.').next()?.trim_end_matches("/__init__").replace('/', "."))
    };
    let is_own = |top: &str| {
        sources.modules_called(top).iter().map(|&file| sources.path(file)).any(|file| {
            let holder = path::parent(file.trim_end_matches("/__init__.py"));
            let is_in_package =
                path::join(holder, "__init__.py").is_some_and(|it| sources.find(&it).is_some());
            conventions::Language::of(file) == Some(conventions::Language::Python) && !is_in_package
        })
    };
    let is_only_its = |module: &String| {
        let top = module.split('.').next().unwrap_or_default();
        !top.is_empty() && !scan::python::is_standard(top) && !is_own(top)
    };
    record.lines().filter_map(module).filter(is_only_its).collect()
}

#[cfg(test)]
mod tests {
    #[test]
    fn finds_a_dependency_in_any_group_and_nowhere_else() {
        for (name, text, expected) in [
            (
                "requirements/dev.in",
                "A_b[x]>=1; os_name=='nt'\n# c\n-e git+https://e.test/d#egg=d",
                "a-b:x a-b: d:",
            ),
            (
                "pyproject.toml",
                "[project]\nkeywords=['c']\ndependencies=['a']\n[dependency-groups]\ndev=['b']",
                "b: a:",
            ),
            ("pyproject.toml", "[tool.poetry.group.dev.dependencies]\na={extras=['x']}\nb='1'", "a:x a: b:"),
            ("pyproject.toml", "[tool.hatch.envs.test]\nextra-dependencies=['a']", "a:"),
            ("setup.cfg", "[options]\npackages = c\ninstall_requires =\n    a>=1", "a:"),
        ] {
            let needs = super::needs_in(name, || Some(text.to_owned())).unwrap();
            let mut needs: Vec<_> = needs.iter().map(|(name, extra)| format!("{name}:{extra}")).collect();
            let mut expected: Vec<_> = expected.split(' ').collect();
            needs.sort();
            expected.sort_unstable();
            assert_eq!(needs, expected, "{text}");
        }
    }
}
