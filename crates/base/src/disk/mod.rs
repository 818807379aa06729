//! Files that other processes may change at any moment.

mod cache;
mod mapping;
#[cfg(unix)]
mod sigbus;
mod stamp;
mod temporary;
mod write;

pub use cache::{Cache, Mapped, set_source_hash};
pub use mapping::Mapping;
pub use stamp::Stamp;
pub use temporary::TemporaryFolder;
pub use write::{create_ignored_folder, replace, symlink, write_new};

/// The text of a file as people save it: UTF-8, or what its byte order mark says.
pub fn decode(bytes: &[u8]) -> std::borrow::Cow<'_, str> {
    encoding_rs::UTF_8.decode(bytes).0
}

/// When a file was last written, if it exists.
pub fn modified(file: &std::path::Path) -> Option<std::time::SystemTime> {
    file.metadata().ok()?.modified().ok()
}

/// The folder in a project that holds its caches and its evidence.
pub const STATE_FOLDER: &str = ".probity-impact";
