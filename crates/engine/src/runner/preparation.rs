//! What comes before a harness runs its tests: the project's build, and checking that the runner is installed.

use super::{Failure, Family, Harness, Job, Site, Unstartable, family, js, python, runner};

impl Harness {
    /// Runs `pretest` or the configured build, if any. A failure holds the end of its output, and is of
    /// the kind `Load` if the build ran and failed.
    pub fn build(&self, site: &Site) -> Result<(), Failure> {
        if self.is_unused_example(site) {
            return Ok(());
        }
        self.build.iter().try_for_each(|line| match &self.script {
            Some(script) if family(self.runner) != Family::Python => {
                site.prepare(&js::build_line(site, &script.package, line), &script.package, &self.env)
            }
            _ => site.prepare(line, &self.folder, &self.env),
        })
    }

    /// Checks that the runner of `tests` is installed. The error tells the user what to do.
    pub fn find_runner(&self, site: &Site, tests: &[String]) -> Result<(), String> {
        let temp_dir = tempfile::tempdir().map_err(|cause| Unstartable::from(cause).0)?;
        let job = Job { site, harness: self, files: tests, only: None, temp_dir: temp_dir.path() };
        runner(self.runner)
            .map_or(Ok(()), |runner| runner.check_installed(&job))
            .map_err(|Unstartable(why)| why)
    }

    /// The Python that would run `test`, if there is one.
    pub fn python(&self, site: &Site, test: &str) -> Option<std::path::PathBuf> {
        let temp_dir = tempfile::tempdir().ok()?;
        let job =
            Job { site, harness: self, files: &[test.to_owned()], only: None, temp_dir: temp_dir.path() };
        python::program(&job)
    }
}
