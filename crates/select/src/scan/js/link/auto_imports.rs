//! Guesses the imports that Nuxt and similar tools add to a file, by matching the words in it against the
//! components and the exports that those tools offer. Start at `link_auto_imports`.

use std::sync::Arc;

use base::path;
use foldhash::{HashMap, HashSet};

use super::frameworks::values_of;
use super::{Folder, Linker};
use crate::conventions::{self, Language};
use crate::scan::js::data;
use crate::scan::js::runners::Config;
use crate::scan::js::syntax::{self, ANCHOR, CWD, Facts, SCRIPTS, Value};
use crate::scan::{FileId, Links, Via};

/// The tools that import the exports of modules, and the one that only imports components.
const FOR_EXPORTS: [&str; 5] = ["nuxt", "nitropack", "wxt", "unimport", "unplugin-auto-import"];
const FOR_COMPONENTS: &str = "unplugin-vue-components";
const CONFIGS: [&str; 5] = ["nuxt", "nitro", "wxt", "vite", "vitest"];
const DEFAULT_FOLDERS: [&str; 6] = ["components", "composables", "stores", "utils", "hooks", "types"];
/// The keys under which a config names more folders or modules to import from.
const KEYS: &str = "imports dirs components storesDirs globs";
/// The most layers of one application, and the most modules that one index passes on.
const MAX_FOLLOWED: usize = 64;

/// What can be used in one package without an import.
#[derive(Default)]
pub struct Offers {
    /// The folders of the package and of the layers that it extends.
    pub layers: Vec<String>,
    /// Each offered file, with its [squashed] name.
    files: Vec<(FileId, String)>,
    /// The files that export each name.
    exports: HashMap<String, Vec<FileId>>,
}

impl Linker<'_> {
    /// Whether a tool adds imports to the files of the package in `folder`.
    pub(super) fn has_auto_importer(&self, folder: &str) -> bool {
        self.imports_exports(folder) || self.declares(folder, FOR_COMPONENTS)
    }

    fn imports_exports(&self, folder: &str) -> bool {
        FOR_EXPORTS.iter().any(|name| self.declares(folder, name)) || self.config_of("nuxt", folder).is_some()
    }

    fn declares(&self, folder: &str, name: &str) -> bool {
        self.resolver.packages().at(folder).is_some_and(|manifest| manifest.dependency(name).is_some())
    }

    /// Links to each file that exports a word of `file`, and to each whose name is part of a name in use, such as
    /// `base/Button.vue` for `<BaseButton>` and `cart.ts` for `useCartStore`.
    pub(super) fn link_auto_imports(&self, folder: &Folder, file: FileId, facts: &Facts, links: &mut Links) {
        let text = self.sources.read_source(file).unwrap_or_default();
        let (offers, words) = (self.offers(folder.package), words_in(&text));
        let mut used: Vec<_> = facts.auto_imports.iter().map(squashed).collect();
        if words.contains("resolveComponent") {
            used.extend(
                words.iter().filter(|word| word.starts_with(char::is_uppercase)).map(|word| squashed(word)),
            );
        }
        let is_used = |(other, name): &&(FileId, String)| {
            let is_tag =
                || path::extension(self.sources.path(*other)) == "vue" && text.contains(&format!("<{name}"));
            used.iter().any(|used| used.contains(name)) || (words.contains(name.as_str()) && is_tag())
        };
        let mut files: Vec<_> = offers.files.iter().filter(is_used).map(|&(file, _)| file).collect();
        files.extend(words.iter().filter_map(|&word| offers.exports.get(word)).flatten());
        files.sort_unstable();
        files.dedup();
        links.to_all(files, Via::Spelled, 0);
        self.link_nuxt_conventions(folder, file, facts, &words, links);
    }

    /// Returns what is offered to the files of `package`.
    pub(super) fn offers(&self, package: &str) -> Arc<Offers> {
        self.offers.get(package, || {
            let mut offers = Offers { layers: vec![package.to_owned()], ..Offers::default() };
            let mut places: Vec<_> = DEFAULT_FOLDERS.map(String::from).into();
            for at in 0..MAX_FOLLOWED {
                let Some(layer) = offers.layers.get(at).cloned() else { break };
                for file in CONFIGS.iter().filter_map(|tool| self.config_of(tool, &layer)) {
                    let config = Config::read(&self.resolver, file).value;
                    for value in values_of(&config, KEYS) {
                        gather_places(value, &mut places);
                    }
                    for extended in
                        config.get("extends").texts().into_iter().flat_map(|it| self.layers_at(&layer, it))
                    {
                        if !offers.layers.contains(&extended) {
                            offers.layers.push(extended);
                        }
                    }
                }
            }
            let candidates = offers.layers.iter().flat_map(|layer| {
                let is_offered = |&file: &FileId| is_offered(self.sources.path(file), layer, &places);
                self.sources.beneath(layer).filter(is_offered).collect::<Vec<_>>()
            });
            let imports_exports = self.imports_exports(package);
            for file in candidates.collect::<Vec<_>>() {
                self.offer(file, imports_exports, &mut offers);
            }
            offers
        })
    }

    /// Returns the config of `tool` in `folder`, if there is one.
    pub(super) fn config_of(&self, tool: &str, folder: &str) -> Option<FileId> {
        let names = SCRIPTS.map(|end| format!("{tool}.config.{end}"));
        data::first_in(self.sources, folder, names.iter().map(String::as_str))
    }

    /// The folders of the layer that the config in `folder` extends as `name`, a path or a workspace package.
    fn layers_at(&self, folder: &str, name: &str) -> Vec<String> {
        match name.strip_prefix(ANCHOR) {
            Some(rest) => path::join("", rest).into_iter().collect(),
            None if name.starts_with('.') => path::join(folder, name).into_iter().collect(),
            None => self.resolver.packages().locate(folder, name),
        }
    }

    fn offer(&self, file: FileId, with_exports: bool, offers: &mut Offers) {
        let path = self.sources.path(file);
        // Without a suffix such as `.client`.
        let name = path::module_name(path).split('.').next().unwrap_or_default();
        if !path::is_in(path, &["utils", "hooks", "types"]) || path::is_in(path, &["components"]) {
            offers.files.push((file, squashed(name)));
        }
        if !with_exports || !SCRIPTS.contains(&path::extension(path)) {
            return;
        }
        let (mut names, mut modules) = (Vec::new(), vec![file]);
        for at in 0..MAX_FOLLOWED {
            let Some(&module) = modules.get(at) else { break };
            let path = self.sources.path(module);
            let exported = self.sources.text(module).and_then(|text| syntax::exported(path, &text));
            let syntax::Exported { names: more, passed_on } = exported.unwrap_or_default();
            names.extend(more);
            modules.extend(passed_on.iter().filter_map(|specifier| self.file_of(path, specifier)));
        }
        for exported in names {
            // A default export goes by the file's name.
            let name = if exported == "default" { camel_case(name) } else { exported };
            offers.exports.entry(name).or_default().push(file);
        }
    }
}

