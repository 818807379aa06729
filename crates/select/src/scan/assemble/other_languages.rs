//! Handles languages without a scanner, whose links come from a graph file. Adds doubts for the files that
//! the graph file does not cover, or that have changed since it was built.

use std::collections::BTreeMap;

use base::path;

use super::Assembly;
use super::remedies::UNCOVERED;
use crate::conventions::{self, Language};
use crate::graph::NodeId;
use crate::scan::{self, FileId, Sources};

/// Adds the doubts for every language in the project that has no scanner.
pub fn add(assembly: &mut Assembly) {
    let mut by_language: BTreeMap<Language, Vec<FileId>> = BTreeMap::new();
    for file in assembly.sources.files() {
        if let Some(language) = assembly.language(file).filter(|&language| !scan::is_scanned(language)) {
            by_language.entry(language).or_default().push(file);
        }
    }
    for (language, files) in by_language {
        widen_uncovered(assembly, language, &files);
        widen_stale(assembly, language, &files);
    }
}

/// A file that no graph covers selects every test of its language in the nearest project that has any.
fn widen_uncovered(assembly: &mut Assembly, language: Language, files: &[FileId]) {
    let (sources, outside) = (assembly.sources, assembly.outside);
    let (tests, code): (Vec<FileId>, Vec<FileId>) = files.iter().partition(|&&file| assembly.is_test(file));
    let tests_in = |project: &str| {
        let range = sources.beneath(project);
        &tests[tests.partition_point(|&test| test < range.start)
            ..tests.partition_point(|&test| test < range.end)]
    };
    let mut uncovered: BTreeMap<&str, Vec<FileId>> = BTreeMap::new();
    for file in code
        .into_iter()
        .filter(|&file| !outside.covered.contains(sources.path(file)) && !assembly.is_inert(file))
    {
        let mut projects = std::iter::successors(Some(sources.path(file)), |&inner| {
            (!inner.is_empty()).then(|| sources.package_of(inner))
        });
        if let Some(project) = projects.find(|project| !tests_in(project).is_empty()) {
            uncovered.entry(project).or_default().push(file);
        }
    }

    let reason = format!("no graph file ties this {} {UNCOVERED}", language.name());
    let relation = assembly.doubt(&reason);
    let mut projects: BTreeMap<&str, NodeId> = BTreeMap::new();
    for project in
        uncovered.keys().copied().chain(tests.iter().map(|&test| sources.package_of(sources.path(test))))
    {
        let members = uncovered.get(project).into_iter().flatten().copied();
        projects
            .entry(project)
            .or_insert_with(|| assembly.group(&format!("{language:?} in {project}"), members));
    }
    for (&project, &group) in &projects {
        for &test in tests_in(project) {
            assembly.link(test, group, relation, 0);
        }
        let manifests = manifest_text(sources, project);
        for (_, &used) in
            projects.iter().filter(|(other, _)| !other.is_empty() && mentions(&manifests, path::name(other)))
        {
            // The root's manifest lists every module without using them, and its tests are all tests.
            if !project.is_empty() {
                assembly.link(group, used, relation, 0);
            }
        }
    }
}

/// Returns the text of a project's manifests. In Maven, Gradle and .NET these name the sibling projects that
/// it uses, nearly always by their folder names.
fn manifest_text(sources: &Sources, project: &str) -> String {
    let manifests =
        sources.children(project).filter(|&file| conventions::is_manifest(path::name(sources.path(file))));
    manifests.filter_map(|file| sources.read_source(file)).collect()
}

fn mentions(text: &str, name: &str) -> bool {
    text.split(|character: char| !character.is_alphanumeric() && !"-_.".contains(character))
        .any(|word| word == name)
}

/// A file edited since the graph was built, or a test that it does not know, may use any other file.
fn widen_stale(assembly: &mut Assembly, language: Language, files: &[FileId]) {
    let (sources, outside) = (assembly.sources, assembly.outside);
    let is_covered = |file| outside.covered.contains(sources.path(file));
    if !files.iter().any(|&file| is_covered(file) || outside.stale.contains(sources.path(file))) {
        return;
    }
    let code: Vec<_> = files.iter().copied().filter(|&file| !assembly.is_test(file)).collect();
    for &file in files {
        if outside.stale.contains(sources.path(file)) || (assembly.is_test(file) && !is_covered(file)) {
            let everything = assembly.group(&format!("all {language:?}"), code.iter().copied());
            let relation = assembly.doubt("a file that the graph is stale or silent for may use it");
            assembly.link(file, everything, relation, 0);
        }
    }
}
