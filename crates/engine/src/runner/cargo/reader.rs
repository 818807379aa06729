//! Turns Cargo's JSON messages and the output of its test programs into events for each file. Start at the
//! [`Reader`] implementation of [`Results`].

use base::path;
use cargo_metadata::diagnostic::DiagnosticLevel;
use cargo_metadata::{Artifact, CompilerMessage, Message, Target};

use super::layout::{Place, Plan, TestFile};
use super::libtest::Report;
use super::{cargo_test, flags_of};
use crate::runner::events::{Event, Reader};
use crate::runner::helpers::real_path;
use crate::runner::judge::line_in;
use crate::runner::process::Ending;
use crate::runner::{Case, Failure, FailureKind, Job, Status};

/// The build and test results of one target.
#[derive(Default)]
struct Run {
    programs: Vec<String>,
    compile_errors: String,
    report: Option<Report>,
    /// Whether Cargo says that the program failed.
    has_failed: bool,
}

/// Collects the output of one `cargo test`, and emits the events when it ends.
pub struct Results<'j> {
    job: &'j Job<'j>,
    plan: Plan,
    /// In the order of the plan's targets.
    runs: Vec<Run>,
    current: Option<usize>,
    is_built: bool,
    /// Errors in other packages, and Cargo's own.
    other_errors: String,
}

impl<'j> Results<'j> {
    pub fn new(job: &'j Job<'j>, plan: Plan) -> Self {
        let runs = plan.targets.iter().map(|_| Run::default()).collect();
        Self { job, is_built: plan.is_idle, plan, runs, current: None, other_errors: String::new() }
    }

    fn run_of(&mut self, built: &Target) -> Option<&mut Run> {
        let is_same = |target: &Target| target.src_path == built.src_path && target.name == built.name;
        self.runs.get_mut(self.plan.targets.iter().position(is_same)?)
    }

    fn note_build(&mut self, line: &str) {
        match serde_json::from_str(line) {
            Ok(Message::CompilerArtifact(Artifact { target, executable: Some(program), .. })) => {
                let name = program.file_name().unwrap_or_default().to_owned();
                self.run_of(&target).into_iter().for_each(|run| run.programs.push(name.clone()));
            }
            Ok(Message::CompilerMessage(CompilerMessage { target, message, .. }))
                if message.level == DiagnosticLevel::Error =>
            {
                let error = message.rendered.unwrap_or(message.message);
                match self.run_of(&target) {
                    Some(run) if run.compile_errors.contains(&error) => {}
                    Some(run) => run.compile_errors += &error,
                    None => self.other_errors += &error,
                }
            }
            Ok(Message::BuildFinished(build)) => self.is_built = build.success,
            _ if line.starts_with('{') || (self.other_errors.is_empty() && !line.starts_with("error")) => {}
            _ => self.other_errors.extend([line, "\n"]),
        }
    }

    fn fail_to_build(&self, events: &mut Vec<Event>) {
        let errors_of = |file: &TestFile| {
            file.places
                .iter()
                .map(|place| self.runs[place.target].compile_errors.as_str())
                .collect::<String>()
        };
        // A broken library fails every file. A broken test program fails only its own, and the rest are
        // rerun.
        let is_common = self.plan.files.iter().all(|file| errors_of(file).is_empty());
        let common =
            self.runs.iter().map(|run| run.compile_errors.as_str()).collect::<String>() + &self.other_errors;
        for file in &self.plan.files {
            let errors = if is_common { common.clone() } else { errors_of(file) };
            if is_common || !errors.is_empty() {
                let failure = Failure::new(FailureKind::Load, &errors);
                events.push(Event::Error { file: Some(self.job.relative(&file.path)), failure, stack: None });
            }
        }
    }

    /// Cargo takes `--doc` only without other targets, so doctests get a process of their own.
    fn run_doctests(&self) -> Option<(Ending, Report)> {
        let files: Vec<_> = self.plan.files.iter().filter(|file| file.has_doctests).collect();
        files.first()?;
        // Rustdoc splits filters at spaces, and names included docs after their own file.
        let can_filter = |file: &TestFile| !path::name(&file.path).contains(' ') && !self.includes_docs(file);
        let filters = files.iter().map(|file| can_filter(file).then(|| path::name(&file.path).to_owned()));
        let filters: Vec<_> = filters.collect::<Option<_>>().unwrap_or_default();
        let (finished, lines) =
            self.job.run_tool(cargo_test(self.job, &self.plan, ["--doc".into()], &filters).ok()?).ok()?;
        let mut report = Report::default();
        for line in &lines {
            report.line(line);
        }
        Some((finished.ending, report))
    }

