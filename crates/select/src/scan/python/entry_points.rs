//! Links code that loads entry points or starts console scripts to the modules that the repository's projects
//! register for them.

use base::path;

use super::linker::{Linker, module_part};
use super::modules::Found;
use super::project::EntryPoint;
use crate::scan::{Unknown, Via, Words};

impl<'a> Linker<'_, 'a> {
    /// Links a file that asks for the entry points of `group` to their modules. `group` is `*` if it is
    /// computed.
    pub fn entry_points(&mut self, group: &str, line: u32) {
        let is_meant = |entry: &&EntryPoint| entry.group == group || (group == "*" && !entry.is_script());
        for entry in self.python.entry_points().iter().filter(is_meant) {
            if self.host_by_name(entry) == Some(path::parent(self.resolver.path)) {
                self.links.to_unknown(Unknown::Computed, line);
            } else {
                self.module(&entry.target, Via::ModuleName, line);
            }
        }
    }

    /// Links to the entry points whose name is among `words`, if their package looks them up by name.
    pub fn spelled_entry_points(&mut self, words: &Words) {
        for entry in self.python.entry_points().iter().filter(|entry| !entry.is_script()) {
            if words.iter().any(|word| word == entry.name) && self.host_by_name(entry).is_some() {
                self.module(&entry.target, Via::ModuleName, 0);
            }
        }
    }

    /// The folder of the entry's top package, if the modules there load entry points, and only by name.
    fn host_by_name(&self, entry: &EntryPoint) -> Option<&'a str> {
        let sources = self.python.sources;
        let found = self.resolver.anywhere(module_part(&entry.target), Found::is_code);
        let folder = path::parent(sources.path(*found.iter().find_map(|found| found.files.first())?));
        let modules = sources.children(folder).filter(|&file| path::extension(sources.path(file)) == "py");
        let loads: Vec<_> =
            modules.flat_map(|file| self.python.facts_of_other(file).declared.loads.clone()).collect();
        (!loads.is_empty() && loads.iter().all(|&is_by_name| is_by_name)).then_some(folder)
    }

    /// Links to the module of the console script called `word`, if a project defines one.
    pub fn console_script(&mut self, word: &str, line: u32) {
        for entry in self.python.entry_points().iter().filter(|entry| entry.is_script() && entry.name == word)
        {
            self.module(&entry.target, Via::Process, line);
        }
    }
}
