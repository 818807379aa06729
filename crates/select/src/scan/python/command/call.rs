//! Parses one step of a test command into a [`Call`]: the runner, its flags, its paths and its environment.
//! Start at [`Call::of`].

use base::config::RunnerName;
use base::path;

use crate::scan::{Sources, Step, is_among};

/// Programs that start another in the project's environment. Any `python…` does too.
const LAUNCHERS: &str = "uv uvx poetry pdm pipenv hatch rye pixi coverage env xvfb-run time py";
/// Words that show that a runner's name after them is only an argument.
const NOT_RUNNING: &str = "pip install add sync -c mypy flake8 pylint ruff black isort pyright";
/// Flags of launchers whose value may look like a runner.
const LAUNCHER_VALUES: &str = "--with --group --extra --only-group --from --source --include --omit";
/// Runners for which we have no reporter.
const OTHER_RUNNERS: &str =
    "nose2 trial twisted.trial stestr green zope-testrunner zope.testrunner ward behave";
/// Flags that take a value, which may look like a path.
const WITH_VALUE: &str = "-k -m -p -o -c -W -n -r -s -t -v --ignore --ignore-glob --deselect --rootdir --confcutdir \
    --cov --cov-config --doctest-glob --ds --settings --pythonpath --pattern --start-directory --top-level-directory";
/// Long flags that take no value.
const SWITCHES: &str = "--verbose --quiet --strict --strict-markers --strict-config --doctest-modules --pyargs \
    --showlocals --exitfirst --cov-append --cov-branch --noinput --no-input --buffer --failfast --keepdb";
/// The prefixes of the flags that are dropped: those that measure coverage, write reports or snapshots, stop
/// early, or choose tests by earlier runs.
const REPLACED: &str = "--cov --no-cov --junit --html --self-contained-html --report-log --json-report --exitfirst \
    --maxfail --failfast --lf --last-failed --ff --sw --stepwise --testmon --snapshot-update --basetemp --pdb --pyargs";

/// One call of a runner.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Call {
    /// The runner that is called.
    pub runner: RunnerName,
    /// The folder that the runner is started in.
    pub folder: String,
    /// The script or module that starts the runner, with its subcommand, such as `manage.py test`.
    pub program: Vec<String>,
    /// Python's own flags, such as `-W error`.
    pub interpreter: Vec<String>,
    /// The runner's flags with their values.
    pub flags: Vec<String>,
    /// The files and folders that the runner is given, relative to `folder`. If empty, it runs all that it
    /// finds.
    pub paths: Vec<String>,
    /// The environment variables that the runner gets. They may refer to others, as in `$PWD/src`.
    pub env: Vec<(String, String)>,
}

impl Call {
    /// Creates a call of `runner` without flags, paths or variables.
    pub fn new(runner: RunnerName, folder: &str, program: &[&str]) -> Self {
        let (interpreter, flags, paths, env) = Default::default();
        let program = program.iter().map(|&word| word.to_owned()).collect();
        Self { runner, folder: folder.to_owned(), program, interpreter, flags, paths, env }
    }

    /// Parses `step`, from a recipe of the project in the folder `project`. `None` if it calls no runner.
    pub(super) fn of(sources: &Sources, project: &str, step: &Step) -> Option<Self> {
        let folder = path::join(project, &step.folder).filter(|folder| sources.is_folder(folder))?;
        let start = |at: usize| {
            let is_value = at > 0 && is_among(&step.words[at - 1], LAUNCHER_VALUES);
            Some((at, Self::starting(sources, &folder, &step.words[at..]).filter(|_| !is_value)?))
        };
        let (at, (mut call, length)) = (0..step.words.len()).find_map(start)?;
        let before = &step.words[..at];
        let is_launcher = |word: &String| {
            path::name(word).starts_with("python")
                || word.contains('$')
                || is_among(path::stem(word), LAUNCHERS)
        };
        if !before.first().is_none_or(is_launcher) || before.iter().any(|word| is_among(word, NOT_RUNNING)) {
            return None;
        }
        let flags = before.chunk_by(|flag, _| is_among(flag, "-W -X"));
        let is_pythons = |flag: &&[String]| ["-W", "-X", "-b"].iter().any(|start| flag[0].starts_with(start));
        call.interpreter = flags.filter(is_pythons).flatten().cloned().collect();
        let is_usable = |(name, value): &&(String, String)| {
            !name.starts_with("COVERAGE_") && !value.contains(super::UNKNOWN) && !value.contains("$(")
        };
        call.env = step.env.iter().filter(is_usable).cloned().collect();
        call.add_arguments(sources, &step.words[at + length..]);
        Some(call)
    }

