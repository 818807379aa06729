//! Computes for each node one hash of everything that it depends on, directly or not. Tests' keys are built
//! from these hashes. One pass over the strongly connected components handles any number of cycles.

use xxhash_rust::xxh3::xxh3_128;

use super::{Graph, NodeId, Strength};

/// For each node, a hash of every file from which a [`super::Walk`] would reach it, itself included.
///
/// `content` hashes one file, and is 0 for a group. Parts are summed, so neither the numbering of
/// nodes nor the grouping of links matters.
pub fn closure_hashes(graph: &Graph, content: impl Fn(NodeId) -> u128) -> Vec<u128> {
    let contents: Vec<u128> = graph.nodes().map(content).collect();
    let (mut inherited, mut users) = (vec![0_u128; contents.len()], Vec::with_capacity(contents.len()));
    for node in graph.nodes() {
        let mut row = Vec::new();
        for link in graph.users(node) {
            if graph.relation(link).strength == Strength::ContentOnly {
                inherited[link.from as usize] =
                    inherited[link.from as usize].wrapping_add(contents[node as usize]);
            } else {
                row.push(link.from as usize);
            }
        }
        users.push(row);
    }

    let mut hashes = vec![0; contents.len()];
    for component in components(&users).iter().rev() {
        let sum =
            |values: &[u128]| component.iter().fold(0_u128, |sum, &node| sum.wrapping_add(values[node]));
        let (own, inherited_sum) = (sum(&contents), sum(&inherited));
        let hash = if own == 0 {
            inherited_sum
        } else {
            xxh3_128([own, inherited_sum].map(u128::to_le_bytes).as_flattened())
        };
        for &node in component {
            hashes[node] = hash;
            for &user in &users[node] {
                inherited[user] = inherited[user].wrapping_add(hash);
            }
        }
    }
    hashes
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
