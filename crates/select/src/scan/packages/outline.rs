//! An [`Outline`] is a manifest or lockfile reduced to hashes: one for each key, and one for each package
//! together with all that it needs. Comparing two outlines shows which parts of the file changed.

use std::collections::VecDeque;
use std::hash::Hash;
use std::ops::Range;

use base::path;
use foldhash::HashSet;
use serde::{Deserialize, Serialize};

use super::{Audience, Declared, Role};
use crate::graph::{Closures, digest};

/// The parts of one manifest or lockfile.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Outline {
    /// What the file asks for, which is nothing in a lockfile.
    pub declared: Declared,
    keys: Vec<Key>,
    /// A lockfile has thousands of packages, so their names share one string and their needs one list.
    packages: Vec<Package>,
    names: String,
    /// Each is a package and one that it needs, sorted.
    needs: Vec<(usize, usize)>,
    /// Sorted by name.
    roots: Vec<Root>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
struct Key {
    name: String,
    audience: Audience,
    hash: u128,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
struct Package {
    /// Where its name is in `names`.
    name: Range<usize>,
    /// True for one of the project's own packages, whose code is scanned.
    is_local: bool,
    /// A hash of the package's own version and source.
    #[serde(with = "postcard::fixint::le")]
    own: u128,
    /// A hash of the package and all that it needs, directly or not.
    #[serde(with = "postcard::fixint::le")]
    closure: u128,
}

/// A name by which the project's code gets a package. Texts are only compared, so their hashes stand for them.
#[derive(Clone, Debug, Serialize, Deserialize)]
struct Root {
    #[serde(with = "postcard::fixint::le")]
    name: u64,
    /// The folder whose code gets it, relative to the file's. `None` if the format does not say.
    folder: Option<u64>,
    /// Who asks for the package, where that alone tells two versions of it apart.
    asker: u64,
    package: usize,
}

/// For the readers.
impl Outline {
    pub(super) fn add_key(&mut self, name: &str, audience: Audience, value: impl Hash) {
        self.keys.push(Key { name: name.into(), audience, hash: digest(&(name, value)) });
    }

    /// Adds a package with whatever identifies its content, and returns its index.
    pub(super) fn add_package(&mut self, name: &str, identity: impl Hash) -> usize {
        let own = digest(&(name, identity));
        let start = self.names.len();
        self.names.push_str(name);
        self.packages.push(Package { name: start..self.names.len(), is_local: false, own, closure: 0 });
        self.packages.len() - 1
    }

    /// Adds one of the project's own packages. Only its `place` counts, and not its version.
    pub(super) fn add_local(&mut self, name: &str, place: &str) -> usize {
        let package = self.add_package(name, place);
        self.packages[package].is_local = true;
        package
    }

    pub(super) fn add_need(&mut self, package: usize, needed: usize) {
        self.needs.push((package, needed));
    }

    pub(super) fn add_root(&mut self, folder: Option<&str>, name: &str, asker: &str, package: usize) {
        self.roots.push(Root { name: short(name), folder: folder.map(short), asker: short(asker), package });
    }

    /// Adds a manifest's dependency, with what is asked of it.
    pub(super) fn declare(&mut self, name: &str, role: Role, requirement: impl Hash) {
        self.describe(name, requirement);
        self.declared.packages.push((name.into(), role));
    }

    /// Adds what a manifest says of the package `name` without asking for it, such as a tool's settings.
    pub(super) fn describe(&mut self, name: &str, value: impl Hash) {
        let package = self.add_package(name, value);
        self.add_root(None, name, "", package);
    }

    /// Computes what the queries need, once everything has been added.
    pub(super) fn finished(mut self) -> Self {
        self.needs.sort_unstable();
        self.needs.dedup();
        // Many packages ask for `@types/node`, which holds no code. It would tie each of them to its updates.
        let is_types: Vec<_> =
            self.packages.iter().map(|it| self.name_of(it).starts_with("@types/")).collect();
        let mut users = vec![Vec::new(); self.packages.len()];
        for &(user, needed) in self.needs.iter().filter(|(_, needed)| !is_types[*needed]) {
            users[needed].push(user);
        }
        let own: Vec<_> = self.packages.iter().map(|package| package.own).collect();
        let closures = Closures::of_users(users).hashes(&own, None);
        for ((package, hash), is_types) in self.packages.iter_mut().zip(closures).zip(is_types) {
            package.closure = hash;
            if is_types {
                self.keys.push(Key {
                    name: self.names[package.name.clone()].into(),
                    audience: Audience::Types,
                    hash,
                });
            }
        }
        self.roots.sort_unstable_by_key(|root| root.name);
        self
    }
}

impl Outline {
    /// One hash of all the keys that matter to `audience`.
    pub fn hash_of_keys(&self, audience: Audience) -> u128 {
        sum(self.keys.iter().filter(|key| key.audience == audience).map(|key| key.hash))
    }

