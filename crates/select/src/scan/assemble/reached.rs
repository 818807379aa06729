//! Works out which files the tests reach by the links that were seen, and which of those are fully accounted
//! for. The doubts are about the rest. Start at [`Reached::of`].

use std::sync::LazyLock;

use base::path;
use regex::Regex;

use super::Assembly;
use super::unnamed::MIGRATION_FOLDERS;
use crate::graph::{Kind, Link, NodeId, RelationId};
use crate::scan::{FileId, Via, is_scanned, is_schema};

/// Frameworks find the data in these folders by a name that they work out themselves.
const CONVENTIONAL_FOLDERS: &[&str] = &[
    "templates",
    "template",
    "jinja2",
    "views",
    "layouts",
    "partials",
    "locale",
    "locales",
    "i18n",
    "lang",
    "translations",
    "static",
    "public",
    "config",
];

/// Runtimes and libraries load a file whose name starts in one of these ways.
const CONVENTIONAL_NAMES: &[&str] = &[".env", "import_map.", "import-map.", "importmap."];

/// A top-level statement of a helper that has an effect on tests which do not import it.
static GLOBAL_EFFECT: LazyLock<Regex> = LazyLock::new(|| {
    let source =
        r"(?m-u)^(?:(?:before|after)(?:Each)?\(|global(?:This)?\.|process\.env\.|chai\.(?:use|should)\()";
    Regex::new(source).expect("the pattern is valid")
});

/// Two answers for each node of the graph.
pub struct Reached {
    /// Whether a test depends on the node. Guesses by name do not count.
    pub by_any_link: Vec<bool>,
    /// Whether those links can be taken for all of its uses. That is not so where a test merely looks at a
    /// file, such as a template, which other tests may still use by convention.
    pub is_claimed: Vec<bool>,
}

impl Reached {
    /// Follows the links that the graph has so far, starting from every test.
    pub fn of(assembly: &mut Assembly) -> Self {
        let guesses = [Via::SameName, Via::Tool, Via::Schema, Via::Served].map(|via| assembly.via(via));
        let namings =
            [Via::Import, Via::ModuleName, Via::Path, Via::Pattern].map(|via| (assembly.via(via), via));
        let mut links: Vec<_> =
            assembly.graph.links().iter().filter(|link| !guesses.contains(&link.relation)).copied().collect();
        // Most are in order already, which a stable sort is quick to see.
        links.sort_by_key(|link| link.from);
        let search = Search { assembly, links };
        Self { by_any_link: search.run(&[]), is_claimed: search.run(&namings) }
    }
}

struct Search<'s, 'a> {
    assembly: &'s Assembly<'a>,
    /// The links to follow, sorted by their user.
    links: Vec<Link>,
}

impl Search<'_, '_> {
    fn links_from(&self, node: NodeId) -> impl Iterator<Item = &Link> {
        let start = self.links.partition_point(|link| link.from < node);
        self.links[start..].iter().take_while(move |link| link.from == node)
    }

    /// Marks what the tests reach. `namings` are the relations that do not count for a conventional file, unless
    /// the product has them.
    fn run(&self, namings: &[(RelationId, Via)]) -> Vec<bool> {
        let (assembly, count) = (self.assembly, self.assembly.graph.nodes().len());
        let is_file = |node: NodeId| assembly.sources.files().contains(&node);
        let (mut is_marked, mut is_visited, mut is_opened) =
            (vec![false; count], vec![false; count], vec![false; count]);
        let mut pending = assembly.files_in("", |file| assembly.is_test(file));
        for &test in &pending {
            is_marked[test as usize] = true;
        }
        while let Some(node) = pending.pop() {
            if std::mem::replace(&mut is_visited[node as usize], true) {
                continue;
            }
            let is_for_tests = !namings.is_empty() && is_file(node) && !assembly.is_product(node);
            // An example is the product as far as its own templates go.
            let is_standalone = is_for_tests && assembly.kinds[node as usize] == Kind::Source;
            for link in self.links_from(node) {
                let via =
                    namings.iter().find(|(id, _)| is_for_tests && *id == link.relation).map(|&(_, via)| via);
                let mut reach = |target: NodeId| {
                    if is_marked[target as usize] {
                        return;
                    }
                    let is_its_own =
                        || is_standalone && assembly.top_folder(target) == assembly.top_folder(node);
                    let is_shared =
                        via.is_some_and(|via| !is_its_own() && self.may_have_other_users(target, via));
                    is_marked[target as usize] |= !is_shared;
                    // What a pattern sweeps up is rarely run, so its imports prove nothing either.
                    if !(is_visited[target as usize] || (is_shared && via == Some(Via::Pattern))) {
                        pending.push(target);
                    }
                };
                if via.is_none() || is_file(link.to) {
                    reach(link.to);
                } else if is_standalone || !std::mem::replace(&mut is_opened[link.to as usize], true) {
                    self.links_from(link.to).for_each(|member| reach(member.to));
                }
            }
        }
        is_marked
    }

    /// Whether `file`, which a test names in the way of `via`, may also be used without being named.
    fn may_have_other_users(&self, file: FileId, via: Via) -> bool {
        let (assembly, path) = (self.assembly, self.assembly.path(file));
        if assembly.kinds[file as usize] != Kind::Source {
            return assembly.links[file as usize].is_preloaded
                && assembly.sources.read_source(file).is_some_and(|text| GLOBAL_EFFECT.is_match(&text));
        }
        let inside = path::beneath(path, assembly.sources.package_of(path)).unwrap_or(path);
        if path::is_in(inside, MIGRATION_FOLDERS) {
            true
        } else if let Some(language) = assembly.language(file) {
            let may_be_loaded = is_scanned(language) || path::is_in(inside, CONVENTIONAL_FOLDERS);
            may_be_loaded && matches!(via, Via::Path | Via::Pattern)
        } else {
            path::is_in(inside, CONVENTIONAL_FOLDERS)
                || CONVENTIONAL_NAMES.iter().any(|start| path::name(path).starts_with(start))
                || is_schema(path)
                || (via == Via::Pattern && assembly.is_among_code(file))
        }
    }
}
