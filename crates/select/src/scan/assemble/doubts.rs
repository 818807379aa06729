//! Where the scan cannot see, it assumes a dependency and says why.

use super::{Assembly, Gaps, spelled, unknowns, unnamed};
use crate::scan::Via;

pub fn add(assembly: &mut Assembly) -> Gaps {
    let is_reached = reached_from_tests(assembly);
    let unreached = assembly.files_in("", |file| !is_reached[file as usize] && !assembly.is_inert(file));
    let plugins = spelled::add(assembly, &is_reached);
    unnamed::add(assembly, &unreached, &is_reached);
    unknowns::add(assembly, [unreached, plugins].concat())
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
