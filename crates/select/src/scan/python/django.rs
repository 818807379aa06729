//! Links to what Django loads by convention: the modules and data of installed apps, and management commands.

use std::collections::BTreeSet;

use base::path;

use super::extract::ANY_APP;
use super::linker::Linker;
use crate::conventions::Language;
use crate::scan::{FileId, Unknown, Via};

/// The modules of an installed app that Django, or a well-known package beside it, imports on its own.
const APP_MODULES: &[&str] = &[
    "apps",
    "models",
    "admin",
    "management",
    "tasks",
    "wagtail_hooks",
    "search_indexes",
    "cms_apps",
    "cms_plugins",
    "translation",
    "documents",
    "rules",
];
/// The folders of an installed app in which Django's loaders and finders look for data.
const APP_DATA: &[&str] = &["templates", "jinja2", "locale", "static", "fixtures"];
/// A folder with one of these modules may be an app.
const APP_SIGNS: &[&str] = &["apps", "models", "admin", "management", "migrations", "templatetags"];
/// The packages of an installed app of which every module is imported.
const APP_PACKAGES: &[&str] = &["migrations", "templatetags"];
/// An app that overrides one of these commands takes part in every test run.
const RUNNER_COMMANDS: &[&str] = &["test", "migrate", "check", "flush"];

impl Linker<'_, '_> {
    /// Links to the app `name`, an entry of `INSTALLED_APPS`: a package, or a class in its `apps` module.
    pub fn django_app(&mut self, name: &str, line: u32) {
        if name.contains(ANY_APP) {
            return self.any_django_app(line);
        }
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

    /// Links to every folder in the file's package that looks like an app.
    fn any_django_app(&mut self, line: u32) {
        let (sources, modules) = (self.python.sources, self.resolver.modules);
        let package = sources.package_of(self.resolver.path);
        let by_modules = APP_SIGNS.iter().flat_map(|name| modules.holders(name)).copied();
        let packages = sources.named("__init__.py").iter().map(|&init| path::parent(sources.path(init)));
        let by_data =
            packages.filter(|app| APP_DATA.iter().any(|name| sources.is_folder(&format!("{app}/{name}"))));
        let apps: BTreeSet<_> =
            by_modules.chain(by_data).filter(|app| path::beneath(app, package).is_some()).collect();
        for app in apps {
            self.links.to_all(modules.init(app), Via::Package, line);
            self.django_app_at(app, line);
        }
        self.links.to_unknown(Unknown::Computed, line);
    }

    /// Links to what Django loads automatically from the app in `folder`.
    pub fn django_app_at(&mut self, folder: &str, line: u32) {
        let modules = self.resolver.modules;
        let commands = RUNNER_COMMANDS.iter().map(|name| format!("management.commands.{name}"));
        for name in APP_MODULES.iter().map(ToString::to_string).chain(commands) {
            self.links.to_all(modules.follow(folder, &name).files, Via::Package, line);
        }
        for place in APP_PACKAGES.iter().filter_map(|name| path::join(folder, name)) {
            self.links.to_all(modules.beneath(&place), Via::Package, line);
        }
        let sources = self.python.sources;
        for place in APP_DATA.iter().filter_map(|name| sources.real_path(&path::join(folder, name)?)) {
            let is_code = |&file: &FileId| Language::of(sources.path(file)).is_some();
            let (scripts, data): (Vec<_>, Vec<_>) = sources.beneath(&place).partition(is_code);
            self.links.to_all(data, Via::Found, line);
            for script in scripts {
                self.links.to(script, Via::Served, line);
            }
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
