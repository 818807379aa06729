"""A pytest plugin that runs exactly the ordered files, and reports each test.

Under xdist, workers see the tests and the controller sees all their reports. So the side that runs a test
writes what it knows on the report, and the other side counts.
"""

from __future__ import annotations

import os
import re
import sys

try:
    import pytest
except ImportError:
    print("pytest is not installed for", sys.executable, file=sys.stderr)
    sys.exit(127)

import probity_impact_copies as copies
import probity_impact_events as events
from probity_impact_events import emit

TYPE_CHECKING = False  # Spares the import of `typing`.
if TYPE_CHECKING:
    from collections.abc import Callable, Generator, Sequence
    from pathlib import Path
    from types import FrameType

    from pluggy import Result

    from probity_impact_events import Fields

# Unlike the project's settings, the environment is no part of the evidence.
AMBIENT = os.environ.get("PYTEST_ADDOPTS", "")
AMBIENT_FILTER = re.search(r"(^|\s)-[qsvx]*m|python_(functions|classes)", AMBIENT)


def path_of(node: pytest.Item | pytest.Collector) -> str:
    return str(getattr(node, "path", None) or node.fspath)


def nameable(file: str) -> str:
    """pytest reads `[` and `::` as a test's id, so such a file is found through a folder above it."""
    path = os.path.relpath(file)
    while "[" in path or "::" in path:
        path = os.path.dirname(path)
    return os.path.join(os.curdir, path)


def cause_of(error: BaseException) -> BaseException:
    is_wrapper = type(error).__name__ in ("CollectError", "ConftestImportFailure")
    return (error.__cause__ or error) if is_wrapper else error


@pytest.hookimpl(hookwrapper=True, tryfirst=True)
def pytest_load_initial_conftests(
    early_config: pytest.Config, args: list[str]
) -> Generator[None, Result[None], None]:
    # A share of the tests cannot reach the coverage that is asked of all.
    if hasattr(early_config.known_args_namespace, "no_cov"):
        early_config.known_args_namespace.no_cov = True
        args.append("--no-cov")
    args.extend(dict.fromkeys(map(nameable, events.FILES)))
    outcome = yield
    error = outcome.excinfo and outcome.excinfo[1]
    if type(error).__name__ == "ConftestImportFailure":
        for file in events.ordered_beneath(os.path.dirname(str(error.path))):  # type: ignore[union-attr]
            events.fail_to_load(file, cause_of(error))  # type: ignore[arg-type]


def pytest_configure(config: pytest.Config) -> None:
    worker = getattr(config, "workerinput", {}).get("workerid")
    config.pluginmanager.register(Tests(emit if worker in (None, "gw0") else lambda *_, **__: None))
    if worker is None:
        config.pluginmanager.register(Reports(str(config.rootdir)))  # type: ignore[attr-defined]
    if any(os.path.isdir(nameable(file)) for file in events.FILES):
        config.pluginmanager.register(ThroughFolders())


class ThroughFolders:
    @pytest.hookimpl(tryfirst=True)
    def pytest_ignore_collect(self, collection_path: Path) -> bool:
        return not events.ordered_beneath(collection_path)


