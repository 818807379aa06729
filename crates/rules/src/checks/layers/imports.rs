//! Lists the imports that are written in a file, for the layer check. Links that are only assumed (doubts) or
//! that a runner adds are left out. Start at [`of`].

use base::path;
use select::conventions::Language;
use select::scan::Via;

use super::import::Import;
use super::rust;
use crate::checks::version::Version;

impl<'a> Import<'a> {
    /// The imports that this one brings in indirectly: all of the target's own or, in Rust, those that
    /// re-export the item.
    pub fn onward(&self, version: &Version<'a>) -> Vec<Self> {
        let mut imports = of(version, self.target).unwrap_or_default();
        if Language::of(self.target) == Some(Language::Rust) {
            imports.retain(|import| import.name.is_some() && import.name == self.item);
        }
        for import in &mut imports {
            import.is_type_only |= self.is_type_only;
        }
        imports
    }
}

/// Returns the imports of `path`, ordered by line. `None` if the file does not parse.
pub fn of<'a>(version: &Version<'a>, path: &str) -> Option<Vec<Import<'a>>> {
    match Language::of(path) {
        None => return Some(Vec::new()),
        Some(Language::Rust) => return rust::imports(version, path),
        Some(_) => {}
    }
    let mut links = version.file_scanner().links(version.file(path)?)?;
    links.retain(|&(_, via, _)| matches!(via, Via::Import | Via::KeyImport | Via::TypeImport | Via::Symlink));
    links.sort_by_key(|&(.., line)| line);
    let import = |&(file, via, line)| Import {
        target: version.sources().path(file),
        line,
        is_type_only: via == Via::TypeImport,
        item: None,
        name: None,
    };
    let imports: Vec<_> = links.iter().map(import).collect();
    let written = imports.chunk_by(|a, b| a.line == b.line).flat_map(|same_line| {
        same_line
            .iter()
            .filter(|import| !same_line.iter().any(|other| is_on_the_way(import.target, other.target)))
    });
    Some(written.cloned().collect())
}

/// Whether `init` is an `__init__.py` that Python runs only on the way to `module`. `import shop.cart` also
/// runs `shop/__init__.py`, which the author did not choose.
fn is_on_the_way(init: &str, module: &str) -> bool {
    path::name(init) == "__init__.py" && init != module && path::beneath(module, path::parent(init)).is_some()
}
