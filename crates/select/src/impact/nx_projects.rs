//! Turns links between projects, as Nx writes them, into links between their files.

use base::path;
use foldhash::HashMap;

use crate::conventions;
use crate::graph::{Builder, Graph, Kind, Link, NodeId};

/// Assigns each file to the deepest project above it, and adds the links. A project depends on its files, and
/// its code depends on the project and on the projects that it uses. So each step between projects counts as
/// one hop.
pub fn attach_files(builder: &mut Builder, graph: &Graph) {
    let uses = projects(graph);
    if uses.is_empty() {
        return;
    }
    let (contains, needs) = (builder.relation("contains"), builder.relation("is in a project that uses"));
    let mut projects: HashMap<&str, (NodeId, NodeId)> = HashMap::default();
    for (project, used) in &uses {
        let members = builder.node(project, Kind::Group);
        let dependencies = builder.node(&format!("//what {project} uses"), Kind::Group);
        for used in used.iter().chain([project]) {
            let to = builder.node(used, Kind::Group);
            builder.link(Link { from: dependencies, to, relation: needs, line: 0 });
        }
        projects.insert(project.trim_end_matches('/'), (members, dependencies));
    }

    let mut links = Vec::new();
    for ((file, kind), node) in builder.nodes().zip(0..) {
        let project = path::ancestors(file).find_map(|folder| projects.get(folder));
        let Some(&(members, dependencies)) = project.filter(|_| kind.is_file()) else { continue };
        if kind != Kind::Test && !conventions::is_inert(file) {
            links.push(Link { from: members, to: node, relation: contains, line: 0 });
        }
        if kind == Kind::Test || conventions::Language::of(file).is_some() {
            links.push(Link { from: node, to: dependencies, relation: needs, line: 0 });
        }
    }
    for link in links {
        builder.link(link);
    }
}

/// Each project in `graph`, with those that it depends on.
fn projects<'a>(graph: &Graph<'a>) -> Vec<(&'a str, Vec<&'a str>)> {
    let folders = || graph.nodes().filter(|&node| graph.kind(node) == Kind::Folder);
    let mut uses: std::collections::BTreeMap<_, _> =
        folders().map(|node| (graph.name(node), Vec::new())).collect();
    for link in folders().flat_map(|node| graph.users(node)) {
        uses.entry(graph.name(link.from)).or_default().push(graph.name(link.to));
    }
    uses.into_iter().collect()
}
