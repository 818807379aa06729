//! The files and folders that procedural macros read, such as `include_dir!` and `sqlx::migrate!`.
//! On stable Rust a macro cannot tell Cargo about them, so Cargo keeps a build that lacks a new file.

use std::path::{Path, PathBuf};
use std::sync::LazyLock;
use std::time::SystemTime;

use base::disk::Stamp;
use foldhash::HashMap;
use regex::Regex;

/// Macros and attributes that read nothing, or whose files the compiler lists itself.
const BUILT_IN: &str = "assert assert_eq assert_ne concat format print println eprint eprintln panic vec write \
    writeln matches include include_str include_bytes path doc cfg";

/// A cache of the file stamps of all that each source file embeds, shared by every build that uses the
/// source.
#[derive(Default)]
pub struct Embedded(HashMap<PathBuf, Vec<Stamp>>);

impl Embedded {
    /// Whether anything that `source` embeds may have been written, added or removed after `built`.
    pub fn has_changed_since(&mut self, source: &Path, built: SystemTime) -> bool {
        let stamps = self.0.entry(source.to_owned()).or_insert_with(|| stamps(source).unwrap_or_default());
        stamps.iter().any(|stamp| stamp.has_changed_since(built))
    }
}

fn stamps(source: &Path) -> Option<Vec<Stamp>> {
    source.extension().filter(|extension| *extension == "rs")?;
    let text = std::fs::read_to_string(source).ok()?;
    let package = source.ancestors().find(|folder| folder.join("Cargo.toml").is_file())?;
    let places = paths_in(&text).into_iter().map(|path| package.join(path)).filter(|place| place.exists());
    let files = places.flat_map(|place| ignore::WalkBuilder::new(place).standard_filters(false).build());
    Some(files.flatten().flat_map(|file| file.metadata()).map(|metadata| Stamp::of(&metadata)).collect())
}

/// The strings in macro calls and attributes that could be paths from the package's folder.
fn paths_in(text: &str) -> Vec<&str> {
    static CALL: LazyLock<Regex> = LazyLock::new(|| {
        Regex::new(r"(?-u:(\w+)!\s*[({])([^)}]*)|(?-u:#\[(\w+))([^\]]*)").expect("it is valid")
    });
    let calls = CALL.captures_iter(text).map(|call| call.extract().1);
    let mut paths = Vec::new();
    for [name, arguments] in calls.filter(|[name, _]| !BUILT_IN.split_whitespace().any(|it| it == *name)) {
        if matches!(name, "migrate" | "embed_migrations") && arguments.trim().is_empty() {
            paths.push("migrations");
        }
        for string in arguments.split('"').skip(1).step_by(2) {
            let string = string.trim_start_matches("$CARGO_MANIFEST_DIR/");
            let fixed = string.split_once('*').map_or(string, |(start, _)| base::path::parent(start));
            let is_path = fixed.contains(char::is_alphanumeric) && !base::path::is_absolute(fixed);
            paths.extend(is_path.then_some(fixed));
        }
    }
    paths
}

#[cfg(test)]
mod tests {
    #[test]
    fn finds_the_paths_that_macros_are_given() {
        for (text, paths) in [
            ("static A: Dir = include_dir!(\n\"$CARGO_MANIFEST_DIR/assets\");", &["assets"][..]),
            ("#[derive(Embed)]\n#[folder = \"../web/\"]\nstruct Web;", &["../web/"]),
            ("sqlx::migrate!().run(pool)", &["migrations"]),
            ("fn each(#[files(\"tests/cases/*.txt\")] file: PathBuf) {}", &["tests/cases"]),
            ("println!(\"src\"); info!(\".\"); #[get(\"/tmp\")] include_str!(\"a.txt\")", &[]),
        ] {
            assert_eq!(super::paths_in(text), paths, "{text}");
        }
    }
}
