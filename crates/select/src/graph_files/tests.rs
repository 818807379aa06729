use std::collections::BTreeMap;
use std::fs;

use serde_json::json;

use super::*;

/// Reads the graph that `text` makes of the root's path, in a project of these empty `files`.
pub fn read_with<T: AsRef<[u8]>>(
    files: &[&str],
    text: impl FnOnce(&str) -> T,
    options: &ReadOptions,
) -> Result<FileGraph> {
    let folder = tempfile::tempdir().unwrap();
    let root = Root::at(folder.path()).unwrap();
    for file in files {
        fs::create_dir_all(root.join(base::path::parent(file))).unwrap();
        fs::write(root.join(file), "").unwrap();
    }
    fs::write(root.join("graph.json"), text(root.path().to_str().unwrap())).unwrap();
    read(&root, Path::new("graph.json"), options)
}

pub fn read_text(text: impl AsRef<[u8]>) -> Result<FileGraph> {
    read_with(&[], |_| text, &ReadOptions::default())
}

/// Each link as `from:line relation to`, in order.
pub fn links(read: &FileGraph) -> Vec<String> {
    let packed = read.graph.pack(&[]);
    let graph = crate::graph::Graph::new(&packed);
    let describe = |link: crate::graph::Link| {
        let line = if link.line == 0 { String::new() } else { format!(":{}", link.line) };
        format!("{}{line} {} {}", graph.name(link.from), graph.relation(link).text, graph.name(link.to))
    };
    let mut links: Vec<_> = graph.nodes().flat_map(|node| graph.users(node)).map(describe).collect();
    links.sort();
    links
}

pub fn codes(read: &FileGraph) -> Vec<&str> {
    read.warnings.iter().map(|warning| warning.code.as_str()).collect()
}

fn fixture(name: &str) -> String {
    fs::read_to_string(Path::new(env!("CARGO_MANIFEST_DIR")).join("../../fixtures/graphs").join(name))
        .unwrap()
}

/// Each file with the files that it needs.
fn needs(read: &FileGraph) -> BTreeMap<&str, Vec<&str>> {
    let names: Vec<&str> = read.graph.nodes().map(|(name, _)| name).collect();
    let mut needs = BTreeMap::<_, Vec<_>>::new();
    for link in read.graph.links() {
        let list = needs.entry(names[link.from as usize]).or_default();
        list.push(names[link.to as usize]);
        list.sort_unstable();
        list.dedup();
    }
    needs
}

#[test]
fn every_producer_gives_the_same_links_for_one_project() {
    let madge = fixture("madge.json");
    let mut expected: BTreeMap<&str, Vec<&str>> = serde_json::from_str(&madge).unwrap();
    expected.retain(|_, needs| !needs.is_empty());
    let producers = [
        ("graphify.json", Producer::Graphify),
        ("networkx.json", Producer::NodeLink),
        ("networkx-integers.json", Producer::NodeLink),
        ("madge.json", Producer::Madge),
        ("dependency-cruiser.json", Producer::DependencyCruiser),
    ];
    for (name, producer) in producers {
        let graph = read_text(fixture(name)).unwrap();
        let mut needs = needs(&graph);
        // Graphify also ties the import of a package to the manifest that declares it.
        needs.retain(|_, files| *files != ["package.json"]);
        assert_eq!((needs, graph.producer, codes(&graph)), (expected.clone(), producer, vec![]), "{name}");
    }
}

#[test]
fn nx_projects_are_their_folders() {
    let graph = read_text(fixture("nx.json")).unwrap();
    let expected =
        ["apps/admin/ imports libs/ui/icons/", "apps/web/ imports libs/ui/", "libs/ui/ imports libs/core/"];
    assert_eq!(links(&graph), expected);
    assert!(graph.graph.nodes().all(|(_, kind)| kind == crate::graph::Kind::Folder));

    let nodes = json!({ "top": { "data": { "root": "." } }, "lib": { "data": { "root": "lib" } } });
    let needs =
        json!([{ "target": "lib", "type": "implicit" }, { "target": "npm:react" }, { "target": "gone" }]);
    let graph =
        read_text(json!({ "graph": { "nodes": nodes, "dependencies": { "top": needs } } }).to_string())
            .unwrap();
    assert_eq!(links(&graph), ["/ depends_on lib/"]);
    assert!(graph.warnings[0].message.contains("1 dangling link "));
}

#[test]
fn dependency_cruiser_marks_erased_imports() {
    let dependencies = json!([
        { "resolved": "b.ts", "dependencyTypes": ["local", "type-only"] },
        { "resolved": "c.ts", "preCompilationOnly": true },
        { "resolved": "d.ts", "dynamic": true },
    ]);
    let text = json!({ "modules": [{ "source": "a.ts", "dependencies": dependencies }] }).to_string();
    assert_eq!(links(&read_text(&text).unwrap()), ["a.ts dynamic_import d.ts"]);
    let options = ReadOptions { type_imports: true, ..ReadOptions::default() };
    assert_eq!(links(&read_with(&[], |_| text, &options).unwrap()).len(), 3);
}

