//! A [`Draft`] is what each format's reader returns: a graph with paths as the producing tool wrote them.
//! [`Draft::place`] converts it to a [`FileGraph`] with project paths.

use base::disk::Stamp;
use base::error::{Code, Error, Result, Warning};
use base::path::Root;
use rayon::prelude::*;

use super::names::Names;
use super::{FileGraph, Producer, paths};
use crate::graph::{self, Builder, Kind, WORTH_A_THREAD};

/// The relation for a link that does not name one.
pub const DEPENDS_ON: &str = "depends_on";

/// A link in which `from` depends on `to`. The numbers index a draft's `files` and `relations`.
#[derive(Clone, Copy)]
pub struct Link {
    pub from: u32,
    pub to: u32,
    pub relation: u32,
    /// The line in `from` that causes the link, or 0 if that is not known.
    pub line: u32,
}

/// A graph as a format's reader returns it, before its paths are resolved.
pub struct Draft {
    pub producer: Producer,
    /// What the names in `files` represent: source files, or folders for Nx.
    pub kind: Kind,
    pub files: Names,
    pub relations: Names,
    pub links: Vec<Link>,
    /// The number of links that were left out because an end is not a listed node.
    pub dangling: usize,
    /// Whether the file may have lost the direction of its links.
    pub is_undirected: bool,
    pub built_at_commit: Option<String>,
}

/// Whether `relation` is an import. Of several links between two files, an import is the best explanation.
pub fn is_import(relation: &str) -> bool {
    matches!(relation, "imports" | "imports_from" | "dynamic_import" | "re_exports")
}

impl Draft {
    /// Returns an empty graph of source files.
    pub fn new(producer: Producer) -> Self {
        Self {
            producer,
            kind: Kind::Source,
            files: Names::default(),
            relations: Names::default(),
            links: Vec::new(),
            dangling: 0,
            is_undirected: false,
            built_at_commit: None,
        }
    }

    /// Records that file number `from` depends on the file named `to`.
    pub fn link(&mut self, from: u32, to: &str, relation: &str) {
        let (to, relation) = (self.files.intern(to), self.relations.intern(relation));
        self.links.push(Link { from, to, relation, line: 0 });
    }

    /// Converts the paths to project paths, and drops the files outside the project. Fails if none is left.
    /// `name` is the graph file's name, for messages.
    pub fn place(self, root: &Root, prefix: &str, name: &str, stamp: Stamp) -> Result<FileGraph> {
        let locator = paths::Locator::new(root, prefix, &self.files);
        let locate = |spelled| match locator.locate(spelled)? {
            folder if self.kind == Kind::Folder => Some(folder + "/"),
            file => Some(file).filter(|file| !file.is_empty()),
        };
        let located: Vec<_> = self.files.par_iter().with_min_len(WORTH_A_THREAD).map(locate).collect();
        let mut graph = Builder::with_capacity(self.files.len(), self.links.len());
        let nodes: Vec<_> = located.into_iter().map(|path| Some(graph.node(&path?, self.kind))).collect();
        let mut warnings = self.warnings(name);
        warnings.extend(self.check_placement(&nodes, name)?);

        let relations: Vec<_> =
            self.relations.iter().map(|relation| (graph.relation(relation), is_import(relation))).collect();
        // Imports go first, because the builder keeps the first link between each pair of files.
        for imports in [true, false] {
            for &Link { from, to, relation, line } in &self.links {
                let (relation, is_import) = relations[relation as usize];
                if is_import == imports
                    && let (Some(from), Some(to)) = (nodes[from as usize], nodes[to as usize])
                {
                    graph.link(graph::Link { from, to, relation, line });
                }
            }
        }
        base::drop_aside((self.files, self.links));
        Ok(FileGraph {
            graph,
            warnings,
            producer: self.producer,
            built_at_commit: self.built_at_commit,
            stamp,
        })
    }

    /// A few paths outside the project are usual. If most are, the graph was made for another folder.
    fn check_placement(&self, nodes: &[Option<graph::NodeId>], name: &str) -> Result<Option<Warning>> {
        const REMEDY: &str = "Build the graph in this project, or set the prefix of its paths";
        let inside = nodes.iter().flatten().count();
        let outside: Vec<&str> = (self.files.iter().zip(nodes))
            .filter_map(|(spelled, node)| {
                (node.is_none() && !paths::is_installed(spelled)).then_some(spelled)
            })
            .collect();
        let example = outside.first().map(|path| format!(", such as {path:?}")).unwrap_or_default();
        if inside == 0 {
            let problem =
                format!("the graph names no file of this project, and {} outside it", outside.len());
            return Err(Error::new(Code::GraphUnrecognised, name, problem + &example, REMEDY));
        }
        Ok((outside.len() > inside).then(|| {
            let message = format!("{name}: most paths lie outside the project{example}. {REMEDY}.");
            Warning::new("PATHS_OUTSIDE_ROOT", message)
        }))
    }

    fn warnings(&self, name: &str) -> Vec<Warning> {
        let mut warnings = Vec::new();
        if self.dangling > 0 {
            let count = self.dangling;
            let links = if count == 1 { "link names a node" } else { "links name nodes" };
            let message = format!(
                "{name}: {count} dangling {links} that the file does not list, so dependencies may be \
                 missing. Build the graph again."
            );
            warnings.push(Warning::new("DANGLING_LINKS", message));
        }
        if self.is_undirected {
            let message = format!(
                "{name}: the graph is undirected, so each link is read as its source depending on its \
                 target, which may be the wrong way round. Export a directed graph."
            );
            warnings.push(Warning::new("UNDIRECTED_GRAPH", message));
        }
        warnings
    }
}
