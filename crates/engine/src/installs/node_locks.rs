//! Finds which JavaScript package manager last installed in a folder, and compares its lockfile with the
//! record that npm, pnpm or Yarn keeps of that install. Start at [`Install::around`].

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;
use std::time::SystemTime;

use base::{disk, path};
use select::scan::Sources;
use serde_json::Value;

use super::{Disk, read};

#[derive(Clone, Copy, PartialEq, Eq)]
enum Manager {
    Npm,
    Pnpm,
    Yarn,
    ClassicYarn,
    Bun,
}

/// Each package manager with its lockfile, and its record: what it writes in `node_modules` at every install.
const MANAGERS: [(Manager, &str, &str); 6] = [
    (Manager::Pnpm, "pnpm-lock.yaml", ".pnpm/lock.yaml"),
    (Manager::Yarn, "yarn.lock", ".yarn-state.yml"),
    (Manager::ClassicYarn, "yarn.lock", ".yarn-integrity"),
    (Manager::Bun, "bun.lock", ".bun"),
    (Manager::Npm, "npm-shrinkwrap.json", ".package-lock.json"),
    (Manager::Npm, "package-lock.json", ".package-lock.json"),
];

/// The versions of each package.
type Versions = BTreeMap<String, BTreeSet<String>>;

/// The last install in one folder.
pub struct Install<'a> {
    /// The folder that holds `node_modules` or the lockfile, relative to the root.
    pub folder: &'a str,
    manager: Manager,
    /// The lockfile of the manager that made the install, if any. A project may also commit another
    /// manager's.
    pub lockfile: Option<String>,
    record: &'static str,
    /// When the install was made. `None` if there is no record of one.
    pub time: Option<SystemTime>,
}

impl<'a> Install<'a> {
    /// The nearest install in or above `package`, or else the nearest lockfile.
    pub fn around(sources: &Sources, disk: &Disk, package: &'a str) -> Self {
        let in_folder = |folder: &'a str| {
            let all = MANAGERS.into_iter().map(|(manager, lockfile, record)| Self {
                folder,
                manager,
                lockfile: path::join(folder, lockfile).filter(|file| sources.find(file).is_some()),
                record,
                time: disk::modified(&disk.path(folder).join("node_modules").join(record)),
            });
            let known = all.filter(|install| install.time.is_some() || install.lockfile.is_some());
            known.rev().max_by_key(|install| (install.time, install.lockfile.is_some()))
        };
        let nearest = std::iter::once(package).chain(path::ancestors(package)).find_map(in_folder);
        nearest.unwrap_or(Self {
            folder: package,
            manager: Manager::Npm,
            lockfile: None,
            record: "",
            time: None,
        })
    }

    /// The install command of this package manager.
    pub fn command(&self) -> &'static str {
        match self.manager {
            Manager::Npm => "npm install",
            Manager::Pnpm => "pnpm install",
            Manager::Yarn | Manager::ClassicYarn => "yarn install",
            Manager::Bun => "bun install",
        }
    }

    /// The command that copies the project's own packages into `node_modules` anew.
    pub fn command_to_copy_again(&self) -> &'static str {
        match self.manager {
            // With these managers, a plain install leaves a copy alone while its version is the same.
            Manager::Npm => "npm ci --install-links",
            Manager::ClassicYarn => "yarn install --force",
            Manager::Pnpm => "pnpm install --config.optimistic-repeat-install=false",
            Manager::Yarn | Manager::Bun => self.command(),
        }
    }

    /// A quick check of whether an install in `folder` may have copied a local package. Finding the copies
    /// takes far longer.
    pub fn may_have_copies(folder: &Path) -> bool {
        let modules = folder.join("node_modules");
        // Bun keeps no record, so its lockfile is read instead. The older, binary lockfile cannot be
        // searched.
        let records =
            MANAGERS.iter().map(|(.., record)| modules.join(record)).chain([folder.join("bun.lock")]);
        let names_a_folder = |text: Vec<u8>| {
            memchr::memmem::find_iter(&text, "file:").any(|at| at > 0 && !text[at - 1].is_ascii_alphabetic())
        };
        records.filter_map(|record| std::fs::read(record).ok()).any(names_a_folder)
            || folder.join("bun.lockb").exists()
    }

    /// Describes each installed package that the lockfile has in another version, or not at all. The flag is
    /// true for the latter, which may be deliberate. `None` if the lockfile and record cannot be compared.
    ///
    /// A package that is locked but not installed is no fault: it may be for another platform or another
    /// filter.
    pub fn faults(&self, sources: &Sources, disk: &Disk) -> Option<Vec<(String, bool)>> {
        let lockfile = sources.text(sources.find(self.lockfile.as_ref()?)?);
        // A lockfile that is too large to scan can still be read from disk.
        let lockfile = lockfile.or_else(|| read(&disk.path(self.lockfile.as_ref()?)))?;
        let record = || read(&disk.path(self.folder).join("node_modules").join(self.record));
        let (locked, installed) = match self.manager {
            Manager::Npm => {
                let locked = of_npm(&lockfile)?;
                let mut installed = record().and_then(|record| of_npm(&record)).unwrap_or_default();
                // Only npm updates that record, so each package's own manifest decides.
                for place in locked.keys().chain(installed.clone().keys()) {
                    let manifest = read(&disk.path(self.folder).join(place).join("package.json"));
                    let manifest: Option<Value> = manifest.and_then(|text| serde_json::from_str(&text).ok());
                    match manifest.as_ref().and_then(|manifest| manifest["version"].as_str()) {
                        Some(_) if installed.get(place) == locked.get(place) => {}
                        Some(version) => drop(
                            installed
                                .insert(place.clone(), [version.trim_start_matches('v').to_owned()].into()),
                        ),
                        None => drop(installed.remove(place)),
                    }
                }
                (locked, installed)
            }
            Manager::Pnpm => (of_pnpm(&lockfile), of_pnpm(&record()?)),
            Manager::Yarn => (of_yarn(&lockfile), of_yarn(&record()?)),
            Manager::ClassicYarn => {
                let record: Value = serde_json::from_str(&record()?).ok()?;
                let urls = record["lockfileEntries"].as_object()?.values().filter_map(Value::as_str);
                let locked = lockfile.lines().filter_map(|line| line.trim().strip_prefix("resolved "));
                (of_urls(locked), of_urls(urls))
            }
            Manager::Bun => return None,
        };
        Some(differences(&locked, &installed))
    }
}

