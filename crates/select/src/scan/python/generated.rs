//! Links an import of generated code that is not in the project to the schema that it is generated from, in
//! whichever package that lies.

use super::facts::Import;
use super::linker::Linker;
use crate::scan::{Via, prisma_schemas};

/// What protoc and its plugins add to the name of a `.proto` file.
const PROTO_SUFFIXES: &[&str] = &["_pb2", "_pb2_grpc", "_grpc", "_connect"];

impl Linker<'_, '_> {
    /// Adds the schemas behind `import`, if it names a generated module that git does not have.
    pub fn schemas(&mut self, import: &Import) {
        let sources = self.python.sources;
        for name in import.module.rsplit('.').take(1).chain(import.names.iter().map(String::as_str)) {
            let stems = PROTO_SUFFIXES.iter().filter_map(|suffix| name.strip_suffix(suffix));
            for stem in stems.filter(|_| sources.named(&format!("{name}.py")).is_empty()) {
                // A hyphen in the file's name becomes an underscore.
                for spelling in [stem.to_owned(), stem.replace('_', "-")] {
                    let schemas = sources.named(&format!("{spelling}.proto")).iter().copied();
                    self.links.to_all(schemas, Via::Schema, import.line);
                }
            }
        }
        if import.module.split('.').next() == Some("prisma") {
            let schemas = prisma_schemas(sources, sources.package_of(self.resolver.path));
            self.links.to_all(schemas, Via::Schema, import.line);
        }
    }
}
