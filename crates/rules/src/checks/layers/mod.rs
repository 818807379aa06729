//! The layer check: a file may not import from a higher layer. [`Layers`] assigns files to layers, and
//! [`check_order`] checks one file. `imports` lists a file's imports, with the help of `rust` for Rust files.

mod import;
mod imports;
mod rust;

use std::collections::VecDeque;

use base::config::{self, Globs, LayerException, NamedLayer};
use base::path;
use foldhash::HashSet;
use import::Import;
use select::conventions::Language;
use select::graph::Kind;

use super::found::Found;
use super::result::Subject;
use super::version::Version;
use super::{Check, Finding, Severity};

const SAMA_PREFIXES: [&str; 7] = ["c11", "c13", "c14", "c21", "c31", "c32", "c51"];

/// The project's layers and their exceptions, from the settings or from the SAMA preset.
pub struct Layers {
    /// The layers of the settings, lowest first. `None` for SAMA, where the number in a file's name is its
    /// rank.
    declared: Option<Vec<NamedLayer>>,
    exceptions: Vec<LayerException>,
}

/// A file's layer.
pub struct Layer<'a> {
    /// The layer's name or, in SAMA, its prefix.
    pub name: &'a str,
    /// False for a prefix that SAMA does not define. Such a layer is still ranked by its number.
    pub is_known: bool,
    rank: usize,
}

impl Layers {
    /// Creates the layers that the settings list, lowest first.
    pub fn declared(layers: &[config::Layer]) -> Self {
        let named = |layer: &config::Layer| match layer.clone() {
            config::Layer::Named(named) => named,
            config::Layer::Files(files) => {
                NamedLayer { name: files.patterns().first().cloned().unwrap_or_default(), files }
            }
        };
        Self { declared: Some(layers.iter().map(named).collect()), exceptions: Vec::new() }
    }

    /// Creates SAMA's layers, where a prefix such as `c31_` in a file's name gives its layer.
    pub fn by_prefix() -> Self {
        Self { declared: None, exceptions: Vec::new() }
    }

    /// Sets the imports that are allowed although they go against the order.
    #[must_use]
    pub fn allowing(self, exceptions: &[LayerException]) -> Self {
        Self { exceptions: exceptions.to_vec(), ..self }
    }

    /// Returns the first layer that matches `path`, or `None` if the file is in no layer.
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

    /// The names of the layers, lowest first.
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

    /// Whether test files must obey the layers too. Usually they may import from any layer, to put the parts
    /// together. In SAMA they have a prefix like any other file.
    pub fn apply_to_tests(&self) -> bool {
        self.declared.is_none()
    }

    fn allows(&self, from: &str, import: &Import) -> bool {
        self.exceptions.iter().any(|exception| {
            (import.is_type_only || !exception.types_only)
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

/// Finds the imports of `path` that reach a higher layer. `None` if the check does not apply to the file.
pub fn check_order(layers: &Layers, version: &Version, path: &str) -> Option<Found> {
    let own = layers.of(path).filter(|_| is_readable(path))?;
    if !layers.apply_to_tests() && version.kind(path) != Kind::Source {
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

/// The files of higher layers that one import leads to, directly or through files in no layer. The search
/// stops at a file in a layer, since that file's imports are checked separately.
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