    fn includes_docs(&self, file: &TestFile) -> bool {
        self.job.text(&file.path).contains("include_str!")
    }

    fn doctests_of(&self, file: &TestFile, report: &Report) -> Vec<Case> {
        let own = real_path(&self.job.site.path(&file.path));
        let cases = report.tests.iter().filter_map(|(name, (status, output))| {
            let (source, item) = name.split_once(" - ")?;
            let is_here = real_path(&self.plan.workspace.join(source)) == own;
            let line = item.rsplit_once("(line ")?.1.trim_end_matches(')').parse().ok().filter(|_| is_here);
            let failure = (*status == Status::Failed).then(|| Failure { line, ..self.failure(file, output) });
            let is_own = is_here || (path::extension(source) != "rs" && self.includes_docs(file));
            is_own.then(|| Case { name: item.into(), line, status: *status, failure, ..Case::default() })
        });
        cases.collect()
    }

    fn cases_of(&self, file: &TestFile, place: &Place, report: &Report) -> Vec<Case> {
        let cases = report.tests.iter().filter_map(|(name, (status, output))| {
            let declared = file.tests.iter().find(|(inner, _)| match &place.prefix {
                Some(prefix) => format!("{name}::").starts_with(&format!("{prefix}{inner}::")),
                None => format!("::{name}::").contains(&format!("::{inner}::")),
            });
            let is_own = match &place.prefix {
                Some(prefix) => {
                    !file.children.iter().any(|child| name.starts_with(&format!("{prefix}{child}")))
                        && name.starts_with(prefix)
                }
                None => declared.is_some() || file.tests.is_empty(),
            };
            let mut suites: Vec<_> = name.split("::").map(String::from).collect();
            // The cases of a macro such as `rstest` lie beneath the name of their function.
            let own_name = declared.and_then(|(inner, _)| inner.rsplit("::").next());
            let start =
                suites.iter().rposition(|part| Some(part.as_str()) == own_name).unwrap_or(suites.len() - 1);
            let name = suites.split_off(start).join("::");
            let failure = (is_own && *status == Status::Failed).then(|| self.failure(file, output));
            is_own.then(|| Case {
                name,
                suites,
                line: declared.map(|&(_, line)| line),
                status: *status,
                failure,
                ms: 0,
            })
        });
        cases.collect()
    }

    fn failure(&self, file: &TestFile, output: &str) -> Failure {
        let panic = output
            .rfind("' panicked at")
            .or_else(|| output.rfind(" panicked at"))
            .map_or(output, |at| &output[at..]);
        let line = line_in(panic, &file.path);
        // An `assert!` with a message of its own prints only that.
        let source = line.and_then(|line| {
            self.job.text(&file.path).lines().nth((line as usize).checked_sub(1)?).map(String::from)
        });
        let signs = ["assertion", "did not panic", "panic did not contain"];
        let is_assertion = signs.iter().any(|sign| panic.contains(sign))
            || (source.is_some_and(|source| source.contains("assert")) && !panic.contains("unwrap()"));
        let kind = match output {
            _ if output.contains("Couldn't compile the test") => FailureKind::Load,
            _ if is_assertion => FailureKind::Assertion,
            _ => FailureKind::Error,
        };
        let message = output.lines().filter(|line| !line.starts_with("note: run with `RUST_BACKTRACE"));
        Failure { line, ..Failure::new(kind, &message.collect::<Vec<_>>().join("\n")) }
    }

    fn name_filter(&self) -> Option<String> {
        let (_, for_tests) = flags_of(self.job.harness);
        let narrows =
            |arg: &String| ["--skip", "--ignored", "--exact", "--list"].iter().any(|it| arg.starts_with(it));
        let is_ours = self.plan.files.iter().all(|file| file.filters.is_some());
        let has_filtered = self.runs.iter().flat_map(|run| &run.report).any(|report| report.has_filtered);
        (for_tests.iter().any(narrows) || (has_filtered && !is_ours))
            .then(|| "A name filter leaves tests out. Remove it from the runner's args.".into())
    }

