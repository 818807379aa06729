//! Adds the links that the user declares in the `edges` and `runAll` settings.

use super::Assembly;
use super::remedies::RUN_ALL;
use crate::graph::{Reads, Relation, Sight, Strength};

/// Links the files of each entry in `edges`, and links every test to the files that match `runAll`.
pub fn add(assembly: &mut Assembly) {
    let sources = assembly.sources;
    // Users declare what no tool can see, so no trace may overrule them.
    let hidden = |text, strength| Relation { text, strength, reads: Reads::Text, sight: Sight::Hidden };
    let relation = assembly.graph.intern(hidden("is declared in \"edges\" to use", Strength::Certain));
    for (number, edge) in sources.settings.edges.iter().enumerate() {
        let used = assembly.group(
            &format!("edge {number}"),
            sources.files().filter(|&file| edge.to.matches(sources.path(file))),
        );
        for file in sources.files().filter(|&file| edge.from.matches(sources.path(file))) {
            assembly.link(file, used, relation, 0);
        }
    }

    let run_all = assembly.files_in("", |file| sources.settings.run_all.matches(sources.path(file)));
    if !run_all.is_empty() {
        let group = assembly.group("runAll", run_all);
        let relation = assembly.graph.intern(hidden(RUN_ALL, Strength::Doubt));
        for test in assembly.files_in("", |file| assembly.is_test(file)) {
            assembly.link(test, group, relation, 0);
        }
    }
}