/// Whether the file at `path` is code in one of `places`, each the end of a folder's or a module's path.
fn is_offered(path: &str, layer: &str, places: &[String]) -> bool {
    let inside = path::beneath(path, layer).unwrap_or(path);
    let is_place = |way: &str| {
        let fits = |place| {
            way.strip_suffix(place).is_some_and(|start: &str| start.is_empty() || start.ends_with('/'))
        };
        places.iter().map(String::as_str).any(fits)
    };
    let module = inside.rsplit_once('.').map_or(inside, |(module, _)| module);
    Language::of(path) == Some(Language::JavaScript)
        && !conventions::is_test_name(path)
        && !conventions::is_in_test_folder(inside)
        && [inside, module].into_iter().chain(path::ancestors(inside)).any(is_place)
}

/// Adds the last fixed segment of each path in `value`. Keys count too, as in `{ '~/lib/money': ['toCents'] }`.
fn gather_places(value: &Value, places: &mut Vec<String>) {
    let keys = value.entries().map(|(key, _)| key).filter(|key| key.contains('/'));
    for text in value.texts().into_iter().chain(keys) {
        let is_fixed = |segment: &&str| {
            segment.contains(char::is_alphanumeric) && !segment.contains(['*', '{', ANCHOR, CWD])
        };
        places.extend(text.rsplit('/').find(is_fixed).map(String::from));
    }
    value.entries().for_each(|(_, inner)| gather_places(inner, places));
}

/// The words in `text` that may be free variables, which the name of a property is not.
fn words_in(text: &str) -> HashSet<&str> {
    let is_in_word = |letter: char| letter.is_alphanumeric() || matches!(letter, '_' | '$');
    let runs = text.split(|letter| letter != '.' && !is_in_word(letter));
    runs.flat_map(|run| run.split("...")).filter_map(|run| run.split('.').next()).collect()
}

/// Normalizes a name, so that `base-button` and `BaseButton` are equal.
fn squashed(name: &str) -> String {
    name.replace(['-', '_'], "").to_lowercase()
}

fn camel_case(name: &str) -> String {
    let mut words = name.split(['-', '_']);
    let first = words.next().unwrap_or_default().to_owned();
    words.fold(first, |mut joined, word| {
        let mut letters = word.chars();
        joined.extend(letters.next().into_iter().flat_map(char::to_uppercase).chain(letters));
        joined
    })
}
