//! The imports that a file's author wrote: no doubts, and nothing that a runner adds.

use base::path;
use select::conventions::Language;
use select::scan::Via;

use super::rust;
use crate::verify::version::Version;

/// One file that another imports.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Import<'a> {
    pub target: &'a str,
    pub line: u32,
    /// It is erased before the code runs.
    pub is_of_types: bool,
    /// In Rust, which loads nothing, the item that is taken from the target.
    pub item: Option<String>,
    /// In Rust, the name that the import gives to what it takes.
    pub name: Option<String>,
}

impl<'a> Import<'a> {
    /// What importing the target brings with it.
    pub fn onward(&self, version: &Version<'a>) -> Vec<Self> {
        let mut imports = of(version, self.target).unwrap_or_default();
        if Language::of(self.target) == Some(Language::Rust) {
            imports.retain(|import| import.name.is_some() && import.name == self.item);
        }
        for import in &mut imports {
            import.is_of_types |= self.is_of_types;
        }
        imports
    }
}

/// The imports of `path`, by line. `None` if it does not parse.
pub fn of<'a>(version: &Version<'a>, path: &str) -> Option<Vec<Import<'a>>> {
    match Language::of(path) {
        None => return Some(Vec::new()),
        Some(Language::Rust) => return rust::imports(version, path),
        Some(_) => {}
    }
    let mut links = version.scout().links(version.file(path)?)?;
    links.retain(|&(_, via, _)| matches!(via, Via::Import | Via::TypeImport | Via::Symlink));
    links.sort_by_key(|&(.., line)| line);
    let import = |&(file, via, line)| Import {
        target: version.sources().path(file),
        line,
        is_of_types: via == Via::TypeImport,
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

/// `import shop.cart` runs `shop/__init__.py` too, which is not its author's choice.
fn is_on_the_way(init: &str, module: &str) -> bool {
    path::name(init) == "__init__.py" && init != module && path::beneath(module, path::parent(init)).is_some()
}
