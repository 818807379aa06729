//! The readers of lockfiles. Each lists the packages with what they need, and the names by which the
//! project's code gets them. A file that is not understood is an error, so that its change selects all tests.

pub mod bun;
pub mod go;
mod indented;
mod json;
pub mod npm;
pub mod pnpm;
pub mod tables;
pub mod yarn;

fn unknown_version(version: impl std::fmt::Display) -> String {
    format!("version {version} of its format is not supported")
}

fn missing(package: &str) -> String {
    format!("it needs {package} and does not list it")
}

/// Splits `name@version` after the name, which may itself start with `@`.
fn split_at_version(spec: &str) -> (&str, &str) {
    let at = spec.bytes().skip(1).position(|byte| byte == b'@');
    at.map_or((spec, ""), |at| (&spec[..=at], &spec[at + 2..]))
}
