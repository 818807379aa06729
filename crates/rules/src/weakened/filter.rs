//! The [`Filter`] type: one way in which a script or a config keeps tests from running or from failing.

/// One way in which a file narrows a run.
#[derive(Debug, PartialEq, Eq)]
pub struct Filter {
    /// The filter as it is shown in messages.
    pub shown: String,
    /// The text that identifies the filter. Two filters are the same if this is equal.
    pub whole: String,
    /// The path or glob that the filter leaves out. With `None`, it may affect any test.
    pub path: Option<String>,
    /// The paths or globs of the only tests that the filter lets run. Empty if it names none.
    pub kept: Vec<String>,
    /// The markers of the only tests that a hook skips. Empty if the filter does not go by markers.
    pub markers: Vec<String>,
}

impl Filter {
    /// Whether this filter names the tests to run, and `test` is not among them.
    pub fn omits(&self, test: &str) -> bool {
        let names = |kept: &String| {
            let kept = kept.trim_start_matches("./").trim_end_matches("...");
            kept == "."
                || test.contains(kept)
                || fast_glob::glob_match(kept, test)
                || kept.contains(['(', '\\'])
        };
        !self.kept.is_empty() && !self.kept.iter().any(names)
    }

    /// The filter that keeps only the paths passed to these runner calls. `None` if there is no call, or if
    /// any call has no paths and so runs every test.
    pub fn keeping(calls: &[Vec<String>]) -> Option<Self> {
        let kept = calls.concat();
        (!calls.is_empty() && calls.iter().all(|operands| !operands.is_empty()))
            .then(|| Self { kept: kept.clone(), ..Self::any(kept.join(" ")) })
    }

    /// A filter that may affect any test.
    pub fn any(shown: String) -> Self {
        Self { whole: shown.clone(), shown, path: None, kept: Vec::new(), markers: Vec::new() }
    }
}