class Tests:
    """Follows collection and tests where they happen. Every worker collects, and only one may `tell`."""

    def __init__(self, tell: Callable[..., None]) -> None:
        self.tell = tell
        self.collected: set[str] = set()
        self.is_standing: dict[pytest.Item, bool] = {}
        self.totals: dict[str | None, int] = {}
        self.has_ended_shared_fixture = False

    @pytest.hookimpl(hookwrapper=True)
    def pytest_make_collect_report(
        self, collector: pytest.Collector
    ) -> Generator[None, Result[pytest.CollectReport], None]:
        file = events.ordered(path_of(collector))
        if file:
            self.tell("start", file=file)
        outcome = yield
        if outcome.excinfo:
            return
        report = outcome.get_result()
        if file:
            self.tell("wait", file=file)
            self.collected.add(file)
        if not report.passed:
            events.forget_orphans()
            self.report_uncollected(collector, report)

    def report_uncollected(self, collector: pytest.Collector, report: pytest.CollectReport) -> None:
        files = events.ordered_beneath(path_of(collector))
        is_name_taken = "import file mismatch" in report.longreprtext and len(events.FILES) > 1
        if report.failed and (is_name_taken or not files):
            # A file that does not end is run again in other company.
            self.collected.difference_update(files)
            self.tell("unrelated")
            return
        raised = getattr(getattr(report, "call", None), "excinfo", None)
        error = cause_of(raised.value) if raised else Exception(report.longreprtext)
        for file in files:
            if report.skipped:
                self.tell("case", file=file, name=collector.name, status="skipped")
            else:
                culprit = None if isinstance(collector, pytest.Session) else file
                self.tell("error", file=culprit, failure=events.failure("load", error, file))
        self.collected.update(files)

    def pytest_deselected(self, items: Sequence[pytest.Item]) -> None:
        frame: FrameType | None
        frame, is_standing = sys._getframe(), False
        while frame and not is_standing:
            code, frame = frame.f_code, frame.f_back
            is_standing = code.co_name == "deselect_by_mark" or code.co_filename.endswith("conftest.py")
        self.is_standing.update((item, is_standing) for item in items)

    @pytest.hookimpl(hookwrapper=True, tryfirst=True)
    def pytest_collection_modifyitems(self, items: list[pytest.Item]) -> Generator[None, object, None]:
        paths = {path_of(item) for item in items}
        file_at = {path: events.ordered(path) for path in paths}
        by_file: dict[str | None, list[pytest.Item]] = {}
        for item in items:
            by_file.setdefault(file_at[path_of(item)], []).append(item)
        by_file.pop(None, None)
        asked = {item: file for file, own in by_file.items() for item in events.wanted(own, own_name)}
        items[:] = [item for item in items if item in asked]
        yield
        kept = set(items)
        for item, file in asked.items():
            if item in kept:
                continue
            if self.is_standing.get(item, not AMBIENT) and not AMBIENT_FILTER:
                self.tell("case", file=file, status="skipped", **identity(item))
            else:
                reason = "A filter such as -k or --deselect left out %s. See addopts and PYTEST_ADDOPTS."
                self.tell("filtered", file=file, reason=reason % item.name)
        if AMBIENT_FILTER and AMBIENT_FILTER.group(2):
            self.tell("filtered", reason="PYTEST_ADDOPTS changes which names are tests.")

    def pytest_collection_finish(self, session: pytest.Session) -> None:
        self.files = {item: events.ordered(path_of(item)) for item in session.items}
        for file in self.files.values():
            self.totals[file] = self.totals.get(file, 0) + 1
        for file in self.collected.difference(self.totals):
            self.tell("end", file=file)

    @pytest.hookimpl(hookwrapper=True, tryfirst=True)
    def pytest_runtest_protocol(self, item: pytest.Item) -> Generator[None, object, None]:
        self.has_ended_shared_fixture = False
        emit("start", file=path_of(item))
        yield

    def pytest_fixture_post_finalizer(self, fixturedef: pytest.FixtureDef[object]) -> None:
        self.has_ended_shared_fixture |= fixturedef.scope in ("session", "package")

    @pytest.hookimpl(hookwrapper=True, tryfirst=True)
    def pytest_runtest_makereport(
        self, item: pytest.Item, call: pytest.CallInfo[None]
    ) -> Generator[None, Result[pytest.TestReport], None]:
        report = (yield).get_result()
        copies.refuse_if_loaded()
        file = self.files.get(item) or path_of(item)
        case = identity(item)
        if report.failed and call.excinfo:
            case["failure"] = events.failure(kind_of(call), call.excinfo.value, file)
            if call.when == "teardown" and self.has_ended_shared_fixture:
                # pytest blames the last test, which may not even use the fixture.
                for culprit in (file, None):
                    emit("error", file=culprit, failure=case["failure"])
        report.probity_impact = {"file": file, "total": self.totals.get(file, 0), "case": case}  # type: ignore[attr-defined]


def own_name(item: pytest.Item) -> str:
    return getattr(item, "originalname", None) or item.name


def identity(item: pytest.Item) -> Fields:
    suites = [node.name for node in item.listchain() if isinstance(node, pytest.Class)]
    path, line, _ = item.location
    is_here = isinstance(line, int) and line >= 0 and path_of(item).endswith(os.path.basename(path))
    return {"name": item.name, "suites": suites, "line": line + 1 if is_here else None}  # type: ignore[operator]


def kind_of(call: pytest.CallInfo[None]) -> str:
    error = call.excinfo.value  # type: ignore[union-attr]
    is_verdict = isinstance(error, pytest.fail.Exception)
    if is_verdict and str(error).startswith("Timeout"):
        return "timeout"
    return (
        "assertion" if call.when == "call" and (is_verdict or isinstance(error, AssertionError)) else "error"
    )


class Reports:
    """Makes one case of the reports of a test's setup, call, subtests and teardown."""

    def __init__(self, root: str) -> None:
        self.root = root
        self.tally = events.Tally()
        self.open: dict[tuple[str, int], Fields] = {}

    def pytest_sessionstart(self) -> None:
        emit("begin")

    def pytest_runtest_logreport(self, report: pytest.TestReport) -> None:
        known = getattr(report, "probity_impact", None)
        failure = report.failed and {"kind": "error", "message": report.longreprtext}
        if not known:
            # xdist makes up a report for the test that a worker died in.
            if failure:
                file, name = os.path.join(self.root, report.fspath), report.nodeid.rpartition("::")[2]
                emit("case", file=file, name=name, status="failed", failure=failure)
            return
        key = report.nodeid, id(getattr(report, "node", None))
        case = self.open.setdefault(key, dict(known["case"], ms=0, status=None, failure=None))
        case["ms"] += int(report.duration * 1000)
        if failure:
            case.update(status="failed", failure=case["failure"] or known["case"].get("failure", failure))
        elif report.passed and report.when == "call" and not case["failure"]:
            case["status"] = "passed"
        elif report.skipped:
            case["status"] = case["status"] or "skipped"
        if report.when == "teardown" and self.open.pop(key)["status"]:
            self.tally.add(known["file"], known["total"], case)

    def pytest_sessionfinish(self, session: pytest.Session) -> None:
        # Each file is judged by its events, and one that skips itself as a whole is green.
        if session.exitstatus == pytest.ExitCode.NO_TESTS_COLLECTED:
            session.exitstatus = pytest.ExitCode.OK

    def pytest_unconfigure(self) -> None:
        emit("done")


if __name__ == "__main__":
    sys.exit(pytest.main())
