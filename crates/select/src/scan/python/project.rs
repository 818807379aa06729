//! Reads the manifests and configs of one folder into a [`Project`]: its import roots, entry points, pytest
//! options and test command. Start at [`Project::read`].

use base::path;

use super::command::Command;
use super::config::{self, Config};
use super::facts::Facts;
use super::pytest::{self, Pytest};
use crate::scan::Sources;

/// Files that make their folder a project, besides pytest's configs.
const MARKERS: &[&str] = &["setup.py", "manage.py"];
/// Keys of `pyproject.toml` that name folders of top-level modules.
const ROOT_KEYS: &[&str] = &[
    "tool setuptools packages find where",
    "tool poetry packages from",
    "tool hatch build sources",
    "tool hatch build targets wheel sources",
    "tool hatch build dev-mode-dirs",
    "tool pdm build package-dir",
    "tool maturin python-source",
    "tool uv build-backend module-root",
];
/// Keys that name the packages themselves.
const PACKAGE_KEYS: &[&str] = &[
    "tool hatch build packages",
    "tool hatch build targets wheel packages",
    "tool scikit-build wheel packages",
];

/// A name under which a project offers an object to others.
#[derive(Clone)]
pub struct EntryPoint {
    /// The entry point's group, such as `console_scripts` or `pytest11`.
    pub group: String,
    /// The entry point's name within its group.
    pub name: String,
    /// What the entry point loads, as `module` or `module:object`.
    pub target: String,
}

impl EntryPoint {
    /// Whether the entry point is installed as a command.
    pub fn is_script(&self) -> bool {
        self.group.ends_with("_scripts") || self.group.is_empty()
    }
}

/// A folder with a manifest or a test config.
pub struct Project {
    /// The project's folder.
    pub folder: String,
    /// The name that the project is installed under, spelled like a module name, if it declares one.
    pub name: Option<String>,
    /// True if the project has a manifest, and not just a config.
    pub is_installable: bool,
    /// The folders that the project's top-level modules are imported from.
    pub roots: Vec<String>,
    /// The packages whose folder has a different name, each as its name and its folder.
    pub renamed: Vec<(String, String)>,
    /// The entry points that the manifests declare.
    pub entry_points: Vec<EntryPoint>,
    /// The pytest options, or `None` if no config in the folder has any.
    pub pytest: Option<Pytest>,
    /// The project's own test command, if it defines one.
    pub command: Option<Command>,
    /// The modules that the configs name as Django's settings.
    pub django_settings: Vec<String>,
    /// The text of all its manifests and configs, without comments, in lowercase and with `_` for `-`.
    text: String,
}

