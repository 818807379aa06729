//! Decides whether a file is a test, and links a test to what its runner loads for it: setup files, configs
//! and snapshots.

use base::config::RunnerName;
use base::path;

use super::{Folder, Linker};
use crate::conventions::{self, Language};
use crate::graph::Kind;
use crate::scan::js::runners::Suite;
use crate::scan::js::syntax::Facts;
use crate::scan::{FileId, Links, Unknown, Via};

impl Linker<'_> {
    /// Records whether the runners treat `file` as a test, and adds a test's links. Returns `true` for a
    /// test.
    pub(super) fn link_as_test(
        &self,
        folder: &Folder,
        file: FileId,
        facts: &Facts,
        links: &mut Links,
    ) -> bool {
        let path = self.sources.path(file);
        if Language::of(path).is_none() {
            return false;
        }
        let (verdict, takers) = verdict(folder, file, path, facts);
        let verdict = self.sources.answers().listing_of(path).map(|_| true).or(verdict);
        if let Some(is_test) = verdict {
            links.set_is_test(is_test);
        }
        if conventions::kind_of(path, verdict, &self.sources.settings.tests) != Kind::Test {
            // Mocha has one process, so a helper's globals and root hooks hold for every test.
            if takers.iter().any(|suite| suite.runner == RunnerName::Mocha) {
                links.set_is_preloaded();
            }
            return false;
        }
        // A test that no suite is known to take may run in any of them.
        let suites = if takers.is_empty() { folder.resolving_suites().collect() } else { takers };
        for &(needed, via) in suites.iter().flat_map(|suite| &suite.needs) {
            links.to(needed, via, 0);
        }
        self.link_snapshots(folder, path, links);
        if folder.has_auto_imports {
            links.to_unknown(Unknown::Computed, 0);
        }
        true
    }

    fn link_snapshots(&self, folder: &Folder, test: &str, links: &mut Links) {
        let name = path::name(test);
        let from_package = path::beneath(test, folder.package).unwrap_or(test);
        let places = [
            (folder.path.as_str(), format!("__snapshots__/{name}.snap")),
            (&folder.path, format!("snapshots/{name}.snap")),
            (&folder.path, format!("snapshots/{name}.md")),
            (&folder.path, format!("{name}.snap")),
            (&folder.path, format!("{name}.snapshot")),
            (folder.package, format!("tap-snapshots/{from_package}.test.cjs")),
        ];
        let files = places.iter().filter_map(|(start, place)| self.sources.find(&path::join(start, place)?));
        links.to_all(files, Via::Snapshot, 0);
    }
}

/// Returns whether any suite runs the file (`None` if its name has to decide), and the suites that match it.
fn verdict<'f>(
    folder: &'f Folder,
    file: FileId,
    path: &str,
    facts: &Facts,
) -> (Option<bool>, Vec<&'f Suite>) {
    let (mut takers, mut is_refused, mut is_open) = (Vec::new(), false, false);
    for (home, plan) in &folder.plans {
        // A runner says nothing of the packages beneath it, which may be tested another way.
        let is_own = !plan.is_assumed && home.len() >= folder.package.len();
        for suite in &plan.suites {
            match suite.takes(path, facts.has_inline_tests) {
                Some(true) => takers.push(suite),
                Some(false) => is_refused |= is_own || suite.excludes(path),
                None => is_open |= is_own,
            }
        }
    }
    let is_declaration = path::extension(path::stem(path)) == "d";
    let is_setup = !conventions::is_test_name(path)
        && takers.iter().any(|suite| suite.needs.iter().any(|&(needed, _)| needed == file));
    // Node and Mocha load whatever lies in `test/`, but a helper has no result of its own.
    let is_helper =
        !facts.may_declare_tests && !conventions::is_test_name(path) && conventions::is_support_name(path);
    if is_declaration || is_setup || is_helper || path.contains("node_modules/") {
        return (Some(false), takers);
    }
    (if takers.is_empty() { (is_refused && !is_open).then_some(false) } else { Some(true) }, takers)
}
