//! Reads what configs tell Sass, Less and Stylus: the folders to search for imports, and the code to put before
//! every sheet. Start at `style_options`.

use base::config::RunnerName;
use base::path;

use super::frameworks::{self, values_of};
use super::{Folder, Linker};
use crate::scan::js::runners::{Config, Suite};
use crate::scan::js::syntax::{self, ANCHOR, GAP, Value};
use crate::scan::{FileId, Links, guarded};

const TOOLS: &str = "vite vitest nuxt astro svelte next vue webpack rsbuild quasar";
const OTHER_CONFIGS: &str = "angular.json project.json";
/// The keys that hold a preprocessor's options, in those tools' configs.
const SECTIONS: &str = "preprocessorOptions sassOptions lessOptions stylePreprocessorOptions loaderOptions \
    preprocess styleResources rules";
const LOAD_PATHS: &str = "loadPaths includePaths paths";
const PRELUDES: &str = "additionalData prependData data";
const PREPROCESSED: [&str; 4] = ["scss", "sass", "less", "styl"];

/// The options in the configs of one folder.
pub struct StyleOptions {
    folder: String,
    /// The folders in which a sheet's imports are also looked up.
    pub load_paths: Vec<String>,
    /// What is imported before each sheet's own code.
    preludes: Vec<String>,
}

impl Linker<'_> {
    /// Returns the options that may apply to a sheet in `folder`. A library's sheets are compiled with the options
    /// of the application that uses them.
    pub(super) fn style_options(&self, folder: &Folder) -> Vec<&StyleOptions> {
        let all = self.styles.get_or_init(|| {
            let configs = frameworks::configs(self.sources, TOOLS, OTHER_CONFIGS).into_iter();
            let mut all: Vec<_> =
                configs.map(|(folder, files)| self.read_style_options(folder, &files)).collect();
            all.retain(|options| !options.load_paths.is_empty() || !options.preludes.is_empty());
            all.sort_by(|a, b| a.folder.cmp(&b.folder));
            all
        });
        let packages = self.resolver.packages();
        let is_above =
            |options: &StyleOptions| path::beneath(&format!("{}/_", folder.path), &options.folder).is_some();
        let is_user = |options: &StyleOptions| {
            let own = packages.at(folder.package);
            own.as_ref()
                .and_then(|own| own.name())
                .is_some_and(|name| packages.is_declared(&options.folder, name))
        };
        let has_own = all.iter().any(is_above);
        all.iter().filter(|options| !has_own || is_above(options) || is_user(options)).collect()
    }

    /// Links `file` to what the configs import before it, if it is or contains a preprocessed sheet.
    pub(super) fn link_style_preludes(&self, folder: &Folder, file: FileId, links: &mut Links) {
        let extension = path::extension(self.sources.path(file));
        let is_component = matches!(extension, "vue" | "svelte" | "astro");
        if !is_component && !PREPROCESSED.contains(&extension) {
            return;
        }
        let mut all = self.style_options(folder);
        all.retain(|options| !options.preludes.is_empty());
        let has_sheet = || self.sources.read_source(file).is_none_or(|text| has_preprocessed_block(&text));
        if all.is_empty() || (is_component && !has_sheet()) {
            return;
        }
        for options in all {
            // An import in that code starts at the sheet, at the config's folder or at one of its aliases.
            let home = self.folder(&options.folder);
            for prelude in &options.preludes {
                self.link_style(folder, "", prelude, 0, links);
                self.link_style(&home, "", prelude, 0, links);
            }
        }
    }

    fn read_style_options(&self, folder: &str, configs: &[FileId]) -> StyleOptions {
        let place = Suite::new(RunnerName::Command, folder);
        let mut options =
            StyleOptions { folder: folder.to_owned(), load_paths: Vec::new(), preludes: Vec::new() };
        for &file in configs {
            let config = Config::read(&self.resolver, file).value;
            for section in values_of(&config, SECTIONS) {
                let folders = values_of(section, LOAD_PATHS).into_iter().flat_map(Value::texts);
                // Nx gives an application's paths from the root of the workspace.
                let places = folders
                    .flat_map(|text| [place.path(text), path::join("", text.trim_start_matches(ANCHOR))]);
                options.load_paths.extend(places.flatten().filter(|folder| self.sources.is_folder(folder)));
                let code = values_of(section, PRELUDES)
                    .into_iter()
                    .flat_map(Value::items)
                    .flat_map(Value::spellings);
                options.preludes.extend(code.flat_map(|code| imports_in(&code)));
                // Stylus and Nuxt's style-resources are given a list of files.
                let lists =
                    values_of(section, "imports").into_iter().chain(section.entries().map(|(_, list)| list));
                let is_sheet =
                    |text: &&str| PREPROCESSED.contains(&path::extension(text)) && !text.contains(' ');
                options.preludes.extend(lists.flat_map(Value::texts).filter(is_sheet).map(String::from));
            }
        }
        options
    }
}

fn has_preprocessed_block(component: &str) -> bool {
    component
        .split("<style")
        .skip(1)
        .any(|rest| rest.split('>').next().is_some_and(|tag| tag.contains("lang")))
}

/// The imports in a piece of Sass or Less. Of one with a computed start, only the known end is kept.
fn imports_in(code: &str) -> Vec<String> {
    let imports = guarded(code, || syntax::extract("prelude.scss", code)).unwrap_or_default().imports;
    let known_end = |specifier: &str| match specifier.rsplit_once(GAP) {
        Some((_, end)) => end.trim_start_matches('/').to_owned(),
        None => specifier.to_owned(),
    };
    imports.iter().map(|import| known_end(&import.specifier)).collect()
}
