//! What a blocked agent reads. It stays under 2 KB, and users' text stays on its own line.

use std::path::Path;

use super::pending::Obstacle;
use super::verdict::quoted;
use super::{Event, Pending, Verdict};
use crate::error::{Error, Result};
use crate::evidence::{Standing, State};
use crate::path::Root;
use crate::select::Project;
use crate::text::{self, printable};

/// Leaves room for what Probity puts in front.
const MAX_BYTES: usize = 1900;
const MAX_TESTS: usize = 5;
pub const LINE_BYTES: usize = 220;
const NOTE_BYTES: usize = 320;

/// `text` on one line of at most `bytes`.
pub fn clipped(text: &str, bytes: usize) -> String {
    let mut line = printable(&text[..text.floor_char_boundary(bytes + 4)]);
    if line.len() > bytes {
        line.truncate(line.floor_char_boundary(bytes - '…'.len_utf8()));
        line.push('…');
    }
    line
}

/// A line for each of the first `shown` tests, and one that counts the rest.
pub fn listed(tests: &[&Standing], shown: usize) -> Vec<String> {
    let line = |test: &&Standing| clipped(&format!("- {}: {}", test.path, test.describe()), LINE_BYTES);
    let rest = (tests.len() > shown).then(|| format!("- and {} more", tests.len() - shown));
    tests.iter().take(shown).map(line).chain(rest).collect()
}

/// How every block starts: with the rule's own `reason`, if it has one.
pub fn opening(reason: Option<&str>) -> String {
    reason.map_or(String::new(), |reason| clipped(reason, NOTE_BYTES) + "\n") + "Nothing was executed."
}

/// This package's command with `words`, for someone in `folder`.
pub fn command(words: &[&str], project: &Project, folder: &Path) -> Result<String> {
    let root = project.config.root.path();
    let spelled = root.to_string_lossy();
    let root_flag: &[&str] = if Root::above(folder)?.path() == root { &[] } else { &["--root", &spelled] };
    let words = [&["npx", "probity-impact"], words, root_flag].concat();
    Ok(words.into_iter().map(quoted).collect::<Vec<_>>().join(" "))
}

/// The block for a line that could not be judged.
pub fn refusal(error: &Error, reason: Option<&str>) -> String {
    let [input, problem, remedy] = [&error.input, &error.problem, &error.remedy]
        .map(|part| clipped(&part.replace('\n', " "), NOTE_BYTES));
    format!("{} {input}: {problem}.\n{remedy}.", opening(reason))
}

/// The block for a commit or a push that lacks evidence.
pub fn block(verdict: &Verdict, pending: &Pending, reason: Option<&str>) -> String {
    let subject = if pending.event == Event::Push { "push" } else { "commit" };
    let advice = match &pending.obstacle {
        Some(Obstacle::Moves(command)) => Some(format!(
            "Split the line: run `{}` first, since the tests need its result.",
            printable(command)
        )),
        Some(Obstacle::Branch(name)) => {
            Some(format!("Check out {} first.", clipped(&quoted(name), LINE_BYTES)))
        }
        None => verdict.difference(pending.event),
    };
    verdict.explain(&format!("{} The {subject} is blocked: ", opening(reason)), advice)
}

impl Verdict {
    /// The verdict in words.
    pub fn text(&self) -> String {
        let excused = self.tests.iter().filter(|test| test.quarantined).count();
        match (self.tests.len() - excused, excused) {
            _ if !self.ok => self.explain("", self.difference(Event::Commit)),
            (0, 0) => "No test is impacted.".into(),
            (green, 0) => format!("{} green.", tests_are(green)),
            (green, _) => format!("{} green, and {excused} quarantined.", tests_are(green)),
        }
    }

    fn explain(&self, opening: &str, advice: Option<String>) -> String {
        let mut tests: Vec<_> = self.blocking().collect();
        tests.sort_by_key(|test| !matches!(test.state, State::Failed | State::NoRunner));
        let heading = format!("{opening}{} not green on this content.", tests_are(tests.len()));
        let setting =
            tests.iter().find(|test| test.state == State::NoRunner).and_then(|test| test.detail.as_deref());
        let one_line =
            |json: &str| clipped(&json.split_whitespace().collect::<Vec<_>>().join(" "), NOTE_BYTES);
        let mut closing: Vec<_> = setting
            .map(|json| format!("Add to probity-impact.json: {}", one_line(json)))
            .into_iter()
            .collect();
        closing.extend(advice);
        let has_failure = tests.iter().any(|test| test.state == State::Failed);
        closing.push(format!(
            "{} this command on its own, then try again:",
            if has_failure { "Fix the failures and run" } else { "Run" }
        ));
        closing.extend(self.command.clone());
        let showing =
            |shown| [vec![heading.clone()], listed(&tests, shown), closing.clone()].concat().join("\n");
        (1..=MAX_TESTS)
            .rev()
            .map(showing)
            .find(|message| message.len() <= MAX_BYTES)
            .unwrap_or_else(|| showing(0))
    }

    /// Names the files that a run on the working tree would see otherwise.
    fn difference(&self, event: Event) -> Option<String> {
        let label = |files: &[String], label| {
            (!files.is_empty()).then(|| format!("{} ({label})", clipped(&text::some_of(files), LINE_BYTES)))
        };
        let files: Vec<_> = [label(&self.unstaged, "changed"), label(&self.untracked, "would be left out")]
            .into_iter()
            .flatten()
            .collect();
        let verb = if event == Event::Push { "Commit" } else { "Stage" };
        let choice = match event {
            _ if self.is_staged => ", or test the index as it is with the command below",
            Event::Push => " first",
            Event::Commit => {
                " first. To keep them out, stage the commit's content separately and add --staged"
            }
        };
        (!files.is_empty()).then(|| {
            format!(
                "Their inputs differ in the working tree: {}. {verb} or stash those{choice}.",
                files.join("; ")
            )
        })
    }
}

fn tests_are(number: usize) -> String {
    format!("{} {}", text::count(number, "impacted test"), if number == 1 { "is" } else { "are" })
}
