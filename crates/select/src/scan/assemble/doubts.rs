//! Adds the doubts: links that are assumed where the scanners cannot see, each with its reason. It finds the
//! files that no test reaches, and passes them to the modules that guess who may use them.

use super::{Assembly, Gaps, spelled, unknowns, unnamed};
use crate::scan::Via;

/// Adds the doubts to the graph, and returns the files and imports that the scan could not understand.
pub fn add(assembly: &mut Assembly) -> Gaps {
    let is_reached = reached_from_tests(assembly);
    let unreached = assembly.files_in("", |file| !is_reached[file as usize] && !assembly.is_inert(file));
    let plugins = spelled::add(assembly, &is_reached);
    unnamed::add(assembly, &unreached, &is_reached);
    unknowns::add(assembly, [unreached, plugins].concat())
}

/// Returns, for each node, whether a test depends on it by the links so far. `SameName` guesses do not count.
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
