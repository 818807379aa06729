//! Maps the path of build output, whether ignored or committed, back to its source. It goes by the `outDir`
//! of a tsconfig, or by conventional folder names such as `dist` and `src`.

use base::path;

use super::Resolver;
use crate::scan::FileId;
use crate::scan::js::data::upward;
use crate::scan::js::syntax::SCRIPTS;

const OUTPUT_FOLDERS: [&str; 12] = [
    "dist",
    "build",
    "lib",
    "out",
    "output",
    ".output",
    "esm",
    "cjs",
    "es",
    "umd",
    "distribution",
    "compiled",
];
const SOURCE_FOLDERS: [&str; 3] = ["src", "source", "lib"];

impl Resolver<'_> {
    /// Returns the folder of the package that contains `path`, or else the root.
    pub fn package_folder(&self, path: &str) -> &str {
        self.packages().owner(path::parent(path)).map_or("", |manifest| manifest.folder)
    }

    /// Returns the files that `output` would be compiled from, according to a tsconfig or to convention.
    pub fn sources_of(&self, output: &str) -> Vec<FileId> {
        let source_in = |root: &str, rest: &str| {
            self.source_at(&path::join(root, rest)?).filter(|&source| self.sources().path(source) != output)
        };
        let mut found = Vec::new();
        for tsconfigs in upward(path::parent(output)).map(|folder| self.tsconfigs(folder)) {
            for (folder, roots) in &tsconfigs.outputs {
                let rest = path::beneath(output, folder).filter(|_| !roots.contains(folder));
                found.extend(rest.and_then(|rest| roots.iter().find_map(|root| source_in(root, rest))));
            }
        }
        let package = self.package_folder(output);
        if found.is_empty()
            && let Some((top, rest)) =
                path::beneath(output, package).and_then(|inside| inside.split_once('/'))
            && is_output_name(top)
        {
            // Formats often have folders of their own, as in `dist/esm/index.js`.
            let after_format = rest
                .split_once('/')
                .filter(|(format, _)| is_output_name(format) || SOURCE_FOLDERS.contains(format));
            let is_committed = self.sources().find(output).is_some();
            let roots =
                SOURCE_FOLDERS.into_iter().filter(|root| *root != top).chain((!is_committed).then_some(""));
            let roots: Vec<_> = roots.filter_map(|root| path::join(package, root)).collect();
            let mut rests = std::iter::once(rest).chain(after_format.map(|(_, rest)| rest));
            found.extend(rests.find_map(|rest| roots.iter().find_map(|root| source_in(root, rest))));
        }
        found
    }

    /// The file at `path`, whatever extension and format's suffix the build gave it.
    fn source_at(&self, path: &str) -> Option<FileId> {
        let bare =
            path.rsplit_once('.').filter(|(_, extension)| SCRIPTS.contains(extension)).map(|(bare, _)| bare);
        let plain = bare.and_then(|bare| {
            [".d", ".min", ".esm", ".cjs", ".umd", ".es"].iter().find_map(|suffix| bare.strip_suffix(suffix))
        });
        [Some(path), bare, plain].into_iter().flatten().find_map(|path| self.files.module(path))
    }

    /// Whether `path`, which is not in the project, lies where a build would put it.
    pub fn is_output(&self, path: &str) -> bool {
        let top = path::beneath(path, self.package_folder(path)).and_then(|inside| inside.split('/').next());
        let is_in_out_dir =
            |folder| self.tsconfigs(folder).outputs.iter().any(|(out, _)| path::beneath(path, out).is_some());
        let is_written_by_hand =
            |top| matches!(top, "lib" | "build") && self.sources().is_folder(path::parent(path));
        top.is_some_and(|top| is_output_name(top) && !is_written_by_hand(top))
            || upward(path::parent(path)).any(is_in_out_dir)
    }
}

/// Whether builds commonly write to a folder of this name.
pub fn is_output_name(folder: &str) -> bool {
    OUTPUT_FOLDERS.contains(&folder.split(['-', '_']).next().unwrap_or_default())
}
