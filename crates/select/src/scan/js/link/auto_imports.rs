//! Guesses the imports that Nuxt and similar tools add to a file, from the names of the components and
//! composables that it uses.

use base::path;

use super::{Folder, Linker};
use crate::conventions::{self, Language};
use crate::scan::js::syntax::Facts;
use crate::scan::{FileId, Links, Via};

const FOLDERS: &[&str] = &["components", "composables", "stores"];

impl Linker<'_> {
    /// Links to each file whose name is part of a name in use, such as `base/Button.vue` for `<BaseButton>`
    /// and `cart.ts` for `useCartStore`.
    pub(super) fn link_auto_imports(&self, folder: &Folder, facts: &Facts, links: &mut Links) {
        let used: Vec<_> = facts.auto_imports.iter().map(squashed).collect();
        if used.is_empty() {
            return;
        }
        let is_used = |&file: &FileId| {
            let path = self.sources.path(file);
            let is_offered = path::is_in(path, FOLDERS)
                && Language::of(path) == Some(Language::JavaScript)
                && !conventions::is_test_name(path);
            is_offered && {
                // Without a suffix such as `.client`.
                let name = squashed(path::module_name(path).split('.').next().unwrap_or_default());
                used.iter().any(|used| used.contains(&name))
            }
        };
        links.to_all(self.sources.beneath(folder.package).filter(is_used), Via::Spelled, 0);
    }
}

/// Normalizes a name, so that `base-button` and `BaseButton` are equal.
fn squashed(name: &str) -> String {
    name.replace(['-', '_'], "").to_lowercase()
}
