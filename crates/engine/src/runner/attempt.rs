//! Runs one process of a runner: starts it for a list of files, collects its events, and returns a result for
//! each file. Start at [`Harness::attempt`].

use std::sync::Arc;

use base::disk::TemporaryFolder;

use super::events::{self, Event, Log, Reader};
use super::judge::{Certainty, Record};
use super::process::{self, Ending, Finished, Leftovers, Observer};
use super::recording::Recording;
use super::{FileResult, Harness, Job, Outcome, Site, Unstartable, runner};

/// A callback for each file as it finishes. Returning `true` stops the process.
pub type OnFile<'p> = &'p mut dyn FnMut(&str, Outcome) -> bool;

impl Harness {
    /// Runs `files` in one process, and judges each.
    pub(super) fn attempt(
        &self,
        site: &Site,
        files: &[String],
        only: Option<&[test_syntax::Test]>,
        on_file: OnFile,
    ) -> Result<Vec<(FileResult, Certainty)>, Unstartable> {
        let folder = TemporaryFolder::new("run")?;
        let (mut results, is_unheard) =
            self.start(site, &folder, files, only, on_file, |record, finished| {
                let has_exited =
                    matches!(finished.ending, Ending::Exited(_)) && !finished.ending.is_not_found();
                // A process that also printed nothing has run no test, with our reporter or without.
                let has_printed = !finished.output.trim().is_empty();
                let has_crashed = !record.is_done && record.has_failed_for_all(finished.ending);
                let is_unheard = has_exited && has_printed && (!record.has_begun || has_crashed);
                (record.judge(finished), is_unheard)
            })?;
        let recording = Recording::read(folder).map(Arc::new);
        for (result, _) in &mut results {
            result.recording.clone_from(&recording);
        }
        // Our reporter saw no test, so it may not support this version of the runner. Try the project's own
        // command instead.
        let Some(own) = self.whole_command().filter(|_| is_unheard) else { return Ok(results) };
        let coarse = own.attempt(site, files, None, on_file)?;
        Ok(if coarse.iter().any(|(result, _)| result.outcome.is_ok()) { coarse } else { results })
    }

    /// Starts the runner for `files`, waits for its end, and hands what it reported to `conclude`.
    pub(super) fn start<T>(
        &self,
        site: &Site,
        temp_dir: &TemporaryFolder,
        files: &[String],
        only: Option<&[test_syntax::Test]>,
        on_file: OnFile,
        conclude: impl FnOnce(Record, &Finished) -> T,
    ) -> Result<T, Unstartable> {
        let runner =
            runner(self.runner).ok_or_else(|| Unstartable(format!("{} is not supported.", self.label())))?;
        let job = Job { site, harness: self, files, only, temp_dir: temp_dir.path() };
        let log = temp_dir.path().join(events::FILE_NAME);
        let mut command = runner.command(&job)?;
        command.env(events::VARIABLE, &log);
        let mut listener = Listener {
            log: Log::create(&log)?,
            reader: runner.reader(&job),
            events: Vec::new(),
            record: Record::new(&job),
            on_file,
            is_enough: false,
        };
        let finished = process::supervise(command, site.process_options(), Leftovers::End, &mut listener)?;
        if let Some(reader) = &mut listener.reader {
            reader.finish(finished.ending, &mut listener.events);
        }
        for event in listener.events {
            listener.record.add(event);
        }
        Ok(conclude(listener.record, &finished))
    }
}

/// Gathers a process's events while it runs.
struct Listener<'j, 'p> {
    log: Log,
    reader: Option<Box<dyn Reader + 'j>>,
    events: Vec<Event>,
    record: Record<'j>,
    on_file: OnFile<'p>,
    is_enough: bool,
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
                self.is_enough |= self.record.files[place].has_failed() && self.record.job.site.bail;
                self.is_enough |= (self.on_file)(&self.record.job.files[place], outcome);
            }
        }
        // A runner with nothing left to do gets to exit by itself.
        self.is_enough && self.record.files.iter().any(|file| !file.has_ended)
    }
}