    fn report(&self, test_file: &TestFile, docs: Option<&(Ending, Report)>, events: &mut Vec<Event>) {
        let file = || self.job.relative(&test_file.path);
        let runs = || test_file.places.iter().map(|place| (place, &self.runs[place.target]));
        let reports = || runs().filter_map(|(place, run)| Some((place, run.report.as_ref()?)));
        let mut cases: Vec<_> =
            reports().flat_map(|(place, report)| self.cases_of(test_file, place, report)).collect();
        let docs = docs.filter(|_| test_file.has_doctests);
        cases.extend(docs.iter().flat_map(|(_, report)| self.doctests_of(test_file, report)));

        // A target with `harness = false` is a plain program.
        let is_plain = |run: &Run| run.report.as_ref().is_some_and(|report| !report.has_begun);
        let has_failed_test =
            |report: &Report| report.tests.values().any(|(status, _)| *status == Status::Failed);
        let is_through = |run: &Run| match &run.report {
            Some(report) if report.has_begun => {
                report.is_complete && (!run.has_failed || has_failed_test(report))
            }
            report => report.is_some() && !run.has_failed,
        };
        let are_docs_through = |(ending, report): &(Ending, Report)| {
            report.is_complete && (ending.is_clean() || has_failed_test(report))
        };
        let has_ended = runs().all(|(_, run)| is_through(run))
            && (!test_file.has_doctests || docs.is_some_and(are_docs_through));
        if has_ended {
            // What was declared and never compiled is behind a `cfg`.
            let unreported =
                test_file.tests.iter().filter(|(_, line)| !cases.iter().any(|case| case.line == Some(*line)));
            let skipped = unreported.map(|(inner, line)| {
                let mut suites: Vec<_> = inner.split("::").map(String::from).collect();
                Case {
                    name: suites.pop().unwrap_or_default(),
                    suites,
                    line: Some(*line),
                    status: Status::Skipped,
                    ..Case::default()
                }
            });
            cases.extend(skipped.collect::<Vec<_>>());
        }
        if has_ended && cases.is_empty() && test_file.places.is_empty() {
            let name = "the manifest leaves this file out of `cargo test`".into();
            cases.push(Case { name, status: Status::Skipped, ..Case::default() });
        }
        let may_have_none = || test_file.has_doctests || self.job.text(&test_file.path).contains("cfg(");
        if runs().any(|(_, run)| is_plain(run)) || (cases.is_empty() && may_have_none()) {
            events.push(Event::Script { file: file() });
        }
        events.extend(cases.into_iter().map(|case| Event::Case { file: file(), stack: None, case }));
        events.extend(self.name_filter().map(|reason| Event::Filtered { file: Some(file()), reason }));
        if runs().any(|(place, run)| is_plain(run) && run.has_failed && place.prefix.is_some()) {
            let failure = Failure::new(FailureKind::Error, &self.other_errors);
            events.push(Event::Error { file: Some(file()), failure, stack: None });
        } else if has_ended {
            events.push(Event::End { file: file(), ms: None });
        } else if reports().next().is_some() {
            events.push(Event::Start { file: file() });
        }
    }
}

impl Reader for Results<'_> {
    fn line(&mut self, line: &str, _events: &mut Vec<Event>) {
        if !self.is_built {
            return self.note_build(line);
        }
        // A program that exits in mid-line leaves Cargo's next line glued to its own.
        let is_named =
            |run: &Run| run.report.is_none() && run.programs.iter().any(|name| line.contains(name));
        if let Some(next) = line.contains("  Running ").then(|| self.runs.iter().position(is_named)).flatten()
        {
            (self.current, self.runs[next].report) = (Some(next), Some(Report::default()));
        } else if let Some(Run { report: Some(report), has_failed, .. }) =
            self.current.map(|at| &mut self.runs[at])
        {
            *has_failed |= line.contains("error: test failed, to rerun");
            report.line(line);
            if !report.has_begun && self.other_errors.len() < super::libtest::MAX_OUTPUT_BYTES {
                self.other_errors.extend([line, "\n"]);
            }
        }
    }

    fn finish(&mut self, ending: Ending, events: &mut Vec<Event>) {
        let has_exited = matches!(ending, Ending::Exited(status) if status.code().is_some());
        events.push(Event::Begin);
        if !self.is_built {
            if has_exited {
                self.fail_to_build(events);
            }
            return;
        }
        if let Some(current) = self.current.filter(|_| !has_exited) {
            self.runs[current].has_failed = true;
            self.runs[current].report.iter_mut().for_each(|report| report.has_begun = true);
        }
        let docs = has_exited.then(|| self.run_doctests()).flatten();
        self.plan.files.iter().for_each(|file| self.report(file, docs.as_ref(), events));
        events.extend(self.runs.iter().any(|run| run.has_failed).then_some(Event::Unrelated));
        events.extend(has_exited.then_some(Event::Done));
    }
}
