//! A pass on stale build output is no evidence. Where no build is known that `run` could start
//! itself, it at least refuses output that is older than its source.

use std::collections::BTreeMap;
use std::time::SystemTime;

use crate::conventions::Language;
use crate::disk::modified;
use crate::error::Result;
use crate::evidence::Standing;
use crate::git::native_path;
use crate::select::{Change, Depth, Project, Reach};
use crate::{path, scan};

const OUTPUT_FOLDERS: [&str; 4] = ["dist", "build", "lib", "out"];

/// Those of `tests` that would load stale output, each with a message.
pub fn find(project: &Project, change: &Change, tests: &[Standing]) -> Result<BTreeMap<String, String>> {
    let is_unbuilt =
        |test: &&Standing| test.inputs.harness.as_ref().is_some_and(|harness| harness.build.is_empty());
    let tests: Vec<_> = tests.iter().filter(is_unbuilt).collect();
    let scripts = change
        .files
        .iter()
        .filter(|file| !tests.is_empty() && Language::of(file) == Some(Language::JavaScript));
    let mut outputs = BTreeMap::new();
    let mut outdated = BTreeMap::new();
    for file in scripts {
        let package = path::ancestors(file).find(|folder| {
            path::join(folder, "package.json").is_some_and(|manifest| change.tree.get(&manifest).is_some())
        });
        let output = outputs.entry(package).or_insert_with(|| newest_output(project, change, package?));
        if let Some((_, folder)) = output
            .as_ref()
            .filter(|(built, _)| Some(*built) < modified(&project.config.root.join(native_path(file))))
        {
            outdated.insert(file.clone(), folder.clone());
        }
    }
    if outdated.is_empty() {
        return Ok(BTreeMap::new());
    }
    project.with_view(change, |view| {
        let graph = view.graph();
        let reach = Reach::new(&graph, &outdated.keys().cloned().collect::<Vec<_>>(), Depth::default());
        let stale = tests.iter().filter_map(|test| {
            let hops = reach.hops(&test.path).filter(|hops| hops.iter().any(|hop| scan::leads_through_output(&hop.relation)))?;
            let (source, folder) = outdated.get_key_value(&hops[0].dependency)?;
            let message = format!(
                "It loads {folder}/, which is older than {source}. Build first, or have that done each time \
                 with a pretest script, or with {{ \"runners\": [{{ \"build\": \"npm run build\" }}] }} in probity-impact.json."
            );
            Some((test.path.clone(), message))
        });
        stale.collect()
    })
}

/// When an ignored output folder of `package` was last written to, and which.
fn newest_output(project: &Project, change: &Change, package: &str) -> Option<(SystemTime, String)> {
    let folders = OUTPUT_FOLDERS.iter().filter_map(|name| path::join(package, name));
    let written = folders.filter(|folder| change.tree.beneath(folder).is_empty()).filter_map(|folder| {
        let files = ignore::WalkBuilder::new(project.config.root.join(native_path(&folder)))
            .standard_filters(false)
            .build();
        Some((files.flatten().filter_map(|entry| modified(entry.path())).max()?, folder))
    });
    written.max()
}
