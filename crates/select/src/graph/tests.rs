use base::testing::seeded;
use proptest::prelude::*;

use super::*;

const UNSURE: Relation = Relation::new("unsure", Strength::Doubt, Reads::Text);

fn link(builder: &mut Builder, from: &str, to: &str, relation: RelationId, line: u32) {
    let [from, to] = [from, to].map(|name| builder.node(name, Kind::Source));
    builder.link(Link { from, to, relation, line });
}

#[test]
fn the_first_certain_link_of_a_pair_explains_it() {
    let mut builder = Builder::default();
    let (doubt, imports, calls) =
        (builder.intern(UNSURE), builder.relation("imports"), builder.relation("calls"));
    for (relation, line) in [(doubt, 1), (imports, 70_000), (calls, 3)] {
        link(&mut builder, "b", "a", relation, line);
    }
    let packed = builder.pack(&[]);
    let graph = Graph::new(&packed);
    let users = graph.users(graph.find("a").unwrap());
    let users: Vec<_> =
        users.map(|link| (graph.name(link.from), graph.relation(link).text, link.line)).collect();
    assert_eq!(users, [("b", "imports", 70_000)]);
}

#[test]
fn an_exact_name_wins_over_another_case_or_form() {
    let mut builder = Builder::default();
    for name in ["A.ts", "a.ts", "cafe\u{301}.ts"] {
        builder.node(name, Kind::Source);
    }
    let packed = builder.pack(&[]);
    let graph = Graph::new(&packed);
    let found =
        |spelled| graph.find_files(spelled).into_iter().map(|node| graph.name(node)).collect::<Vec<_>>();
    assert_eq!(found("a.ts"), ["a.ts"]);
    assert_eq!(found("a.TS"), ["A.ts", "a.ts"]);
    assert_eq!(found("Caf\u{e9}.ts"), ["cafe\u{301}.ts"]);
}

const NODES: usize = 40;

/// Relaxes every link until nothing changes.
fn naive_depths(links: &[(usize, usize, bool)], groups: &[bool], starts: &[usize]) -> Vec<Option<u32>> {
    let mut depths: Vec<_> = (0..NODES).map(|node| starts.contains(&node).then_some(0)).collect();
    for &(from, to, _) in links.iter().cycle().take(links.len() * NODES) {
        let through = depths[to].map(|depth| depth + u32::from(!groups[from]));
        depths[from] = [depths[from], through].into_iter().flatten().min();
    }
    depths
}

proptest! {
    #![proptest_config(seeded(200))]

    #[test]
    fn the_walk_agrees_with_a_naive_one(
        mut links in prop::collection::vec((0..NODES, 0..NODES, prop::bool::weighted(0.2)), 0..120),
        groups in prop::collection::vec(prop::bool::weighted(0.2), NODES),
        starts in prop::collection::vec(0..NODES, 0..4),
        follow in prop::sample::select(&[Follow::Certain, Follow::All]),
    ) {
        let mut builder = Builder::default();
        let relations = [builder.relation("imports"), builder.intern(UNSURE)];
        for (node, &is_group) in groups.iter().enumerate() {
            builder.node(&node.to_string(), if is_group { Kind::Group } else { Kind::Source });
        }
        for &(from, to, is_doubt) in &links {
            link(&mut builder, &from.to_string(), &to.to_string(), relations[usize::from(is_doubt)], 0);
        }
        let packed = builder.pack(&[]);
        let graph = Graph::new(&packed);
        let id = |node: &usize| graph.find(&node.to_string()).unwrap();
        let start_ids: Vec<_> = starts.iter().map(id).collect();
        let walk = Walk::new(&graph, &start_ids, follow);

        links.retain(|&(.., is_doubt)| follow == Follow::All || !is_doubt);
        let depths: Vec<_> = (0..NODES).map(|node| walk.depth(id(&node))).collect();
        prop_assert_eq!(depths, naive_depths(&links, &groups, &starts));
        for (node, depth) in walk.reached() {
            let chain = walk.chain(node);
            prop_assert!(start_ids.contains(&chain.first().map_or(node, |link| link.to)));
            prop_assert_eq!(chain.iter().filter(|link| graph.kind(link.from).is_file()).count(), depth as usize);
        }
    }

    #[test]
    fn a_closure_hash_changes_with_exactly_the_files_that_reach_it(
        links in prop::collection::vec((0..NODES, 0..NODES, prop::bool::weighted(0.1)), 0..80),
        edited in 0..NODES,
    ) {
        let mut builder = Builder::default();
        let relations = [builder.relation("imports"), builder.intern(Relation { strength: Strength::ContentOnly, ..UNSURE })];
        builder.node(&edited.to_string(), Kind::Source);
        for group in (0..NODES).step_by(5) {
            builder.node(&group.to_string(), Kind::Group);
        }
        for (from, to, is_content_only) in links {
            link(&mut builder, &from.to_string(), &to.to_string(), relations[usize::from(is_content_only)], 0);
        }
        let packed = builder.pack(&[]);
        let graph = Graph::new(&packed);
        let edited = graph.find(&edited.to_string()).unwrap();
        let content = |node| if graph.kind(node).is_file() { u128::from(node) + 1 } else { 0 };
        let hashes = |shift: u32| {
            let contents = graph.nodes().map(|node| content(node) << (shift * u32::from(node == edited)));
            Closures::new(&graph).hashes(&contents.collect::<Vec<_>>(), None)
        };
        let (before, after) = (hashes(0), hashes(1));
        let walk = Walk::new(&graph, &[edited], Follow::All);
        for node in graph.nodes() {
            prop_assert_eq!(before[node as usize] != after[node as usize], walk.depth(node).is_some());
        }
    }
}
