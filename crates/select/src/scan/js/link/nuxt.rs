//! Links to the files that Nuxt loads because of the folder that they are in: plugins, middleware, layouts, pages
//! and server routes.

use base::path;
use foldhash::HashSet;

use super::{Folder, Linker};
use crate::conventions;
use crate::scan::js::syntax::Facts;
use crate::scan::{FileId, Links, Via, is_among};

/// Where a layer may keep its folders.
const SOURCE_FOLDERS: [&str; 3] = ["", "app", "src"];
/// What runs whenever the application starts, as it does for each test in Nuxt's environment.
const AT_START: &str = "plugins modules middleware app.config.ts app.config.js";
const FOR_A_PAGE: &str = "pages layouts app.vue error.vue";
/// The modules through which a test builds and starts the whole application.
const SERVER_STARTERS: &str = "@nuxt/test-utils @nuxt/test-utils/e2e @nuxt/test-utils/playwright";

impl Linker<'_> {
    /// Adds what Nuxt loads for `file`, which contains `words`.
    pub(super) fn link_nuxt_conventions(
        &self,
        folder: &Folder,
        file: FileId,
        facts: &Facts,
        words: &HashSet<&str>,
        links: &mut Links,
    ) {
        if self.config_of("nuxt", folder.package).is_none() {
            return;
        }
        let has_tag = |tags| facts.auto_imports.iter().any(|tag| is_among(tag, tags));
        let starts_server = facts.imports.iter().any(|import| is_among(&import.specifier, SERVER_STARTERS));
        let is_test = links.is_test.unwrap_or_else(|| conventions::is_test_name(self.sources.path(file)));
        let wanted = [
            (AT_START, is_test),
            (FOR_A_PAGE, starts_server),
            ("server", starts_server),
            ("pages", has_tag("NuxtPage nuxt-page RouterView router-view")),
            ("layouts", has_tag("NuxtLayout nuxt-layout") || (is_test && words.contains("NuxtLayout"))),
        ];
        let offers = self.offers(folder.package);
        for (names, _) in wanted.into_iter().filter(|(_, is_wanted)| *is_wanted) {
            let roots =
                offers.layers.iter().flat_map(|layer| SOURCE_FOLDERS.map(|source| path::join(layer, source)));
            let places = roots
                .flatten()
                .flat_map(|root| names.split(' ').filter_map(move |name| path::join(&root, name)));
            let files =
                places.flat_map(|place| self.sources.beneath(&place).chain(self.sources.find(&place)));
            let is_product = |&other: &FileId| {
                let path = self.sources.path(other);
                !conventions::is_test_name(path) && !conventions::is_inert(path)
            };
            links.to_all(files.filter(is_product), Via::Package, 0);
        }
    }
}