impl Project {
    /// Returns the names of the files that make their folder a project.
    pub fn markers() -> impl Iterator<Item = &'static str> {
        pytest::CONFIGS.iter().map(|(name, _)| *name).chain(MARKERS.iter().copied())
    }

    /// Reads the manifests and configs in `folder`.
    pub fn read(sources: &Sources, folder: &str) -> Self {
        let configs: Vec<_> =
            pytest::CONFIGS.iter().map(|(name, _)| Config::read(sources, folder, name)).collect();
        let [.., pyproject, _, setup_cfg] = &configs[..] else { unreachable!("pytest has seven configs") };
        let setup_py = path::join(folder, "setup.py").and_then(|path| sources.text(sources.find(&path)?));
        let texts = || configs.iter().map(|config| &*config.text).chain(setup_py.as_deref());
        let names = [pyproject.strings("project name"), pyproject.strings("tool poetry name")].concat();
        let command = Command::read(sources, folder);
        let called_with = command.as_ref().and_then(|command| sources.text(command.file)).unwrap_or_default();

        let mut project = Self {
            folder: folder.to_owned(),
            name: names.iter().chain(&setup_cfg.strings("metadata name")).next().map(|name| as_module(name)),
            is_installable: pyproject.exists || setup_py.is_some() || !setup_cfg.get("metadata").is_empty(),
            roots: Vec::new(),
            renamed: Vec::new(),
            entry_points: Vec::new(),
            pytest: Pytest::among(&configs),
            django_settings: texts().chain([&*called_with]).flat_map(django_settings).collect(),
            command,
            text: texts()
                .flat_map(str::lines)
                .filter(|line| is_no_comment(line))
                .map(|line| as_module(line) + " ")
                .collect(),
        };
        let search_paths =
            project.pytest.iter().flat_map(|pytest| pytest.search_paths.clone()).collect::<Vec<_>>();
        for root in ["", "src"].into_iter().chain(search_paths.iter().map(String::as_str)) {
            project.add_folder("", root);
        }
        for call in project.command.iter().flat_map(|command| &command.calls) {
            let lists = call.env.iter().filter(|(name, _)| name == "PYTHONPATH");
            let folders = lists.flat_map(|(_, list)| list.split([':', ';']));
            project
                .roots
                .extend(folders.filter_map(|it| path::join(&call.folder, it.trim_start_matches("$PWD"))));
        }
        project.add_pyproject(pyproject);
        project.add_setup_cfg(setup_cfg);
        if let Some(Facts { declared, .. }) = setup_py.and_then(|text| super::facts_of("setup.py", &text)) {
            declared.package_folders.iter().for_each(|(package, folder)| project.add_folder(package, folder));
            declared.entry_points.iter().for_each(|(group, line)| project.add_entry_line(group, line));
        }
        project
    }

    /// Whether the project's manifests or configs contain `name` as a word, as they do for a dependency.
    pub fn mentions(&self, name: &str) -> bool {
        let name = as_module(name);
        self.text.split(|it: char| !it.is_alphanumeric() && it != '_').any(|word| word == name)
    }

    fn add_pyproject(&mut self, config: &Config) {
        ROOT_KEYS.iter().flat_map(|keys| config.strings(keys)).for_each(|root| self.add_folder("", root));
        for package in PACKAGE_KEYS.iter().flat_map(|keys| config.strings(keys)) {
            self.add_folder("", path::parent(package));
        }
        for (package, folder) in config.entries("tool setuptools package-dir") {
            self.add_folder(package, folder.as_str().unwrap_or_default());
        }
        for (folder, package) in config.entries("tool hatch build targets wheel sources") {
            self.add_folder(package.as_str().unwrap_or_default(), folder);
        }
        for keys in ["project scripts", "project gui-scripts", "tool poetry scripts"] {
            config
                .entries(keys)
                .for_each(|(name, target)| self.add_entry("console_scripts", name, target.as_str()));
        }
        for (group, entries) in
            config.entries("project entry-points").chain(config.entries("tool poetry plugins"))
        {
            for (name, target) in entries.as_table().into_iter().flatten() {
                self.add_entry(group, name, target.as_str());
            }
        }
    }

    fn add_setup_cfg(&mut self, config: &Config) {
        for line in
            [config.strings("options package_dir"), config.strings("options.packages.find where")].concat()
        {
            let (package, folder) = line.split_once('=').unwrap_or(("", line));
            self.add_folder(package.trim(), folder.trim());
        }
        for (group, entries) in config.entries("options.entry_points") {
            config::lines(entries).for_each(|line| self.add_entry_line(group, line));
        }
    }

    /// Records that `package` is in `folder`. An empty `package` means that the folder has top-level modules.
    fn add_folder(&mut self, package: &str, folder: &str) {
        let Some(folder) = path::join(&self.folder, folder) else { return };
        if package.is_empty() {
            self.roots.push(folder);
        } else {
            self.renamed.push((package.to_owned(), folder));
        }
    }

    fn add_entry_line(&mut self, group: &str, line: &str) {
        if let Some((name, target)) = line.split_once('=') {
            self.add_entry(group, name.trim(), Some(target));
        }
    }

    fn add_entry(&mut self, group: &str, name: &str, target: Option<&str>) {
        let target = target.and_then(|target| target.split_whitespace().next());
        let entry =
            |target: &str| EntryPoint { group: group.into(), name: name.into(), target: target.into() };
        self.entry_points.extend(target.map(entry));
    }
}

fn as_module(name: &str) -> String {
    name.to_lowercase().replace('-', "_")
}

fn is_no_comment(line: &str) -> bool {
    !line.trim_start().starts_with('#')
}

/// Finds the names of Django's settings modules by searching `text`, since pytest-django, pytest-env, tox and
/// Hatch each set them in a different place.
fn django_settings(text: &str) -> impl Iterator<Item = String> {
    let rests =
        ["DJANGO_SETTINGS_MODULE", "--ds", "--settings"].into_iter().flat_map(|key| text.split(key).skip(1));
    rests
        .filter_map(|rest| {
            let name = rest.trim_start_matches([' ', '=', ':', ',', '"', '\'']);
            name.split(|it: char| !it.is_alphanumeric() && !"_.".contains(it)).next().map(String::from)
        })
        .filter(|name| !name.is_empty())
}
