"""Runs the ordered files with unittest, or through a Django project's script, and reports each test."""

from __future__ import annotations

import argparse
import importlib
import importlib.util
import inspect
import os
import runpy
import sys
import unittest
from collections import Counter

import probity_impact_copies as copies
import probity_impact_events as events
from probity_impact_events import emit

TYPE_CHECKING = False  # Spares the import of `typing`.
if TYPE_CHECKING:
    from types import ModuleType
    from typing import Any
    from unittest import TestCase, TestSuite

    from _typeshed import ExcInfo

    from probity_impact_events import Fields

NAME_FILTER = "-k leaves tests out. Remove it from the runner's args."


def dotted(file: str, base: str) -> str:
    return ".".join(os.path.splitext(os.path.relpath(file, base))[0].split(os.sep))


def resolves(name: str, file: str) -> bool:
    try:
        return events.ordered(importlib.util.find_spec(name).origin) == file  # type: ignore[union-attr]
    except (ImportError, AttributeError, ValueError):
        return False


def import_file(file: str, is_django: bool) -> ModuleType:
    """Imports it under the name that discovery would give it, from the project or from its test folder."""
    top = base = os.path.dirname(file)
    while os.path.isfile(os.path.join(base, "__init__.py")) and base != os.path.dirname(base):
        top, base = base, os.path.dirname(base)
    if not is_django:
        if base not in sys.path:
            sys.path.insert(0, base)
        sys.path.append(top)
    names = [dotted(file, base), dotted(file, os.curdir)]
    for name in reversed(names) if is_django or top == base else names:
        if resolves(name, file):
            return importlib.import_module(name)
    spec = importlib.util.spec_from_file_location(names[1].replace(".", "_"), file)
    module = sys.modules[spec.name] = importlib.util.module_from_spec(spec)  # type: ignore[arg-type, union-attr]
    spec.loader.exec_module(module)  # type: ignore[union-attr]
    return module


def flatten(suite: TestSuite | TestCase) -> list[TestCase]:
    is_suite = isinstance(suite, unittest.BaseTestSuite)
    return [test for part in suite for test in flatten(part)] if is_suite else [suite]  # type: ignore[list-item, union-attr]


def name_of(test: TestCase) -> str:
    name = getattr(test, "_testMethodName", "runTest")
    return test.id() if name == "runTest" else name


class Run:
    """The tests that are still to report, each with its file."""

    def __init__(self) -> None:
        self.waiting: dict[int, tuple[TestCase, str]] = {}
        self.loaded: list[tuple[str, list[TestCase]]] = []
        self.totals: Counter[str] = Counter()
        self.tally = events.Tally()

    def load(self, file: str, loader: unittest.TestLoader, is_django: bool = False) -> TestSuite:
        emit("start", file=file)
        # A file may call it without asking whether it is the main module.
        main, unittest.main = unittest.main, lambda *_, **__: None  # type: ignore[assignment]
        try:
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
        """Takes what will run of the loaded tests. Django's tags exclude the rest."""
        kept = set(map(id, flatten(suite)))
        for file, tests in self.loaded:
            for test in tests:
                if id(test) in kept:
                    self.waiting[id(test)] = test, file
                    self.totals[file] += 1
                else:
                    events.skip(file, name_of(test))
            if not self.totals[file]:
                emit("end", file=file)
        self.loaded.clear()

    def report(self, test: TestCase, **case: object) -> None:
        copies.refuse_if_loaded()
        _, file = self.waiting.pop(id(test))
        code = getattr(inspect.unwrap(getattr(type(test), name_of(test), None)), "__code__", None)  # type: ignore[arg-type]
        line = code.co_firstlineno if code and events.ordered(code.co_filename) == file else None
        case.update(name=name_of(test), suites=[type(test).__name__], line=line)
        self.tally.add(file, self.totals[file], case)


RUN = Run()


