//! Where the scan cannot see, it assumes a dependency and says why.

use std::collections::{BTreeMap, BTreeSet};

use foldhash::HashMap;

use super::{Assembly, Gaps};
use crate::conventions::{self, Language};
use crate::graph::{Kind, NodeId, Relation, Strength};
use crate::path;
use crate::scan::{self, FileId, Unknown, Via};

/// Code here runs the product rather than being loaded by it.
const STANDALONE_FOLDERS: &[&str] =
    &["example", "examples", "scripts", "bench", "benchmark", "benchmarks", "doc", "docs"];

/// How the reason for an [`Unknown::Unresolved`] ends.
pub const UNRESOLVED: &str = "which does not resolve";

pub fn add(assembly: &mut Assembly) -> Gaps {
    let is_reached = reached_from_tests(assembly);
    let unreached = assembly.files_in("", |file| !is_reached[file as usize] && !assembly.is_inert(file));
    widen_unnamed(assembly, &unreached, &is_reached);
    Unknowns { assembly, unreached, groups: HashMap::default() }.widen()
}

/// Which nodes some test depends on by the links so far. A mere likeness of names does not count.
fn reached_from_tests(assembly: &mut Assembly) -> Vec<bool> {
    let guess = assembly.via(Via::SameName);
    let mut links: Vec<_> = assembly
        .graph
        .links()
        .iter()
        .filter(|link| link.relation != guess)
        .map(|link| (link.from, link.to))
        .collect();
    // Most are in order already, which a stable sort is quick to see.
    links.sort_by_key(|&(from, _)| from);
    let mut is_reached = vec![false; assembly.graph.nodes().len()];
    let mut pending = assembly.files_in("", |file| assembly.is_test(file));
    while let Some(node) = pending.pop() {
        if !std::mem::replace(&mut is_reached[node as usize], true) {
            let own = links[links.partition_point(|&(from, _)| from < node)..]
                .iter()
                .take_while(|&&(from, _)| from == node);
            pending.extend(own.map(|&(_, to)| to).filter(|&to| !is_reached[to as usize]));
        }
    }
    is_reached
}

/// Data that nothing names may be read by any code in its package, and support by any test there.
fn widen_unnamed(assembly: &mut Assembly, unreached: &[FileId], is_reached: &[bool]) {
    let sources = assembly.sources;
    let tested: BTreeSet<_> = sources
        .files()
        .filter(|&file| assembly.is_test(file))
        .filter_map(|test| assembly.language(test))
        .collect();
    let mut owners: HashMap<&str, &str> = HashMap::default();
    let mut unnamed: BTreeMap<(&str, bool), Vec<FileId>> = BTreeMap::new();
    for &file in unreached {
        let path = sources.path(file);
        // Such as the C behind a Python module, or a script that a Python web application serves.
        let is_foreign = |language| {
            !tested.contains(&language) && (!scan::is_scanned(language) || path.contains("static/"))
        };
        let is_data = assembly.language(file).is_none_or(is_foreign);
        if is_data
            || assembly.kinds[file as usize] == Kind::Support
            || conventions::governs(path::name(path)).is_some()
        {
            let package = sources.package_of(path);
            let owner = *owners.entry(package).or_insert_with(|| owner_of(assembly, package));
            unnamed.entry((owner, is_data)).or_default().push(file);
        }
    }

    for ((package, is_data), files) in unnamed {
        let (reason, strength) = if is_data {
            (
                "no code that a test reaches names this file, so any code in its package may read it",
                Strength::Doubt,
            )
        } else {
            (
                "no test imports this file, so any test in its package may load it another way",
                Strength::ContentOnly,
            )
        };
        let group = assembly.group(&format!("unnamed {strength:?} in {package}"), []);
        let relation = assembly.graph.intern(Relation { text: reason, strength });
        for file in files {
            assembly.link(group, file, relation, 0);
        }
        let may_read = |file: FileId| {
            assembly.is_test(file)
                || (is_data && is_reached[file as usize] && assembly.language(file).is_some())
        };
        for file in assembly.files_in(package, may_read) {
            assembly.link(file, group, assembly.contains, 0);
        }
    }
}

