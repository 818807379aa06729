//! Adds doubts for files that nothing accounts for, but that runners and libraries may find by convention: data,
//! migrations, preloaded helpers and other test support files.

use std::collections::{BTreeMap, BTreeSet};

use base::path;
use foldhash::HashMap;

use super::Assembly;
use super::remedies::{MIGRATION, SHARED_DATA, UNNAMED_DATA, UNNAMED_SUPPORT};
use super::side_folders::SideFolders;
use crate::conventions::{self, Language};
use crate::graph::{Kind, Reads, Relation, Strength};
use crate::scan::{self, FileId};

/// Tests in these folders have their own runner, which loads nothing for tests elsewhere.
const BROWSER_TEST_FOLDERS: &[&str] = &["e2e", "cypress", "playwright"];
/// Tools such as Knex, Sequelize and Alembic run every file in these folders.
pub const MIGRATION_FOLDERS: &[&str] = &["migrations", "seeds", "seeders", "alembic"];

/// Why a file may be used although nothing names it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
enum Use {
    Data,
    SharedData,
    Migration,
    Preloaded,
    Support,
}

impl Use {
    /// The imports of support and migrations are not followed: they would tie every test to the whole product.
    fn relation(self) -> Relation<'static> {
        let (text, strength) = match self {
            Self::Data => (UNNAMED_DATA, Strength::Doubt),
            Self::SharedData => (SHARED_DATA, Strength::Doubt),
            Self::Migration => (MIGRATION, Strength::ContentOnly),
            Self::Preloaded => ("the runner loads a helper for every test in its package", Strength::Doubt),
            Self::Support => (UNNAMED_SUPPORT, Strength::ContentOnly),
        };
        Relation::new(text, strength, Reads::Text)
    }
}

/// Links each of the `unclaimed` files from the tests or code in its package that may use it.
pub fn add<'a>(
    assembly: &mut Assembly<'a>,
    unclaimed: &[FileId],
    is_reached: &[bool],
    sides: &SideFolders<'a>,
) {
    let sources = assembly.sources;
    let tests = sources.files().filter(|&file| assembly.is_test(file));
    let tested: BTreeSet<_> = tests.filter_map(|test| assembly.language(test)).collect();
    let mut owners: HashMap<&str, &str> = HashMap::default();
    let mut unnamed: BTreeMap<(&str, Use), Vec<FileId>> = BTreeMap::new();
    for &file in unclaimed {
        let Some(usage) = use_of(assembly, file, &tested) else { continue };
        let usage = if usage == Use::Data && is_reached[file as usize] { Use::SharedData } else { usage };
        let package = sources.package_of(sources.path(file));
        let owner = *owners.entry(package).or_insert_with(|| owner_of(assembly, package));
        let suite = path::ancestors(sources.path(file))
            .take_while(|&folder| usage == Use::Support && folder != owner)
            .find(|folder| BROWSER_TEST_FOLDERS.contains(&path::name(folder)));
        let side = sides.of(file).filter(|side| side.len() > owner.len());
        unnamed.entry((suite.or(side).unwrap_or(owner), usage)).or_default().push(file);
    }

    for ((folder, usage), files) in unnamed {
        let group = assembly.group(&format!("unnamed {usage:?} in {folder}"), []);
        let relation = assembly.graph.intern(usage.relation());
        for file in files {
            assembly.link(group, file, relation, 0);
        }
        let is_for_any_code = matches!(usage, Use::Data | Use::SharedData | Use::Migration);
        let may_use = |file: FileId| {
            assembly.is_test(file)
                || (is_for_any_code && is_reached[file as usize] && assembly.language(file).is_some())
        };
        for file in assembly.files_in(folder, may_use) {
            assembly.link(file, group, assembly.contains, 0);
        }
    }
}

/// Returns how `file` may be used without being named, if at all. `tested` are the languages that have tests.
fn use_of(assembly: &Assembly, file: FileId, tested: &BTreeSet<Language>) -> Option<Use> {
    let path = assembly.path(file);
    // Such as the C behind a Python module, or a script that a Python web application serves.
    let is_foreign =
        |language| !tested.contains(&language) && (!scan::is_scanned(language) || path.contains("static/"));
    if assembly.language(file).is_none_or(is_foreign) {
        Some(Use::Data)
    } else if assembly.links[file as usize].is_preloaded {
        Some(Use::Preloaded)
    } else if assembly.kinds[file as usize] == Kind::Support
        || conventions::governs(path::name(path)).is_some()
    {
        Some(Use::Support)
    } else {
        path::is_in(path, MIGRATION_FOLDERS).then_some(Use::Migration)
    }
}

/// Returns the package that owns the files of `package`. A manifest without tests beneath it is skipped in
/// favor of the package above if it is among fixtures or has no code.
fn owner_of<'a>(assembly: &Assembly<'a>, mut package: &'a str) -> &'a str {
    let sources = assembly.sources;
    while !package.is_empty() {
        let inside = format!("{package}/file");
        let is_fixture = conventions::is_in_test_folder(&inside) || conventions::is_support_name(&inside);
        if sources
            .beneath(package)
            .any(|file| assembly.is_test(file) || (!is_fixture && assembly.language(file).is_some()))
        {
            break;
        }
        package = sources.package_of(package);
    }
    package
}
