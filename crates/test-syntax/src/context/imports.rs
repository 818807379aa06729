//! Resolves an import to project files, so that helpers in other files can be judged.
//!
//! The path or module name is tried first, then the links that the dependency scan found. Start at
//! `Files::imported`.

use base::path;
use select::scan::FileId;

use super::Origin;
use super::files::Files;
use crate::dialect::{self, Lookup};
use crate::syntax::{File, Import};

impl Files<'_> {
    /// The files that `import`, written in `from`, refers to. Empty if it is third-party or unresolved.
    pub fn imported(&self, from: &File, import: &Import) -> Vec<Origin<'_>> {
        let files = match from.dialect.lookup {
            Lookup::Paths => {
                self.by_path(from, import).or_else(|| self.by_link(from, import)).into_iter().collect()
            }
            Lookup::Modules => {
                self.by_module(from, import).or_else(|| self.by_link(from, import)).into_iter().collect()
            }
            Lookup::Folders(_) => self.by_folder(import),
            Lookup::Declarations(_) => Vec::new(),
        };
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

    /// Resolves aliases and workspace packages through the scan's links, which are matched by line. The text
    /// being judged may be newer than the project's, so the line is taken from the same import in the
    /// project's version.
    fn by_link(&self, from: &File, import: &Import) -> Option<FileId> {
        let known = self.sources.find(&from.path)?;
        let is_current = self.text(known)? == from.root().text();
        let imports = if is_current { from.imports() } else { self.parsed(known)?.imports() };
        let same = || imports.iter().filter(|known| known.module == import.module);
        let links = self.links(known).iter().filter(|(_, via, _)| !via.is_doubt());
        let targets = links.filter(|(.., line)| same().any(|known| known.lines.contains(line)));
        // Python also links the packages above a module.
        let paths =
            targets.map(|&(file, ..)| self.sources.path(file)).filter(|path| dialect::of(path).is_some());
        self.sources.find(paths.max_by_key(|path| path.trim_end_matches("__init__.py").len())?)
    }

    /// Resolves a relative path such as `./helpers`, with any extension or as a folder.
    fn by_path(&self, from: &File, import: &Import) -> Option<FileId> {
        let target = relative_target(from, import)?;
        let bare = if dialect::of(&target).is_some() { target.rsplit_once('.')?.0 } else { &target };
        let endings = || from.dialect.extensions.0.split(' ');
        let files = endings().map(|ending| format!("{bare}.{ending}"));
        let mut candidates = files.chain(endings().map(|ending| format!("{bare}/index.{ending}")));
        self.sources.find(&target).or_else(|| candidates.find_map(|path| self.sources.find(&path)))
    }

    /// Resolves a Python module: `tests.helpers` from any folder above the file that is not itself a package,
    /// or a relative one such as `..helpers`.
    fn by_module(&self, from: &File, import: &Import) -> Option<FileId> {
        let name = import.module.trim_start_matches('.');
        let dots = import.module.len() - name.len();
        let is_root = |&(up, folder): &(usize, &str)| match dots {
            0 => path::join(folder, "__init__.py").and_then(|marker| self.sources.find(&marker)).is_none(),
            _ => up + 1 == dots,
        };
        path::ancestors(&from.path).enumerate().filter(is_root).find_map(|(_, root)| {
            let module = path::join(root, &name.replace('.', "/"))?;
            let submodule = import.member.as_ref().and_then(|member| path::join(&module, member));
            let mut files = submodule
                .into_iter()
                .chain([module])
                .flat_map(|module| [format!("{module}.py"), format!("{module}/__init__.py")]);
            files.find_map(|path| self.sources.find(&path))
        })
    }

    /// Resolves a Go package to the files in the longest suffix of its path that is a folder of the project.
    fn by_folder(&self, import: &Import) -> Vec<FileId> {
        let mut ends = import.module.match_indices('/').map(|(at, _)| &import.module[at + 1..]);
        let folder = ends.find(|folder| self.sources.is_folder(folder));
        let is_exported = |&file: &FileId| {
            self.sources.path(file).strip_suffix(".go").is_some_and(|stem| !stem.ends_with("_test"))
        };
        folder.into_iter().flat_map(|folder| self.sources.children(folder)).filter(is_exported).collect()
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
