//! [`Producer`] lists the tools that write graph files, with their names and the commands that rerun them.

use serde::{Deserialize, Serialize};

/// The tool that wrote a graph file.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Producer {
    /// Node-link whose nodes are symbols with a `source_file` and a `file_type`.
    Graphify,
    /// Any other node-link.
    NodeLink,
    /// `madge --json`.
    Madge,
    /// `depcruise --output-type json`.
    DependencyCruiser,
    /// `nx graph --file`.
    Nx,
}

impl Producer {
    /// The tool's own name.
    pub fn name(self) -> &'static str {
        match self {
            Self::Graphify => "Graphify",
            Self::NodeLink => "NetworkX",
            Self::Madge => "madge",
            Self::DependencyCruiser => "dependency-cruiser",
            Self::Nx => "Nx",
        }
    }

    /// Whether the tool's graphs can hold files of languages other than JavaScript.
    pub fn reads_any_language(self) -> bool {
        matches!(self, Self::Graphify | Self::NodeLink)
    }

    /// The command that writes `file` afresh, to be shown to the user.
    pub fn refresh_command(self, file: &str) -> String {
        let file = shlex::try_quote(file).unwrap_or_default();
        match self {
            Self::Graphify => "graphify update .".to_owned(),
            Self::NodeLink => format!("<your script> > {file}"),
            Self::Madge => format!("npx madge --json . > {file}"),
            Self::DependencyCruiser => format!("npx depcruise --output-type json . > {file}"),
            Self::Nx => format!("npx nx graph --file={file}"),
        }
    }
}
