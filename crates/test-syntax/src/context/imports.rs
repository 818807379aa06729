//! Resolves an import to project files, so that helpers in other files can be judged.
//!
//! The dependency scan's own resolvers find the files. Start at `Files::imported`.

use base::path;
use select::scan::WrittenImport;

use super::Origin;
use super::files::Files;
use crate::syntax::{File, Import, Lookup};

impl Files<'_> {
    /// The files that `import`, written in `from`, refers to. Empty if it is third-party or unresolved.
    pub fn imported(&self, from: &File, import: &Import) -> Vec<Origin<'_>> {
        let files = self.file_scanner.resolve(WrittenImport {
            path: &from.path,
            text: from.root().text(),
            module: &import.module,
            member: import.member.as_deref(),
        });
        if files.is_empty() && self.is_unwritten_product(from, import) {
            return vec![Origin::Product];
        }
        let origin = |file| {
            if self.is_test_code(self.sources.path(file)) {
                self.parsed(file).map(Origin::Support)
            } else {
                Some(Origin::Product)
            }
        };
        files.into_iter().filter_map(origin).collect()
    }

    /// Whether an unresolved import points at product code. A test is often written before the code that it
    /// imports from `../src`.
    fn is_unwritten_product(&self, from: &File, import: &Import) -> bool {
        relative_target(from, import).is_some_and(|target| {
            let source = path::ancestors(&target).find(|folder| path::name(folder) == "src");
            source.is_some_and(|source| path::beneath(&from.path, source).is_none())
                && !self.is_test_code(&target)
        })
    }
}

fn relative_target(from: &File, import: &Import) -> Option<String> {
    let is_relative = matches!(from.dialect.lookup, Lookup::Paths) && import.module.starts_with('.');
    path::join(path::parent(&from.path), &import.module).filter(|_| is_relative)
}
