//! Links to the modules that Django loads by convention: those of installed apps, and management commands.

use base::path;

use super::linker::Linker;
use crate::scan::{Unknown, Via};

/// The modules of an installed app that Django, or Celery beside it, imports on its own.
const APP_MODULES: &[&str] = &["apps", "models", "admin", "management", "tasks"];
/// The packages of an installed app of which every module is imported.
const APP_PACKAGES: &[&str] = &["migrations", "templatetags"];
/// An app that overrides one of these commands takes part in every test run.
const RUNNER_COMMANDS: &[&str] = &["test", "migrate", "check", "flush"];

impl Linker<'_, '_> {
    /// Links to the app `name`, an entry of `INSTALLED_APPS`: a package, or a class in its `apps` module.
    pub fn django_app(&mut self, name: &str, line: u32) {
        let package = name.rsplit_once(".apps.").filter(|(_, class)| class.starts_with(char::is_uppercase));
        let package = package.map_or(name, |(package, _)| package);
        self.module(name, Via::ModuleName, line);
        for found in self.resolver.anywhere(package, |found| found.left == 0 || found.is_code()) {
            if found.depth > 0 && (found.left == 0 || found.last.file.is_some()) {
                self.django_app_at(found.folder(), line);
                // Other apps discover modules of their own choosing, such as `wagtail_hooks`.
                self.links.to_unknown(Unknown::Computed, line);
            }
        }
    }

    /// Links to the modules that Django imports automatically from the app in `folder`.
    pub fn django_app_at(&mut self, folder: &str, line: u32) {
        let modules = self.resolver.modules;
        let commands = RUNNER_COMMANDS.iter().map(|name| format!("management.commands.{name}"));
        for name in APP_MODULES.iter().map(ToString::to_string).chain(commands) {
            self.links.to_all(modules.follow(folder, &name).files, Via::Package, line);
        }
        for place in APP_PACKAGES.iter().filter_map(|name| path::join(folder, name)) {
            self.links.to_all(modules.beneath(&place), Via::Package, line);
        }
    }

    /// Links to the management command called `name` in any app, or to all commands if the name is computed.
    pub fn django_command(&mut self, name: &str, line: u32) {
        let modules = self.resolver.modules;
        for management in modules.holders("commands").iter().filter(|it| path::name(it) == "management") {
            let commands = format!("{management}/commands");
            if name.contains('*') {
                self.members(&commands, "", line);
            } else {
                let command = path::join(&commands, name).and_then(|place| modules.get(&place)?.file);
                self.links.to_all(command, Via::ModuleName, line);
            }
        }
    }
}
