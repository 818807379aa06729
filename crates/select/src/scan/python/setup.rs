//! Links a test to what its runner loads for it implicitly: conftests, the test command, plugins, Django's
//! settings and snapshots.

use base::path;

use super::linker::Linker;
use super::pytest;
use crate::scan::Via;

/// Where syrupy, snapshottest, pytest-snapshot, pytest-recording and pytest-datadir keep a test
/// file's data: a file or a folder beside it, with `{}` for its stem.
const SNAPSHOTS: &[&str] = &[
    "__snapshots__/{}.ambr",
    "__snapshots__/{}",
    "snapshots/snap_{}.py",
    "snapshots/{}",
    "cassettes/{}",
    "{}",
];

impl Linker<'_, '_> {
    /// Adds the links that the current file has because it is a test.
    pub fn set_up_test(&mut self) {
        let (projects, test) = (self.python.projects(), self.resolver.path);
        projects.conftests(test).for_each(|conftest| self.links.to(conftest, Via::Setup, 0));
        self.own_command();
        self.plugins();
        self.django_setup();
        self.snapshots();
    }

    fn own_command(&mut self) {
        let (sources, test) = (self.python.sources, self.resolver.path);
        let Some(command) = self.python.projects().running(test).and_then(|it| it.command.as_ref()) else {
            return;
        };
        self.links.to(command.file, Via::Config, 0);
        for call in &command.calls {
            let script =
                call.program.first().and_then(|script| sources.find(&path::join(&call.folder, script)?));
            self.links.to_all(script, Via::Setup, 0);
            pytest::values_of(&call.flags, "-p").for_each(|plugin| self.module(plugin, Via::Setup, 0));
        }
    }

    fn plugins(&mut self) {
        let around = self.resolver.projects.clone();
        let options = around.iter().filter_map(|project| project.pytest.as_ref());
        options.flat_map(|pytest| &pytest.plugins).for_each(|plugin| self.module(plugin, Via::Setup, 0));

        for project in self.python.projects().all() {
            let is_installed = || {
                let depends = |name| around.iter().any(|own| own.mentions(name));
                around.iter().any(|own| own.folder == project.folder)
                    || project.name.as_deref().is_some_and(depends)
            };
            for entry in
                project.entry_points.iter().filter(|entry| entry.group == "pytest11" && is_installed())
            {
                self.module(&entry.target, Via::Setup, 0);
            }
        }
    }

    fn django_setup(&mut self) {
        let (projects, test) = (self.python.projects(), self.resolver.path);
        let named = self.resolver.projects.iter().map(|it| &it.django_settings).find(|it| !it.is_empty());
        named.into_iter().flatten().for_each(|settings| self.module(settings, Via::Setup, 0));

        let beside = || projects.files_above(test, "src/manage.py").next();
        self.links.to_all(projects.manage_script(test).or_else(beside), Via::Setup, 0);
        // Django and many of its apps have such a script, which installs the folder of each test as an app.
        if let Some(script) = projects.files_above(test, "runtests.py").next() {
            self.links.to(script, Via::Setup, 0);
            let top = path::parent(self.python.sources.path(script));
            path::ancestors(test)
                .take_while(|&folder| folder != top)
                .for_each(|app| self.django_app_at(app, 0));
        }
    }

    fn snapshots(&mut self) {
        let (sources, test) = (self.python.sources, self.resolver.path);
        let places = SNAPSHOTS.iter().map(|place| place.replace("{}", path::stem(test)));
        for place in places.filter_map(|place| path::join(path::parent(test), &place)) {
            self.links.to_all(
                sources.find(&place).into_iter().chain(sources.beneath(&place)),
                Via::Snapshot,
                0,
            );
        }
    }
}
