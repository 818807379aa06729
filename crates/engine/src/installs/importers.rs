//! Finds the project's files that import a package, and the tests that load those files. This limits an
//! install problem to the tests that it affects.

use base::path;
use select::conventions::Language;
use select::graph::{Follow, Graph, Walk};
use select::scan::{self, Sources};

use crate::builds::Test;

/// The JavaScript files beneath `folder` that load the package `name`.
pub fn of_package(sources: &Sources, folder: &str, name: &str) -> Vec<String> {
    files_where(sources, folder, Language::JavaScript, |file, text| {
        text.contains(name) && scan::js::loaded_packages(file, text).iter().any(|loaded| loaded == name)
    })
}

/// The Python files beneath `folder` that import one of the dotted `modules`, or something in it.
pub fn of_modules(sources: &Sources, folder: &str, modules: &[String]) -> Vec<String> {
    let tops: indexmap::IndexSet<_> = modules.iter().filter_map(|module| module.split('.').next()).collect();
    let is_among = |imported: &String| {
        let mut rests = modules.iter().filter_map(|module| imported.strip_prefix(module));
        rests.any(|rest| rest.is_empty() || rest.starts_with('.'))
    };
    files_where(sources, folder, Language::Python, |file, text| {
        tops.iter().any(|top| text.contains(top))
            && scan::python::imported_names(file, text).iter().any(is_among)
    })
}

fn files_where(
    sources: &Sources,
    folder: &str,
    language: Language,
    imports: impl Fn(&str, &str) -> bool,
) -> Vec<String> {
    let importer = |file| {
        let path = Some(sources.path(file)).filter(|path| Language::of(path) == Some(language))?;
        imports(path::name(path), &sources.text(file)?).then(|| path.to_owned())
    };
    sources.beneath(folder).filter_map(importer).collect()
}

/// The `tests` that are among `files`, or that depend on any of them.
pub fn tests_behind(graph: &Graph, files: &[String], tests: &[Test]) -> Vec<String> {
    let starts: Vec<_> = files.iter().filter_map(|file| graph.find(file)).collect();
    let walk = Walk::new(graph, &starts, Follow::All);
    let is_reached = |test: &&str| graph.find(test).is_some_and(|test| walk.depth(test).is_some());
    tests.iter().map(|(test, _)| *test).filter(is_reached).map(String::from).collect()
}
