//! Finds the schemas that absent code may be generated from, which need not be in that code's package. Start at
//! [`Schemas::behind`].

use base::path;
use foldhash::HashMap;

use crate::conventions;
use crate::scan::{FileId, Sources, is_schema, mentions_generating};

/// Words in the names of the files that tell a generator what to read and where to write.
const RECIPE_WORDS: &[&str] = &[
    "codegen",
    "buf.",
    "orval",
    "openapi-ts",
    "openapitools",
    "kubb",
    "graphql.config",
    "graphqlrc",
    "relay.config",
    "prisma.config",
    "Makefile",
    "justfile",
    "Taskfile",
    "project.json",
];

/// The project's schemas, and the text of the recipes that have been read.
pub struct Schemas<'a> {
    sources: &'a Sources<'a>,
    all: Option<Vec<FileId>>,
    recipes: HashMap<String, String>,
}

impl<'a> Schemas<'a> {
    /// Creates the lookup without reading any file.
    pub fn new(sources: &'a Sources<'a>) -> Self {
        Self { sources, all: None, recipes: HashMap::default() }
    }

    /// Returns the schemas that the code called `name`, which is missing from `package`, may come from.
    pub fn behind(&mut self, package: &str, name: &str) -> Vec<FileId> {
        let sources = self.sources;
        let find_all = || sources.files().filter(|&file| is_schema(sources.path(file))).collect();
        let (mut own, mut others): (Vec<FileId>, Vec<FileId>) = self
            .all
            .get_or_insert_with(find_all)
            .iter()
            .partition(|&&file| sources.beneath(package).contains(&file));
        others.retain(|&file| !conventions::is_in_test_folder(sources.path(file)));
        let (related, unrelated): (Vec<_>, Vec<_>) =
            others.into_iter().partition(|&schema| self.is_related(schema, package, name));
        if !mentions_generating(name) {
            return related;
        }
        own.extend(related);
        if own.is_empty() { unrelated } else { own }
    }

    /// Whether the names or the recipes of either side show that `schema` is turned into code in `package`.
    fn is_related(&mut self, schema: FileId, package: &str, name: &str) -> bool {
        let (sources, schema_path) = (self.sources, self.sources.path(schema));
        let home = sources.package_of(schema_path);
        let folders =
            || path::ancestors(schema_path).filter(|folder| !folder.is_empty() && folder.len() >= home.len());
        let mut spellings: Vec<_> = folders().map(|folder| path::relative(package, folder)).collect();
        spellings.push(path::name(schema_path).to_owned());
        let destination = format!("{}/", path::name(package));
        let has_output_there = || {
            path::extension(schema_path) == "prisma"
                && sources.read_source(schema).is_some_and(|text| text.contains(&destination))
        };
        path::name(name).starts_with(&format!("{}_", path::stem(schema_path)))
            || spellings.iter().any(|spelling| self.recipes_in(package).contains(spelling))
            || self.recipes_in(home).contains(&destination)
            || (self.recipes_in("").contains(&destination)
                && self.recipes_in("").contains(path::parent(schema_path)))
            || has_output_there()
    }

    /// The text of the manifests and the generators' configs directly in `folder`.
    fn recipes_in(&mut self, folder: &str) -> &str {
        let sources = self.sources;
        let is_recipe = |&file: &FileId| {
            let name = path::name(sources.path(file));
            conventions::is_manifest(name) || RECIPE_WORDS.iter().any(|word| name.contains(word))
        };
        let read = || {
            sources.children(folder).filter(is_recipe).filter_map(|file| sources.read_source(file)).collect()
        };
        self.recipes.entry(folder.to_owned()).or_insert_with(read)
    }
}
