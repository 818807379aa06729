"""Which files pytest collects. It searches as the project's config says, and passes over all but ours."""

from __future__ import annotations

import os

import pytest
from _pytest.reports import CollectReport

import probity_impact_events as events

TYPE_CHECKING = False  # Spares the import of `typing`.
if TYPE_CHECKING:
    from collections.abc import Generator
    from pathlib import Path

    from pluggy import Result

# Hooks take `pathlib` paths, under new names, from this version on.
HAS_PATHLIB = hasattr(pytest, "version_tuple")


def path_of(node: pytest.Item | pytest.Collector) -> str:
    return str(getattr(node, "path", None) or node.fspath)


def nameable(file: str) -> str:
    """pytest reads `[` and `::` as a test's id, so such a file is found through a folder above it."""
    path = os.path.relpath(file)
    while "[" in path or "::" in path:
        path = os.path.dirname(path)
    return os.path.join(os.curdir, path)


def drop_unknown_flags(config: pytest.Config, args: list[str]) -> None:
    """tox installs the plugins that its command needs, and the project's virtualenv may lack them."""
    for flag in config._parser.parse_known_and_unknown_args(args)[1]:
        if flag.startswith("-") and flag in events.ORDER["own_args"]:
            at = args.index(flag)
            has_value = not "".join(args[at + 1 : at + 2]).startswith("-")
            del args[at : at + 1 + has_value]


class Search:
    """Keeps pytest from loading any file but the ordered ones. Without any, it notes what pytest finds."""

    def __init__(self) -> None:
        self.found: list[str] = []
        self.has_other_tests = False

    def is_aside(self, path: str) -> bool | None:
        name = os.path.basename(path)
        if not events.FILES or name == "__init__.py" or events.leads_to_ordered(path):
            return None
        self.has_other_tests |= "test" in name.replace("conftest", "").replace("pytest", "")
        return True

    if HAS_PATHLIB:

        def pytest_ignore_collect(self, collection_path: Path) -> bool | None:
            return self.is_aside(str(collection_path))

        @pytest.hookimpl(hookwrapper=True)
        def pytest_collect_file(
            self, file_path: Path, parent: pytest.Collector
        ) -> Generator[None, Result[list[pytest.Collector]], None]:
            """People give pytest a file such as `tests.py` by name, since its search does not take it."""
            outcome = yield
            if not outcome.excinfo and file_path.suffix == ".py" and events.ordered(file_path):
                collectors = outcome.get_result()
                if not collectors:
                    collectors.append(pytest.Module.from_parent(parent, path=file_path))

    else:

        def pytest_ignore_collect(self, path: object) -> bool | None:  # type: ignore[misc]
            return self.is_aside(str(path))

    @pytest.hookimpl(tryfirst=True)
    def pytest_make_collect_report(self, collector: pytest.Collector) -> CollectReport | None:
        is_file = isinstance(collector, pytest.File) and not isinstance(collector, pytest.Package)
        if not is_file or events.ordered(path_of(collector)):
            return None
        # Any file may be searched for doctests, and the scan knows which have some.
        if "doctest" not in type(collector).__name__.lower():
            self.found.append(path_of(collector))
            self.has_other_tests = True
        return CollectReport(collector.nodeid, "passed", None, [])
