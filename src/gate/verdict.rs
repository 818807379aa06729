//! Whether the evidence covers a change, and the one command that would make it so.

use std::path::Path;

use foldhash::HashSet;
use serde::Serialize;

use super::{Pending, wording};
use crate::error::{Result, Warning};
use crate::evidence::{self, Ledger, Standing, State, Wanted};
use crate::git::Tree;
use crate::select::{Change, Depth, Project, Query, Reach};

/// Each costs a walk, and a message names only a few.
const FILES_EXPLAINED: usize = 200;

/// The judgement of one change.
#[derive(Debug, Default, Serialize)]
pub struct Verdict {
    /// Whether every impacted test is green or quarantined.
    pub ok: bool,
    /// The changed files.
    pub changed: Vec<String>,
    /// The impacted tests, nearest first.
    pub tests: Vec<Standing>,
    /// Inputs of the blocking tests that are otherwise in the working tree than in the change.
    pub unstaged: Vec<String>,
    /// Such inputs that only the working tree has.
    pub untracked: Vec<String>,
    /// What to run, unless all is well.
    pub command: Option<String>,
    /// As in a selection.
    pub warnings: Vec<Warning>,
    /// Whether the command tests the index.
    #[serde(skip)]
    pub(super) is_staged: bool,
}

impl Verdict {
    /// Judges the change that `query` names, for someone in `folder`.
    pub fn of_query(project: &Project, query: &Query, folder: &Path) -> Result<Self> {
        let case = Case { project, change: &project.change(query)?, base: query.base.as_deref(), folder };
        case.judge(&[], query.depth)
    }

    /// Judges a commit or a push. Tests that the line itself runs first do not count.
    pub fn of_pending(pending: &Pending, depth: Depth, folder: &Path) -> Result<Self> {
        let Pending { project, change, base, runs, .. } = pending;
        Case { project, change, base: base.as_deref(), folder }.judge(runs, depth)
    }

    /// The tests that stand in the way.
    pub fn blocking(&self) -> impl Iterator<Item = &Standing> {
        self.tests.iter().filter(|test| test.blocks())
    }
}

struct Case<'a> {
    project: &'a Project,
    change: &'a Change,
    base: Option<&'a str>,
    folder: &'a Path,
}

impl Case<'_> {
    fn judge(&self, runs: &[(Change, Wanted)], depth: Depth) -> Result<Verdict> {
        let Self { project, change, .. } = *self;
        if change.files.is_empty() {
            return Ok(Verdict { ok: true, ..Verdict::default() });
        }
        let ledger = Ledger::read(&project.config.root)?;
        let assessment = evidence::assess(project, &ledger, change, Wanted::Impacted(depth))?;
        let (changed, warnings) = (assessment.selection.changed, assessment.selection.warnings);
        let mut verdict = Verdict { changed, warnings, tests: assessment.tests, ..Verdict::default() };
        for (tested, wanted) in runs {
            if verdict.blocking().next().is_some() {
                let run = evidence::assess(project, &ledger, tested, *wanted)?.tests;
                let keys: HashSet<_> = run
                    .iter()
                    .filter(|test| test.state != State::NoRunner)
                    .map(|test| test.inputs.key)
                    .collect();
                verdict.tests.retain(|test| !keys.contains(&test.inputs.key));
            }
        }
        verdict.ok = !verdict.tests.iter().any(Standing::blocks);
        if !verdict.ok {
            self.prescribe(&ledger, &mut verdict)?;
        }
        Ok(verdict)
    }

    fn prescribe(&self, ledger: &Ledger, verdict: &mut Verdict) -> Result<()> {
        let Self { project, change, .. } = *self;
        let repo = project.repo()?;
        let mut tested = project.change(&Query::default())?;
        let differing = self.differing_inputs(ledger, &tested, verdict)?;
        if !differing.is_empty() {
            // The index that a pre-commit hook is given may be gone by the time of the run.
            let location = repo.location()?;
            let staged = project.change(&Query { staged: true, ..Query::default() })?;
            verdict.is_staged =
                staged.tree == change.tree && location.index_file == location.git_dir.join("index");
            if verdict.is_staged {
                tested = staged;
            }
        }
        (verdict.unstaged, verdict.untracked) =
            differing.into_iter().partition(|file| change.tree.get(file).is_some());

        let is_missed = |file: &String| {
            change.files.binary_search(file).is_ok() && tested.files.binary_search(file).is_err()
        };
        let needs_more = verdict.blocking().filter_map(|test| test.via.first()).any(is_missed);
        let mut words = vec!["run"];
        words.extend(verdict.is_staged.then_some("--staged"));
        match self.base {
            _ if !needs_more => {}
            Some(base) => words.extend(["--base", base]),
            None => words.push("--all"),
        }
        verdict.command = Some(wording::command(&words, project, self.folder)?);
        Ok(())
    }

    /// The files through which a run on the working tree would test other content than the change's.
    fn differing_inputs(&self, ledger: &Ledger, working: &Change, verdict: &Verdict) -> Result<Vec<String>> {
        let [ours, theirs]: [Tree; 2] =
            [self.change, working].map(|change| ledger.without_byproducts(change).tree);
        let difference = super::pending::between(&ours, theirs);
        if difference.files.is_empty() {
            return Ok(Vec::new());
        }
        let blocking: HashSet<_> = verdict.blocking().map(|test| test.path.as_str()).collect();
        let there = evidence::inputs(self.project, &difference.tree, |test| blocking.contains(test))?;
        let differs =
            |test: &&Standing| there.get(&test.path).is_none_or(|inputs| inputs.key != test.inputs.key);
        let affected: HashSet<_> =
            verdict.blocking().filter(differs).map(|test| test.path.as_str()).collect();
        if affected.is_empty() {
            return Ok(Vec::new());
        }
        let culprits = self.project.with_view(&difference, |view| {
            let graph = view.graph();
            let reaches = |file: &&String| {
                let reached = Reach::new(&graph, std::slice::from_ref(file), Depth::default())
                    .files(crate::graph::Kind::is_file);
                reached.iter().any(|&(_, node)| affected.contains(graph.name(node)))
            };
            difference.files.iter().take(FILES_EXPLAINED).filter(reaches).cloned().collect::<Vec<_>>()
        })?;
        Ok(if culprits.is_empty() { difference.files } else { culprits })
    }
}

/// `word` as one argument of a POSIX shell.
pub(super) fn quoted(word: &str) -> String {
    // The library would quote the tilde of `HEAD~1`, which only matters at the start.
    if word.strip_suffix("~1").is_some_and(|rest| !rest.is_empty() && rest.chars().all(char::is_alphanumeric))
    {
        return word.into();
    }
    shlex::try_quote(word).unwrap_or_default().into()
}
