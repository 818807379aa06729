//! A pass on stale build output is no evidence. Where no build is known that `run` could start
//! itself, it at least refuses output that is older than its source.

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;
use std::time::SystemTime;

use serde_json::json;

use crate::conventions::{BUILD_FOLDERS, Language};
use crate::disk::modified;
use crate::error::Result;
use crate::evidence::Standing;
use crate::git::native_path;
use crate::graph::{Graph, Kind, Link};
use crate::runner::Harness;
use crate::select::{Change, Depth, Hop, Project, Reach};
use crate::{path, scan};

/// Those of `tests` that would load stale output, each with a message.
pub fn find(project: &Project, change: &Change, tests: &[Standing]) -> Result<BTreeMap<String, String>> {
    let harnesses = tests.iter().filter_map(|test| Some((&test.path, test.inputs.harness.as_ref()?)));
    let tests: Vec<_> = harnesses.filter(|(_, harness)| harness.build.is_empty()).collect();
    if tests.is_empty() {
        return Ok(BTreeMap::new());
    }
    let disk = Disk { root: project.config.root.path(), change };
    project.with_view(change, |view| {
        let (graph, mut stale) = (view.graph(), BTreeMap::new());
        for (package, sources) in disk.built_packages(&graph) {
            let faults = disk.faults(package, &sources);
            let reach = Reach::new(&graph, &faults.keys().cloned().collect::<Vec<_>>(), Depth::default());
            let is_output = |hop: &Hop| {
                scan::leads_through_output(&hop.relation) && disk.package_of(&hop.dependency) == Some(package)
            };
            // A bundle may hold any file, but one that did not even change is no reason to think so.
            let is_likely = |hops: &[Hop]| {
                change.files.contains(&hops[0].dependency) || !hops.iter().any(|hop| hop.doubt)
            };
            stale.extend(tests.iter().filter_map(|&(test, harness)| {
                let hops = reach.hops(test).filter(|hops| hops.iter().any(is_output) && is_likely(hops))?;
                let (fault, setting) = (faults.get(&hops[0].dependency)?, setting(harness, package));
                let advice =
                    format!("To build each time, add a pretest script, or {setting} to probity-impact.json.");
                Some((test.clone(), format!("{fault} {advice}")))
            }));
        }
        stale
    })
}

/// The setting that builds `package` for the tests of `harness`.
fn setting(harness: &Harness, package: &str) -> serde_json::Value {
    let home = harness.script.as_ref().map_or(&harness.folder, |script| &script.package);
    let build = match path::relative(home, package).as_str() {
        "." => "npm run build".to_owned(),
        way => format!("npm run build --prefix {}", shlex::try_quote(way).unwrap_or_default()),
    };
    let files = if home.is_empty() { "**".into() } else { globset::escape(home) };
    json!({ "runners": [{ "files": files, "build": build }] })
}

struct Disk<'a> {
    root: &'a Path,
    change: &'a Change,
}

