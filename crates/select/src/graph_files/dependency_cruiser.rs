//! Reads the output of `depcruise --output-type json` into a [`Draft`]. Files come from `modules[].source`,
//! and links from `modules[].dependencies[].resolved`.

use super::draft::Draft;
use super::json::{Fault, Items, Outline, Reader, Value};
use super::{Producer, ReadOptions};

struct Module {
    file: String,
    /// Each file that the module depends on, with the relation.
    dependencies: Vec<(String, &'static str)>,
}

/// Reads the modules that are files. Returns `None` if the JSON is not in this format.
pub fn read(reader: &mut Reader, outline: &Outline, options: &ReadOptions) -> Result<Option<Draft>, Fault> {
    let Some(&at) = outline.get("modules").filter(|&&at| reader.is_array(at)) else { return Ok(None) };
    let mut draft = Draft::new(Producer::DependencyCruiser);
    let digest = |records: Items| records.filter_map(|record| module(record, options)).collect();
    reader.records(at, digest, |modules: Vec<Module>| {
        for Module { file, dependencies } in modules {
            let from = draft.files.intern(&file);
            for (to, relation) in dependencies {
                draft.link(from, &to, relation);
            }
        }
    })?;
    Ok((!draft.files.is_empty()).then_some(draft))
}

fn module(record: Value, options: &ReadOptions) -> Option<Module> {
    let file = path(record, "source")?;
    let dependencies = (record.get("dependencies")?.items()?)
        .filter(|&dependency| options.type_imports || !is_erased(dependency))
        .filter_map(|dependency| {
            let relation = if dependency.flag("dynamic") { "dynamic_import" } else { "imports" };
            Some((path(dependency, "resolved")?, relation))
        });
    Some(Module { file, dependencies: dependencies.collect() })
}

/// The path under `key`. Returns `None` for core and unresolved modules, which have a bare name there.
fn path(record: Value, key: &str) -> Option<String> {
    let path = record.get(key)?.as_str()?;
    (!record.flag("coreModule") && !record.flag("couldNotResolve")).then(|| path.to_owned())
}

fn is_erased(dependency: Value) -> bool {
    let mut types = dependency.get("dependencyTypes").and_then(Value::items).into_iter().flatten();
    dependency.flag("preCompilationOnly") || types.any(|kind| kind.as_str() == Some("type-only"))
}
