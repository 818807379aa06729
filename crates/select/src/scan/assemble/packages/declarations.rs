//! [`Declarations`] indexes what the project's manifests ask for, and finds the declared package that a name
//! in the code refers to.

use base::path;
use foldhash::HashMap;

use crate::conventions::Language;
use crate::scan::packages::{Audience, Format, Role, names};
use crate::scan::{Links, Sources};

/// A folder with a manifest, and that manifest's language.
pub type Home<'a> = (&'a str, Language);

/// A declared package.
#[derive(Clone, Copy)]
pub struct Package<'a> {
    pub home: Home<'a>,
    pub name: &'a str,
    pub role: Role,
}

impl Package<'_> {
    /// Whether this may be a plugin of `tool`, as `eslint-plugin-a` and `@a/eslint-config` are of `eslint`.
    pub fn is_named_after(&self, tool: &str) -> bool {
        self.name != tool && self.name.contains(tool)
    }
}

/// What the manifests of one [`Home`] say.
#[derive(Default)]
struct Manifest<'a> {
    /// Sorted by name.
    packages: Vec<Package<'a>>,
    /// The indices in `packages` for each name that code may import.
    by_import: HashMap<String, Vec<usize>>,
    words: Vec<(&'a str, Audience)>,
}

/// The declarations of every manifest that can be read.
pub struct Declarations<'a>(indexmap::IndexMap<Home<'a>, Manifest<'a>, foldhash::fast::RandomState>);

impl<'a> Declarations<'a> {
    pub fn new(sources: &Sources<'a>, links: &'a [Links]) -> Self {
        let mut all = Self(indexmap::IndexMap::default());
        for (path, links) in sources.files().map(|file| sources.path(file)).zip(links) {
            let Some(declared) = &links.declared else { continue };
            let Some(format) = Format::of(path) else { continue };
            let home = (path::parent(path), format.language);
            let manifest = all.0.entry(home).or_default();
            manifest.packages.extend(declared.packages.iter().map(|(name, role)| Package {
                home,
                name,
                role: *role,
            }));
            manifest.words.extend(declared.words.iter().map(|(word, audience)| (&**word, *audience)));
        }
        for (&(_, language), manifest) in &mut all.0 {
            // A package that is declared twice keeps the role that affects more tests.
            manifest.packages.sort_unstable_by_key(|package| (package.name, package.role));
            manifest.packages.dedup_by_key(|package| package.name);
            for (at, package) in manifest.packages.iter().enumerate() {
                for name in names::imported_as(language, package.name) {
                    manifest.by_import.entry(name).or_default().push(at);
                }
            }
        }
        all
    }

    /// Every home.
    pub fn homes(&self) -> impl Iterator<Item = Home<'a>> {
        self.0.keys().copied()
    }

    /// The homes in and above the folder of `home`, nearest first.
    pub fn around(&self, (folder, language): Home<'a>) -> impl Iterator<Item = Home<'a>> {
        let folders = std::iter::once(folder).chain(path::ancestors(folder));
        folders.map(move |folder| (folder, language)).filter(|home| self.0.contains_key(home))
    }

    /// The packages that `home` itself declares.
    pub fn packages(&self, home: Home<'a>) -> &[Package<'a>] {
        &self.0[&home].packages
    }

    /// The words in the scripts and settings of `home`.
    pub fn words(&self, home: Home<'a>) -> &[(&'a str, Audience)] {
        &self.0[&home].words
    }

    /// The packages that the code of `home` may get by importing `name`, from the nearest manifest that has any.
    pub fn imported(&self, home: Home<'a>, name: &str) -> Vec<Package<'a>> {
        // A Go module's path is the start of its packages' paths.
        let modules = path::ancestors(name).take_while(|_| home.1 == Language::Go);
        let names: Vec<_> = std::iter::once(name).chain(modules).collect();
        let in_manifest = |home| {
            let manifest = &self.0[&home];
            let found = names.iter().filter_map(|&name| manifest.by_import.get(name)).flatten();
            Some(found.map(|&at| manifest.packages[at]).collect::<Vec<_>>()).filter(|found| !found.is_empty())
        };
        self.around(home).find_map(in_manifest).unwrap_or_default()
    }

    /// The packages that `word` may name in a script of `home`. A command often lacks its package's scope.
    pub fn named(&self, home: Home<'a>, word: &str) -> Vec<Package<'a>> {
        let all = self.around(home).flat_map(|home| self.packages(home));
        let scoped = all.filter(|it| it.name.starts_with('@') && path::name(it.name) == word).copied();
        self.imported(home, word).into_iter().chain(scoped).collect()
    }
}
