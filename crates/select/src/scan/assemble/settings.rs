//! Adds the links that the user declares in the `edges` and `runAll` settings.

use super::Assembly;
use super::remedies::RUN_ALL;

/// Links the files of each entry in `edges`, and links every test to the files that match `runAll`.
pub fn add(assembly: &mut Assembly) {
    let sources = assembly.sources;
    let relation = assembly.graph.relation("is declared in \"edges\" to use");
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
        let (group, relation) = (assembly.group("runAll", run_all), assembly.doubt(RUN_ALL));
        for test in assembly.files_in("", |file| assembly.is_test(file)) {
            assembly.link(test, group, relation, 0);
        }
    }
}
