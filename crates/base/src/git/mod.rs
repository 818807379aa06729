//! Reads versions of the project as trees of content ids, and the changes between them. Start at [`Repo`] and
//! [`Tree`].
//!
//! `working`, `index` and `history` produce trees, `changes` compares them, and `content` reads their files.
//! `checkout` writes a tree to a folder, `dry_run` predicts what a command would stage, and `remote` fetches
//! from other repositories. `backend` reads `.git`, and `memo` caches the results.
//!
//! `docs/git.md` says what counts as a change, and how a call with a warm cache avoids reading files.

mod backend;
mod changes;
mod checkout;
mod content;
mod dry_run;
mod history;
mod id;
mod index;
mod location;
mod log;
mod memo;
mod names;
mod process;
mod remote;
mod repo;
#[cfg(any(test, feature = "testing"))]
pub mod sandbox;
mod settings;
#[cfg(test)]
mod tests;
mod tree;
mod working;

pub use changes::{Changes, Scope};
pub use dry_run::DryRun;
pub use id::{BlobId, CommitId};
pub use location::Location;
pub use log::Commit;
pub use names::native_path;
pub use process::version;
pub use remote::Remote;
pub use repo::Repo;
pub use tree::{Entry, Mode, Tree};
