//! Computes for each node one hash of everything that it depends on, directly or not. Tests' keys are built
//! from these hashes. One pass over the strongly connected components handles any number of cycles.

use std::hash::Hash;

use xxhash_rust::xxh3::{Xxh3Default, xxh3_128};

use super::{Graph, Reads, Strength};

/// Hashes any value to the size that [`Closures::hashes`] takes.
pub fn digest(value: &impl Hash) -> u128 {
    let mut hasher = Xxh3Default::new();
    value.hash(&mut hasher);
    hasher.digest128()
}

/// A graph that is ready to be hashed, with any number of contents for its nodes.
pub struct Closures {
    /// For each node, the nodes that depend on it and on all that it depends on.
    users: Vec<Vec<usize>>,
    components: Vec<Vec<usize>>,
    /// The user and the file of each link that is [`Strength::ContentOnly`].
    content_links: Vec<(usize, usize)>,
    /// The user and the file of each link that is [`Reads::Text`].
    text_links: Vec<(usize, usize)>,
}

impl Closures {
    /// Prepares `graph`.
    pub fn new(graph: &Graph) -> Self {
        let (mut users, mut content_links, mut text_links) = (Vec::new(), Vec::new(), Vec::new());
        for node in graph.nodes() {
            let (mut row, mut previous) = (Vec::new(), None);
            for link in graph.users(node) {
                let (relation, ends) = (graph.relation(link), (link.from as usize, node as usize));
                if relation.reads == Reads::Text {
                    text_links.push(ends);
                }
                if previous.replace(link.from) == Some(link.from) {
                    continue;
                }
                match relation.strength {
                    Strength::ContentOnly => content_links.push(ends),
                    _ => row.push(ends.0),
                }
            }
            users.push(row);
        }
        Self { content_links, text_links, ..Self::of_users(users) }
    }

    /// Prepares a graph that is given as the list of each node's users.
    pub fn of_users(users: Vec<Vec<usize>>) -> Self {
        Self { components: components(&users), users, content_links: Vec::new(), text_links: Vec::new() }
    }

    /// For each node, a hash of every file from which a [`super::Walk`] would reach it, itself included.
    ///
    /// `contents` has a hash for each node, which is 0 for a plain group. If those leave out some of a file's
    /// bytes, `texts` has the hashes for the links that read the text. Parts are summed, so neither the
    /// numbering of nodes nor the grouping of links matters.
    pub fn hashes(&self, contents: &[u128], texts: Option<&[u128]>) -> Vec<u128> {
        let mut inherited = vec![0_u128; contents.len()];
        let of_texts = texts.map(|texts| (&self.text_links, texts));
        for (links, values) in std::iter::once((&self.content_links, contents)).chain(of_texts) {
            for &(user, file) in links {
                inherited[user] = inherited[user].wrapping_add(values[file]);
            }
        }

        let mut hashes = vec![0; contents.len()];
        for component in self.components.iter().rev() {
            let sum =
                |values: &[u128]| component.iter().fold(0_u128, |sum, &node| sum.wrapping_add(values[node]));
            let (own, inherited_sum) = (sum(contents), sum(&inherited));
            let hash = if own == 0 {
                inherited_sum
            } else {
                xxh3_128([own, inherited_sum].map(u128::to_le_bytes).as_flattened())
            };
            for &node in component {
                hashes[node] = hash;
                for &user in &self.users[node] {
                    inherited[user] = inherited[user].wrapping_add(hash);
                }
            }
        }
        hashes
    }

    /// Takes a set of bits for each node, and adds to it those of every node that depends on it.
    pub fn dependents(&self, mut bits: Vec<u128>) -> Vec<u128> {
        for component in &self.components {
            let nodes = component.iter().flat_map(|node| self.users[*node].iter().chain([node]));
            let union = nodes.fold(0, |union, &node| union | bits[node]);
            for &node in component {
                bits[node] = union;
            }
        }
        bits
    }
}

/// Finds the strongly connected components with Tarjan's algorithm, each listed after all that it leads to.
/// It uses an explicit stack, since a long chain of imports could overflow the thread's.
fn components(edges: &[Vec<usize>]) -> Vec<Vec<usize>> {
    const UNSEEN: usize = 0;
    const DONE: usize = usize::MAX;
    // For a node in `open`, the lowest position there, counted from 1, that it is known to reach.
    let mut low = vec![UNSEEN; edges.len()];
    let (mut components, mut open, mut path) = (Vec::new(), Vec::new(), Vec::new());
    for start in 0..edges.len() {
        let mut entering = Some(start).filter(|&start| low[start] == UNSEEN);
        loop {
            if let Some(node) = entering.take() {
                open.push(node);
                low[node] = open.len();
                path.push((node, open.len(), edges[node].iter()));
            }
            let Some((node, position, unvisited)) = path.last_mut() else { break };
            let (node, position) = (*node, *position);
            entering = unvisited.find(|&&next| low[next] == UNSEEN).copied();
            if entering.is_none() {
                path.pop();
                low[node] = edges[node].iter().map(|&next| low[next]).fold(position, usize::min);
                if low[node] == position {
                    let component = open.split_off(position - 1);
                    for &member in &component {
                        low[member] = DONE;
                    }
                    components.push(component);
                }
            }
        }
    }
    components
}