class Result(unittest.TextTestResult):
    case: Fields | None = None

    def __init__(self, *args: Any, **options: Any) -> None:
        super().__init__(*args, **options)
        self.tests = list(RUN.waiting.values())

    def startTest(self, test: TestCase) -> None:
        super().startTest(test)
        if id(test) in RUN.waiting:
            self.file = RUN.waiting[id(test)][1]
            self.case, self.started = {"status": "passed", "failure": None}, events.now_ms()
            emit("start", file=self.file)

    def stopTest(self, test: TestCase) -> None:
        super().stopTest(test)
        # This is also called on the way out of a KeyboardInterrupt.
        if self.case and not isinstance(sys.exc_info()[1], KeyboardInterrupt):
            RUN.report(test, ms=events.now_ms() - self.started, **self.case)
        self.case = None

    def served_by(self, fixture: object) -> list[tuple[TestCase, str]]:
        """The tests of a fixture, which unittest names as in `setUpClass (module.Class)`."""
        scope = str(fixture).partition("(")[2].rstrip(")")
        names = lambda kind: (kind.__module__, kind.__module__ + "." + kind.__qualname__)  # noqa: E731
        return [(test, file) for test, file in self.tests if scope in names(type(test))]

    def note_failure(self, test: TestCase, kind: str, error: BaseException) -> None:
        if self.case:
            failure = self.case["failure"] or events.failure(kind, error, self.file)
            self.case.update(status="failed", failure=failure)
            return
        for file in {file for _, file in self.served_by(test)} or [None]:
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
            for skipped in [test] + [served for served, _ in self.served_by(test)]:
                if id(skipped) in RUN.waiting:
                    RUN.report(skipped, status="skipped", ms=0)
        elif id(test) in RUN.waiting and not self.case["failure"]:
            self.case["status"] = "skipped"


def run_plainly(args: list[str]) -> bool:
    parser = argparse.ArgumentParser()
    parser.add_argument("-k", action="append")
    parser.add_argument("-b", "--buffer", action="store_true")
    parser.add_argument("-f", "--failfast", action="store_true")
    options, _ = parser.parse_known_args(args)
    emit("begin")
    if options.k:
        emit("filtered", reason=NAME_FILTER)
    runner = unittest.TextTestRunner(resultclass=Result, buffer=options.buffer, failfast=options.failfast)
    is_green = True
    for file in events.FILES:
        suite = RUN.load(file, unittest.TestLoader())
        RUN.expect(suite)
        is_green &= runner.run(suite).wasSuccessful()
    emit("done")
    return not is_green


def reporting(runner: type) -> type:
    """Extends the project's own Django runner."""

    class Reporting(runner):
        def __init__(self, *args: object, **options: object) -> None:
            super().__init__(*args, **dict(options, parallel=1, interactive=False))

        def load_tests_for_label(self, label: str, _discover_options: object) -> TestSuite:
            return RUN.load(label, self.test_loader, is_django=True)

        def build_suite(self, *_: object, **__: object) -> TestSuite:
            emit("begin")
            if self.test_name_patterns:
                emit("filtered", reason=NAME_FILTER)
            suite = super().build_suite(events.FILES)
            RUN.expect(suite)
            return suite

        def get_resultclass(self) -> type[Result]:
            return Result

        def run_tests(self, *args: object, **options: object) -> int:
            failures = super().run_tests(*args, **options)
            emit("done")
            return failures

    return Reporting


def run_django(script: str, args: list[str]) -> int:
    try:
        from django.test import utils
    except ImportError:
        print("Django is not installed for", sys.executable, file=sys.stderr)
        return 127
    get_runner = utils.get_runner
    utils.get_runner = lambda *args, **options: reporting(get_runner(*args, **options))
    # A script may decide from the labels which apps to install.
    sys.argv = [script] + args + [dotted(file, os.curdir).lstrip("-") for file in events.FILES]
    runpy.run_path(script, run_name="__main__")
    return 0


if __name__ == "__main__":
    first = "".join(sys.argv[1:2])
    sys.exit(run_django(first, sys.argv[2:]) if first.endswith(".py") else run_plainly(sys.argv[1:]))
