//! Joins the links of all files into one graph, and adds what no single file shows. Start at [`assemble`].
//!
//! To widen is to select more tests because of a doubt. All widening is expressed as links, so one walk
//! selects tests and one hash keys their evidence. A group is a node that represents many files.
//!
//! `configs`, `settings`, `other_languages`, `outputs`, `packages` and `readers` each add one kind of link, and
//! `schemas` helps `outputs`. `doubts` runs `spelled`, `listed`, `unnamed` and `unknowns`, which cover what the
//! scanners could not see. `reached`, `side_folders` and `pictures` tell them which files are in doubt, and
//! `remedies` says how to settle a doubt.

mod configs;
mod doubts;
mod listed;
mod other_languages;
mod outputs;
mod packages;
mod pictures;
mod reached;
mod readers;
mod remedies;
mod schemas;
mod settings;
mod side_folders;
mod spelled;
#[cfg(test)]
mod tests;
mod unknowns;
mod unnamed;

use std::cell::RefCell;

use std::cell::OnceCell;

use base::path;
use foldhash::{HashMap, HashSet};
use serde::{Deserialize, Serialize};

pub use remedies::Remedy;

use super::packages::Format;
use super::{FileId, Links, Sources, Via};
use crate::conventions::{self, Language};
use crate::graph::{Builder, Kind, Link, NodeId, Reads, Relation, RelationId, Strength};

/// Code at the top of these folders runs the product, rather than being part of it.
const STANDALONE_FOLDERS: &[&str] =
    &["example", "examples", "scripts", "bench", "benchmark", "benchmarks", "doc", "docs"];

/// The relation of the links that runs have shown. Those are added for each question, and are not in the graph.
pub const SEEN_IN_A_RUN: &str = "was seen in a run to use";

/// The inputs of a scan that do not come from the source files.
#[derive(Default)]
pub struct Outside<'a> {
    /// Deleted files, which are only kept in the tree so that their importers still resolve to them.
    pub deleted: HashSet<&'a str>,
    /// The graph files themselves, which no test reads.
    pub graph_files: HashSet<&'a str>,
    /// Files in languages without a scanner that a graph file ties to a test.
    pub covered: HashSet<&'a str>,
    /// Files in languages without a scanner that have changed since the graph file was built.
    pub stale: HashSet<&'a str>,
}

/// The places where the scan had to assume the worst.
#[derive(Debug, Default, Serialize, Deserialize)]
pub struct Gaps {
    /// Files that could not be read or parsed.
    pub unparsed: Vec<String>,
    /// Local imports that do not resolve, each as its file, line and specifier.
    pub unresolved: Vec<(String, u32, String)>,
}

/// The graph while it is put together. A file's node is its [`FileId`].
struct Assembly<'a> {
    sources: &'a Sources<'a>,
    links: &'a [Links],
    outside: &'a Outside<'a>,
    kinds: Vec<Kind>,
    /// Whether each file is inert, once that has been asked.
    inertness: Vec<OnceCell<bool>>,
    graph: Builder,
    contains: RelationId,
    /// Like `contains`, for a group whose users only read the meaning of its members.
    loads: RelationId,
    vias: HashMap<(Via, Reads), RelationId>,
    /// Whether there is code beneath a folder, for the folders that were asked about.
    has_code: RefCell<HashMap<&'a str, bool>>,
}

/// Builds the graph from each file's `links`, and also returns what the scan could not understand.
pub fn assemble(sources: &Sources, links: &[Links], outside: &Outside) -> (Builder, Gaps) {
    let mut graph = Builder::default();
    let kind_of = |file| {
        conventions::kind_of(sources.path(file), links[file as usize].is_test, &sources.settings.tests)
    };
    let kinds: Vec<_> = sources.files().map(kind_of).collect();
    for (file, &kind) in sources.files().zip(&kinds) {
        let path = sources.path(file);
        graph.node(
            path,
            if kind == Kind::Test && outside.deleted.contains(path) { Kind::Support } else { kind },
        );
    }
    let contains = graph.relation("contains");
    let loads = graph.intern(Relation::new("contains", Strength::Certain, Reads::Meaning));
    graph.relation(SEEN_IN_A_RUN);
    let (vias, has_code) = Default::default();
    let inertness = vec![OnceCell::new(); kinds.len()];
    let mut assembly =
        Assembly { sources, links, outside, kinds, inertness, graph, contains, loads, vias, has_code };
    assembly.add_scanned_links();
    configs::add(&mut assembly);
    settings::add(&mut assembly);
    other_languages::add(&mut assembly);
    let gaps = doubts::add(&mut assembly);
    // After the doubts, so that a schema still counts as data that any code may read.
    outputs::add(&mut assembly);
    packages::add(&mut assembly);
    readers::add(&mut assembly);
    (assembly.graph, gaps)
}

