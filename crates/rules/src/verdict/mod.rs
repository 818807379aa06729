//! Decides whether the evidence covers a change and, if it does not, which command would record what is
//! missing. The rule `requireImpactedTests` starts at [`Verdict::of_pending`], and the `check` command at
//! [`Verdict::of_query`]. `text` puts a verdict into words.

mod text;

use std::path::Path;

use base::error::{Result, Warning};
use engine::evidence::{self, Check, Ledger, State, TestStatus, Wanted};
use foldhash::{HashMap, HashSet};
use select::{Change, Depth, Project, Query, Reach};
use serde::Serialize;

use crate::action::{self, Pending};
use crate::weakened::{Weakening, may_weaken};
use crate::wording;

/// The most differing files to trace to the blocking tests. Each costs a graph walk, and a message names only
/// a few.
const FILES_EXPLAINED: usize = 200;

/// Whether one change may be committed or pushed, with the state of each test that it reaches.
#[derive(Debug, Default, Serialize)]
pub struct Verdict {
    /// Whether every impacted test is green or quarantined, and none is weakened without a trailer.
    pub ok: bool,
    /// The changed files.
    pub changed: Vec<String>,
    /// The impacted tests, nearest first.
    pub tests: Vec<TestStatus>,
    /// Files of the change that blocking tests depend on, and whose content differs in the working tree.
    pub unstaged: Vec<String>,
    /// Files that blocking tests depend on, and that are in the working tree but not in the change.
    pub untracked: Vec<String>,
    /// The command that would run the blocking tests. `None` if no test blocks.
    pub command: Option<String>,
    /// The warnings that came up while the tests were selected.
    pub warnings: Vec<Warning>,
    /// The tests that the change weakens.
    #[serde(flatten)]
    pub weakening: Weakening,
    /// Files that appeared during a test run, and that the commit would contain although they are not staged
    /// yet.
    #[serde(skip)]
    byproducts: Vec<String>,
    /// True if the settings on disk differ from the settings in the change.
    #[serde(skip)]
    has_other_settings: bool,
    /// True if `command` tests the index and not the working tree.
    #[serde(skip)]
    is_staged: bool,
}

/// What `check` is told about a change, beyond its files.
#[derive(Default)]
pub struct CheckOptions {
    /// The message of the commit that is being made.
    pub message: Option<String>,
    /// If true, tests may be weakened without a `Tests-Changed` trailer.
    pub allows_weakened_tests: bool,
}

impl Verdict {
    /// Judges the change that `query` describes. The suggested command is written to be run from `folder`.
    pub fn of_query(project: &Project, query: &Query, terms: &CheckOptions, folder: &Path) -> Result<Self> {
        let change = &project.change(query)?;
        let held = action::project_with_settings_of(project, &change.tree)?;
        let project = held.as_ref().unwrap_or(project);
        let ledger = Ledger::read(&project.config.root)?;
        let weakening = |tests: &[TestStatus]| {
            if terms.allows_weakened_tests || change.files.is_empty() {
                Ok(Weakening::default())
            } else {
                Weakening::of_query(project, &ledger, query, change, terms.message.as_deref(), tests)
            }
        };
        let verdict = Self { has_other_settings: held.is_some(), ..Self::default() };
        let case =
            Case { project, change, base: query.base.as_deref(), folder, runs: &[], depth: query.depth };
        case.judge(verdict, &ledger, weakening)
    }

    /// Judges a commit or a push. Tests that the same shell line must pass first are left out.
    pub(crate) fn of_pending(
        pending: &Pending,
        depth: Depth,
        allows_weakened_tests: bool,
        folder: &Path,
    ) -> Result<Self> {
        let Pending { project, change, base, runs, has_other_settings, .. } = pending;
        let mut verdict = Self { has_other_settings: *has_other_settings, ..Self::default() };
        if change.files.is_empty() {
            return Ok(Self { ok: true, ..verdict });
        }
        let mut ledger = Ledger::read(&project.config.root)?;
        verdict.byproducts = ledger.promote_byproducts(&change.tree);
        if !verdict.byproducts.is_empty() {
            let index = project.repo()?.index_tree()?;
            verdict
                .byproducts
                .retain(|file| index.get(file).is_none() && !select::conventions::is_inert(file));
        }
        let weakening = |tests: &[TestStatus]| {
            if allows_weakened_tests {
                Ok(Weakening::default())
            } else {
                Weakening::of_pending(pending, &ledger, may_weaken(&project.config, change, tests))
            }
        };
        let case = Case { project, change, base: base.as_deref(), folder, runs, depth };
        case.judge(verdict, &ledger, weakening)
    }

    /// The tests that block the change.
    pub fn blocking(&self) -> impl Iterator<Item = &TestStatus> {
        self.tests.iter().filter(|test| test.blocks())
    }
}

