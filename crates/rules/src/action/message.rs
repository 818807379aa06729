//! Reads commit messages: finds a trailer such as `Refactor: <reason>`, and recovers the message of the
//! `git commit` whose pre-commit hook started this process.

use std::path::Path;

use sysinfo::{ProcessRefreshKind, ProcessesToUpdate, System, UpdateKind};

use super::Line;
use super::line::{Act, Verb};

/// The key of the commit trailer that says why tests were changed on purpose.
pub const TESTS_CHANGED: &str = "Tests-Changed";
/// How many parent processes to search for git. Hook managers put a few between git and this one.
const MAX_ANCESTORS: usize = 12;

/// Returns the reason that the trailer `key` gives, or `None` if there is no such trailer with a real reason.
/// The subject is skipped, or every conventional commit that starts with `refactor:` would match.
pub fn trailer<'a>(message: &'a str, key: &str) -> Option<&'a str> {
    let body = message.lines().skip_while(|line| !line.trim().is_empty());
    let pairs = body.filter_map(|line| line.split_once(':'));
    let mut reasons =
        pairs.filter(|(given, _)| given.trim_end().eq_ignore_ascii_case(key)).map(|(_, it)| it.trim());
    reasons.find(|reason| *reason != "<reason>" && reason.contains(char::is_alphanumeric))
}

/// Returns the message of the commit whose hook started this process, or `None` if there is no such commit.
///
/// Git runs the pre-commit hook before it writes the message anywhere, so this reads git's own arguments.
pub fn message_of_running_commit() -> Option<String> {
    std::env::var_os("GIT_INDEX_FILE")?;
    let folder = std::env::current_dir().ok()?.join(std::env::var_os("GIT_PREFIX").unwrap_or_default());
    let (mut system, mut id) = (System::new(), sysinfo::get_current_pid().ok()?);
    for _ in 0..MAX_ANCESTORS {
        let details = ProcessRefreshKind::nothing().without_tasks().with_cmd(UpdateKind::Always);
        system.refresh_processes_specifics(ProcessesToUpdate::Some(&[id]), false, details);
        let process = system.process(id)?;
        let words: Vec<_> = process.cmd().iter().map(|word| word.to_string_lossy()).collect();
        if words
            .first()
            .is_some_and(|program| Path::new(&**program).file_stem().is_some_and(|it| it == "git"))
        {
            return message_in(&shlex::try_join(words.iter().map(|word| &**word)).ok()?, &folder);
        }
        id = process.parent()?;
    }
    None
}

fn message_in(command: &str, folder: &Path) -> Option<String> {
    let line = Line::read(command, folder);
    let Act::Git(_, Verb::Commit(commit)) = &line.routes.first()?.last()?.act else { return None };
    let file =
        commit.message_file.as_ref().filter(|file| file.is_file()).and_then(|file| std::fs::read(file).ok());
    let body = file.map_or_else(|| commit.paragraphs.join("\n\n"), |bytes| base::disk::decode(&bytes).into());
    Some(format!("{body}\n\n{}", commit.trailer_lines()))
}

#[cfg(test)]
mod tests {
    use super::trailer;

    #[test]
    fn a_trailer_needs_a_reason() {
        let message = "Move fees\n\nBody.\n\nrefactor: only moves code\nSigned-off-by: x";
        assert_eq!(trailer(message, "Refactor"), Some("only moves code"));
        for message in [
            "refactor: move fees",
            "Move\nRefactor: x",
            "Move\n\nRefactor:",
            "Move\n\nRefactor: <reason>",
            "Move\n\nRefactor: …",
        ] {
            assert_eq!(trailer(message, "Refactor"), None, "{message}");
        }
    }
}