#[test]
fn a_file_as_windows_saves_it_gives_the_same_links() {
    for name in ["graphify.json", "madge.json", "dependency-cruiser.json", "nx.json"] {
        let clean = fixture(name).replace("src/", "café au lait/");
        let indented = format!("{:#}\n", clean.parse::<serde_json::Value>().unwrap());
        let marked = format!("\u{feff}{}", indented.replace('\n', "\r\n").replace('/', r"\\"));
        let utf16 = |bytes: fn(u16) -> [u8; 2]| marked.encode_utf16().flat_map(bytes).collect::<Vec<_>>();
        for saved in [marked.as_bytes(), &utf16(u16::to_le_bytes), &utf16(u16::to_be_bytes)] {
            assert_eq!(links(&read_text(saved).unwrap()), links(&read_text(&clean).unwrap()), "{name}");
        }
    }
}

#[test]
fn every_spelling_of_paths_gives_the_same_link() {
    let cases = [
        ("", "./test/a.js", r".\src\a.js"),
        ("", "<root>/test/a.js", "src/x/../a.js"),
        ("src", "../test/a.js", "a.js"),
        ("./src/", "<root>/test/a.js", "./a.js"),
        ("<root>/src", "../test/a.js", "a.js"),
        ("", "/home/ci/src/app/test/a.js", "/home/ci/src/app/src/a.js"),
        ("", r"C:\Users\Zoë\app\test\a.js", r"C:\Users\Zoë\app\src\a.js"),
        ("", "/test/a.js", "/src/a.js"),
    ];
    for (prefix, test, source) in cases {
        let folder = tempfile::tempdir().unwrap();
        let root = Root::at(folder.path()).unwrap();
        let spell = |path: &str| path.replace("<root>", root.path().to_str().unwrap());
        for file in ["test/a.js", "src/a.js", "a.js"] {
            fs::create_dir_all(root.join(base::path::parent(file))).unwrap();
            fs::write(root.join(file), "").unwrap();
        }
        fs::write(root.join("g.json"), json!({ spell(test): [spell(source)] }).to_string()).unwrap();
        let options = ReadOptions { prefix: spell(prefix), ..ReadOptions::default() };
        let graph = read(&root, &root.join("g.json"), &options).unwrap();
        assert_eq!(links(&graph), ["test/a.js imports src/a.js"], "{test}");
    }
}

