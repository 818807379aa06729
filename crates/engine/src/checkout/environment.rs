//! Builds the environment variables that keep a process in a checkout from reading or writing the user's
//! tree. Start at [`variables`].

use std::ffi::OsString;
use std::path::Path;
use std::{env, io};

use super::dependencies::Places;
use super::moves::Move;

const SEARCH_PATHS: [&str; 3] = ["PATH", "NODE_PATH", "RUBYLIB"];

/// The variables that keep package managers from installing into the user's tree, and Python from caching its
/// bytecode there.
pub fn no_write_variables() -> Vec<(String, OsString)> {
    let variables = [
        ("PYTHONDONTWRITEBYTECODE", "1"),
        ("UV_NO_SYNC", "1"),
        ("npm_config_verify_deps_before_run", "false"),
        ("pnpm_config_verify_deps_before_run", "false"),
    ];
    variables.map(|(name, value)| (name.into(), value.into())).into()
}

/// All the variables for a process in the checkout. `own` is a private folder next to the checkout, for build
/// output and helper files, and `links` are the symlinked names.
pub fn variables(places: &Places, own: &Path, links: &[String]) -> io::Result<Vec<(String, OsString)>> {
    let python = python(&places.real_tops(), places.top, places.moves, own, links)?;
    let mut variables: Vec<(&str, OsString)> = vec![
        // Cargo trusts file times, so a folder shared with the user's tree could serve their build.
        ("CARGO_TARGET_DIR", own.join("cargo").into()),
        ("CARGO_BUILD_BUILD_DIR", own.join("cargo").into()),
    ];
    for (name, value) in SEARCH_PATHS.into_iter().filter_map(|name| Some((name, env::var_os(name)?))) {
        let folders = env::split_paths(&value)
            .map(|folder| places.moved(&folder).filter(|moved| moved.exists()).unwrap_or(folder));
        variables.push((name, env::join_paths(folders).map_err(io::Error::other)?));
    }
    Ok(variables
        .into_iter()
        .map(|(name, value)| (name.to_owned(), value))
        .chain(python)
        .chain(no_write_variables())
        .collect())
}

/// Writes a `sitecustomize.py` beneath `own`, and returns the variables that make Python load it. It
/// redirects editable installs from `real_tops` to `top`.
pub fn python(
    real_tops: &[&Path],
    top: &Path,
    moves: &[Move],
    own: &Path,
    links: &[String],
) -> io::Result<Vec<(String, OsString)>> {
    let folder = own.join("python");
    std::fs::create_dir_all(&folder)?;
    std::fs::write(folder.join("sitecustomize.py"), include_str!("sitecustomize.py"))?;
    let real_tops: Vec<_> = real_tops.iter().map(|top| top.to_string_lossy()).collect();
    let moves: Vec<_> =
        moves.iter().map(|it| [it.real.to_string_lossy(), it.shared.to_string_lossy()]).collect();
    let places = serde_json::json!([real_tops, top.to_string_lossy(), links, moves]);
    Ok(vec![
        ("PYTHONPATH".into(), folder.into()),
        ("PROBITY_IMPACT_CHECKOUT".into(), places.to_string().into()),
    ])
}
