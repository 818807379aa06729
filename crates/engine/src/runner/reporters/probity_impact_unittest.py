"""Runs the ordered files with unittest, Django or a script of the project's, and reports each test."""

from __future__ import annotations

import argparse
import inspect
import os
import runpy
import sys
import unittest
from collections import Counter

import probity_impact_cases as cases
import probity_impact_copies as copies
import probity_impact_events as events
from probity_impact_events import emit
from probity_impact_unittest_files import IN_ORDER, chosen, dotted, import_file
from probity_impact_unittest_scopes import Scopes, work_of

TYPE_CHECKING = False  # Spares the import of `typing`.
if TYPE_CHECKING:
    from typing import Any
    from unittest import TestCase, TestSuite

    from _typeshed import ExcInfo

    from probity_impact_events import Fields

# The exit status of `unittest.main`, from Python 3.12 on.
NO_TESTS_RAN = 5
NAME_FILTER = "-k leaves tests out. Remove it from the runner's args."


def flatten(suite: TestSuite | TestCase) -> list[TestCase]:
    is_suite = isinstance(suite, unittest.BaseTestSuite)
    return [test for part in suite for test in flatten(part)] if is_suite else [suite]  # type: ignore[list-item, union-attr]


def has_neighbours(file: str) -> bool:
    return sum(name.startswith("test") for name in os.listdir(os.path.dirname(file))) > 1


def name_of(test: TestCase) -> str:
    name = getattr(test, "_testMethodName", "runTest")
    return test.id() if name == "runTest" else name


def id_of(test: TestCase) -> str:
    return type(test).__qualname__ + "." + name_of(test)


def remove_from(suite: Any, unwanted: set[int]) -> None:
    """Removes the tests with those `id`s, and keeps the suites, which may be of the project's own kinds."""
    if isinstance(suite, unittest.BaseTestSuite):
        suite._tests = [part for part in suite._tests if id(part) not in unwanted]
        for part in suite._tests:
            remove_from(part, unwanted)


def serves(fixture: object, kind: type) -> bool:
    """True if a fixture, named as in `setUpClass (module.Class)`, is for tests of this class."""
    scope = str(fixture).partition("(")[2].rstrip(")")
    return scope in (kind.__module__, kind.__module__ + "." + kind.__qualname__)


class Run:
    """The tests that are still to report, each with its file."""

    def __init__(self) -> None:
        self.waiting: dict[int, tuple[TestCase, str]] = {}
        self.loaded: list[tuple[str, list[TestCase]]] = []
        self.totals: Counter[str] = Counter()
        self.tally = events.Tally()
        self.scopes = Scopes()
        self.results = cases.Results()
        self.has_begun = False
        self.has_kept_cases = False

    def load(self, file: str, loader: unittest.TestLoader, is_django: bool = False) -> TestSuite:
        emit("start", file=file)
        # A file may call it without asking whether it is the main module.
        main, unittest.main = unittest.main, lambda *_, **__: None  # type: ignore[assignment]
        try:
            with cases.collecting(file):
                suite = loader.loadTestsFromModule(import_file(file, is_django))
        except unittest.SkipTest:
            events.skip(file, os.path.basename(file))
            suite = unittest.TestSuite()
        except SystemExit:
            emit("exited", file=file)
            suite = unittest.TestSuite()
        except Exception as error:
            events.fail_to_load(file, error)
            return unittest.TestSuite()
        finally:
            unittest.main = main
        emit("wait", file=file)
        if events.ORDER["only"]:
            suite = unittest.TestSuite(events.wanted(flatten(suite), name_of))
        self.loaded.append((file, flatten(suite)))
        return suite

    def expect(self, suite: TestSuite) -> None:
        """Takes what will run of the loaded tests, and removes those whose passes are kept from `suite`."""
        # Django's tags exclude the rest.
        selected = set(map(id, flatten(suite)))
        kept: set[int] = set()
        for file, tests in self.loaded:
            kept_ids = cases.kept_among(file, map(id_of, tests))
            cases.write_kept(file, kept_ids)
            for test in tests:
                if id_of(test) in kept_ids:
                    kept.add(id(test))
                elif id(test) in selected:
                    self.waiting[id(test)] = test, file
                    self.totals[file] += 1
                else:
                    events.skip(file, name_of(test))
                    if cases.IS_RECORDING:
                        cases.write_excluded(file, id_of(test), work_of(test))
            if kept_ids and not self.totals[file]:
                emit("end", file=file)
                cases.write_file(file)
            elif not self.totals[file]:
                # unittest only minds a file without tests if there are no others.
                emit("no-tests" if selected or has_neighbours(file) else "end", file=file)
        if kept:
            self.has_kept_cases = True
            remove_from(suite, kept)
        self.loaded.clear()

    def report(self, test: TestCase, **case: Any) -> None:
        copies.refuse_if_loaded()
        _, file = self.waiting.pop(id(test))
        code = getattr(inspect.unwrap(getattr(type(test), name_of(test), None)), "__code__", None)  # type: ignore[arg-type]
        line = code.co_firstlineno if code and events.ordered(code.co_filename) == file else None
        case.update(name=name_of(test), suites=[type(test).__name__], line=line)
        self.tally.add(file, self.totals[file], case)
        if cases.IS_RECORDING:
            work = self.scopes.id_of_work(test)
            self.results.add(file, self.totals[file], id_of(test), work, case)