    /// The call that `words` start with, and how many of them name it.
    fn starting(sources: &Sources, folder: &str, words: &[String]) -> Option<(Self, usize)> {
        let call = |runner, program: &[&str], length| Some((Self::new(runner, folder, program), length));
        let (first, second) = (words[0].as_str(), words.get(1).map_or("", String::as_str));
        match (path::name(first), second) {
            ("pytest" | "py.test", _) => call(RunnerName::Pytest, &[], 1),
            ("unittest", _) => call(RunnerName::Unittest, &[], 1 + usize::from(second == "discover")),
            ("django" | "django-admin" | "django-admin.py", "test") => {
                call(RunnerName::Unittest, &["django", "test"], 2)
            }
            (name, _) if is_among(name, OTHER_RUNNERS) => call(RunnerName::Command, &[name], 1),
            ("manage.py", "test") => call(RunnerName::Unittest, &[first, "test"], 2),
            (name, _) if name.contains("test") && path::extension(name) == "py" => {
                Some((Self::through_script(sources, folder, first)?, 1))
            }
            _ => None,
        }
    }

    /// Infers the call from the text of a script such as `runtests.py`. Returns `None` if there is no such
    /// file.
    pub(in crate::scan::python) fn through_script(
        sources: &Sources,
        folder: &str,
        script: &str,
    ) -> Option<Self> {
        let text = sources.text(sources.find(&path::join(folder, script)?)?)?;
        Some(if text.contains("pytest.main") {
            Self::new(RunnerName::Pytest, folder, &[])
        } else if text.contains("django") || text.contains("unittest") {
            Self::new(RunnerName::Unittest, folder, &[script])
        } else {
            Self::new(RunnerName::Command, folder, &[script])
        })
    }

    fn add_arguments(&mut self, sources: &Sources, words: &[String]) {
        if self.runner == RunnerName::Command {
            return self.flags.extend(words.iter().filter(|word| !word.contains('$')).cloned());
        }
        let (mut words, mut has_unknown_path) = (words.iter().peekable(), false);
        while let Some(word) = words.next() {
            if !word.starts_with('-') {
                let found = self.locate(sources, word);
                has_unknown_path |= found.is_none();
                self.paths.extend(found);
                continue;
            }
            let may_take_value = word.starts_with("--") && !word.contains('=') && !is_among(word, SWITCHES);
            let value = words.next_if(|next| {
                let is_value =
                    self.takes_value(word) || (may_take_value && self.locate(sources, next).is_none());
                is_value && !next.starts_with('-')
            });
            let flag = || std::iter::once(word).chain(value);
            let is_replaced =
                is_among(word, "-x -f --") || REPLACED.split_whitespace().any(|it| word.starts_with(it));
            if !is_replaced && !flag().any(|word| word.contains('$')) {
                self.flags.extend(flag().cloned());
            }
        }
        // Keeping only the known paths would leave out tests that the project does run.
        if has_unknown_path {
            self.paths.clear();
        }
    }

    fn takes_value(&self, flag: &str) -> bool {
        match (flag, self.runner) {
            ("-s" | "-t" | "-v", RunnerName::Pytest) | ("-c" | "-r", RunnerName::Unittest) => false,
            ("-v", _) => !self.program.is_empty(),
            _ => is_among(flag, WITH_VALUE),
        }
    }

    /// Finds the file or folder that a path or a module's name refers to.
    fn locate(&self, sources: &Sources, word: &str) -> Option<String> {
        let module = word.replace('.', "/");
        let places = [word.to_owned(), format!("{module}.py"), format!("src/{module}"), module];
        let exists = |place: &String| {
            path::join(&self.folder, place)
                .is_some_and(|it| sources.is_folder(&it) || sources.find(&it).is_some())
        };
        places.into_iter().find(exists).filter(|place| !path::is_absolute(place))
    }

    /// Whether `file` is in or beneath the call's paths. A call without paths covers every file.
    pub fn covers(&self, file: &str) -> bool {
        let mut paths = self.paths.iter().filter_map(|given| path::join(&self.folder, given));
        self.paths.is_empty() || paths.any(|given| given == file || path::beneath(file, &given).is_some())
    }
}