struct Case<'a> {
    project: &'a Project,
    change: &'a Change,
    base: Option<&'a str>,
    folder: &'a Path,
    /// What each `probity-impact run` that must succeed earlier in the line will have tested.
    runs: &'a [(Change, Wanted)],
    depth: Depth,
}

impl Case<'_> {
    fn judge(
        &self,
        mut verdict: Verdict,
        ledger: &Ledger,
        weakening: impl FnOnce(&[TestStatus]) -> Result<Weakening>,
    ) -> Result<Verdict> {
        let Self { project, change, runs, depth, .. } = *self;
        let assessment = evidence::assess(project, ledger, change, Wanted::Impacted(depth))?;
        (verdict.changed, verdict.warnings) = (assessment.selection.changed, assessment.selection.warnings);
        verdict.weakening = weakening(&assessment.tests)?;
        verdict.tests = assessment.tests;
        for (tested, wanted) in runs {
            if verdict.blocking().next().is_some() {
                // That run will read the ledger afresh, so use a copy that still lists all the byproducts.
                let run =
                    evidence::assess(project, &Ledger::read(&project.config.root)?, tested, *wanted)?.tests;
                let keys: HashMap<_, _> = run
                    .iter()
                    .filter(|test| test.state != State::NoRunner)
                    .map(|test| (&test.path, test.inputs.key))
                    .collect();
                verdict.tests.retain(|test| {
                    !keys.get(&test.path).is_some_and(|&key| evidence::holds(key, &test.inputs))
                });
            }
        }
        let is_green = !verdict.tests.iter().any(TestStatus::blocks);
        verdict.ok = is_green && verdict.weakening.weakened.is_empty();
        if !is_green {
            self.suggest_command(ledger, &mut verdict)?;
        }
        Ok(verdict)
    }

    fn suggest_command(&self, ledger: &Ledger, verdict: &mut Verdict) -> Result<()> {
        let Self { project, change, .. } = *self;
        let repo = project.repo()?;
        let mut tested = project.change(&Query::default())?;
        let differing = self.differing_inputs(ledger, &tested, verdict)?;
        if !differing.is_empty() {
            // A pre-commit hook may be given a temporary index, which is gone by the time of the run.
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

        // The run may see a smaller edit than the change has, such as only a comment since the last commit.
        let is_edit =
            |file: &String| tested.edited.iter().any(|old| old.path == *file && !change.edited.contains(old));
        let starts = || verdict.blocking().filter_map(|test| Some((test, test.via.first()?)));
        let has_other_edit = starts().any(|(_, file)| is_edit(file));
        let selected =
            if has_other_edit { project.select_scanned(&tested, self.depth)?.tests } else { Vec::new() };
        let needs_more = starts().any(|(test, file)| {
            let is_missed =
                change.files.binary_search(file).is_ok() && tested.files.binary_search(file).is_err();
            let is_selected =
                || Check::is_check_path(&test.path) || selected.iter().any(|it| it.path == test.path);
            is_missed || (is_edit(file) && !is_selected())
        });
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

    /// The files that would make a run on the working tree test different content from the change's.
    fn differing_inputs(&self, ledger: &Ledger, working: &Change, verdict: &Verdict) -> Result<Vec<String>> {
        let tested =
            |change| Ok::<_, base::error::Error>(ledger.as_tested(self.project.repo()?, change)?.tree);
        let difference = Change::between(&tested(self.change)?, tested(working)?);
        if difference.files.is_empty() {
            return Ok(Vec::new());
        }
        let blocking: HashSet<_> = verdict.blocking().map(|test| test.path.as_str()).collect();
        let mut there = evidence::inputs(self.project, &difference.tree, |test| blocking.contains(test))?;
        let checks: Vec<_> = Check::all(&self.project.config.settings, &difference.tree).collect();
        there.extend(checks.iter().map(|check| (check.path.clone(), check.inputs())));
        let differs = |test: &&TestStatus| {
            there.get(&test.path).is_none_or(|inputs| !evidence::holds(inputs.key, &test.inputs))
        };
        let affected: HashSet<_> =
            verdict.blocking().filter(differs).map(|test| test.path.as_str()).collect();
        if affected.is_empty() {
            return Ok(Vec::new());
        }
        let culprits = self.project.with_view(&difference, |view| {
            let graph = view.graph();
            let reaches = |file: &&String| {
                let reached = Reach::new(&graph, std::slice::from_ref(file), Depth::default())
                    .files(select::graph::Kind::is_file);
                reached.iter().any(|&(_, node)| affected.contains(graph.name(node)))
                    || checks.iter().any(|check| affected.contains(&*check.path) && check.reads(file))
            };
            difference.files.iter().take(FILES_EXPLAINED).filter(reaches).cloned().collect::<Vec<_>>()
        })?;
        Ok(if culprits.is_empty() { difference.files } else { culprits })
    }
}