RUN = Run()


class Result(unittest.TextTestResult):
    case: Fields | None = None

    def __init__(self, *args: Any, **options: Any) -> None:
        super().__init__(*args, **options)
        # Not the tests themselves: unittest frees each after its run, and later tests may rely on that.
        self.classes = {(type(test), file) for test, file in RUN.waiting.values()}
        RUN.scopes.follow(self)

    def startTest(self, test: TestCase) -> None:
        super().startTest(test)
        if id(test) in RUN.waiting:
            self.file = RUN.waiting[id(test)][1]
            self.case, self.started = {"status": "passed", "failure": None}, events.now_ms()
            emit("start", file=self.file)
            RUN.scopes.begin(test)

    def stopTest(self, test: TestCase) -> None:
        super().stopTest(test)
        # This is also called on the way out of a KeyboardInterrupt.
        if self.case and not isinstance(sys.exc_info()[1], KeyboardInterrupt):
            RUN.report(test, ms=events.now_ms() - self.started, **self.case)
            RUN.scopes.stop_test()
        self.case = None

    def note_failure(self, test: TestCase, kind: str, error: BaseException) -> None:
        if self.case:
            failure = self.case["failure"] or events.failure(kind, error, self.file)
            self.case.update(status="failed", failure=failure)
            return
        for file in {file for owner, file in self.classes if serves(test, owner)} or [None]:
            emit("error", file=file, failure=events.failure("error", error, file))

    def addError(self, test: TestCase, raised: ExcInfo) -> None:  # type: ignore[override]
        super().addError(test, raised)
        self.note_failure(test, "error", raised[1])

    def addFailure(self, test: TestCase, raised: ExcInfo) -> None:  # type: ignore[override]
        super().addFailure(test, raised)
        self.note_failure(test, "assertion", raised[1])

    def addSubTest(self, test: TestCase, subtest: TestCase, raised: ExcInfo | None) -> None:  # type: ignore[override]
        super().addSubTest(test, subtest, raised)
        if raised:
            self.note_failure(
                test, "assertion" if issubclass(raised[0], test.failureException) else "error", raised[1]
            )

    def addUnexpectedSuccess(self, test: TestCase) -> None:
        super().addUnexpectedSuccess(test)
        self.note_failure(
            test, "assertion", AssertionError("It passed, but is marked as an expected failure.")
        )

    def addExpectedFailure(self, test: TestCase, raised: ExcInfo) -> None:  # type: ignore[override]
        super().addExpectedFailure(test, raised)
        self.note_skip(test)

    def addSkip(self, test: TestCase, reason: str) -> None:
        super().addSkip(test, reason)
        self.note_skip(test)

    def note_skip(self, test: TestCase) -> None:
        if not self.case:
            served = [other for other, _ in RUN.waiting.values() if serves(test, type(other))]
            for skipped in [test] + served:
                if id(skipped) in RUN.waiting:
                    RUN.report(skipped, status="skipped", ms=0)
        elif id(test) in RUN.waiting and not self.case["failure"]:
            self.case["status"] = "skipped"


def run_plainly(args: list[str]) -> bool:
    parser = argparse.ArgumentParser()
    parser.add_argument("-k", action="append")
    parser.add_argument("-b", "--buffer", action="store_true")
    parser.add_argument("-f", "--failfast", action="store_true")
    parser.add_argument("-s", "--start-directory")
    parser.add_argument("-t", "--top-level-directory")
    parser.add_argument("-p", "--pattern", default="test*.py")
    options, _ = parser.parse_known_args(args)
    starts = events.ORDER["paths"] or [options.start_directory or os.curdir]

    def discover() -> None:
        for start in starts:
            if os.path.isdir(start):
                unittest.TestLoader().discover(start, options.pattern, options.top_level_directory)
            else:
                unittest.TestLoader().loadTestsFromName(dotted(start, os.curdir))

    emit("begin")
    loader = unittest.TestLoader()
    if options.k and events.ORDER["has_added_args"]:
        emit("filtered", reason=NAME_FILTER)
    elif options.k:
        loader.testNamePatterns = [name if "*" in name else "*%s*" % name for name in options.k]
    files = chosen(discover, starts != [os.curdir])
    suite = unittest.TestSuite([RUN.load(file, loader) for file in files])
    RUN.expect(suite)
    runner = unittest.TextTestRunner(resultclass=Result, buffer=options.buffer, failfast=options.failfast)
    is_green = runner.run(suite).wasSuccessful()
    emit("done")
    return not is_green


def run_script(script: str, args: list[str]) -> None:
    sys.argv = [script] + args
    sys.path.insert(0, os.path.dirname(os.path.abspath(script)))
    runpy.run_path(script, run_name="__main__")


