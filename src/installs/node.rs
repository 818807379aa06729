//! A pass on the old version of a dependency is no evidence for a change that asks for a new one.

use std::collections::BTreeMap;
use std::path::Path;

use nodejs_semver::{Range, Version};
use serde_json::Value;

use crate::error::Result;
use crate::evidence::Standing;
use crate::git::native_path;
use crate::scan::Sources;
use crate::select::{Change, Depth, Project, Reach};
use crate::{disk, path};

const MANIFEST: &str = "package.json";
const WORKSPACE: &str = "pnpm-workspace.yaml";

/// Those of `tests` that a changed list of dependencies reaches before it is installed, each with a message.
pub fn find(project: &Project, change: &Change, tests: &[Standing]) -> Result<BTreeMap<String, String>> {
    let is_list = |file: &&String| path::name(file) == MANIFEST || *file == WORKSPACE;
    let lists: Vec<_> = change.files.iter().filter(is_list).collect();
    if tests.is_empty() || lists.is_empty() {
        return Ok(BTreeMap::new());
    }
    let faults = project.with_sources(&change.tree, |sources| {
        let (wishes, root) = (Wishes::read(sources), project.config.root.path());
        let has_new_catalog = lists.iter().any(|list| *list == WORKSPACE);
        let manifests = sources.named(MANIFEST).iter().map(|&file| sources.path(file));
        manifests
            .filter(|manifest| has_new_catalog || lists.iter().any(|list| list == manifest))
            .filter_map(|manifest| Some((manifest.to_owned(), wishes.mismatch(root, manifest)?)))
            .collect::<Vec<_>>()
    })?;
    if faults.is_empty() {
        return Ok(BTreeMap::new());
    }
    project.with_view(change, |view| {
        let (graph, mut stale) = (view.graph(), BTreeMap::new());
        for (manifest, fault) in &faults {
            let reach = Reach::new(&graph, std::slice::from_ref(manifest), Depth::default());
            let reached = tests.iter().filter(|test| reach.hops(&test.path).is_some());
            stale.extend(
                reached.map(|test| (test.path.clone(), format!("{manifest} {fault}. Install first."))),
            );
        }
        stale
    })
}

/// Which versions the project asks for.
struct Wishes<'a> {
    sources: &'a Sources<'a>,
    workspace: Value,
    /// The words of every override, among which are the packages that may have any version.
    overridden: Vec<String>,
}

impl<'a> Wishes<'a> {
    fn read(sources: &'a Sources<'a>) -> Self {
        let root = json(sources, MANIFEST).unwrap_or_default();
        let workspace = sources.find(WORKSPACE).and_then(|file| sources.text(file));
        let workspace: Value =
            workspace.and_then(|yaml| serde_yaml_ng::from_str(&yaml).ok()).unwrap_or_default();
        let overrides =
            [&root["overrides"], &root["resolutions"], &root["pnpm"]["overrides"], &workspace["overrides"]];
        let overridden =
            overrides.map(Value::to_string).concat().split(['"', '/', '@', '>']).map(Into::into).collect();
        Self { sources, workspace, overridden }
    }

    /// The first dependency of `manifest` that is installed in another version.
    fn mismatch(&self, root: &Path, manifest: &str) -> Option<String> {
        let (folder, manifest) =
            (root.join(native_path(path::parent(manifest))), json(self.sources, manifest)?);
        let lists =
            ["dependencies", "devDependencies"].into_iter().filter_map(|list| manifest[list].as_object());
        let is_overridden = |name: &str| self.overridden.iter().any(|word| word == path::name(name));
        lists.flatten().filter(|(name, _)| !is_overridden(name)).find_map(|(name, written)| {
            let (wanted, installed) =
                (self.range(name, written.as_str()?)?, installed_version(&folder, name)?);
            (!Range::parse(wanted).ok()?.satisfies(&installed))
                .then(|| format!("asks for {name} {wanted}, but {installed} is installed"))
        })
    }

    /// `None` for a URL, a path, a workspace or any version.
    fn range<'w>(&'w self, name: &str, written: &'w str) -> Option<&'w str> {
        let written = match written.strip_prefix("catalog:") {
            Some("" | "default") if self.workspace["catalog"].is_object() => {
                self.workspace["catalog"][name].as_str()?
            }
            Some("") => self.workspace["catalogs"]["default"][name].as_str()?,
            Some(catalog) => self.workspace["catalogs"][catalog][name].as_str()?,
            None => written,
        };
        let range = if written.starts_with("npm:") { written.rsplit_once('@')?.1 } else { written };
        (!range.contains([':', '/']) && range.contains(|digit: char| digit.is_ascii_digit())).then_some(range)
    }
}

fn json(sources: &Sources, file: &str) -> Option<Value> {
    serde_json::from_str(&sources.text(sources.find(file)?)?).ok()
}

fn installed_version(folder: &Path, name: &str) -> Option<Version> {
    let places = folder.ancestors().map(|folder| folder.join("node_modules").join(name));
    let real = { places }.find_map(|place| dunce::canonicalize(place).ok())?;
    // A link to the project's own package has the version that the change gives it.
    real.iter().find(|&part| part == "node_modules")?;
    let manifest: Value =
        serde_json::from_str(&disk::decode(&std::fs::read(real.join(MANIFEST)).ok()?)).ok()?;
    Version::parse(manifest["version"].as_str()?).ok()
}
