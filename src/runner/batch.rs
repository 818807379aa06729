//! Runs files in as few processes as will give each of them a fair result.

use foldhash::HashMap;
use indexmap::IndexMap;

use super::events::{self, Event, Log, Reader};
use super::judge::{Record, Standing};
use super::process::{self, Leftovers, Observer};
use super::{Failure, FailureKind, FileResult, Harness, Job, Outcome, Site, Unstartable, interrupt, runner};
use crate::config::RunnerName;
use crate::suite;

/// What a command line may spend on paths. `cmd` takes 8,191 characters, and Unix 256 KiB at least.
const PATH_BYTES: usize = if cfg!(windows) { 6000 } else { 200_000 };
/// What a path may grow by: the root before it, a flag, escapes.
const BYTES_AROUND_PATH: usize = 100;
/// After so many processes in a row that settle nothing, the fault is taken to be common to all.
const MAX_FRUITLESS_RUNS: usize = 16;

type Progress<'p> = &'p mut dyn FnMut(&str, Outcome);

impl Harness {
    /// Splits root-relative `files`, keeping their order, into what one process can take.
    pub fn batches(&self, files: &[String]) -> Vec<Vec<String>> {
        let mut groups: IndexMap<&str, Vec<Vec<String>>> = IndexMap::new();
        let mut spent: HashMap<&str, usize> = HashMap::default();
        for file in files {
            let group = runner(self.runner).map_or("", |runner| runner.group(self, file));
            let cost = if self.runner == RunnerName::Command { 0 } else { file.len() + BYTES_AROUND_PATH };
            let (batches, spent) = (groups.entry(group).or_default(), spent.entry(group).or_default());
            *spent += cost;
            match batches.last_mut() {
                Some(batch) if *spent <= PATH_BYTES => batch.push(file.clone()),
                _ => {
                    batches.push(vec![file.clone()]);
                    *spent = cost;
                }
            }
        }
        groups.into_values().flatten().collect()
    }

    /// Runs `files`, and returns one result for each, in their order. Files whose process another one
    /// spoilt are run again without it.
    ///
    /// `on_file` is for progress only: it hears of a file once, when it first seems to have finished.
    /// `only` asks for just those tests where the runner can filter, and such a run is never evidence.
    pub fn run(
        &self,
        site: &Site,
        files: &[String],
        only: Option<&[suite::Test]>,
        on_file: &mut dyn FnMut(&str, Outcome),
    ) -> Vec<FileResult> {
        let mut announced = foldhash::HashSet::default();
        let mut announce = |file: &str, outcome| {
            if outcome != Outcome::NotRun && announced.insert(file.to_owned()) {
                on_file(file, outcome);
            }
        };
        let mut settled = HashMap::default();
        let mut waiting: Vec<_> = self.batches(files).into_iter().rev().collect();
        let (mut fruitless, mut has_failed) = (0, false);
        while let Some(batch) =
            waiting.pop().filter(|_| !(interrupt::is_requested() || site.bail && has_failed))
        {
            let results =
                self.attempt(site, &batch, only, &mut announce).unwrap_or_else(|Unstartable(why)| {
                    let failure = Failure::new(FailureKind::Error, &why);
                    let result = |file| FileResult::bare(file, Outcome::NoRunner, Some(failure.clone()));
                    batch.iter().map(|file| (result(file), Standing::Settled)).collect()
                });
            let is_fruitful = results.iter().any(|(_, standing)| *standing == Standing::Settled);
            fruitless = if is_fruitful { 0 } else { fruitless + 1 };
            let (mut suspects, mut bystanders) = (Vec::new(), Vec::new());
            for (result, standing) in results {
                if standing == Standing::Settled || batch.len() == 1 || fruitless > MAX_FRUITLESS_RUNS {
                    announce(&result.path, result.outcome);
                    has_failed |= !result.outcome.is_ok();
                    settled.insert(result.path.clone(), result);
                } else if standing == Standing::Suspect {
                    suspects.push(result.path);
                } else {
                    bystanders.push(result.path);
                }
            }
            for mut again in [bystanders, suspects] {
                // The same company would fare the same.
                if again.len() == batch.len() {
                    waiting.push(again.split_off(again.len() / 2));
                }
                waiting.extend((!again.is_empty()).then_some(again));
            }
        }
        let not_run = |file| FileResult::bare(file, Outcome::NotRun, None);
        files.iter().map(|file| settled.remove(file).unwrap_or_else(|| not_run(file))).collect()
    }

    fn attempt(
        &self,
        site: &Site,
        files: &[String],
        only: Option<&[suite::Test]>,
        on_file: Progress,
    ) -> Result<Vec<(FileResult, Standing)>, Unstartable> {
        let runner =
            runner(self.runner).ok_or_else(|| Unstartable(format!("{} is not supported.", self.label())))?;
        let scratch = tempfile::Builder::new().prefix("probity-impact-run-").tempdir()?;
        let job = Job { site, harness: self, files, only, scratch: scratch.path() };
        let log = scratch.path().join(events::FILE_NAME);
        let mut command = runner.command(&job)?;
        command.env(events::VARIABLE, &log);
        let mut listener = Listener {
            log: Log::create(&log)?,
            reader: runner.reader(&job),
            events: Vec::new(),
            record: Record::new(&job),
            on_file,
            has_failed: false,
        };
        let finished = process::supervise(command, site, Leftovers::End, &mut listener)?;
        if let Some(reader) = &mut listener.reader {
            reader.finish(finished.ending, &mut listener.events);
        }
        for event in listener.events {
            listener.record.add(event);
        }
        Ok(listener.record.judge(&finished))
    }
}

/// Gathers a process's events while it runs.
struct Listener<'j, 'p> {
    log: Log,
    reader: Option<Box<dyn Reader + 'j>>,
    events: Vec<Event>,
    record: Record<'j>,
    on_file: Progress<'p>,
    has_failed: bool,
}

impl Observer for Listener<'_, '_> {
    fn line(&mut self, line: &str) {
        if let Some(reader) = &mut self.reader {
            reader.line(line, &mut self.events);
        }
    }

    fn has_seen_enough(&mut self) -> bool {
        self.log.read(&mut self.events);
        for event in self.events.drain(..) {
            if let Some(place) = self.record.add(event) {
                let (outcome, _) = self.record.reported(place);
                self.has_failed |= self.record.files[place].has_failed();
                (self.on_file)(&self.record.job.files[place], outcome);
            }
        }
        // A runner with nothing left to do gets to exit by itself.
        self.has_failed && self.record.job.site.bail && self.record.files.iter().any(|file| !file.has_ended)
    }
}
