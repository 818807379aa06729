//! Tests of finding a Python project's own test command.

use crate::scan::python::Projects;
use crate::scan::testing::Sample;

const TEST: &str = "import unittest\nclass A(unittest.TestCase):\n    def test_a(self): pass\n";

/// The call that runs `tests/test_a.py` in a project with the file `name`.
fn call(name: &str, text: &str) -> String {
    let files = [("tests/test_a.py", TEST), ("src/shop/__init__.py", ""), ("README.md", ""), (name, text)];
    let sample = Sample::new(&files).with(&[("runtests.py", "import django")]);
    let call = sample.with_sources(|sources| Projects::new(sources).call_of("tests/test_a.py"));
    let env = call.env.iter().map(|(name, value)| format!("{name}={value}"));
    let start = [call.folder.clone(), format!("{:?}", call.runner)];
    let words =
        env.chain(call.interpreter).chain(start).chain(call.program).chain(call.flags).chain(call.paths);
    words.filter(|word| !word.is_empty()).collect::<Vec<_>>().join(" ")
}

#[test]
fn finds_the_runner_in_a_line() {
    for (line, expected) in [
        ("pytest -v --tb short tests", "Pytest -v --tb short tests"),
        ("python -W error -bb -m coverage run --source shop -m pytest", "-W error -bb Pytest"),
        ("uv run --with pytest pytest -m 'not slow'", "Pytest -m not slow"),
        ("pytest --cov src --cov-report=xml -x --junitxml out.xml tests", "Pytest tests"),
        ("pytest --pyargs shop tests", "Pytest src/shop tests"),
        ("pytest README.md gone", "Pytest"),
        ("A=1 python -m unittest discover -s tests -p 'test*.py'", "A=1 Unittest -s tests -p test*.py"),
        (
            "django-admin test --settings tests.settings -v 2 tests",
            "Unittest django test --settings tests.settings -v 2 tests",
        ),
        ("coverage run runtests.py --fast", "Unittest runtests.py --fast"),
        ("cd tests && pytest", "tests Pytest"),
        ("trial shop", "Command trial shop"),
        // None of these runs the tests, so the script in the root does.
        ("pip install pytest", "Unittest runtests.py"),
        ("python -m flake8 runtests.py", "Unittest runtests.py"),
        ("pytest README.md", "Unittest runtests.py"),
    ] {
        assert_eq!(call("Makefile", &format!("test:\n\t{line}\n")), expected, "{line}");
    }
}

#[test]
fn reads_each_kind_of_file() {
    for (name, text, expected) in [
        ("tox.ini", "[testenv]\ncommands = {envpython} -m pytest {posargs:tests}", "Pytest tests"),
        (
            "tox.ini",
            "[base]\nflags = -ra\n[testenv]\nsetenv =\n  PYTHONPATH = {toxinidir}/src\n  old: A = 1\n  B = {envdir}\n\
             commands =\n  # why\n  pytest \\\n  {[base]flags} --basetemp={envtmpdir} \\\n  cov: -q \\\n  {env:C:-s}",
            "PYTHONPATH=$PWD/./src Pytest -ra -s",
        ),
        (
            "tox.ini",
            "[testenv]\r\ncommands =\r\n  lint: ruff\r\n  py3{9,10}: pytest -q\r\n  a: pytest -v",
            "Pytest -q",
        ),
        (
            "tox.ini",
            "[testenv]\nchangedir = {envtmpdir}\ncommands = pytest {toxinidir}/tests",
            "Pytest ./tests",
        ),
        (
            "tox.ini",
            "[testenv:docs]\ncommands = pytest -v\n[testenv:unit]\ncommands = pytest -q",
            "Pytest -q",
        ),
        (
            "pyproject.toml",
            "[tool.tox.env_run_base]\nset_env.A = '1'\n\
             commands = [['pytest', '-k', 'not a', { replace = 'posargs', default = ['tests'] }]]",
            "A=1 Pytest -k not a tests",
        ),
        (
            "pyproject.toml",
            "[tool.tox]\nlegacy_tox_ini = '''\n[testenv]\ncommands = pytest -q'''",
            "Pytest -q",
        ),
        (
            "pyproject.toml",
            "[tool.hatch.envs.default]\nenv-vars.A = '1'\nscripts.test = 'pytest {args:tests}'",
            "A=1 Pytest tests",
        ),
        ("pyproject.toml", "[tool.hatch.envs.hatch-test]\nextra-args = ['-q']", "Pytest -q"),
        (
            "pyproject.toml",
            "[tool.pdm.scripts]\ntest = { cmd = 'pytest -q', env = { A = '1' } }",
            "A=1 Pytest -q",
        ),
        (
            "noxfile.py",
            "def lint(s): s.run('pytest', '-v')\n\
             def tests(s):\n  s.install('pytest')\n  s.run('pytest', '-q', f'--a={b}', *s.posargs, env={'A': '1 2'})",
            "A=1 2 Pytest -q",
        ),
        (
            "Makefile",
            "PY ?= python3\nexport A := 1\ntest: lint unit ## all\nlint:\n\truff\nunit:\n\t@$(PY) -m pytest \\\n\t-q $(ARGS)",
            "A=1 Pytest -q",
        ),
        (
            "tox.ini",
            "[testenv]\nchangedir = .tox\ncommands = pytest {envsitepackagesdir}/shop {tox_root}/tests",
            "Pytest src/shop ./tests",
        ),
        ("justfile", "test *args:\n    uv run pytest -q {{ args }}", "Pytest -q"),
    ] {
        assert_eq!(call(name, text), expected, "{text}");
    }
}
