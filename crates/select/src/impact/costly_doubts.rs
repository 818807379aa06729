//! Ranks the doubts of a graph by how many tests they select that nothing else would. Start at [`rank`].

use std::collections::{BTreeMap, BTreeSet};

use crate::graph::{Follow, Graph, Kind, Link, NodeId, Walk};
use crate::scan::Remedy;

/// The most files that are tried as the change, since each costs two walks of the graph.
const MOST_FILES_TRIED: usize = 600;

/// A doubt that a user can settle, and what it costs.
#[derive(Debug)]
pub struct CostlyDoubt {
    /// Why the dependency is assumed.
    pub reason: String,
    /// What settles the doubt.
    pub remedy: Remedy,
    /// The files that something is assumed to depend on, sorted. In a large project it is a sample of them.
    pub files: Vec<String>,
    /// The most tests that it adds for one changed file.
    pub most_tests: usize,
    /// Its part, from 0 to 1, of all tests that are selected when each file changes once.
    pub share: f64,
}

#[derive(Default)]
struct Tally {
    files: BTreeSet<NodeId>,
    tests: u32,
    most_tests: usize,
}

/// Returns the doubts of `graph` that select any test, the most costly first.
pub fn rank(graph: &Graph) -> Vec<CostlyDoubt> {
    let files: Vec<_> = graph.nodes().filter(|&node| graph.kind(node).is_file()).collect();
    let tests: Vec<_> = graph.tests().collect();
    let (mut tallies, mut selected) = (BTreeMap::<_, Tally>::new(), 0_u32);
    for &changed in files.iter().step_by(files.len().div_ceil(MOST_FILES_TRIED).max(1)) {
        let [certain, all] =
            [Follow::Certain, Follow::All].map(|follow| Walk::new(graph, &[changed], follow));
        let mut added = BTreeMap::<_, usize>::new();
        for &test in tests.iter().filter(|&&test| all.depth(test).is_some()) {
            selected += 1;
            let chain = if certain.depth(test).is_some() { Vec::new() } else { all.chain(test) };
            let Some((doubt, file)) = first_doubt(graph, &chain) else { continue };
            let tally = tallies.entry(doubt).or_default();
            let count = added.entry(doubt).or_default();
            *count += 1;
            tally.files.insert(file);
            tally.tests += 1;
            tally.most_tests = tally.most_tests.max(*count);
        }
    }
    let mut ranked: Vec<_> = tallies.into_iter().collect();
    ranked.sort_by_key(|(_, tally)| std::cmp::Reverse(tally.tests));
    let doubt = |((reason, remedy), tally): ((&str, Remedy), Tally)| CostlyDoubt {
        reason: reason.to_owned(),
        remedy,
        files: tally.files.into_iter().map(|file| graph.name(file).to_owned()).collect(),
        most_tests: tally.most_tests,
        share: f64::from(tally.tests) / f64::from(selected),
    };
    ranked.into_iter().map(doubt).collect()
}

/// The doubt nearest to the change, if a user can settle it, with the file that it is about.
fn first_doubt<'g>(graph: &Graph<'g>, chain: &[Link]) -> Option<((&'g str, Remedy), NodeId)> {
    let at = chain.iter().position(|&link| graph.relation(link).is_doubt())?;
    let reason = graph.relation(chain[at]).text;
    let file = chain[..=at].iter().rev().map(|link| link.to).find(|&node| graph.kind(node) != Kind::Group)?;
    Some(((reason, Remedy::of(reason)?), file))
}

#[cfg(test)]
mod tests {
    use base::disk::Cache;
    use serde_json::json;

    use super::*;
    use crate::scan::testing::Sample;

    fn ranked(sample: &Sample) -> Vec<(Remedy, String, usize)> {
        let packed = sample.scan(&Cache::default());
        rank(&Graph::new(&packed))
            .into_iter()
            .map(|it| (it.remedy, it.files.join(" "), it.most_tests))
            .collect()
    }

    #[test]
    fn ranks_what_a_user_can_settle() {
        let sample = Sample::new(&[
            ("package.json", "{}"),
            ("deploy/a.yml", ""),
            ("deploy/b.yml", ""),
            ("load.js", "require(name)"),
            ("spare.js", ""),
            ("a.test.js", "require('./load')"),
            ("b.test.js", ""),
        ]);
        let data = (Remedy::Inert, "deploy/a.yml deploy/b.yml".to_owned(), 2);
        assert_eq!(ranked(&sample), [data, (Remedy::Inert, "spare.js".to_owned(), 1)]);
        assert_eq!(ranked(&sample.settings(json!({ "inert": ["deploy", "spare.js"] }))), []);
    }

    #[test]
    fn each_kind_of_doubt_has_its_remedy() {
        let first = |files, settings| ranked(&Sample::new(files).settings(settings))[0].0;
        assert_eq!(first(&[("a.test.js", "import '~/none'"), ("b.js", "")], json!({})), Remedy::Resolve);
        assert_eq!(first(&[("a.test.js", "const = ("), ("b.js", "")], json!({})), Remedy::Parse);
        assert_eq!(first(&[("a.test.js", ""), ("b.js", "")], json!({ "runAll": "b.js" })), Remedy::RunAll);
        assert_eq!(first(&[("a_spec.rb", ""), ("b.rb", "")], json!({})), Remedy::Graph);
    }
}
