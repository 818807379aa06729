//! Gives each build output a node, and links generated code to the schemas that it may be generated from.

use foldhash::HashMap;

use super::Assembly;
use super::schemas::Schemas;
use crate::scan::{Unknown, Via};

/// Adds a group for each build output, and links the files that load the output to that group.
pub fn add(assembly: &mut Assembly) {
    let (sources, all_links) = (assembly.sources, assembly.links);
    let (mut groups, mut schemas) = (HashMap::default(), Schemas::new(sources));
    let generated = assembly.via(Via::Schema);
    for (file, links) in sources.files().zip(all_links) {
        for output in &links.outputs {
            let group = *groups.entry(output.group()).or_insert_with_key(|name| {
                let group = assembly.group(name, []);
                let package = sources.package_of(&output.path);
                // Output that is compiled from source depends on a schema through that source.
                let has_source = || sources.beneath(package).any(|it| assembly.language(it).is_some());
                if !output.is_compiled || !has_source() {
                    for schema in schemas.behind(package, &output.path) {
                        assembly.link(group, schema, generated, 0);
                    }
                }
                group
            });
            let relation = assembly.via(Via::BuiltFrom);
            assembly.link(file, group, relation, 0);
        }
        // Only the scanner for JavaScript knows the path of what is missing.
        for (unknown, line) in links.unknowns.iter().filter(|_| links.outputs.is_empty()) {
            if let Unknown::Missing(name) = unknown {
                for schema in schemas.behind(sources.package_of(sources.path(file)), name) {
                    assembly.link(file, schema, generated, *line);
                }
            }
        }
    }
}
