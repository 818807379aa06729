use std::collections::BTreeSet;

use base::testing::seeded;
use proptest::collection::vec;
use proptest::prelude::*;
use serde_json::json;

use crate::graph_files::json::Text;
use crate::graph_files::tests::{codes, links, read_text, read_with};
use crate::graph_files::{ReadOptions, parse};

const NODES: &str = r#""nodes":[{"id":"a","source_file":"a.js"},{"id":"a2","source_file":"a.js"},
    {"id":"b","source_file":"b.js"},{"id":"lodash","source_file":"lodash","external":true},{"id":"idea"}]"#;

fn with_links(records: &str) -> String {
    format!(r#"{{{NODES},"links":[{records}]}}"#)
}

#[test]
fn collapses_links_to_their_files() {
    let cases: &[(&str, &[&str])] = &[
        (r#"{"source":"a","target":"b"}"#, &["a.js depends_on b.js"]),
        (r#"{"target":"b","relation":"brand_new","source":"a"}"#, &["a.js brand_new b.js"]),
        (r#"{"\u0073ource":"\u0061","target":"b"}"#, &["a.js depends_on b.js"]),
        (r#"{"source":"b","target":"b","source":"a"}"#, &["a.js depends_on b.js"]),
        (
            r#"{"source":"a","target":"b","also_seen":[{"source":"b","target":"a"}]}"#,
            &["a.js depends_on b.js"],
        ),
        (r#"{"source":"a","target":"b","_src":"b","_tgt":"a"}"#, &["b.js depends_on a.js"]),
        (r#"{"source":"a","target":"b","_src":null,"_tgt":null}"#, &["a.js depends_on b.js"]),
        (
            r#"{"source":"a","target":"b","reverse_import":true}"#,
            &["a.js depends_on b.js", "b.js imports a.js"],
        ),
        (r#"{"source":"a","target":"b","type_only":true}"#, &[]),
        (r#"{"source":"a","target":"b","type_only":true,"reverse_import":true}"#, &["b.js imports a.js"]),
        (
            r#"{"source":"a","target":"b","type_only":true},{"source":"a2","target":"b"}"#,
            &["a.js depends_on b.js"],
        ),
        (r#"{"source":"a","target":"b","relation":"cites"}"#, &[]),
        (r#"{"source":"a","target":"a2"},{"source":"a","target":"lodash"}"#, &[]),
        (
            r#"{"source":"idea","target":"b","source_file":"c.js","source_location":"L3"}"#,
            &["c.js:3 depends_on b.js"],
        ),
        (r#"{"source":"a","target":"b","source_location":"L7-L9"}"#, &["a.js:7 depends_on b.js"]),
        (
            r#"{"source":"a","target":"b","source_file":"b.js","source_location":"L7"}"#,
            &["a.js depends_on b.js"],
        ),
        (
            r#"{"source":"a2","target":"b","relation":"calls"},{"source":"a","target":"b","relation":"imports"}"#,
            &["a.js imports b.js"],
        ),
    ];
    for (records, expected) in cases {
        let graph = read_text(with_links(records)).unwrap();
        assert_eq!(links(&graph), *expected, "{records}");
        assert_eq!(graph.warnings, [], "{records}");
    }
}

#[test]
fn type_imports_count_when_asked_for() {
    let text = with_links(r#"{"source":"a","target":"b","type_only":true}"#);
    let graph =
        read_with(&[], |_| text, &ReadOptions { type_imports: true, ..ReadOptions::default() }).unwrap();
    assert_eq!(links(&graph), ["a.js depends_on b.js"]);
}

#[test]
fn every_layout_gives_the_same_link() {
    let link = r#"[{"source":"a","target":"b"}]"#;
    let reversed = r#"[{"source":"b","target":"a"}]"#;
    let by_ids = |a: &str, b: &str, source: &str| {
        format!(
            r#"{{"nodes":[{{"id":{a},"source_file":"","file":"a.js"}},{{"path":"b.js","id":{b}}}],"links":[{{"source":{source},"target":{b}}}]}}"#
        )
    };
    let layouts = [
        format!(r#"{{"links":{link},{NODES}}}"#),
        format!(r#"{{{NODES},"edges":{link}}}"#),
        format!(r#"{{"edges":{link},{NODES},"links":[]}}"#),
        format!(r#"{{{NODES},"links":{reversed},"links":{link}}}"#),
        format!(r#"{{{NODES},"links":{reversed},"links":null,"edges":{link}}}"#),
        format!(r#"{{"nodes":[{{"id":"a","file":"x.js"}}],"links":{link},{NODES}}}"#),
        format!(r#"{{"graph":{{"nodes":[],"links":{reversed}}},{NODES},"links":{link}}}"#),
        r#"{"nodes":[{"id":"a.js"},{"id":"b.js"},7],"links":[{"source":"a.js","target":"b.js"}]}"#.to_owned(),
        by_ids("1", r#""1""#, "1.0"),
        by_ids(r#"["m",1]"#, r#"["m",2]"#, r#"[ "m", 1 ]"#),
        by_ids(r#""\udce9""#, r#""\udce8""#, r#""\uDCE9""#),
        by_ids("36893488147419103232", "36893488147419103233", "36893488147419103232"),
    ];
    for text in layouts {
        assert_eq!(links(&read_text(&text).unwrap()), ["a.js depends_on b.js"], "{text}");
    }
}

#[test]
fn an_id_that_two_files_share_counts_for_both() {
    let text = r#"{"nodes":[{"id":"x"},{"id":"x","file":"a.js"},{"id":"x","file":"b.js"},{"id":"x"},
        {"id":"t","file":"t.js"}],"links":[{"source":"t","target":"x"}]}"#;
    assert_eq!(links(&read_text(text).unwrap()), ["t.js depends_on a.js", "t.js depends_on b.js"]);
}

#[test]
fn counts_dangling_links_and_keeps_the_rest() {
    let records = r#"{"source":"a","target":"gone"},{"source":"a"},null,{"source":"a","target":"b"}"#;
    let graph = read_text(with_links(records)).unwrap();
    assert_eq!((links(&graph).len(), codes(&graph)), (1, vec!["DANGLING_LINKS"]));
    assert!(graph.warnings[0].message.contains("3 dangling links"));
}

#[test]
fn warns_of_an_undirected_graph_unless_its_links_are_relations() {
    let undirected =
        |more| format!(r#"{{"directed":false,{NODES},"links":[{{"source":"a","target":"b"{more}}}]}}"#);
    assert_eq!(codes(&read_text(undirected("")).unwrap()), ["UNDIRECTED_GRAPH"]);
    assert_eq!(read_text(undirected(r#","relation":"calls""#)).unwrap().warnings, []);
}

#[test]
fn keeps_the_commit_that_the_graph_describes() {
    let graph = read_text(format!(r#"{{{NODES},"links":[],"built_at_commit":"abc123"}}"#)).unwrap();
    assert_eq!(graph.built_at_commit.as_deref(), Some("abc123"));
}

proptest! {
    #![proptest_config(seeded(200))]

    #[test]
    fn agrees_with_a_naive_reader(
        nodes in vec((0..30_u8, 0..8_u8), 1..40),
        records in vec((0..32_u8, 0..32_u8), 0..80),
        (links_first, indented, run_bytes) in (any::<bool>(), any::<bool>(), 1..600_usize),
    ) {
        let files_of = |id| nodes.iter().filter(move |node| node.0 == id).map(|node| format!("{}.js", node.1));
        let expected: BTreeSet<_> = (records.iter())
            .flat_map(|&(source, target)| files_of(source).flat_map(move |from| files_of(target).map(move |to| (from.clone(), to))))
            .filter(|(from, to)| from != to)
            .collect();
        let dangling = records.iter().filter(|link| files_of(link.0).count() * files_of(link.1).count() == 0).count();

        let node_list: Vec<_> = nodes.iter().map(|(id, file)| json!({ "id": id, "source_file": format!("{file}.js") })).collect();
        let link_list: Vec<_> = records.iter().map(|(source, target)| json!({ "source": source, "target": target })).collect();
        let graph = if links_first {
            json!({ "links": link_list, "nodes": node_list })
        } else {
            json!({ "nodes": node_list, "links": link_list })
        };
        let text = if indented { format!("{graph:#}") } else { graph.to_string() };
        let text = Text::new(text.as_bytes(), &|_| ()).in_runs_of(run_bytes);
        let draft = parse(text, "graph.json", &ReadOptions::default()).unwrap();
        let name = |file| draft.files.get(file).to_owned();
        let found: BTreeSet<_> = draft.links.iter().map(|link| (name(link.from), name(link.to))).collect();
        prop_assert_eq!((found, draft.dangling), (expected, dangling));
    }
}