/// A manifest among fixtures, or with no code beneath it, marks no package of its own.
fn owner_of<'a>(assembly: &Assembly<'a>, mut package: &'a str) -> &'a str {
    let sources = assembly.sources;
    while !package.is_empty() {
        let inside = format!("{package}/file");
        let is_fixture = conventions::is_in_test_folder(&inside) || conventions::is_support_name(&inside);
        if sources
            .beneath(package)
            .any(|file| assembly.is_test(file) || (!is_fixture && assembly.language(file).is_some()))
        {
            break;
        }
        package = sources.package_of(package);
    }
    package
}

/// Links each file that loads something unnamed to all that it could be.
struct Unknowns<'a, 'b> {
    assembly: &'b mut Assembly<'a>,
    unreached: Vec<FileId>,
    groups: HashMap<String, NodeId>,
}

impl Unknowns<'_, '_> {
    fn widen(mut self) -> Gaps {
        let (sources, all_links, mut gaps) = (self.assembly.sources, self.assembly.links, Gaps::default());
        for (file, links) in sources.files().zip(all_links) {
            let path = sources.path(file);
            for (unknown, line) in &links.unknowns {
                let (groups, reason) = match unknown {
                    Unknown::Computed => {
                        (vec![self.loadable(file)], format!("{path} loads a module by a computed name"))
                    }
                    Unknown::Missing(specifier) => {
                        gaps.unresolved.push((path.into(), *line, specifier.clone()));
                        (
                            vec![self.loadable(file), self.native(file)],
                            format!("{path} imports \"{specifier}\", which is not in the project"),
                        )
                    }
                    Unknown::Unresolved { specifier, folder } => {
                        gaps.unresolved.push((path.into(), *line, specifier.clone()));
                        (
                            vec![self.all_but_tests(folder)],
                            format!("{path} imports \"{specifier}\", {UNRESOLVED}"),
                        )
                    }
                    Unknown::Unparsed => {
                        gaps.unparsed.push(path.into());
                        (
                            vec![self.all_but_tests("")],
                            format!("{path} does not parse, so it may use any file"),
                        )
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
        *self.groups.entry(name).or_insert_with_key(|name| self.assembly.group(name, members(self.assembly)))
    }

    /// The code in the loader's package and language that no test reaches.
    fn loadable(&mut self, loader: FileId) -> NodeId {
        let (package, language) =
            (self.assembly.sources.package_of(self.assembly.path(loader)), self.assembly.language(loader));
        let name = format!("unreached {language:?} in {package}");
        if let Some(&group) = self.groups.get(&name) {
            return group;
        }
        let inside = |file| {
            path::beneath(self.assembly.path(file), package)
                .filter(|_| self.assembly.language(file) == language)
        };
        let candidates =
            self.unreached.iter().filter_map(|&file| Some((file, inside(file)?.split('/').next()?)));
        let (standalone, modules): (Vec<_>, Vec<_>) =
            candidates.partition(|(_, top)| STANDALONE_FOLDERS.contains(top));
        let group = self.group(name, |_| modules.into_iter().map(|(file, _)| file).collect());
        // An example imports the whole product, which would tie every loader to every file.
        let text = "no test imports this file, and a module is loaded by a computed name in its package";
        let relation = self.assembly.graph.intern(Relation { text, strength: Strength::ContentOnly });
        for (file, _) in standalone {
            self.assembly.link(group, file, relation, 0);
        }
        group
    }

    /// What a compiled module in the importer's package could be built from.
    fn native(&mut self, importer: FileId) -> NodeId {
        let package = self.assembly.sources.package_of(self.assembly.path(importer));
        self.group(format!("native code in {package}"), |assembly| {
            let is_native = |file| {
                matches!(assembly.language(file), Some(Language::Native | Language::Rust | Language::Zig))
            };
            assembly.files_in(package, is_native)
        })
    }

    fn all_but_tests(&mut self, folder: &str) -> NodeId {
        self.group(format!("all but the tests in {folder}"), |assembly| {
            // Rust keeps tests in its source files.
            let is_only_test =
                |file| assembly.is_test(file) && conventions::is_test_name(assembly.path(file));
            assembly.files_in(folder, |file| !is_only_test(file) && !assembly.is_inert(file))
        })
    }
}
