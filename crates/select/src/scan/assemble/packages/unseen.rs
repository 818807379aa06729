//! Links the uses of a declared package that no import shows: by the runner, by a tool that takes plugins, and
//! by a library that loads other packages.

use base::path;

use super::Linker;
use super::declarations::{Home, Package};
use crate::conventions::Language;
use crate::scan::packages::{Audience, Format, Role, needs};

impl<'a> Linker<'_, 'a> {
    /// Links each package that `home` declares according to its role.
    pub(super) fn link_declared(&mut self, home: Home<'a>) {
        let has_full_lockfile = self.has_full_lockfile(home);
        for &package in self.declarations.packages(home) {
            self.package(home, package.name);
            match package.role {
                Role::Toolchain => {
                    let all = self.keys(home, Audience::All);
                    self.link_to_package(all, package, "this package runs or compiles these tests");
                    self.link_tool_behind(package);
                }
                Role::Library | Role::ForTests => {
                    self.link_if_unused(package);
                    self.link_optional_needs(package, has_full_lockfile);
                }
                Role::Tool => self.link_plugins(package),
                Role::Builder => {}
            }
        }
    }

    /// Whether a lockfile says which package needs which, peers included.
    fn has_full_lockfile(&self, (folder, language): Home) -> bool {
        let sources = self.assembly.sources;
        let has = |folder, name| path::join(folder, name).is_some_and(|file| sources.find(&file).is_some());
        std::iter::once(folder).chain(path::ancestors(folder)).any(|folder| {
            let mut found = Format::lockfiles_of(language).filter(|name| has(folder, name));
            // Yarn 1, which has no `.yarnrc.yml`, leaves out peers.
            found.any(|name| name != "go.sum" && (name != "yarn.lock" || has(folder, ".yarnrc.yml")))
        })
    }

    /// A package that nothing is seen to use is there for another package. In Rust it is compiled into the
    /// crate, and among the packages for Python's tests it may be a plugin of the runner.
    fn link_if_unused(&mut self, package: Package<'a>) {
        if !self.used.contains(&(package.home, package.name)) {
            let affects_all = package.home.1 == Language::Rust || package.role == Role::ForTests;
            let users =
                self.keys(package.home, if affects_all { Audience::All } else { Audience::OtherPackages });
            self.link_to_package(users, package, "nothing imports this package, so another may load it");
        }
    }

    fn link_optional_needs(&mut self, library: Package<'a>, has_full_lockfile: bool) {
        let (home, node) = (library.home, self.package(library.home, library.name));
        for name in needs::optional_needs(home.1, library.name) {
            for needed in self.declarations.imported(home, name) {
                self.link_to_package(node, needed, "a library loads this package if it is installed");
            }
        }
        if !has_full_lockfile || needs::is_loader(home.1, library.name) {
            for above in self.declarations.around(home) {
                let others = self.keys(above, Audience::OtherPackages);
                let relation = self.assembly.doubt("another package may need this one");
                self.assembly.link(node, others, relation, 0);
            }
        }
    }

    /// A tool loads its plugins and shared settings, which are named after it.
    fn link_plugins(&mut self, tool: Package<'a>) {
        let node = self.package(tool.home, tool.name);
        let around = self.declarations.around(tool.home).flat_map(|above| self.declarations.packages(above));
        for &plugin in around.filter(|other| other.is_named_after(tool.name)) {
            self.link_to_package(node, plugin, "a tool that these tests use may load this plugin");
        }
    }

    /// A plugin of the runner, such as `pytest-mypy`, may run the tool that it is named after.
    fn link_tool_behind(&mut self, plugin: Package<'a>) {
        let Some(name) = plugin.name.strip_prefix("pytest-") else { return };
        if Role::of(plugin.home.1, name) == Role::Tool {
            let (node, tool) = (self.package(plugin.home, plugin.name), Package { name, ..plugin });
            self.link_to_package(node, tool, "a plugin of the runner runs this tool");
        }
    }
}
