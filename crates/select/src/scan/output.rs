//! Build outputs: files that code loads but that are not in git, because a build writes them.
//!
//! Each [`Output`] is an empty group node in the graph, so a walk from it finds the tests that need the
//! build. The functions here guess from a name whether it has to do with generated code.

use base::path;
use serde::{Deserialize, Serialize};

use super::{FileId, Sources};
use crate::graph::{Graph, NodeId};

/// The placeholder path of the client that Prisma generates, relative to the package that has the schema.
pub const PRISMA_CLIENT: &str = "node_modules/.prisma/generated";
const GROUP: &str = "output ";
/// The extensions of the files that clients and types are generated from.
const SCHEMAS: [&str; 7] = ["prisma", "zmodel", "graphql", "graphqls", "gql", "proto", "thrift"];

/// A path that code loads, and at which the project has no file.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct Output {
    /// The path as the code loads it, so possibly without its extension.
    pub path: String,
    /// True if the path is where a package's build writes. Otherwise the file is generated, or simply
    /// missing.
    pub is_compiled: bool,
    /// True if the code may work without the file, as when another export condition leads to the source.
    pub is_optional: bool,
}

impl Output {
    /// Returns the name of the output's group node, which encodes all of its fields.
    pub(super) fn group(&self) -> String {
        format!("{GROUP}{} {} {}", self.is_compiled, self.is_optional, self.path)
    }

    /// Returns every output in `graph`, with its node.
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

/// Whether a script's name suggests that it generates code, as opposed to docs or a migration, and that it
/// does not watch for changes.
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

/// Returns the files that Prisma's client is generated from for code in `package`: the package's own schema, or
/// else every one.
pub fn prisma_schemas(sources: &Sources, package: &str) -> Vec<FileId> {
    let is_prisma = |&file: &FileId| matches!(path::extension(sources.path(file)), "prisma" | "zmodel");
    let own: Vec<_> = sources.beneath(package).filter(is_prisma).collect();
    if own.is_empty() { sources.files().filter(is_prisma).collect() } else { own }
}
