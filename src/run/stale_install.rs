//! A pass on the old version of a dependency is no evidence for a change that asks for a new one.

use std::collections::BTreeMap;
use std::path::Path;

use nodejs_semver::{Range, Version};
use serde_json::Value;

use crate::error::Result;
use crate::evidence::Standing;
use crate::git::native_path;
use crate::select::{Change, Depth, Project, Reach};
use crate::{disk, path};

const MANIFEST: &str = "package.json";

/// Those of `tests` that a changed `package.json` reaches before it is installed, each with a message.
pub fn find(project: &Project, change: &Change, tests: &[Standing]) -> Result<BTreeMap<String, String>> {
    let mut stale = BTreeMap::new();
    for manifest in change.files.iter().filter(|file| !tests.is_empty() && path::name(file) == MANIFEST) {
        let folder = project.config.root.join(native_path(path::parent(manifest)));
        let fault = project.with_sources(&change.tree, |sources| {
            let text = |file: &str| sources.text(sources.find(file)?);
            let json = |file| serde_json::from_str::<Value>(&text(file)?).ok();
            let root = json(MANIFEST).unwrap_or_default();
            let overrides = [&root["overrides"], &root["resolutions"], &root["pnpm"]["overrides"]]
                .map(Value::to_string)
                .concat()
                + &text("pnpm-workspace.yaml").filter(|yaml| yaml.contains("overrides")).unwrap_or_default();
            mismatch(&json(manifest)?, &folder, &overrides)
        })?;
        let Some(fault) = fault else { continue };
        stale.extend(project.with_view(change, |view| {
            let graph = view.graph();
            let reach = Reach::new(&graph, std::slice::from_ref(manifest), Depth::default());
            let reached = tests.iter().filter(|test| reach.hops(&test.path).is_some());
            reached
                .map(|test| (test.path.clone(), format!("{manifest} {fault}. Install first.")))
                .collect::<Vec<_>>()
        })?);
    }
    Ok(stale)
}

/// The first dependency that is installed in another version. `overrides` names those that may be.
fn mismatch(manifest: &Value, folder: &Path, overrides: &str) -> Option<String> {
    let lists = ["dependencies", "devDependencies"].into_iter().filter_map(|list| manifest[list].as_object());
    lists.flatten().filter(|(name, _)| !overrides.contains(name.as_str())).find_map(|(name, wanted)| {
        // A URL, a path, an alias or a workspace is no range.
        let wanted = wanted.as_str().filter(|wanted| !wanted.contains([':', '/', '*']))?;
        let installed = installed_version(folder, name)?;
        (!Range::parse(wanted).ok()?.satisfies(&installed))
            .then(|| format!("asks for {name} {wanted}, but {installed} is installed"))
    })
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
