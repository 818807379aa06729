//! Reads a `go.sum`. It has the checksum of each module's code and of its `go.mod`, and does not say which
//! module needs which.

use std::collections::BTreeMap;

use crate::scan::packages::{Audience, Outline};

#[derive(Default)]
struct Module<'t> {
    /// The versions whose code is downloaded, each with its checksum.
    code: Vec<(&'t str, &'t str)>,
    /// The versions whose `go.mod` is read, likewise.
    consulted: Vec<(&'t str, &'t str)>,
}

/// Reads a `go.sum`.
pub fn read(text: &str) -> Result<Outline, String> {
    let mut modules: BTreeMap<&str, Module> = BTreeMap::new();
    for (line, number) in text.lines().zip(1..) {
        match line.split_whitespace().collect::<Vec<_>>()[..] {
            [] => {}
            [name, version, checksum] => {
                let module = modules.entry(name).or_default();
                match version.strip_suffix("/go.mod") {
                    Some(version) => module.consulted.push((version, checksum)),
                    None => module.code.push((version, checksum)),
                }
            }
            _ => return Err(format!("line {number} is not a module with a version and a checksum")),
        }
    }
    let mut outline = Outline::default();
    for (name, Module { code, consulted }) in modules.iter().filter(|(_, module)| !module.code.is_empty()) {
        let (own, others): (Vec<&(&str, &str)>, Vec<_>) =
            consulted.iter().partition(|(version, _)| code.iter().any(|(used, _)| used == version));
        outline.describe(name, (code, own));
        // A version that is read but not used shows that another module asks for this one too.
        if !others.is_empty() {
            outline.add_key(name, Audience::OtherPackages, code);
        }
    }
    Ok(outline.finished())
}