    /// The hash of the key `name` for code that reads it, or 0 if the file has no such key.
    pub fn hash_of_key(&self, name: &str) -> u128 {
        sum(self
            .keys
            .iter()
            .filter(|key| key.audience == Audience::Readers && key.name == name)
            .map(|key| key.hash))
    }

    /// The names of the keys for `audience` that differ in `other`, sorted.
    pub fn keys_unlike<'o>(&'o self, other: &'o Self, audience: Audience) -> Vec<&'o str> {
        let only_in = |a: &'o Self, b: &'o Self| {
            a.keys.iter().filter(move |key| key.audience == audience && !b.keys.contains(key))
        };
        let mut names: Vec<_> =
            only_in(self, other).chain(only_in(other, self)).map(|key| &*key.name).collect();
        names.sort_unstable();
        names.dedup();
        names
    }

    /// A hash of what code in `folder` gets for the package `name`, with all that it needs. It is 0 if the
    /// file does not list that package.
    pub fn hash_of_package(&self, folder: &str, name: &str) -> u128 {
        let found = self.find(folder, name).into_iter();
        sum(found.map(|(package, asker)| digest(&(asker, self.packages[package].closure))))
    }

    /// The packages that code in `folder` may get for `name`, each with its asker.
    fn find(&self, folder: &str, name: &str) -> Vec<(usize, u64)> {
        let wanted = short(name);
        let start = self.roots.partition_point(|root| root.name < wanted);
        let roots = self.roots[start..].iter().take_while(|root| root.name == wanted);
        let folders =
            std::iter::once(folder).chain(path::ancestors(folder)).map(|folder| Some(short(folder)));
        for folder in folders.chain([None]) {
            let here = roots.clone().filter(|root| root.folder == folder);
            let found: Vec<_> = here.map(|root| (root.package, root.asker)).collect();
            if !found.is_empty() {
                return found;
            }
        }
        // Package managers hoist what other packages need, so code can import any version of it.
        let named = self.packages.iter().zip(0..).filter(|(it, _)| self.name_of(it) == name);
        named.map(|(_, at)| (at, 0)).collect()
    }

    fn name_of(&self, package: &Package) -> &str {
        &self.names[package.name.clone()]
    }

    /// The packages that `wanted` leads to, nearest first. Each of those is a folder and a name.
    fn reached<'w>(&self, wanted: impl IntoIterator<Item = (&'w str, &'w str)>) -> Vec<usize> {
        let found = wanted.into_iter().flat_map(|(folder, name)| self.find(folder, name));
        let mut pending: VecDeque<_> = found.map(|(package, _)| package).collect();
        let (mut is_seen, mut reached) = (vec![false; self.packages.len()], Vec::new());
        while let Some(package) = pending.pop_front() {
            if !std::mem::replace(&mut is_seen[package], true) {
                reached.push(package);
                let needs = &self.needs[self.needs.partition_point(|&(user, _)| user < package)..];
                pending.extend(
                    needs.iter().take_while(|&&(user, _)| user == package).map(|&(_, needed)| needed),
                );
            }
        }
        reached
    }

    /// The name of the nearest package behind `name` that it did not lead to in `before`.
    pub fn first_new_behind(&self, before: &Self, folder: &str, name: &str) -> Option<&str> {
        let old: HashSet<_> =
            before.reached([(folder, name)]).into_iter().map(|at| before.packages[at].own).collect();
        let mut packages = self.reached([(folder, name)]).into_iter().map(|at| &self.packages[at]);
        packages.find(|package| !old.contains(&package.own)).map(|package| self.name_of(package))
    }

    /// The name and hash of each outside package that none of the `wanted` leads to. Something asks for it in
    /// a way that was not understood.
    pub fn strays<'w>(&self, wanted: impl IntoIterator<Item = (&'w str, &'w str)>) -> Vec<(&str, u128)> {
        let reached: HashSet<_> = self.reached(wanted).into_iter().collect();
        let others = self.packages.iter().zip(0..).filter(|(it, at)| !it.is_local && !reached.contains(at));
        others.map(|(package, _)| (self.name_of(package), package.own)).collect()
    }

    /// The own hash of every package, as [`Self::strays`] gives it.
    pub fn package_hashes(&self) -> HashSet<u128> {
        self.packages.iter().map(|package| package.own).collect()
    }
}

fn short(text: &str) -> u64 {
    xxhash_rust::xxh3::xxh3_64(text.as_bytes())
}

/// Combines hashes so that their order does not matter.
fn sum(hashes: impl Iterator<Item = u128>) -> u128 {
    hashes.fold(0, u128::wrapping_add)
}