impl<'a> Assembly<'a> {
    fn add_scanned_links(&mut self) {
        let mut shared: HashMap<(&[FileId], Reads), NodeId> = HashMap::default();
        for (file, links) in self.sources.files().zip(self.links) {
            for &(to, via, line) in &links.files {
                let relation = self.via_reading(via, self.reads(via, to));
                self.link(file, to, relation, line);
            }
            for (members, via, line) in &links.sets {
                let number = shared.len();
                let set = *shared.entry((members, via.reads())).or_insert_with(|| {
                    let set = self.group(&format!("set {number}"), []);
                    for &member in members {
                        let is_text = self.reads(*via, member) == Reads::Text;
                        self.link(set, member, if is_text { self.contains } else { self.loads }, 0);
                    }
                    set
                });
                let relation = self.via(*via);
                self.link(file, set, relation, *line);
            }
        }
    }

    /// What a link to `file` takes from it. Code that imports a manifest may read any key.
    fn reads(&self, via: Via, file: FileId) -> Reads {
        let is_list = || self.language(file).is_none() && Format::of(self.path(file)).is_some();
        if !matches!(via, Via::Config | Via::KeyImport) && is_list() { Reads::Text } else { via.reads() }
    }

    fn via(&mut self, via: Via) -> RelationId {
        self.via_reading(via, via.reads())
    }

    fn via_reading(&mut self, via: Via, reads: Reads) -> RelationId {
        let strength = match via {
            // A linter's config may import the very plugin whose tests import the linter, and a script that is
            // only served is never run.
            Via::Tool | Via::Served => Strength::ContentOnly,
            _ if via.is_doubt() => Strength::Doubt,
            _ => Strength::Certain,
        };
        *self.vias.entry((via, reads)).or_insert_with(|| {
            self.graph.intern(Relation { text: via.text(), strength, reads, sight: via.sight() })
        })
    }

    fn doubt(&mut self, reason: &str) -> RelationId {
        self.graph.intern(Relation::new(reason, Strength::Doubt, Reads::Text))
    }

    fn link(&mut self, from: NodeId, to: NodeId, relation: RelationId, line: u32) {
        self.graph.link(Link { from, to, relation, line });
    }

    /// Returns the group called `name`, which cannot collide with a path. `members` are only added if it is
    /// new.
    fn group(&mut self, name: &str, members: impl IntoIterator<Item = NodeId>) -> NodeId {
        self.group_by(self.contains, name, members)
    }

    /// Like [`Self::group`], for members that are only loaded as code or as configs.
    fn loaded_group(&mut self, name: &str, members: impl IntoIterator<Item = NodeId>) -> NodeId {
        self.group_by(self.loads, name, members)
    }

    fn group_by(
        &mut self,
        relation: RelationId,
        name: &str,
        members: impl IntoIterator<Item = NodeId>,
    ) -> NodeId {
        let known = self.graph.nodes().len();
        let group = self.graph.node(&format!("//{name}"), Kind::Group);
        if self.graph.nodes().len() > known {
            for member in members {
                self.link(group, member, relation, 0);
            }
        }
        group
    }

    fn path(&self, file: FileId) -> &'a str {
        self.sources.path(file)
    }

    fn language(&self, file: FileId) -> Option<Language> {
        self.links[file as usize].language
    }

    fn is_test(&self, file: FileId) -> bool {
        self.kinds[file as usize] == Kind::Test
    }

    /// Whether the file is inert, which means that it must never widen a selection.
    fn is_inert(&self, file: FileId) -> bool {
        let path = self.path(file);
        *self.inertness[file as usize].get_or_init(|| {
            self.sources.settings.inert.matches(path)
                || conventions::is_inert(path)
                || self.outside.graph_files.contains(path)
                || conventions::tool_of(path, self.sources.package_of(path))
                    .is_some_and(|tool| !self.runs_tests(tool))
        })
    }

    /// Whether the settings have the tests run through `tool`, as with `docker compose run`.
    fn runs_tests(&self, tool: &str) -> bool {
        let mut commands = self.sources.settings.runners.iter().filter_map(|rule| rule.command.as_deref());
        commands
            .any(|command| command.split([' ', '/']).any(|word| conventions::tool_run_by(word) == Some(tool)))
    }

    /// The folder at the top of the file's package that holds it, or `None` if it is directly in the package.
    fn top_folder(&self, file: FileId) -> Option<&'a str> {
        let path = self.path(file);
        let package = self.sources.package_of(path);
        path::ancestors(path).take_while(|&folder| folder != package).last()
    }

    /// Whether the file is neither for tests nor a script or example that merely uses the product.
    fn is_product(&self, file: FileId) -> bool {
        self.kinds[file as usize] == Kind::Source
            && !self.top_folder(file).is_some_and(|folder| STANDALONE_FOLDERS.contains(&path::name(folder)))
    }

    /// Whether the file lies in a folder such as `src`, which holds code at some depth.
    fn is_among_code(&self, file: FileId) -> bool {
        self.top_folder(file).is_some_and(|folder| {
            let has_code = || self.sources.beneath(folder).any(|other| self.language(other).is_some());
            *self.has_code.borrow_mut().entry(folder).or_insert_with(has_code)
        })
    }

    /// The files at any depth in `folder` that `is_wanted` accepts.
    fn files_in(&self, folder: &str, is_wanted: impl Fn(FileId) -> bool) -> Vec<FileId> {
        self.sources.beneath(folder).filter(|&file| is_wanted(file)).collect()
    }
}
