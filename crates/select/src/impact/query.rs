//! The arguments of test selection: a [`Query`] names the change, and its [`Depth`] limits the search.

use serde::Deserialize;

/// Which change to select tests for.
#[derive(Clone, Debug, Default, Deserialize)]
#[cfg_attr(feature = "types", derive(ts_rs::TS), ts(optional_fields))]
#[serde(default, deny_unknown_fields, expecting = "an object such as { files, depth }")]
pub struct Query {
    /// The changed files, absolute or relative to the root. Default: those of `git status`.
    pub files: Option<Vec<String>>,
    /// Take all that has changed since the merge base of HEAD and this revision.
    pub base: Option<String>,
    /// Take the index in place of the working tree.
    #[cfg_attr(feature = "types", ts(as = "Option<bool>"))]
    pub staged: bool,
    /// The most hops between files. Default: no limit, which is the only safe choice.
    #[cfg_attr(feature = "types", ts(as = "Option<u32>"))]
    pub depth: Depth,
}

/// A limit on hops between files.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Deserialize)]
#[serde(try_from = "Option<f64>")]
pub struct Depth(Option<u32>);

impl Depth {
    /// Whether a file this many hops away is within the limit.
    pub fn allows(self, hops: u32) -> bool {
        self.0.is_none_or(|limit| hops <= limit)
    }
}

impl TryFrom<Option<f64>> for Depth {
    type Error = String;

    #[expect(
        clippy::cast_possible_truncation,
        clippy::cast_sign_loss,
        reason = "whole, not negative, and saturates"
    )]
    fn try_from(hops: Option<f64>) -> Result<Self, String> {
        match hops {
            None | Some(f64::INFINITY) => Ok(Self(None)),
            Some(hops) if hops >= 0.0 && hops.fract() == 0.0 => Ok(Self(Some(hops as u32))),
            Some(hops) => Err(format!("expected a whole number from 0 or Infinity, not {hops}")),
        }
    }
}

impl std::str::FromStr for Depth {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        Some(text.parse().map_err(|_| "expected a whole number from 0 or Infinity")?).try_into()
    }
}
