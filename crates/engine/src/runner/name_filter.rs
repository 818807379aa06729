//! Decides whether a filter on the names of tests is the project's own choice, or should block a commit.
//!
//! Tests that the project's committed config leaves out count as skipped. Two kinds of filter block: one from
//! the environment, which the evidence does not record, and one that picks tests on a command line, which is
//! how people run a single test.

use super::Job;

/// Variables from which runners take flags.
const FLAG_VARIABLES: [&str; 2] = ["MOCHA_OPTIONS", "NODE_OPTIONS"];

/// Whether the project itself chose to filter by `pattern`.
pub fn is_projects_own(job: &Job, pattern: &str, is_inverted: bool) -> bool {
    let is_ambient = std::env::vars_os().any(|(name, value)| {
        let holds_flags = FLAG_VARIABLES.iter().any(|known| name == *known);
        value == pattern || (holds_flags && value.to_string_lossy().contains(pattern))
    });
    let only_excludes = is_inverted || pattern.contains("(?!") || pattern.starts_with('!');
    let is_on_command_line = job.harness.args.iter().any(|word| word.contains(pattern) || word.contains('$'));
    !is_ambient && (only_excludes || !is_on_command_line)
}
