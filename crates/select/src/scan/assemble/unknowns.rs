//! Turns each [`Unknown`] into doubts. A file with a computed module name, a broken import or a syntax error
//! is linked to every file that it could be loading.

use base::path;
use foldhash::HashMap;

use super::remedies::{COMPUTED, LOADABLE, MISSING, UNPARSED, UNRESOLVED};
use super::side_folders::SideFolders;
use super::{Assembly, Gaps};
use crate::conventions::{self, Language};
use crate::graph::{Kind, NodeId, Reads, Relation, Strength};
use crate::scan::{FileId, Unknown, Via, js};

/// At the top of a package or of its source, these modules are where its users come in.
const ENTRY_STEMS: &[&str] = &["index", "main", "cli", "manage", "noxfile", "gulpfile"];
/// What comes before the extension of a file that Storybook, a benchmark or a type checker reads.
const TOOL_MARKERS: &[&str] = &["stories", "story", "bench", "test-d", "spec-d"];

/// Adds the doubts, and returns the unparsed files and unresolved imports. `loadable` are the files that a
/// computed name may refer to.
pub fn add<'a>(assembly: &mut Assembly<'a>, loadable: Vec<FileId>, sides: &SideFolders<'a>) -> Gaps {
    Unknowns { assembly, loadable, sides, groups: HashMap::default() }.widen()
}

/// Links each file that loads something unnamed to all that it could be.
struct Unknowns<'a, 'b> {
    assembly: &'b mut Assembly<'a>,
    loadable: Vec<FileId>,
    sides: &'b SideFolders<'a>,
    groups: HashMap<String, NodeId>,
}

impl Unknowns<'_, '_> {
    fn widen(mut self) -> Gaps {
        let (sources, all_links, mut gaps) = (self.assembly.sources, self.assembly.links, Gaps::default());
        for (file, links) in sources.files().zip(all_links) {
            let path = sources.path(file);
            for (unknown, line) in &links.unknowns {
                let (groups, reason) = match unknown {
                    Unknown::Computed | Unknown::ComputedScript => {
                        let may_enter =
                            *unknown == Unknown::ComputedScript || !self.assembly.is_product(file);
                        (vec![self.loadable(file, may_enter)], format!("{path} {COMPUTED}"))
                    }
                    Unknown::Missing(specifier) => {
                        gaps.unresolved.push((path.into(), *line, specifier.clone()));
                        (
                            vec![self.loadable(file, true), self.native(file)],
                            format!("{path} imports \"{specifier}\", {MISSING}"),
                        )
                    }
                    Unknown::Unresolved { specifier, folder } => {
                        gaps.unresolved.push((path.into(), *line, specifier.clone()));
                        (
                            vec![self.all_but_tests(folder, Some(file))],
                            format!("{path} imports \"{specifier}\", {UNRESOLVED}"),
                        )
                    }
                    Unknown::Unparsed => {
                        gaps.unparsed.push(path.into());
                        (vec![self.all_but_tests("", None)], format!("{path} {UNPARSED}"))
                    }
                };
                let relation = self.assembly.doubt(&reason);
                for group in groups {
                    self.assembly.link(file, group, relation, *line);
                }
            }
        }
        gaps
    }

    fn group(&mut self, name: String, members: impl FnOnce(&Assembly) -> Vec<FileId>) -> NodeId {
        *self
            .groups
            .entry(name)
            .or_insert_with_key(|name| self.assembly.loaded_group(name, members(self.assembly)))
    }

