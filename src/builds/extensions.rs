//! Python's extension modules, which an editable install compiles once and leaves among the source.

use std::collections::{BTreeMap, BTreeSet};

use super::record::{Files, Record};
use super::{Test, Workshop, outputs, quoted, refusal, wheel};
use crate::conventions::{self, Language};
use crate::error::Result;
use crate::git::{Tree, native_path};
use crate::graph::{Follow, Walk};
use crate::path;
use crate::runner::{Failure, FailureKind};
use crate::scan::python::is_native_source;

const MANIFESTS: [&str; 2] = ["pyproject.toml", "setup.py"];
/// Besides native source, these decide what is compiled and how.
const BUILD_FILES: [&str; 5] = ["setup.py", "Cargo.toml", "Cargo.lock", "CMakeLists.txt", "meson.build"];

/// The extension modules of one Python project.
struct Extensions<'a> {
    folder: &'a str,
    /// As they lie in the user's tree.
    modules: Vec<String>,
    inputs: Vec<String>,
}

pub fn build(workshop: &mut Workshop) -> Result<()> {
    let is_python = |(test, _): &&Test| Language::of(test) == Some(Language::Python);
    let tests: Vec<_> = workshop.tests.iter().filter(is_python).copied().collect();
    if tests.is_empty() {
        return Ok(());
    }
    for extensions in find(workshop) {
        let users = workshop.project.with_view(workshop.change, |view| {
            let graph = view.graph();
            let starts: Vec<_> = extensions.inputs.iter().filter_map(|input| graph.find(input)).collect();
            let walk = Walk::new(&graph, &starts, Follow::All);
            let is_user = |(test, _): &&Test| graph.find(test).is_some_and(|test| walk.depth(test).is_some());
            tests.iter().filter(is_user).copied().collect::<Vec<_>>()
        })?;
        if let Some(&first) = users.first()
            && let Err(failure) = make(workshop, &extensions, first)
        {
            for (test, _) in users {
                workshop.stop(test, failure.clone());
            }
        }
    }
    Ok(())
}

/// The ignored modules beside the project's source, by the project that builds them.
fn find<'a>(workshop: &Workshop<'a>) -> Vec<Extensions<'a>> {
    let tree = workshop.tree();
    let files = || tree.entries().iter().map(|entry| entry.path.as_str());
    let is_source = |file: &&str| Language::of(file) == Some(Language::Python) || is_native_source(file);
    let mut projects: BTreeMap<&str, Vec<String>> = BTreeMap::new();
    for folder in files().filter(is_source).map(path::parent).collect::<BTreeSet<_>>() {
        let names = outputs::names_in(workshop.home(), folder).filter(|name| wheel::is_extension(name));
        let mut modules: Vec<_> = names.filter_map(|name| path::join(folder, &name)).collect();
        modules.retain(|module| tree.get(module).is_none());
        modules.sort_unstable();
        if !modules.is_empty() {
            projects.entry(project_of(folder, tree)).or_default().extend(modules);
        }
    }
    let with_inputs = |(folder, modules): (&'a str, Vec<String>)| {
        // Cython and mypyc also compile plain Python, whose file the module then hides.
        let is_compiled =
            |file: &str| modules.iter().any(|module| file.strip_suffix(".py") == Some(wheel::bare(module)));
        // A crate may lie beside the Python project that binds it.
        let has_crate =
            tree.entries()[tree.beneath(folder)].iter().any(|entry| path::name(&entry.path) == "Cargo.toml");
        let is_near = |file: &str| {
            path::beneath(file, folder).is_some() || (has_crate && path::extension(file) == "rs")
        };
        let is_code = |file: &str| is_native_source(file) || is_compiled(file);
        let is_input = |file: &&str| {
            is_near(file)
                && (is_code(file) || BUILD_FILES.contains(&path::name(file)))
                && !conventions::is_inert(file)
        };
        let inputs: Vec<_> = files().filter(is_input).map(String::from).collect();
        inputs.iter().any(|input| is_code(input)).then(|| Extensions {
            folder,
            modules: modules.clone(),
            inputs,
        })
    };
    projects.into_iter().filter_map(with_inputs).collect()
}

fn project_of<'p>(folder: &'p str, tree: &Tree) -> &'p str {
    let has = |folder, name| path::join(folder, name).is_some_and(|file| tree.get(&file).is_some());
    let mut folders = std::iter::once(folder).chain(path::ancestors(folder));
    folders
        .find(|folder| !has(folder, "__init__.py") && MANIFESTS.iter().any(|name| has(folder, name)))
        .unwrap_or_default()
}

fn make(workshop: &mut Workshop, extensions: &Extensions, (test, harness): Test) -> Result<(), Failure> {
    let Extensions { folder, modules, inputs } = extensions;
    let (site, name, is_in_place) = (workshop.site, modules.join(", "), workshop.is_in_place());
    let users = Files { root: workshop.home(), inputs, outputs: modules };
    let here = Files { root: &site.root, ..users };
    let now = Record { inputs: here.hash_of_inputs(), output: users.hash_of_outputs() };
    if !is_in_place && modules.iter().any(|module| outputs::is_lent(&site.root, module)) {
        return Ok(());
    }
    if !workshop.records.vouch_for(&name, now) {
        (workshop.announce)(&format!("building {name}"));
        let python = harness
            .python(site, test)
            .ok_or_else(|| Failure::new(FailureKind::Error, "Python was not found."));
        let Err(failure) = python.and_then(|python| wheel::rebuild(site, folder, &python, modules)) else {
            if is_in_place {
                workshop.records.set(&name, Record { output: users.hash_of_outputs(), ..now });
            }
            return Ok(());
        };
        // A machine without a compiler or the backend can still test a module whose source has not changed.
        let is_same_source = now.inputs == users.hash_of_inputs();
        if !is_same_source || !workshop.records.may_adopt(&name, now, &users, &workshop.change.files) {
            let command = format!(
                "python -m pip install --no-deps -e {}",
                quoted(&path::relative(&harness.folder, folder))
            );
            let advice = refusal(&name, harness, &command).message;
            return Err(Failure::new(
                failure.kind,
                &format!("{advice}\nIts build backend was tried: {}", failure.message),
            ));
        }
        if is_in_place {
            workshop.records.set(&name, now);
        }
    }
    for module in modules.iter().filter(|_| !is_in_place).map(|module| native_path(module)) {
        std::fs::copy(users.root.join(&module), site.root.join(&module)).map_err(|cause| {
            Failure::new(FailureKind::Error, &format!("{name} could not be copied: {cause}"))
        })?;
    }
    Ok(())
}
