//! Formats what kept passes save: the last lines of a run, and the list of a dry run.

use std::fmt::{self, Display, Formatter};

use base::text::{count, printable};
use engine::run::{Audit, Difference, DryRun, DueTest, Report, Savings};

use super::style::{BAD, GOOD, label, paint};

/// The most stale cases that are named for one reason in one file. The JSON has all.
const SHOWN: usize = 5;

/// Writes what `report` saved, and what its audit found.
pub fn write(out: &mut Formatter, report: &Report) -> fmt::Result {
    let Savings { run, kept, kept_ms } = report.saved;
    if kept > 0 {
        writeln!(out, "Ran {}, and kept {}.", count(run, "test"), passes(kept, kept_ms))?;
    }
    let Some(Audit { checked, differing }) = &report.audit else { return Ok(()) };
    for Difference { path, case, kept, now } in differing {
        let test = case.as_ref().map_or_else(|| path.clone(), |case| format!("{path}: {case}"));
        let [kept, now] = [kept, now].map(|outcome| label(*outcome).0);
        writeln!(out, "{} {}: kept as {kept}, now {now}", paint(BAD, "differs"), printable(&test))?;
    }
    let found = match differing.len() {
        0 => paint(GOOD, "no result differs"),
        1 => paint(BAD, "1 result differs"),
        many => paint(BAD, &format!("{many} results differ")),
    };
    writeln!(out, "Audit of {}: {found}.", count(*checked, "kept test"))
}

fn passes(kept: usize, ms: u64) -> String {
    format!(
        "{kept} {} that took {}.{} s",
        if kept == 1 { "pass" } else { "passes" },
        ms / 1000,
        ms % 1000 / 100
    )
}

/// Displays a [`DryRun`].
pub struct Due<'a>(pub &'a DryRun);

impl Display for Due<'_> {
    fn fmt(&self, out: &mut Formatter) -> fmt::Result {
        let DryRun { tests, kept, kept_ms, .. } = self.0;
        for DueTest { path, reason, cases, .. } in tests {
            if cases.is_empty() {
                writeln!(out, "{}", printable(&format!("{path}: {reason}")))?;
            }
            let mut by_reason = indexmap::IndexMap::<_, Vec<_>>::new();
            for case in cases {
                by_reason.entry(&case.reason).or_default().push(&case.name);
            }
            for (reason, names) in by_reason {
                writeln!(out, "{}", printable(&format!("{path}: {reason}")))?;
                names.iter().take(SHOWN).try_for_each(|name| writeln!(out, "  {}", printable(name)))?;
                if names.len() > SHOWN {
                    writeln!(out, "  and {}", count(names.len() - SHOWN, "more test"))?;
                }
            }
        }
        let files = engine::evidence::counted(tests.iter().map(|test| &*test.path), "test file");
        writeln!(out, "Would run {files}, and keep {}.", passes(*kept, *kept_ms))
    }
}