    /// The loadable code in the loader's package and language. `may_enter` is true if the loader may well
    /// want the package as a whole, which the product itself never does.
    fn loadable(&mut self, loader: FileId, may_enter: bool) -> NodeId {
        let (sources, language) = (self.assembly.sources, self.assembly.language(loader));
        let (package, side) = (sources.package_of(sources.path(loader)), self.sides.of(loader));
        let name = format!("loadable {language:?} {may_enter} {side:?} in {package}");
        if let Some(&group) = self.groups.get(&name) {
            return group;
        }
        let is_candidate = |&file: &FileId| {
            let path = sources.path(file);
            self.assembly.language(file) == language
                && path::beneath(path, package).is_some()
                && self.sides.of(file).is_none_or(|home| Some(home) == side)
        };
        let (mut users, modules): (Vec<_>, Vec<_>) =
            self.loadable.iter().copied().filter(is_candidate).partition(|&file| {
                self.is_standalone(file) || (!may_enter && is_entry(sources.path(file), package))
            });
        // The globs in a tool's config, as in `content: ['src/**']`, are not followed by loading that config.
        let (configs, mut modules): (Vec<_>, Vec<_>) =
            modules.into_iter().partition(|&file| is_config(sources.path(file), package));
        let in_configs = configs.iter().flat_map(|&config| &self.assembly.links[config as usize].files);
        modules.extend(in_configs.filter(|(_, via, _)| *via != Via::Pattern).map(|&(file, ..)| file));
        users.extend(configs);
        let group = self.group(name, |_| modules);
        // An example or an index imports the whole product, which would tie every loader to every file.
        let relation =
            self.assembly.graph.intern(Relation::new(LOADABLE, Strength::ContentOnly, Reads::Meaning));
        for file in users {
            self.assembly.link(group, file, relation, 0);
        }
        group
    }

    /// Whether the file runs or builds the product, as an example, a story or a bundler's config does.
    fn is_standalone(&self, file: FileId) -> bool {
        let path = self.assembly.path(file);
        let marker = path::extension(path::stem(path));
        (self.assembly.kinds[file as usize] == Kind::Source && !self.assembly.is_product(file))
            || TOOL_MARKERS.contains(&marker)
            || (marker == "config" && js::is_bundler(path::stem(path::stem(path))))
    }

    /// Returns the group of files that a compiled module in the importer's package could be built from.
    fn native(&mut self, importer: FileId) -> NodeId {
        let package = self.assembly.sources.package_of(self.assembly.path(importer));
        self.group(format!("native code in {package}"), |assembly| {
            let is_native = |file| {
                matches!(assembly.language(file), Some(Language::Native | Language::Rust | Language::Zig))
            };
            assembly.files_in(package, is_native)
        })
    }

    /// An alias or a bundle does not lead into a side folder, so those are left out for an `importer` elsewhere.
    fn all_but_tests(&mut self, folder: &str, importer: Option<FileId>) -> NodeId {
        let sides = self.sides;
        let own_side = importer.map(|importer| sides.of(importer));
        self.group(format!("all but the tests for {own_side:?} in {folder}"), |assembly| {
            let is_aside = |file| {
                let side = sides.of(file).filter(|side| side.len() > folder.len());
                side.is_some() && own_side.is_some_and(|own| own != side)
            };
            // Rust keeps tests in its source files.
            let is_only_test =
                |file| assembly.is_test(file) && conventions::is_test_name(assembly.path(file));
            assembly
                .files_in(folder, |file| !is_only_test(file) && !assembly.is_inert(file) && !is_aside(file))
        })
    }
}

/// Whether the module at `path` is the index or a command of `package`.
fn is_entry(path: &str, package: &str) -> bool {
    let folder = path::parent(path::beneath(path, package).unwrap_or(path));
    let stem = path::stem(path);
    let is_on_top = matches!(folder, "" | "src" | "lib" | "source");
    let is_script = matches!(Language::of(path), Some(Language::JavaScript | Language::Python));
    stem == "__main__"
        || matches!(folder, "bin" | "src/bin")
        || (is_script && is_on_top && ENTRY_STEMS.contains(&stem))
}

/// Whether the module at `path` is named like a config, and lies directly in `package`.
fn is_config(path: &str, package: &str) -> bool {
    let is_named =
        matches!(path::extension(path::stem(path)), "config" | "conf") || path::name(path).starts_with('.');
    is_named && path::parent(path) == package
}