impl Disk<'_> {
    /// The packages whose output something loads, each with its scripts.
    fn built_packages<'g>(&self, graph: &Graph<'g>) -> BTreeMap<&'g str, Vec<&'g str>> {
        let is_output = |link: Link| scan::leads_through_output(graph.relation(link).text);
        let is_built = |script| {
            graph.users(script).any(|link| {
                is_output(link) || (!graph.kind(link.from).is_file() && graph.users(link.from).any(is_output))
            })
        };
        let is_script = |&node: &_| {
            graph.kind(node) == Kind::Source && Language::of(graph.name(node)) == Some(Language::JavaScript)
        };
        let (mut scripts, mut built) = (BTreeMap::<_, Vec<_>>::new(), BTreeSet::new());
        if graph.relations().iter().any(|relation| scan::leads_through_output(relation.text)) {
            for node in graph.nodes().filter(is_script) {
                let Some(package) = self.package_of(graph.name(node)) else { continue };
                scripts.entry(package).or_default().push(graph.name(node));
                if !built.contains(package) && is_built(node) {
                    built.insert(package);
                }
            }
        }
        scripts.retain(|package, _| built.contains(package));
        scripts
    }

    /// Those of `sources` that the output of `package` does not show, each with what to do.
    fn faults(&self, package: &str, sources: &[&str]) -> BTreeMap<String, String> {
        let Some((built, folder)) = self.newest_output(package) else { return BTreeMap::new() };
        // A file that is gone left its time on its folder.
        let is_newer =
            |file: &&str| Some(built) < self.root.join(native_path(file)).ancestors().find_map(modified);
        let is_config =
            |file: &&str| path::parent(file) == package && path::name(file).starts_with("tsconfig");
        let config = self.change.files.iter().map(String::as_str).filter(is_config).find(is_newer);
        let fault = |source: &str| {
            if let Some(input) = Some(source).filter(is_newer).or(config) {
                return Some(format!("It loads {folder}/, which is older than {input}. Build first."));
            }
            let left = self.leftover(package, &folder, source, sources)?;
            Some(format!("It may load {left}, whose source {source} is gone. Delete it."))
        };
        sources.iter().filter_map(|&source| Some((source.to_owned(), fault(source)?))).collect()
    }

    /// The output of `source`, if that is deleted. `tsc` never removes any.
    fn leftover(&self, package: &str, output: &str, source: &str, sources: &[&str]) -> Option<String> {
        let (stem, _) = source.rsplit_once('.').filter(|_| self.change.tree.get(source).is_none())?;
        let is_successor = |other: &&str| {
            other.rsplit_once('.').is_some_and(|(other, _)| other == stem)
                && self.change.tree.get(other).is_some()
        };
        let inside = path::beneath(stem, package).filter(|_| !sources.iter().any(is_successor))?;
        let left = format!("{output}/{}.js", inside.strip_prefix("src/").unwrap_or(inside));
        self.root.join(native_path(&left)).exists().then_some(left)
    }

    /// When `package` was last built, and into which ignored folder.
    fn newest_output(&self, package: &str) -> Option<(SystemTime, String)> {
        let files = |folder: &str, depth| {
            let mut walk = ignore::WalkBuilder::new(self.root.join(native_path(folder)));
            walk.standard_filters(false).max_depth(depth).build().flatten().map(ignore::DirEntry::into_path)
        };
        let folders = BUILD_FOLDERS.iter().filter_map(|name| path::join(package, name));
        let written =
            folders.filter(|folder| self.change.tree.beneath(folder).is_empty()).filter_map(|folder| {
                let scripts = files(&folder, None).filter(|file| has_extension(file, &["js", "mjs", "cjs"]));
                Some((scripts.filter_map(|file| modified(&file)).max()?, folder))
            });
        let (written, folder) = written.max()?;
        let records = files(package, Some(1)).chain(files(&folder, Some(1))).filter(|file| vouches(file));
        Some((records.filter_map(|record| modified(&record)).fold(written, SystemTime::max), folder))
    }

    fn package_of<'p>(&self, file: &'p str) -> Option<&'p str> {
        path::ancestors(file).find(|folder| {
            path::join(folder, "package.json")
                .is_some_and(|manifest| self.change.tree.get(&manifest).is_some())
        })
    }
}

/// When no output differs, an incremental `tsc` touches only its record. After `--noEmit`, that has
/// `pendingEmit` or `affectedFilesPendingEmit`.
fn vouches(file: &Path) -> bool {
    has_extension(file, &["tsbuildinfo"])
        && std::fs::read_to_string(file)
            .is_ok_and(|record| record.contains("\"fileInfos\"") && !record.contains("endingEmit\""))
}

fn has_extension(file: &Path, extensions: &[&str]) -> bool {
    file.extension().is_some_and(|own| extensions.iter().any(|extension| own == *extension))
}
