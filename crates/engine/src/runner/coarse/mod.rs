//! Reads the results of a project's own test command, for a runner that we have no reporter for.
//!
//! Such results are called coarse: all files pass or fail together. TAP in the output (see [`tap`]), or a
//! JUnit report that the command writes, adds the names of tests and their messages, and can turn a clean
//! exit into a failure.

mod tap;

use std::path::PathBuf;
use std::time::SystemTime;

use base::text;
use ignore::WalkBuilder;
use roxmltree::Document;
use tap::Tap;

use super::events::{Event, Reader};
use super::process::Ending;
use super::{Case, Failure, FailureKind, Job, Status, junit};

/// How many folders deep a report is looked for in the package, as in `reports/junit/results.xml`.
const REPORT_DEPTH: usize = 3;
/// Larger XML files are ignored. A report of a hundred thousand tests is smaller than this.
const MAX_REPORT_BYTES: u64 = 64 << 20;

/// The reader for one run of the project's whole test command.
pub struct Coarse<'j> {
    job: &'j Job<'j>,
    /// The XML files that were there before, each with the time of its last change.
    earlier: Vec<(PathBuf, SystemTime)>,
    tap: Tap,
}

impl<'j> Coarse<'j> {
    pub fn new(job: &'j Job<'j>) -> Self {
        Self { job, earlier: xml_files(job), tap: Tap::default() }
    }

    /// The tests in the reports that this run wrote. The outermost suite is often the file.
    fn reported(&self) -> Vec<(String, Case)> {
        let mut cases = Vec::new();
        for (file, _) in xml_files(self.job).into_iter().filter(|file| !self.earlier.contains(file)) {
            let xml = junit::text_of(&file);
            let Ok(report) = Document::parse(&xml) else { continue };
            cases.extend(junit::cases_in(report.root()).map(|node| {
                let file = node.attribute("file").or(node.attribute("classname"));
                (file.unwrap_or_default().to_owned(), junit::case(node))
            }));
        }
        cases
    }
}

impl Reader for Coarse<'_> {
    fn line(&mut self, line: &str, _events: &mut Vec<Event>) {
        self.tap.line(line);
    }

    fn finish(&mut self, ending: Ending, events: &mut Vec<Event>) {
        if !matches!(ending, Ending::Exited(_)) {
            return;
        }
        let files: Vec<_> = self.job.files.iter().map(|file| self.job.relative(file)).collect();
        let printed = std::mem::take(&mut self.tap).cases();
        let cases = if printed.is_empty() { self.reported() } else { printed };
        let failed: Vec<_> =
            cases.iter().map(|(_, case)| case).filter(|it| it.status == Status::Failed).collect();
        if let Some(first) = failed.first() {
            let names = text::some_of(&failed.iter().map(|case| case.full_name()).collect::<Vec<_>>());
            let message = first.failure.as_ref().map_or("", |failure| &failure.message);
            let failure =
                Failure::new(FailureKind::Error, &format!("The whole command failed: {names}.\n{message}"));
            let error = |file: &String| Event::Error {
                file: Some(file.clone()),
                failure: failure.clone(),
                stack: None,
            };
            events.extend(files.iter().map(error));
        }
        for (named, case) in cases {
            // A test that names no file is shown once, under the first file.
            let is_named = |file: &&String| !named.is_empty() && std::path::Path::new(file).ends_with(&named);
            let file = files.iter().find(is_named).unwrap_or(&files[0]).clone();
            events.push(Event::Case { file, stack: None, case });
        }
        events.extend(files.into_iter().map(|file| Event::End { file, ms: None }));
        events.push(Event::Done);
    }
}

fn xml_files(job: &Job) -> Vec<(PathBuf, SystemTime)> {
    let mut walk = WalkBuilder::new(job.folder());
    walk.standard_filters(false).hidden(true).max_depth(Some(REPORT_DEPTH));
    let entries = walk.filter_entry(|entry| entry.file_name() != "node_modules").build().flatten();
    let files = entries.filter(|entry| entry.path().extension().is_some_and(|end| end == "xml"));
    let stamped = files.filter_map(|entry| {
        let metadata = entry.metadata().ok().filter(|metadata| metadata.len() <= MAX_REPORT_BYTES)?;
        Some((entry.into_path(), metadata.modified().ok()?))
    });
    stamped.collect()
}
