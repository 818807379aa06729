//! Layers, and the imports that go against their order.

mod imports;
mod rust;

use std::collections::VecDeque;

use base::config::{self, Globs, LayerException, NamedLayer};
use base::path;
use foldhash::HashSet;
use imports::Import;
use select::conventions::Language;
use select::graph::Kind;

use super::checks::Found;
use super::result::Subject;
use super::version::Version;
use super::{Check, Finding, Severity};

const SAMA_PREFIXES: [&str; 7] = ["c11", "c13", "c14", "c21", "c31", "c32", "c51"];

/// Says which layer a file is in.
pub struct Layers {
    /// Lowest first. `None` for SAMA, where the number in a file's name is its rank.
    declared: Option<Vec<NamedLayer>>,
    exceptions: Vec<LayerException>,
}

/// A file's layer.
pub struct Layer<'a> {
    pub name: &'a str,
    /// A prefix that SAMA does not have is ranked all the same.
    pub is_known: bool,
    rank: usize,
}

impl Layers {
    pub fn declared(layers: &[config::Layer]) -> Self {
        let named = |layer: &config::Layer| match layer.clone() {
            config::Layer::Named(named) => named,
            config::Layer::Files(files) => {
                NamedLayer { name: files.patterns().first().cloned().unwrap_or_default(), files }
            }
        };
        Self { declared: Some(layers.iter().map(named).collect()), exceptions: Vec::new() }
    }

    pub fn by_prefix() -> Self {
        Self { declared: None, exceptions: Vec::new() }
    }

    #[must_use]
    pub fn allowing(self, exceptions: &[LayerException]) -> Self {
        Self { exceptions: exceptions.to_vec(), ..self }
    }

    /// The first layer that matches `path`.
    pub fn of<'a>(&'a self, path: &'a str) -> Option<Layer<'a>> {
        if let Some(declared) = &self.declared {
            let rank = declared.iter().position(|layer| layer.files.matches(path))?;
            return Some(Layer { name: &declared[rank].name, is_known: true, rank });
        }
        let (name, _) = path.strip_prefix("src/")?.strip_suffix(".ts")?.split_once('_')?;
        let [b'c', tens @ b'0'..=b'9', ones @ b'0'..=b'9'] = *name.as_bytes() else { return None };
        let rank = usize::from((tens - b'0') * 10 + (ones - b'0'));
        (path::parent(path) == "src").then(|| Layer { name, is_known: SAMA_PREFIXES.contains(&name), rank })
    }

    /// Lowest first.
    pub fn names(&self) -> Vec<&str> {
        match &self.declared {
            Some(declared) => declared.iter().map(|layer| layer.name.as_str()).collect(),
            None => SAMA_PREFIXES.into(),
        }
    }

    /// The name and globs of each declared layer.
    pub fn globs(&self) -> impl Iterator<Item = (&str, &Globs)> {
        self.declared.iter().flatten().map(|layer| (layer.name.as_str(), &layer.files))
    }

    /// Tests may usually reach up, to put the parts together. In SAMA they carry a prefix like any file.
    pub fn hold_tests(&self) -> bool {
        self.declared.is_none()
    }

    fn allows(&self, from: &str, import: &Import) -> bool {
        self.exceptions.iter().any(|exception| {
            (import.is_of_types || !exception.types_only)
                && exception.from.matches(from)
                && exception.to.matches(import.target)
        })
    }
}

/// Whether the imports of this file can be read.
pub fn is_readable(path: &str) -> bool {
    use Language::{Go, JavaScript, Python, Rust};
    matches!(Language::of(path), Some(JavaScript | Python | Go | Rust))
}

/// `None` for a file that the order does not bind.
pub fn check_order(layers: &Layers, version: &Version, path: &str) -> Option<Found> {
    let own = layers.of(path).filter(|_| is_readable(path))?;
    if !layers.hold_tests() && version.kind(path) != Kind::Source {
        return None;
    }
    let Some(imports) = imports::of(version, path) else {
        return Some(Found::in_file([Finding::unparsed(Severity::Error, path)]));
    };
    let mut findings: Vec<Finding> = Vec::new();
    let mut reported = HashSet::default();
    for import in imports {
        for (reached, higher) in reached_above(layers, version, (path, &own), &import) {
            // Go imports a package, whichever files it has.
            let is_package = Language::of(reached) == Some(Language::Go);
            let target = if is_package { path::parent(reached) } else { reached };
            if !reported.insert(target) {
                continue;
            }
            let way =
                if reached == import.target { String::new() } else { format!(" through {}", import.target) };
            let message =
                format!("Layer {} imports {target}{way}, from the higher layer {}.", own.name, higher.name);
            let finding = Finding::new(Check::LayerOrder, Severity::Error, path, message);
            findings.push(Finding {
                line: import.line.max(1),
                subject: Subject::Target(target.into()),
                ..finding
            });
        }
    }
    Some(Found::in_file(findings))
}

/// The files of higher layers that one import leads to, by itself or through files in no layer.
/// A file in a layer ends the search: it answers for its own imports.
fn reached_above<'l, 'a: 'l>(
    layers: &'l Layers,
    version: &Version<'a>,
    (path, own): (&str, &Layer),
    import: &Import<'a>,
) -> Vec<(&'a str, Layer<'l>)> {
    let (mut pending, mut seen, mut reached) =
        (VecDeque::from([import.clone()]), HashSet::default(), Vec::new());
    while let Some(step) = pending.pop_front() {
        if layers.allows(path, &step) || !seen.insert(step.clone()) {
            continue;
        }
        match layers.of(step.target) {
            Some(layer) if layer.rank > own.rank => reached.push((step.target, layer)),
            Some(_) => {}
            None => pending.extend(step.onward(version)),
        }
    }
    reached
}
