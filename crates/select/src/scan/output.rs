//! Files that code loads and git does not have, because a build writes them.
//!
//! Each is an empty group in the graph, so a walk from it finds the tests that need the build.

use base::path;
use serde::{Deserialize, Serialize};

use crate::graph::{Graph, NodeId};

/// Stands for the client that Prisma generates among the installed packages, beneath the package of its schema.
pub const PRISMA_CLIENT: &str = "node_modules/.prisma/generated";
const GROUP: &str = "output ";
/// The extensions of the files that clients and types are generated from.
const SCHEMAS: [&str; 7] = ["prisma", "zmodel", "graphql", "graphqls", "gql", "proto", "thrift"];

/// A path that code loads, and at which the project has no file.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct Output {
    /// As it is loaded, so perhaps without its extension.
    pub path: String,
    /// It lies where a package's build writes. Otherwise it is generated, or simply missing.
    pub is_compiled: bool,
    /// The code may do without it, as when another export condition leads to the source.
    pub is_optional: bool,
}

impl Output {
    /// The name of its group.
    pub(super) fn group(&self) -> String {
        format!("{GROUP}{} {} {}", self.is_compiled, self.is_optional, self.path)
    }

    /// Every output in `graph`, with its node.
    pub fn all_in(graph: &Graph) -> Vec<(NodeId, Self)> {
        let of_node = |node| {
            let mut fields = graph.name(node).strip_prefix("//")?.strip_prefix(GROUP)?.splitn(3, ' ');
            let (is_compiled, is_optional) = (fields.next()? == "true", fields.next()? == "true");
            Some((node, Self { path: fields.next()?.to_owned(), is_compiled, is_optional }))
        };
        graph.nodes().filter(|&node| !graph.kind(node).is_file()).filter_map(of_node).collect()
    }
}

/// Whether a path or a script's name has a word such as `generated`, `gen` or `codegen`.
pub fn mentions_generating(name: &str) -> bool {
    name.split(|letter: char| !letter.is_ascii_alphanumeric())
        .any(|word| matches!(word, "gen" | "generate" | "generated" | "codegen" | "typegen" | "pb" | "pb2"))
}

/// Whether a script of this name generates code, and not documents, a migration or a stream of builds.
pub fn is_generator(script: &str) -> bool {
    let others =
        ["doc", "readme", "changelog", "migrat", "watch", "dev", "check", "clean", "test", "lint", "key"];
    mentions_generating(script) && !others.iter().any(|word| script.contains(word))
}

/// Whether code is commonly generated from the file at `path`.
pub fn is_schema(path: &str) -> bool {
    let describes_an_api = ["openapi", "swagger"].iter().any(|word| path::name(path).contains(word));
    SCHEMAS.contains(&path::extension(path))
        || (describes_an_api && matches!(path::extension(path), "json" | "yaml" | "yml"))
}
