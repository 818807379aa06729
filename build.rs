//! Adds the linker flags that a Node addon needs, and names this build for the cache.

use std::hash::{DefaultHasher, Hash, Hasher};
use std::path::Path;
use std::{fs, io};

fn main() -> io::Result<()> {
    napi_build::setup();

    // Caches are keyed by the code that wrote them, so no one has to remember to bump a version.
    let mut hasher = DefaultHasher::new();
    for input in ["src", "crates", "Cargo.lock"] {
        println!("cargo::rerun-if-changed={input}");
        hash_contents(Path::new(input), &mut hasher)?;
    }
    println!("cargo::rustc-env=SOURCE_HASH={}", hasher.finish());
    Ok(())
}

fn hash_contents(path: &Path, hasher: &mut DefaultHasher) -> io::Result<()> {
    if path.is_file() {
        fs::read(path)?.hash(hasher);
        return Ok(());
    }
    let mut children = path.read_dir()?.map(|entry| Ok(entry?.path())).collect::<io::Result<Vec<_>>>()?;
    children.sort();
    children.iter().try_for_each(|child| hash_contents(child, hasher))
}
