//! Reads a `pyproject.toml`: the standard tables, and those of Poetry and uv.

use serde_json::Value as Json;

use super::{Known, entries};
use crate::conventions::Language;
use crate::scan::is_among;
use crate::scan::packages::names::normalized;
use crate::scan::packages::{Audience, Outline, Role, parse_toml};

const TOP: Known = Known { metadata: "", skipped: "project tool dependency-groups" };
const PROJECT: Known = Known {
    metadata: "version description readme authors maintainers license license-files keywords classifiers urls \
        homepage repository documentation",
    skipped: "dependencies optional-dependencies dev-dependencies group",
};
const TOOLS: Known = Known { metadata: "", skipped: "poetry uv tox" };
/// The tables under `tool` that only matter to code which runs that tool.
const TOOL_KEYS: &str = "ruff black isort flake8 pylint pydocstyle pycodestyle autopep8 yapf bandit codespell typos \
    interrogate vulture deptry docformatter towncrier bumpversion bumpver tbump commitizen semantic_release \
    git-cliff cibuildwheel check-manifest check-wheel-contents repo-review pyproject-fmt gha-update doc8 mypy \
    pyright basedpyright pyrefly ty";
const TYPE_CHECKERS: [&str; 5] = ["mypy", "pyright", "basedpyright", "pyrefly", "ty"];
const TOX: Known = Known { metadata: "", skipped: "env" };
const TOX_ENVIRONMENTS: Known = Known { metadata: "", skipped: TOOL_GROUPS };
const UV: Known = Known { metadata: "", skipped: "dev-dependencies" };

/// The groups, tox environments and extras that hold nothing for tests. An extra may be a feature, so fewer names are trusted.
const TOOL_GROUPS: &str =
    "doc docs lint linting typing types mypy format formatting style pre-commit release";
const TOOL_EXTRAS: &str = "doc docs lint";

/// Reads a `pyproject.toml`.
pub fn read(text: &str) -> Result<Outline, String> {
    let toml = parse_toml(text)?;
    let (project, tools) = (&toml["project"], &toml["tool"]);
    let mut outline = Outline::default();
    TOP.add(&mut outline, "", &toml);
    PROJECT.add(&mut outline, "project.", project);
    PROJECT.add(&mut outline, "tool.poetry.", &tools["poetry"]);
    let (idle, others): (serde_json::Map<_, _>, _) = tools
        .as_object()
        .cloned()
        .unwrap_or_default()
        .into_iter()
        .partition(|(key, _)| is_among(key, TOOL_KEYS));
    idle.iter().for_each(|(tool, settings)| outline.describe(&normalized(tool), settings.to_string()));
    TOOLS.add(&mut outline, "tool.", &others.into());
    UV.add(&mut outline, "tool.uv.", &tools["uv"]);
    TOX.add(&mut outline, "tool.tox.", &tools["tox"]);
    TOX_ENVIRONMENTS.add(&mut outline, "tool.tox.env.", &tools["tox"]["env"]);
    for checker in TYPE_CHECKERS.into_iter().filter(|&checker| !tools[checker].is_null()) {
        outline.add_key(&format!("tool.{checker}"), Audience::Types, tools[checker].to_string());
    }

    let own_name = normalized(project["name"].as_str().unwrap_or_default());
    let mut reader = Reader { outline, own_name };
    reader.list("project.dependencies", &project["dependencies"], false);
    reader.list("tool.uv.dev-dependencies", &tools["uv"]["dev-dependencies"], false);
    for (extra, list) in entries(&project["optional-dependencies"]) {
        reader.list(&format!("project.optional-dependencies.{extra}"), list, is_among(extra, TOOL_EXTRAS));
    }
    for (group, list) in entries(&toml["dependency-groups"]) {
        reader.list(&format!("dependency-groups.{group}"), list, is_among(group, TOOL_GROUPS));
    }
    for key in ["dependencies", "dev-dependencies"] {
        reader.poetry_table(key, &tools["poetry"][key], false);
    }
    for (group, table) in entries(&tools["poetry"]["group"]) {
        reader.poetry_table(group, &table["dependencies"], is_among(group, TOOL_GROUPS));
    }
    Ok(reader.outline.finished())
}

struct Reader {
    outline: Outline,
    own_name: String,
}

impl Reader {
    /// Reads a list of requirements, such as `["a[b] >= 1; os_name == 'nt'"]`.
    fn list(&mut self, key: &str, list: &Json, is_for_tools: bool) {
        for item in list.as_array().map_or(std::slice::from_ref(list), Vec::as_slice) {
            let line = item.as_str().unwrap_or_default().trim_start();
            let mut words =
                line.split(|letter: char| !(letter.is_ascii_alphanumeric() || "._-".contains(letter)));
            let name = normalized(words.next().unwrap_or_default());
            // An item that includes another group or extra decides what else is installed.
            if name.is_empty() || name == self.own_name {
                if !item.is_null() && !is_for_tools {
                    self.outline.add_key(key, Audience::All, item.to_string());
                }
            } else {
                self.declare(&name, is_for_tools, (key, &line.replace(' ', "")));
            }
        }
    }

    fn poetry_table(&mut self, group: &str, table: &Json, is_for_tools: bool) {
        for (name, constraint) in entries(table) {
            if name == "python" {
                self.outline.add_key(
                    "tool.poetry.dependencies.python",
                    Audience::All,
                    constraint.to_string(),
                );
            } else {
                self.declare(&normalized(name), is_for_tools, (group, &constraint.to_string()));
            }
        }
    }

    fn declare(&mut self, name: &str, is_for_tools: bool, requirement: (&str, &str)) {
        let role = match Role::of(Language::Python, name) {
            Role::Library if is_for_tools => Role::Tool,
            Role::Library if !matches!(requirement.0, "project.dependencies" | "dependencies") => {
                Role::ForTests
            }
            role => role,
        };
        self.outline.declare(name, role, requirement);
    }
}
