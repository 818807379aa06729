//! What a blocked agent reads: all that its commit needs, from any number of rules, in under 2 KB.

use base::error::Error;

use super::Event;
use super::wording::{NOTE_BYTES, clipped};

/// Leaves room for what Probity puts in front.
const MAX_BYTES: usize = 1900;
const MAX_ITEMS: usize = 5;

/// Why an action must not happen.
#[derive(Debug)]
pub struct Block {
    opening: String,
    /// What the first need is said about, such as `The commit`.
    subject: Option<&'static str>,
    needs: Vec<Need>,
}

/// One thing that stands in the way.
#[derive(Debug)]
pub struct Need {
    /// A clause that can follow "The commit is blocked:".
    pub heading: String,
    /// A line for each test or fault.
    pub items: Vec<String>,
    /// The most of them to show.
    pub shown: usize,
    /// Sentences that say what to do.
    pub advice: Vec<String>,
    /// The command that would provide it.
    pub command: Option<String>,
    /// What to say in place of "Run", if running the command is not enough.
    pub repair: Option<&'static str>,
}

impl Need {
    /// One that has no advice and no command.
    pub fn new(heading: String, items: Vec<String>) -> Self {
        Self { heading, items, shown: MAX_ITEMS, advice: Vec::new(), command: None, repair: None }
    }
}

impl Block {
    /// For a commit or a push. `reason` is the rule's own line, if it has one.
    pub fn of(event: Event, reason: Option<&str>, needs: Vec<Need>) -> Self {
        let subject = if event == Event::Push { "The push" } else { "The commit" };
        Self { opening: opening(reason), subject: Some(subject), needs }
    }

    /// For a write.
    pub fn of_write(need: Need) -> Self {
        Self { opening: "Nothing was written. ".into(), subject: Some("This write"), needs: vec![need] }
    }

    /// For a line that could not be judged.
    pub fn refusal(error: &Error, reason: Option<&str>) -> Self {
        let [input, problem, remedy] = [&error.input, &error.problem, &error.remedy]
            .map(|part| clipped(&part.replace('\n', " "), NOTE_BYTES));
        Self {
            opening: format!("{}{input}: {problem}.\n{remedy}.", opening(reason)),
            ..Self::bare(Vec::new())
        }
    }

    /// For someone who asked, and has tried nothing.
    pub(super) fn bare(needs: Vec<Need>) -> Self {
        Self { opening: String::new(), subject: None, needs }
    }

    /// False for a refusal.
    pub fn has_needs(&self) -> bool {
        !self.needs.is_empty()
    }

    /// Takes on what another rule needs.
    pub fn add(&mut self, other: Self) {
        self.needs.extend(other.needs);
    }

    /// The message. Lists get shorter until it fits.
    pub fn text(&self) -> String {
        let fitting =
            (1..=MAX_ITEMS).rev().map(|shown| self.showing(shown)).find(|text| text.len() <= MAX_BYTES);
        fitting.unwrap_or_else(|| self.showing(0))
    }

    fn showing(&self, shown: usize) -> String {
        let mut lines = Vec::new();
        for Need { heading, items, shown: most, advice, .. } in &self.needs {
            lines.push(match self.subject {
                _ if !lines.is_empty() => format!("Also, {heading}"),
                Some(subject) if heading.starts_with("it would") => heading.replacen("it", subject, 1),
                Some(subject) => format!("{subject} is blocked: {heading}"),
                None => heading.strip_prefix("it ").map_or(heading.clone(), |rest| format!("This {rest}")),
            });
            lines.extend(first_of(items, shown.min(*most)));
            lines.extend(advice.iter().cloned());
        }
        // Failing tests come first, since no proof can pass beside them.
        let mut provided: Vec<_> =
            self.needs.iter().filter_map(|need| Some((need.command.as_deref()?, need.repair))).collect();
        provided.sort_by_key(|(command, _)| !command.starts_with("npx probity-impact run"));
        if !provided.is_empty() {
            let repair = provided.iter().find_map(|&(_, repair)| repair).unwrap_or("Run");
            lines.push(format!("{repair} this command on its own, then try again:"));
            lines.push(provided.iter().map(|&(command, _)| command).collect::<Vec<_>>().join(" && "));
        }
        self.opening.clone() + &lines.join("\n")
    }
}

/// The first `shown` lines, and one that counts the rest.
pub fn first_of(lines: &[String], shown: usize) -> Vec<String> {
    let rest = (lines.len() > shown).then(|| format!("- and {} more", lines.len() - shown));
    lines.iter().take(shown).cloned().chain(rest).collect()
}

fn opening(reason: Option<&str>) -> String {
    reason.map_or(String::new(), |reason| clipped(reason, NOTE_BYTES) + "\n") + "Nothing was executed. "
}
