//! Hashes all that each test depends on, by the rule that `edits` selects by. Start at [`Hashes::of_tests`].

use std::cell::OnceCell;

use base::git::{Entry, Tree};
use base::path;
use xxhash_rust::xxh3::xxh3_128;

use super::contents::{Contents, List};
use crate::graph::{Closures, Follow, Graph, Link, NodeId, Walk, digest};
use crate::scan::Detail;
use crate::scan::packages::{Audience, Outline, Part, Piece};

/// The hashes of one test and everything that it depends on.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Closure {
    /// Covers what the test can see. It outlasts an edit to a comment, or to a package that is not used.
    pub seen: u128,
    /// Covers every byte of those files.
    pub exact: u128,
}

/// The hashes of each node of one version's graph.
pub struct Hashes<'g> {
    graph: &'g Graph<'g>,
    contents: &'g Contents,
    entries: Vec<Option<&'g Entry>>,
    /// The hash of each file's every byte.
    pub texts: Vec<u128>,
    /// The same, with what manifests and lockfiles say moved to their parts.
    of_source: Vec<u128>,
    pub closures: Closures,
    details: Details,
    /// The answers of [`Self::own`] and [`Self::seen`] for each detail, once they were asked for.
    own: [OnceCell<Vec<u128>>; 3],
    seen: [OnceCell<Vec<u128>>; 3],
}

impl<'g> Hashes<'g> {
    /// Prepares `graph`, which is the graph of `tree`.
    pub fn new(graph: &'g Graph<'g>, tree: &'g Tree, contents: &'g Contents) -> Self {
        let entries: Vec<_> = graph.nodes().map(|node| tree.get(graph.name(node))).collect();
        // Stored results are keyed by this JSON, so it must stay as it is.
        let of_text = |entry: &Entry| {
            xxh3_128(
                &serde_json::to_vec(&(&entry.path, entry.id, entry.mode)).expect("an entry is plain data"),
            )
        };
        let texts: Vec<_> = entries.iter().map(|entry| entry.map_or(0, of_text)).collect();

        let (mut of_source, parts) = (texts.clone(), Part::all_in(graph));
        for (node, entry) in graph.nodes().zip(&entries).filter_map(|(node, entry)| Some((node, (*entry)?))) {
            if let Some(Ok(outline)) = contents.outline(entry)
                && let Some(list) = List::at(&entry.path, &parts)
            {
                hash_list(node, &entry.path, &list, outline, &mut of_source);
            }
        }
        let (closures, details, (own, seen)) =
            (Closures::new(graph), Details::new(graph), Default::default());
        Self { graph, contents, entries, texts, of_source, closures, details, own, seen }
    }

    /// How much `test` sees of the code that it loads.
    pub fn detail_of(&self, test: NodeId) -> Detail {
        self.details.of(test)
    }

    /// For each node, the hash of as much of it as `detail` shows.
    pub fn own(&self, detail: Detail) -> &[u128] {
        let of_meaning = |entry: &Entry| {
            let meaning = self.contents.meaning(entry).filter(|_| detail != Detail::Source)?;
            let hash = if detail == Detail::Code { meaning.code } else { meaning.documented };
            Some(digest(&(&entry.path, entry.mode as u8, hash)))
        };
        let own = self.entries.iter().zip(&self.of_source);
        self.own[detail as usize].get_or_init(|| {
            own.map(|(entry, &source)| entry.and_then(of_meaning).unwrap_or(source)).collect()
        })
    }

    /// The same for the node and all that it depends on.
    pub fn seen(&self, detail: Detail) -> &[u128] {
        self.seen[detail as usize].get_or_init(|| self.closures.hashes(self.own(detail), Some(&self.texts)))
    }

    /// The closure of each wanted test.
    pub fn of_tests(&self, is_wanted: impl Fn(&str) -> bool) -> Vec<(String, Closure)> {
        let (graph, exact) = (self.graph, self.closures.hashes(&self.texts, None));
        let closure = |test: NodeId| {
            let seen = self.seen(self.detail_of(test))[test as usize];
            (graph.name(test).to_owned(), Closure { seen, exact: exact[test as usize] })
        };
        graph.tests().filter(|&test| is_wanted(graph.name(test))).map(closure).collect()
    }
}

/// Moves what a manifest or lockfile says from the hash of its own `node` to those of its parts.
fn hash_list(node: NodeId, file: &str, list: &List, outline: &Outline, hashes: &mut [u128]) {
    let (users_of_strays, strays) = list.strays(outline);
    let of_keys = |audience| {
        let strays = strays.iter().filter(|_| audience == users_of_strays);
        strays.fold(outline.hash_of_keys(audience), |sum, (_, hash)| sum.wrapping_add(*hash))
    };
    if list.is_narrowed {
        hashes[node as usize] = digest(&(file, of_keys(Audience::All)));
    }
    for (part, folder, piece) in list.parts() {
        let hash = match piece {
            Piece::Package(name) => outline.hash_of_package(folder, name),
            Piece::Key(name) => outline.hash_of_key(name),
            Piece::Keys(audience) => of_keys(*audience),
        };
        hashes[part as usize] = hashes[part as usize].wrapping_add(digest(&(path::parent(file), hash)));
    }
}

/// Tells how much each test sees of the code that it loads.
pub struct Details(Vec<(Detail, Walk)>);

impl Details {
    pub fn new(graph: &Graph) -> Self {
        let walk = |detail: Detail| Some((detail, Walk::new(graph, &[detail.node_in(graph)?], Follow::All)));
        Self([Detail::Source, Detail::Docstrings].into_iter().filter_map(walk).collect())
    }

    /// The most that any code sees which `test` depends on.
    fn of(&self, test: NodeId) -> Detail {
        self.0.iter().find(|(_, walk)| walk.depth(test).is_some()).map_or(Detail::Code, |(detail, _)| *detail)
    }

    /// The same with the link from the code that sees it, or `None` if that is no more than code.
    pub fn cause(&self, test: NodeId) -> Option<(Detail, Link)> {
        self.0.iter().find_map(|(detail, walk)| Some((*detail, *walk.chain(test).first()?)))
    }
}
