//! Gives each build output a node, and links generated code to the schemas that it may be generated from.

use foldhash::HashMap;

use super::Assembly;
use crate::scan::{Via, is_schema, mentions_generating};

/// Adds a group for each build output, and links the files that load the output to that group.
pub fn add(assembly: &mut Assembly) {
    let (sources, all_links) = (assembly.sources, assembly.links);
    let mut groups = HashMap::default();
    for (file, links) in sources.files().zip(all_links) {
        for output in &links.outputs {
            let group = *groups.entry(output.group()).or_insert_with_key(|name| {
                let group = assembly.group(name, []);
                if !output.is_compiled && mentions_generating(&output.path) {
                    let relation = assembly.doubt("code that git ignores may be generated from this schema");
                    let package = sources.package_of(&output.path);
                    for schema in assembly.files_in(package, |file| is_schema(sources.path(file))) {
                        assembly.link(group, schema, relation, 0);
                    }
                }
                group
            });
            let relation = assembly.via(Via::BuiltFrom);
            assembly.link(file, group, relation, 0);
        }
    }
}
