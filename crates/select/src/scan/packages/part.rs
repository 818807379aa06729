//! A [`Part`] is a node of the graph that stands for one package, or for some keys, in the manifests and
//! lockfiles above a folder. Code links to the parts that it uses, and a change to those files starts there.

use serde::{Deserialize, Serialize};

use super::Audience;
use crate::conventions::Language;
use crate::graph::{Graph, NodeId};

const GROUP: &str = "part ";

/// Some of what the manifests and lockfiles of one language say to the code in one folder.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Part {
    /// The language of the manifests and lockfiles.
    pub language: Language,
    /// The folder of the nearest manifest. The files above it count too.
    pub folder: String,
    /// Which of their content is meant.
    pub piece: Piece,
}

/// The content that a [`Part`] stands for.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum Piece {
    /// The package of this name, with all that it needs.
    Package(String),
    /// The top-level key of this name, in the manifest of the folder itself.
    Key(String),
    /// The keys that matter to this audience.
    Keys(Audience),
}

impl Part {
    /// Returns the name of the part's group node, which encodes all of its fields.
    pub(in crate::scan) fn group(&self) -> String {
        format!("{GROUP}{}", serde_json::to_string(self).expect("a part is plain data"))
    }

    /// Returns every part in `graph`, with its node.
    pub fn all_in(graph: &Graph) -> Vec<(NodeId, Self)> {
        let of_node = |node| {
            let encoded = graph.name(node).strip_prefix("//")?.strip_prefix(GROUP)?;
            Some((node, serde_json::from_str(encoded).ok()?))
        };
        graph.nodes().filter(|&node| !graph.kind(node).is_file()).filter_map(of_node).collect()
    }
}
