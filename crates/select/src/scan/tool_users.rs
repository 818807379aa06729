//! Links code that imports or starts a linter, a docs builder or another such tool to that tool's settings,
//! which the tool finds without being told.

use base::path;

use super::{Links, Sources, Via};
use crate::conventions;

/// Links to the settings that the program or package `name` would find when it is run for code in `folder`.
pub fn link(sources: &Sources, folder: &str, name: &str, line: u32, links: &mut Links) {
    let Some(tool) = conventions::tool_run_by(name) else { return };
    for &file in sources.settings_of(tool) {
        let package = sources.package_of(sources.path(file));
        if package == folder || path::beneath(folder, package).is_some() {
            links.to(file, Via::Tool, line);
        }
    }
}
