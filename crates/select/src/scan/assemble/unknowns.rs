//! Turns each [`Unknown`] into doubts. A file with a computed module name, a broken import or a syntax error
//! is linked to every file that it could be loading.

use base::path;
use foldhash::HashMap;

use super::{Assembly, Gaps};
use crate::conventions::{self, Language};
use crate::graph::{NodeId, Reads, Relation, Strength};
use crate::scan::{FileId, Unknown};

/// Code here runs the product rather than being loaded by it.
const STANDALONE_FOLDERS: &[&str] =
    &["example", "examples", "scripts", "bench", "benchmark", "benchmarks", "doc", "docs"];

/// Adds the doubts, and returns the unparsed files and unresolved imports. `loadable` are the files that a
/// computed name may refer to.
pub fn add(assembly: &mut Assembly, loadable: Vec<FileId>) -> Gaps {
    Unknowns { assembly, loadable, groups: HashMap::default() }.widen()
}

/// Links each file that loads something unnamed to all that it could be.
struct Unknowns<'a, 'b> {
    assembly: &'b mut Assembly<'a>,
    loadable: Vec<FileId>,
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
                            format!("{path} imports \"{specifier}\", which does not resolve"),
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
        *self
            .groups
            .entry(name)
            .or_insert_with_key(|name| self.assembly.loaded_group(name, members(self.assembly)))
    }

    /// The loadable code in the loader's package and language.
    fn loadable(&mut self, loader: FileId) -> NodeId {
        let (package, language) =
            (self.assembly.sources.package_of(self.assembly.path(loader)), self.assembly.language(loader));
        let name = format!("loadable {language:?} in {package}");
        if let Some(&group) = self.groups.get(&name) {
            return group;
        }
        let inside = |file| {
            path::beneath(self.assembly.path(file), package)
                .filter(|_| self.assembly.language(file) == language)
        };
        let candidates =
            self.loadable.iter().filter_map(|&file| Some((file, inside(file)?.split('/').next()?)));
        let (standalone, modules): (Vec<_>, Vec<_>) =
            candidates.partition(|(_, top)| STANDALONE_FOLDERS.contains(top));
        let group = self.group(name, |_| modules.into_iter().map(|(file, _)| file).collect());
        // An example imports the whole product, which would tie every loader to every file.
        let text = "no test imports this file, and a module is loaded by a computed name in its package";
        let relation = self.assembly.graph.intern(Relation {
            text,
            strength: Strength::ContentOnly,
            reads: Reads::Meaning,
        });
        for (file, _) in standalone {
            self.assembly.link(group, file, relation, 0);
        }
        group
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

    fn all_but_tests(&mut self, folder: &str) -> NodeId {
        self.group(format!("all but the tests in {folder}"), |assembly| {
            // Rust keeps tests in its source files.
            let is_only_test =
                |file| assembly.is_test(file) && conventions::is_test_name(assembly.path(file));
            assembly.files_in(folder, |file| !is_only_test(file) && !assembly.is_inert(file))
        })
    }
}
