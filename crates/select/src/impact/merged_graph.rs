//! Finds a project's graph files and merges them into one snapshot, which is cached until they change. Start
//! at [`load`].

use std::io::ErrorKind;
use std::time::SystemTime;

use base::config::{Config, GraphFile, OrFalse};
use base::disk::Stamp;
use base::drop_aside;
use base::error::{Code, Error, Result, Warning};
use serde::{Deserialize, Serialize};

use crate::conventions;
use crate::graph::{Builder, Graph, Snapshot};
use crate::graph_files::{self, FileGraph, Producer, ReadOptions};

const SNAPSHOT: &str = "graph-files.snapshot";
const GRAPHIFY_FILE: &str = "graphify-out/graph.json";
/// Unrelated tools use this name too, so a file that is not a graph is only a warning.
const GENERIC_FILE: &str = "graph.json";

/// The merged graph of all the project's graph files.
pub type GraphFiles = Snapshot<Notes>;

/// What the graph files say besides their links.
#[derive(Debug, Default, Serialize, Deserialize)]
pub struct Notes {
    /// The files that turned out to be graphs.
    pub origins: Vec<Origin>,
    /// The warnings from reading the files.
    pub warnings: Vec<Warning>,
}

/// One graph file that was read.
#[derive(Debug, Serialize, Deserialize)]
pub struct Origin {
    /// The graph file's path.
    pub file: String,
    /// The folder that the graph's paths are relative to.
    pub prefix: String,
    /// The tool that wrote the file.
    pub producer: Producer,
    /// The commit that the graph was built from, if the file records it.
    pub built_at_commit: Option<String>,
}

#[derive(Serialize)]
struct Input {
    source: GraphFile,
    stamp: Stamp,
    is_configured: bool,
}

/// Returns the current merged graph: `held` if it is up to date, else the cached snapshot if that is, else
/// the result of reading the files again.
pub fn load(config: &Config, held: Option<GraphFiles>) -> Result<GraphFiles> {
    let mut inputs = inputs(config)?;
    let settings = (config.root.path(), &config.settings.tests, config.settings.type_imports);
    let cache = config.cache();
    let is_current = |snapshot: &GraphFiles| snapshot.is_made_from(&(&inputs, settings, true));
    if let Some(current) =
        held.filter(is_current).or_else(|| Snapshot::load(&cache, SNAPSHOT).filter(is_current))
    {
        return Ok(current);
    }

    for input in &inputs {
        input.stamp.wait_to_settle();
    }
    let started = SystemTime::now();
    // Parallel steps that start outside the pool often find both of its threads woken on one core.
    let (snapshot, is_settled) = rayon::scope(|_| {
        let (mut builder, notes) = read(config, &mut inputs)?;
        builder.classify(|path| conventions::kind_of(path, None, &config.settings.tests));
        let is_settled = inputs.iter().all(|input| input.stamp.is_settled_at(started));
        let snapshot = Snapshot::new(&builder, &(&inputs, settings, is_settled), notes);
        drop_aside(builder);
        Ok::<_, Error>((snapshot, is_settled))
    })?;
    if is_settled && !inputs.is_empty() {
        snapshot.store(&cache, SNAPSHOT);
    }
    Ok(snapshot)
}

fn inputs(config: &Config) -> Result<Vec<Input>> {
    let (sources, is_configured): (Vec<GraphFile>, bool) = match &config.settings.graph {
        None => (
            [GRAPHIFY_FILE, GENERIC_FILE]
                .map(|file| GraphFile { file: file.into(), prefix: String::new() })
                .into(),
            false,
        ),
        Some(OrFalse::Value(files)) => (files.as_slice().iter().map(GraphFile::from).collect(), true),
        Some(OrFalse::False(_)) => (Vec::new(), true),
    };
    let mut inputs = Vec::new();
    for mut source in sources {
        source.file = source.file.replace('\\', "/");
        let path = config.root.join(&source.file);
        match path.metadata() {
            Ok(metadata) if metadata.is_file() => {
                inputs.push(Input { source, stamp: Stamp::of(&metadata), is_configured });
            }
            Err(cause) if ![ErrorKind::NotFound, ErrorKind::NotADirectory].contains(&cause.kind()) => {
                return Err(Error::io(&path, &cause));
            }
            _ if is_configured => {
                let remedy = "Generate it, or correct the \"graph\" setting";
                return Err(Error::new(
                    Code::GraphMissing,
                    source.file,
                    "there is no such graph file",
                    remedy,
                ));
            }
            _ => {}
        }
    }
    Ok(inputs)
}

/// Reads and merges the graph files. Sets each input's stamp to that of the bytes that were read.
fn read(config: &Config, inputs: &mut [Input]) -> Result<(Builder, Notes)> {
    let (mut union, mut notes) = (None::<Builder>, Notes::default());
    for input in inputs {
        let GraphFile { file, prefix } = input.source.clone();
        let options = ReadOptions { prefix: prefix.clone(), type_imports: config.settings.type_imports };
        let FileGraph { graph, warnings, producer, built_at_commit, stamp } =
            match graph_files::read(&config.root, &config.root.join(&file), &options) {
                Err(error)
                    if error.code == Code::GraphUnrecognised
                        && !input.is_configured
                        && file == GENERIC_FILE =>
                {
                    let message = format!(
                        "{file} is not a dependency graph and was ignored. Set \"graph\" to silence this."
                    );
                    notes.warnings.push(Warning::new("GRAPH_IGNORED", message));
                    continue;
                }
                read => read?,
            };
        input.stamp = stamp;
        notes.warnings.extend(warnings);
        notes.origins.push(Origin { file, prefix, producer, built_at_commit });
        match &mut union {
            None => union = Some(graph),
            Some(union) => {
                let packed = graph.pack(&[]);
                let graph = Graph::new(&packed);
                union.merge(&graph, |union, node| Some(union.node(graph.name(node), graph.kind(node))));
            }
        }
    }
    Ok((union.unwrap_or_default(), notes))
}
