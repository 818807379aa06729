//! Finds and searches the configs of frameworks and compilers, such as `svelte.config.js` or `.babelrc`, which
//! take part in a test run without the runner's config saying so.

use base::path;
use foldhash::HashMap;

use crate::scan::js::syntax::{SCRIPTS, Value};
use crate::scan::{FileId, Sources, is_among};

/// Returns, by folder, the scripts called `<tool>.config.*` for each of `tools`, and the files with one of the
/// other `names`. Both lists are separated by spaces.
pub fn configs<'a>(sources: &Sources<'a>, tools: &str, names: &str) -> HashMap<&'a str, Vec<FileId>> {
    let scripts = tools.split_whitespace().flat_map(|tool| SCRIPTS.map(|end| format!("{tool}.config.{end}")));
    let mut by_folder: HashMap<_, Vec<_>> = HashMap::default();
    for name in scripts.chain(names.split_whitespace().map(String::from)) {
        for &file in sources.named(&name) {
            by_folder.entry(path::parent(sources.path(file))).or_default().push(file);
        }
    }
    by_folder
}

/// Returns the values that have one of `keys`, at any depth in `config`. Plugins nest their options freely.
pub fn values_of<'v>(config: &'v Value, keys: &str) -> Vec<&'v Value> {
    let in_entry = |(key, value)| if is_among(key, keys) { vec![value] } else { values_of(value, keys) };
    config.entries().flat_map(in_entry).collect()
}
