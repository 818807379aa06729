//! Hashes all that each test depends on, by the rule that `edits` selects by. Start at [`of_tests`].

use base::git::Tree;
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

/// The closure of each wanted test in `graph`, which is the graph of `tree`.
pub fn of_tests(
    graph: &Graph,
    tree: &Tree,
    contents: &Contents,
    is_wanted: impl Fn(&str) -> bool,
) -> Vec<(String, Closure)> {
    let entries: Vec<_> = graph.nodes().map(|node| tree.get(graph.name(node))).collect();
    // Stored results are keyed by this JSON, so it must stay as it is.
    let of_text = |entry: &base::git::Entry| {
        xxh3_128(&serde_json::to_vec(&(&entry.path, entry.id, entry.mode)).expect("an entry is plain data"))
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

    let closures = Closures::new(graph);
    let hashes_for = |detail| {
        let own = entries.iter().zip(&of_source).map(|(entry, &source)| {
            let of_meaning = entry.filter(|_| detail != Detail::Source).and_then(|entry| {
                let meaning = contents.meaning(entry)?;
                let hash = if detail == Detail::Code { meaning.code } else { meaning.documented };
                Some(digest(&(&entry.path, entry.mode as u8, hash)))
            });
            of_meaning.unwrap_or(source)
        });
        closures.hashes(&own.collect::<Vec<_>>(), Some(&texts))
    };
    let (exact, details, mut seen) = (closures.hashes(&texts, None), Details::new(graph), [None, None, None]);
    let closure = |test: NodeId| {
        let detail = details.of(test);
        let seen = seen[detail as usize].get_or_insert_with(|| hashes_for(detail));
        (graph.name(test).to_owned(), Closure { seen: seen[test as usize], exact: exact[test as usize] })
    };
    graph.tests().filter(|&test| is_wanted(graph.name(test))).map(closure).collect()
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
