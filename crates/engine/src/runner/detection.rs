//! Decides how each test is run. Start at [`Harnesses::of`], which takes a test's path, detects its
//! [`Harness`] and applies the `runners` setting.

use std::sync::{Arc, Mutex, PoisonError};

use base::config::RunnerName;
use base::path;
use foldhash::{HashMap, HashSet};
use select::conventions::Language;
use select::scan::Sources;

use super::{Family, Harness, Membership, RUNNERS, Site, family, js, python, runner};

/// Finds each test's harness, and looks at each package only once.
pub struct Harnesses<'a> {
    sources: &'a Sources<'a>,
    js: js::Detector<'a>,
    python: python::Detector<'a>,
    known: Mutex<Known>,
}

#[derive(Default)]
struct Known {
    by_home: HashMap<(RunnerName, String), Option<Arc<Harness>>>,
    distinct: HashSet<Arc<Harness>>,
}

impl<'a> Harnesses<'a> {
    /// Creates the lookup. No file is read until a harness is asked for.
    pub fn new(sources: &'a Sources<'a>) -> Self {
        Self {
            sources,
            js: js::Detector::new(sources),
            python: python::Detector::new(sources),
            known: Mutex::default(),
        }
    }

    /// The harness of `test`, or `None` if no runner is known for it. Equal harnesses are the same `Arc`.
    pub fn of(&self, test: &str) -> Option<Arc<Harness>> {
        let mut known = self.known.lock().unwrap_or_else(PoisonError::into_inner);
        let Some(rule) = self.sources.settings.runner_rule(test) else {
            return self.detect(&mut known, test, None);
        };
        let harness = match (&rule.command, rule.runner) {
            (Some(command), _) => Harness::custom(command),
            (None, None) => Arc::unwrap_or_clone(self.detect(&mut known, test, None)?),
            (None, Some(name)) => self.detect(&mut known, test, Some(name)).map_or_else(
                || {
                    let home = runner(name).and_then(|runner| runner.home(self.sources, test));
                    Harness::new(name, home.unwrap_or_else(|| self.sources.package_of(test)))
                },
                Arc::unwrap_or_clone,
            ),
        };
        Some(share(&mut known.distinct, harness.under(rule)))
    }

    /// Like [`Self::of`]. A test with no known runner also gets a harness, which skips it, for as long as it is
    /// in an example that is not installed at `site`.
    pub fn at(&self, site: &Site, test: &str) -> Option<Arc<Harness>> {
        let skipping = || self.js.of_example(test).filter(|harness| harness.is_unused_example(site));
        self.of(test).or_else(|| skipping().map(Arc::new))
    }

    /// The harnesses that might run `file` and whose runners can list their tests. The file's own harness
    /// comes first.
    pub fn listable_calls(&self, file: &str) -> Vec<Arc<Harness>> {
        let rule = self.sources.settings.runner_rule(file);
        let language =
            if path::name(file) == "package.json" { Some(Language::JavaScript) } else { Language::of(file) };
        let is_asked = matches!(Language::of(file), Some(Language::JavaScript | Language::Python));
        let mut harnesses: Vec<_> = is_asked.then(|| self.of(file)).flatten().into_iter().collect();
        if language == Some(Language::JavaScript) && rule.is_none_or(|rule| rule.command.is_none()) {
            let calls = self.js.calls_around(file).into_iter();
            harnesses.extend(calls.map(|call| Arc::new(rule.into_iter().fold(call, Harness::under))));
        }
        harnesses.retain(|harness| harness.listed_language().is_some());
        harnesses
    }

    /// Sets the membership of `harness` from what is known about `test`.
    fn with_membership(&self, test: &str, mut harness: Harness) -> Harness {
        let is_listed = |call_id: &String| self.sources.answers().runs(call_id, test) == Some(true);
        // If a runner lists no test at all, the project must call it differently than we do.
        let mut listings = self.sources.answers().listings().iter();
        let finds_none =
            listings.any(|it| harness.call_id.as_ref() == Some(&it.call_id) && it.tests.is_empty());
        if harness.script.is_some() && (finds_none || self.sources.settings.tests.include.matches(test)) {
            harness.membership = Membership::Forced;
        } else if harness.membership == Membership::Guessed && harness.call_id.as_ref().is_some_and(is_listed)
        {
            harness.membership = Membership::Listed;
        }
        harness
    }

    fn detect(&self, known: &mut Known, test: &str, wanted: Option<RunnerName>) -> Option<Arc<Harness>> {
        // A standalone runner that recognizes a JavaScript or Python test goes before the test command.
        if matches!(Language::of(test), Some(Language::JavaScript | Language::Python))
            && let Some(found) = self.detect_standalone(known, test, wanted)
        {
            return Some(found);
        }
        let listed = self.sources.answers().listing_of(test).map(|listing| listing.language);
        let may_be_python = wanted.is_none_or(|name| family(name) == Family::Python);
        let mut shared = |harness| share(&mut known.distinct, self.with_membership(test, harness));
        match listed.or(Language::of(test)) {
            Some(Language::JavaScript) => return self.js.harness(test, wanted).map(shared),
            Some(Language::Python) | None
                if may_be_python && let Some(found) = self.python.harness(test, wanted) =>
            {
                return Some(shared(found));
            }
            _ => {}
        }
        self.detect_standalone(known, test, wanted)
    }

    /// Asks the runners that detect themselves, in the order of the table.
    fn detect_standalone(
        &self,
        known: &mut Known,
        test: &str,
        wanted: Option<RunnerName>,
    ) -> Option<Arc<Harness>> {
        let mut runners = RUNNERS.iter().filter(|(name, ..)| wanted.is_none_or(|wanted| wanted == *name));
        runners.find_map(|&(name, _, runner)| {
            let home = runner.home(self.sources, test)?;
            let detect = || Some(share(&mut known.distinct, runner.detect(self.sources, home)?));
            known.by_home.entry((name, home.to_owned())).or_insert_with(detect).clone()
        })
    }
}

fn share(distinct: &mut HashSet<Arc<Harness>>, harness: Harness) -> Arc<Harness> {
    distinct.get(&harness).cloned().unwrap_or_else(|| {
        let shared = Arc::new(harness);
        distinct.insert(Arc::clone(&shared));
        shared
    })
}

/// The setting to add for a test with no harness, as one line of JSON.
pub fn setting_for(test: &str) -> String {
    let (files, program) = match path::extension(test) {
        "" => (globset::escape(test), "<program>"),
        extension => {
            let program = match extension {
                "sh" | "bash" => "bash",
                "zsh" | "bats" | "lua" => extension,
                "js" | "mjs" | "cjs" => "node",
                "ts" | "mts" | "cts" => "tsx",
                "php" => "vendor/bin/phpunit",
                "exs" => "mix test",
                "dart" => "dart test",
                "zig" => "zig test",
                "t" => "prove -l",
                _ => "<program>",
            };
            let folder = globset::escape(&test[..test.len() - path::name(test).len()]);
            (format!("{folder}**/*.{}", globset::escape(extension)), program)
        }
    };
    serde_json::json!({ "runners": [{ "files": files, "command": format!("{program} {{file}}") }] })
        .to_string()
}