def watch_script(script: str, args: list[str]) -> int:
    """Lets the project's own script gather its tests, and runs those of the ordered files."""
    run = unittest.TextTestRunner.run
    reached: set[str] = set()

    def run_ordered(runner: unittest.TextTestRunner, suite: TestSuite) -> unittest.TestResult:
        # A test may start a runner of its own.
        if RUN.waiting:
            return run(runner, suite)
        by_file: dict[str, list[TestCase]] = {}
        for test in flatten(suite):
            source = str(getattr(sys.modules.get(type(test).__module__), "__file__", ""))
            # A doctest, say, is in no test file, so it runs with any.
            is_elsewhere = os.path.basename(source).startswith("test") or source.endswith("_test.py")
            file = events.ordered(source) or (None if is_elsewhere else IN_ORDER[0])
            if file:
                by_file.setdefault(file, []).append(test)
        reached.update(by_file)
        RUN.loaded.extend(by_file.items())
        kept = unittest.TestSuite(test for tests in by_file.values() for test in tests)
        RUN.expect(kept)
        RUN.has_begun, runner.resultclass = True, Result
        return run(runner, kept)

    unittest.TextTestRunner.run = run_ordered  # type: ignore[assignment, method-assign]
    try:
        run_script(script, args + events.ORDER["paths"])
    except SystemExit as exit:
        if not RUN.has_kept_cases or exit.code != NO_TESTS_RAN:
            raise
    finally:
        if RUN.has_begun and isinstance(sys.exc_info()[1], (SystemExit, type(None))):
            for file in set(events.FILES).difference(reached):
                emit("left-out", file=file)
            emit("done")
    return 0


def reporting(runner: type, our_labels: list[str]) -> type:
    """Extends the project's own Django runner."""
    django_runner: Any = next(it for it in runner.__mro__ if it.__module__ == "django.test.runner")

    class Reporting(runner):
        def __init__(self, *args: object, **options: object) -> None:
            # A kept database has the tables that an older migration made.
            super().__init__(*args, **dict(options, parallel=1, interactive=False, keepdb=False))

        def load_tests_for_label(self, label: str, discover_options: object) -> TestSuite:
            if label in events.FILES:
                return RUN.load(label, self.test_loader, is_django=True)
            return super().load_tests_for_label(label, discover_options)

        def build_suite(self, test_labels: list[str] | None = None, *_: object, **__: object) -> TestSuite:
            emit("begin")
            if self.test_name_patterns and events.ORDER["has_added_args"]:
                emit("filtered", reason=NAME_FILTER)
            build, labels = super().build_suite, list(test_labels or ())
            files = chosen(lambda: build(labels), labels not in ([], our_labels))
            suite = build(files) if files else self.test_suite()
            RUN.expect(suite)
            return suite

        def run_suite(self, *args: object, **options: object) -> object:
            # Installed runners that replace this step do so to write reports, with results of their own kind.
            if "-packages" not in inspect.getfile(super().run_suite):
                return super().run_suite(*args, **options)
            self.test_runner = unittest.TextTestRunner
            self.get_test_runner_kwargs = lambda: django_runner.get_test_runner_kwargs(self)
            return django_runner.run_suite(self, *args, **options)

        def get_resultclass(self) -> type[Result]:
            return Result

        def run_tests(self, *args: object, **options: object) -> int:
            failures = super().run_tests(*args, **options)
            emit("done")
            return failures

    return Reporting


def run_django(program: str, text: str, args: list[str]) -> int:
    try:
        from django.test import runner, utils
    except ImportError:
        print("Django is not installed for", sys.executable, file=sys.stderr)
        return 127
    # A script may decide from the labels which apps to install.
    ours = [dotted(file, os.curdir).lstrip("-") for file in IN_ORDER]
    own = [path if os.path.isdir(path) else dotted(path, os.curdir) for path in events.ORDER["paths"]]
    if "DiscoverRunner(" in text:
        runner.DiscoverRunner = reporting(runner.DiscoverRunner, ours)
    else:
        get_runner = utils.get_runner
        utils.get_runner = lambda *args, **options: reporting(get_runner(*args, **options), ours)
    # Labels go first, since a flag such as `--parallel` would take one for its value.
    command = args[: args[:1] == ["test"]]
    args = command + (own or ours) + args[len(command) :]
    if program == "django":
        sys.argv = [program] + args
        runpy.run_module(program, run_name="__main__", alter_sys=True)
    else:
        run_script(program, args)
    return 0


def main(program: str = "", *args: str) -> int:
    if program == "django":
        return run_django(program, "", list(args))
    if not program.endswith(".py"):
        return run_plainly(sys.argv[1:])
    with open(program, encoding="utf-8", errors="replace") as script:
        text = script.read()
    if "django" in text or os.path.basename(program) == "manage.py":
        return run_django(program, text, list(args))
    return watch_script(program, list(args))


if __name__ == "__main__":
    cases.start()
    try:
        sys.exit(main(*sys.argv[1:]))
    finally:
        RUN.scopes.end()
        RUN.results.write()
        cases.finish()
