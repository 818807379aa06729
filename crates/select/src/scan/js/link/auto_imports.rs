//! What Nuxt and its like import for a file, going by the names of components and composables.

use base::path;

use super::{Folder, Linker};
use crate::conventions::{self, Language};
use crate::scan::js::syntax::Facts;
use crate::scan::{FileId, Links, Via};

const FOLDERS: &[&str] = &["components", "composables", "stores"];

impl Linker<'_> {
    /// A name holds that of its file, as `<BaseButton>` does for `base/Button.vue` and `useCartStore` for `cart.ts`.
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

/// Equal for `base-button` and `BaseButton`.
fn squashed(name: &str) -> String {
    name.replace(['-', '_'], "").to_lowercase()
}
