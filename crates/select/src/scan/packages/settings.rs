//! Records what a manifest declares, and which packages a config names, as in `transform: 'some-compiler'`.

use base::path;

use super::Format;
use crate::conventions::{self, Language};
use crate::scan::js::link_named_in;
use crate::scan::{FileId, Links, Sources};

/// A data file with one of these in its name is a runner's config, even where a flag has to point to it.
const RUNNERS: [&str; 5] = ["jest", "mocha", "vitest", "jasmine", "nyc"];

/// Adds to the `links` of `file` what it says of packages, if it is a manifest, a shell script or a config
/// that is not code.
pub fn link_as_setting(sources: &Sources, file: FileId, links: &mut Links) {
    match links.language {
        Some(Language::Shell) => return link_named_in(&sources.read_source(file).unwrap_or_default(), links),
        Some(_) => return,
        None => {}
    }
    let name = path::name(sources.path(file));
    let is_config = || {
        let is_governing = conventions::governs(name).is_some_and(|(of, _)| of == Language::JavaScript);
        let is_for_runner = !name.contains(".snap") && RUNNERS.iter().any(|runner| name.contains(runner));
        (is_governing || is_for_runner) && !conventions::lists_dependencies(name)
    };
    match Format::of(name) {
        Some(format) if !format.is_lockfile => {
            let outline = sources.read_source(file).and_then(|text| format.read(&text).ok());
            links.declared = outline.map(|outline| outline.declared.into());
        }
        None if is_config() => link_named_in(&sources.read_source(file).unwrap_or_default(), links),
        _ => {}
    }
}