fn differences(locked: &Versions, installed: &Versions) -> Vec<(String, bool)> {
    let fault = |(place, versions): (&String, &BTreeSet<String>)| {
        let name = place.rsplit("node_modules/").next()?;
        let Some(wanted) = locked.get(place) else {
            return Some((format!("no longer has {name}, which is still installed"), true));
        };
        let odd = versions.difference(wanted).next()?;
        let wanted = wanted.difference(versions).next().or(wanted.first())?;
        Some((format!("has {name} {wanted}, but {odd} is installed"), false))
    };
    installed.iter().filter_map(fault).collect()
}

fn versions<'t>(pairs: impl Iterator<Item = (&'t str, &'t str)>) -> Versions {
    let mut versions = Versions::new();
    for (name, version) in
        pairs.filter(|(_, version)| version.starts_with(|first: char| first.is_ascii_digit()))
    {
        versions.entry(name.to_owned()).or_default().insert(version.to_owned());
    }
    versions
}

/// The versions in npm's lockfile or record, keyed by location, such as `node_modules/a/node_modules/b`.
fn of_npm(text: &str) -> Option<Versions> {
    let lockfile: Value = serde_json::from_str(text).ok()?;
    let packages =
        lockfile["packages"].as_object()?.iter().filter(|(place, _)| place.contains("node_modules/"));
    Some(versions(
        packages.filter_map(|(place, package)| Some((place.as_str(), package["version"].as_str()?))),
    ))
}

/// The versions in pnpm's keys, such as `'@a/b@1.0.0(c@2.0.0)':`. This reads lines, since a YAML parser would
/// take most of a run's time.
fn of_pnpm(text: &str) -> Versions {
    let keys = text.lines().filter_map(|line| line.strip_prefix("  ")).filter(|key| !key.starts_with(' '));
    versions(keys.filter_map(|key| {
        key.trim_start_matches(['\'', '/']).split(['(', '\'', ':']).next()?.rsplit_once('@')
    }))
}

/// The versions in a Yarn lockfile's `resolution: "a@npm:1.0.0"`, or in the record's keys, which look the
/// same.
fn of_yarn(text: &str) -> Versions {
    let is_record = !text.contains("resolution: ");
    let locators = text
        .lines()
        .filter_map(|line| if is_record { Some(line) } else { line.strip_prefix("  resolution: ") });
    versions(
        locators
            .filter_map(|locator| {
                let (name, version) = locator.strip_prefix('"')?.split_once("@npm:")?;
                // A package with peers is installed under a virtual name.
                Some((name, version.split(['"', ':']).next()?)).filter(|_| !name.contains(':'))
            })
            .chain(text.lines().filter(|_| is_record).filter_map(|line| {
                let (name, rest) = line.strip_prefix('"')?.split_once("@virtual:")?;
                Some((name, rest.split_once("#npm:")?.1.split(['"', ':']).next()?))
            })),
    )
}

/// The versions in URLs that end in `/name/-/name-1.0.0.tgz`. A package's scope is left out.
fn of_urls<'t>(urls: impl Iterator<Item = &'t str>) -> Versions {
    versions(urls.filter_map(|url| {
        let (package, file) = url.split_once("/-/")?;
        let name = path::name(package).rsplit("%2f").next()?;
        Some((name, path::name(file.split_once(".tgz")?.0).strip_prefix(name)?.strip_prefix('-')?))
    }))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn reads_the_versions_in_each_format() {
        let expected = |name| versions([(name, "1.2.0")].into_iter());
        for pnpm in [
            "packages:\r\n  '@a/b@1.2.0':\r\n    x: y@1\r\n",
            "  /@a/b@1.2.0(c@2.0.0):\n",
            "  '@a/b@1.2.0': {}\n  .:\n",
        ] {
            assert_eq!(of_pnpm(pnpm), expected("@a/b"), "{pnpm}");
        }
        for yarn in [
            "\"@a/b@npm:^1.0.0\":\n  resolution: \"@a/b@npm:1.2.0\"\n",
            "\"@a/b@npm:1.2.0\":\n  locations:\n\"own@workspace:.\":\n",
            "\"@a/b@virtual:00ff#npm:1.2.0\":\n",
        ] {
            assert_eq!(of_yarn(yarn), expected("@a/b"), "{yarn}");
        }
        assert_eq!(
            of_urls(["\"https://example.test/@a/b-c/-/b-c-1.2.0.tgz#00\""].into_iter()),
            expected("b-c")
        );
    }

    #[test]
    fn what_is_only_locked_is_no_difference() {
        let locked = versions([("a", "1"), ("a", "2"), ("b", "1"), ("c", "2")].into_iter());
        let installed = versions([("a", "1"), ("c", "1"), ("d", "1")].into_iter());
        let found: Vec<_> =
            differences(&locked, &installed).into_iter().map(|(problem, _)| problem).collect();
        assert_eq!(found, ["has c 2, but 1 is installed", "no longer has d, which is still installed"]);
    }
}
