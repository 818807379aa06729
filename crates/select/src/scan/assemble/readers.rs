//! Marks the code that sees the docstrings or the source text of other code. Each such file links to an empty
//! group, so a walk from that group finds the tests for which those edits count.

use super::Assembly;
use crate::graph::Kind;
use crate::scan::{Detail, FileId, Interest};

/// Links each file with such an interest to the group for it.
pub fn add(assembly: &mut Assembly) {
    for file in assembly.sources.files() {
        let (detail, verb) = match detail_of(assembly, file) {
            Detail::Code => continue,
            Detail::Docstrings => (Detail::Docstrings, "may read the docstrings of"),
            Detail::Source => (Detail::Source, "may read the text, lines or types of"),
        };
        let (group, relation) = (assembly.group(&detail.group(), []), assembly.graph.relation(verb));
        assembly.link(file, group, relation, 0);
    }
}

/// How much `file` sees of the code that is loaded with it.
fn detail_of(assembly: &Assembly, file: FileId) -> Detail {
    let has = |interest| assembly.links[file as usize].interests.contains(&interest);
    if has(Interest::Source)
        || (has(Interest::SourceIfForTests) && assembly.kinds[file as usize] != Kind::Source)
        || checks_types(assembly, file)
    {
        Detail::Source
    } else if has(Interest::Docstrings) {
        Detail::Docstrings
    } else {
        Detail::Code
    }
}

/// Whether `file` is a test, or a helper of tests, that fails on a type error.
pub fn checks_types(assembly: &Assembly, file: FileId) -> bool {
    let has_interest = assembly.links[file as usize].interests.contains(&Interest::Types);
    match assembly.kinds[file as usize] {
        Kind::Test => has_interest || assembly.sources.settings.type_imports,
        kind => has_interest && kind == Kind::Support,
    }
}
