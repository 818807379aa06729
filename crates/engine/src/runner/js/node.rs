//! The runner for `node --test`, which also runs plain scripts. It builds the command that runs a job's files
//! with `reporters/node.cjs`, and reports any flag that filters tests.

use std::process::Command;

use base::path;

use super::{flags, launch, recorder};
use crate::runner::events::{Event, Reader};
use crate::runner::process::Ending;
use crate::runner::{Job, Runner, Unstartable, quick_answer, site};

/// The script's flags to drop: those that report, watch, measure coverage, rewrite snapshots, choose files or
/// merge their processes.
const REPLACED: &str = "--test-reporter --test-reporter-destination --watch --watch-path --experimental-test-coverage \
    --test-coverage-lines --test-coverage-branches --test-coverage-functions --test-update-snapshots --test-shard \
    --test-rerun-failures --test-isolation --experimental-test-isolation --inspect --inspect-brk";
/// Flags that pick tests. `--test-skip-pattern` is the one that only leaves some out.
const FILTERS: &str = "--test-name-pattern --test-only --experimental-test-tag-filter --test-tag-filter";
const SKIP_FILTER: &str = "--test-skip-pattern";
/// From this version on, Node takes its file arguments for globs.
const FIRST_TO_GLOB: u32 = 21;

pub struct Node;

impl Runner for Node {
    fn command(&self, job: &Job) -> Result<Command, Unstartable> {
        let reporter = launch::reporter(job, "node.cjs", include_str!("../reporters/node.cjs"))?;
        let watcher =
            launch::write_module(job, "node-child.cjs", include_str!("../reporters/node-child.cjs"))?;
        // A subtest only runs if its parent test does, and in the source a parent looks like a suite.
        let has_subtests = || job.files.iter().any(|file| job.text(file).contains(".test("));
        let pattern = flags::name_pattern(job).filter(|_| !has_subtests());
        let filters = if pattern.is_some() { FILTERS } else { "" };
        let mut command = launch::command(job, "node")?;
        if let Some(options) = options(&command).filter(|options| options.contains("--test-reporter")) {
            let words = shlex::split(&options).unwrap_or_default();
            let kept = words
                .chunk_by(|_, next| !next.starts_with('-'))
                .filter(|flag| !flag[0].starts_with("--test-reporter"));
            command.env(
                "NODE_OPTIONS",
                kept.flatten().map(|word| format!("{word:?}")).collect::<Vec<_>>().join(" "),
            );
        }
        command.arg("--require").arg(watcher);
        launch::add_flags(&mut command, flags::without(job, &format!("{REPLACED} {filters}")));
        command.arg("--test").arg(format!("--test-reporter={}", launch::url(&reporter)));
        if job.site.verbose {
            command.args([
                "--test-reporter=spec",
                "--test-reporter-destination=stderr",
                "--test-reporter-destination=stdout",
            ]);
        }
        command.args(pattern.map(|pattern| format!("--test-name-pattern={pattern}")));
        let files: Vec<_> = job.files.iter().map(|file| job.relative(&job.target(file))).collect();
        let needs_escapes = files.iter().any(|file| literal(file) != *file) && reads_globs(job);
        command.args(files.into_iter().map(|file| if needs_escapes { literal(&file) } else { file }));
        recorder::add(job, &mut command)?;
        Ok(command)
    }

    fn reader<'j>(&self, job: &'j Job) -> Option<Box<dyn Reader + 'j>> {
        let options = options(&launch::command(job, "node").ok()?).unwrap_or_default();
        let ambient = std::env::var("NODE_OPTIONS").unwrap_or_default();
        let words = job.harness.args.iter().map(String::as_str).chain(options.split([' ', '"']));
        let event = if flags::has(words, FILTERS) || flags::has(ambient.split([' ', '"']), SKIP_FILTER) {
            let reason = "The test script or NODE_OPTIONS filters tests by name or tag. Remove the filter.";
            Event::Filtered { file: None, reason: reason.into() }
        } else {
            has_filter_in_config(job).then_some(Event::Narrowed)?
        };
        Some(Box::new(Filter(Some(event))))
    }
}

/// Node says nothing of the tests that a filter leaves out, so any filter counts for every file.
struct Filter(Option<Event>);

impl Reader for Filter {
    fn finish(&mut self, _ending: Ending, events: &mut Vec<Event>) {
        events.extend(self.0.take());
    }
}

fn has_filter_in_config(job: &Job) -> bool {
    let mut flags = job.harness.args.chunk_by(|_, next| !next.starts_with('-'));
    let name = flags.find_map(|flag| {
        let (name, joined) = flag[0].split_once('=').unzip();
        let given = joined.or(flag.get(1).map(String::as_str));
        name.unwrap_or(&flag[0]).ends_with("-config-file").then(|| given.unwrap_or("node.config.json"))
    });
    let text = name.and_then(|name| path::join(&job.harness.folder, name)).map(|file| job.text(&file));
    text.is_some_and(|text| FILTERS.split(' ').any(|flag| text.contains(&format!("\"{}\"", &flag[2..]))))
}

fn options(command: &Command) -> Option<String> {
    site::variable(command, "NODE_OPTIONS").map(|options| options.to_string_lossy().into_owned())
}

fn reads_globs(job: &Job) -> bool {
    let major = || {
        let mut node = job.command("node").ok()?;
        node.arg("--version");
        quick_answer(node)?.iter().find_map(|line| line.strip_prefix('v')?.split('.').next()?.parse().ok())
    };
    major().is_none_or(|major: u32| major >= FIRST_TO_GLOB)
}

/// A glob that matches `file`. Node expands braces even in brackets and reads a backslash as a separator, so
/// those become `?`.
fn literal(file: &str) -> String {
    let escape = |character| match character {
        '[' | '*' | '?' | '(' => format!("[{character}]"),
        '{' | '}' | '\\' => "?".to_owned(),
        _ => character.to_string(),
    };
    file.chars().map(escape).collect()
}