#[test]
fn installed_and_outside_files_are_left_out() {
    let text = |root: &str| {
        json!({ format!("{root}/t.js"): [format!("{root}/b.js"), "/usr/lib/a.js", "node_modules/x/a.js"] })
            .to_string()
    };
    let graph = read_with(&["t.js", "a.js"], text, &ReadOptions::default()).unwrap();
    assert_eq!((links(&graph), codes(&graph)), (vec!["t.js imports b.js".to_owned()], vec![]));
    assert_eq!(codes(&read_text(r#"{"t.js":["../a.js","../b.js"]}"#).unwrap()), ["PATHS_OUTSIDE_ROOT"]);
}

fn assert_refused(text: impl AsRef<[u8]>, code: Code, words: &str) {
    let error = read_text(text).err().unwrap_or_else(|| panic!("read a graph where {words:?} was due"));
    assert_eq!((error.code, error.input.as_str()), (code, "graph.json"), "{error}");
    assert!(error.problem.contains(words), "{error} lacks {words:?}");
}

#[test]
fn broken_json_names_the_cause_and_the_position() {
    let cases: &[(&[u8], &str)] = &[
        (b"", "empty: it ends at line 1, column 1 (byte 0)"),
        (b"\xef\xbb\xbf\r\n", "empty"),
        (b"{\n\"nodes\":[{\"id\":\"a", "truncated: the JSON breaks off at line 2, column 18 (byte 19)"),
        (b"<<<<<<< HEAD\n{}\n=======\n{}\n>>>>>>> topic\n", "conflict markers at line 1, column 1"),
        (b"{\"nodes\":[\n{\n<<<<<<< HEAD\n", "conflict markers at line 3, column 1"),
        (b"{\"nodes\":[\n{\"id\":1}\r\n=======\n", "conflict markers at line 3, column 1"),
        (b"version https://git-lfs.github.com/spec/v1\noid sha256:00\n", "Git LFS pointer"),
        (b"\n> shop@1.0.0 graph\n{}", r#"found "> shop@1.0.0 graph") at line 2, column 1"#),
        (b"{\"nodes\":[{\"weight\":NaN}]}", r#"found "NaN}]}") at line 1, column 21 (byte 20)"#),
        (b"{\"a.js\":[\"b.js\",]}", "at line 1, column 17"),
        (b"{\"a.js\":[],}", "expected a key"),
        (b"{\"a.js\":[]}\n{\"a.js\":[]}", "more text follows"),
        (b"{\"a.js\":[\"caf\xe9.js\"]}", "not UTF-8 at line 1, column 14"),
        (b"{\0}\0", "UTF-16 with no byte order mark"),
    ];
    for (text, words) in cases {
        assert_refused(text, Code::GraphInvalid, words);
    }
}

#[test]
fn other_json_is_never_an_empty_graph() {
    let cases = [
        ("{}", "known shapes"),
        ("[1, 2]", "known shapes"),
        ("null", "known shapes"),
        (r#"{"name":"shop","version":"1.0.0"}"#, "known shapes"),
        (r#"{"include":["src/a.js"],"exclude":[]}"#, "known shapes"),
        (r#"{"*.js":["eslint"]}"#, "known shapes"),
        (r#"{"example.com":["GET","POST"]}"#, "known shapes"),
        (r#"{"a.js":{"ast_hash":"00"}}"#, "known shapes"),
        (r#"{"modules":[{"name":"a"}]}"#, "known shapes"),
        (r#"{"graph":{"nodes":{},"dependencies":{}}}"#, "known shapes"),
        (r#"{"nodes":[{"id":"a.js"}]}"#, "no list of `links`"),
        (r#"{"nodes":[],"links":[]}"#, "names a file"),
        (r#"{"nodes":[{"id":"Valjean"},{"id":2}],"links":[]}"#, "names a file"),
        (r#"{"nodes":[{"id":"a.js"}],"edges":[{"from":"a.js","to":"a.js"}]}"#, "`source` and a `target`"),
        (r#"{"/elsewhere/a.js":[]}"#, "no file of this project"),
    ];
    for (text, words) in cases {
        assert_refused(text, Code::GraphUnrecognised, words);
    }
}

#[test]
fn refuses_what_is_past_a_limit() {
    let nested = |depth: usize| {
        let (open, close) = ("[".repeat(depth - 1), "]".repeat(depth - 1));
        format!(r#"{{"nodes":[{{"id":"a.js","metadata":{open}1e999{close}}}],"links":[]}}"#)
    };
    assert!(read_text(nested(1000)).is_ok());
    assert_refused(nested(1001), Code::LimitExceeded, "deeper than 1000 levels at line 1");
    assert_refused(nested(1_000_000), Code::LimitExceeded, "deeper than 1000 levels");

    let twins: Vec<_> = (0..101).map(|file| json!({ "id": 1, "file": format!("{file}.js") })).collect();
    assert_refused(json!({ "nodes": twins, "links": [] }).to_string(), Code::LimitExceeded, "share one id");
}

#[test]
fn refuses_what_is_no_graph_file_without_reading_it() {
    let folder = tempfile::tempdir().unwrap();
    let root = Root::at(folder.path()).unwrap();
    let code =
        |file: &str| read(&root, Path::new(file), &ReadOptions::default()).err().map(|error| error.code);
    assert_eq!((code("absent.json"), code(".")), (Some(Code::GraphMissing), Some(Code::GraphMissing)));
    // Elsewhere the file would not be sparse.
    if cfg!(target_os = "linux") {
        File::create(root.join("huge.json")).unwrap().set_len((MAX_FILE_GIB << 30) + 1).unwrap();
        assert_eq!(code("huge.json"), Some(Code::LimitExceeded));
    }
}

#[cfg(unix)]
#[test]
fn a_file_rewritten_under_the_reader_is_read_again_or_refused() {
    let graph = |count| {
        let nodes: Vec<_> = (0..count).map(|file| json!({ "id": format!("{file}.js") })).collect();
        json!({ "nodes": nodes, "links": [] }).to_string()
    };
    let file = tempfile::NamedTempFile::new().unwrap();
    let files_after = |rewrites: &[usize]| {
        fs::write(&file, graph(20_000)).unwrap();
        let mut rewrites = rewrites.iter();
        let outcome = read_with_retries(file.path(), "graph.json", |mapping| {
            if let Some(&count) = rewrites.next() {
                fs::write(&file, graph(count)).unwrap();
            }
            parse_mapping(mapping, "graph.json", &ReadOptions::default())
        });
        outcome.map(|(draft, _)| draft.files.iter().count()).map_err(|error| error.code)
    };
    assert_eq!(files_after(&[10_000]), Ok(10_000));
    assert_eq!(files_after(&[30_000, 2]), Ok(2));
    assert_eq!(files_after(&[4, 3, 2, 1]), Err(Code::FileChanging));
}

#[test]
fn a_refresh_command_quotes_the_file() {
    assert_eq!(Producer::Madge.refresh_command("my graph.json"), "npx madge --json . > 'my graph.json'");
}
