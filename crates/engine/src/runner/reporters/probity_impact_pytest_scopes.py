"""Tells the recorder whose work pytest is doing: a file's, a case's, or a shared fixture's."""

from __future__ import annotations

import pytest
from _pytest.fixtures import FixtureDef, FixtureRequest

import probity_impact_cases as cases
import probity_impact_events as events
import probity_impact_recorder as recorder
from probity_impact_pytest_files import path_of
from probity_impact_recorder import scopes

TYPE_CHECKING = False  # Spares the import of `typing`.
if TYPE_CHECKING:
    from collections.abc import Generator
    from typing import Any

    from pluggy import Result


def id_of(item: pytest.Item) -> str:
    """The node id after the file."""
    file = item.getparent(pytest.File)  # type: ignore[type-abstract]
    start = file.nodeid + "::" if file else ""
    return item.nodeid[len(start) :] if item.nodeid.startswith(start) else item.nodeid


def work_of(item: pytest.Item) -> scopes.Scope:
    scope = cases.work_of(getattr(item, "function", None))
    if type(item).__name__ == "DoctestItem":
        scope.gap = cases.DOCTEST
    elif not isinstance(item, pytest.Function):
        scope.gap = "is no Python function, but a plugin's own kind of test"
    return scope


def follow_shared_fixtures() -> None:
    """No hook tells when a test gets a fixture that is already set up, nor when a tear-down starts."""
    execute, finish, get_value = FixtureDef.execute, FixtureDef.finish, FixtureRequest.getfixturevalue
    set_up_package = pytest.Package.setup

    def execute_shared(fixture: FixtureDef[Any], *args: Any, **options: Any) -> Any:
        __tracebackhide__ = True
        if fixture.scope == "function":
            return execute(fixture, *args, **options)
        scope = scopes.lasting(fixture)
        scopes.add("uses", scope.id)
        with cases.within(scope):
            return execute(fixture, *args, **options)

    def finish_shared(fixture: FixtureDef[Any], *args: Any, **options: Any) -> None:
        __tracebackhide__ = True
        if fixture.scope == "function":
            return finish(fixture, *args, **options)
        with cases.within(scopes.lasting(fixture)):
            return finish(fixture, *args, **options)

    def get_shared_value(request: FixtureRequest, argname: str) -> Any:
        """A fixture may ask for another that the running test already has. That is not executed again."""
        __tracebackhide__ = True
        fixture = request._fixture_defs.get(argname)
        if fixture and fixture.scope != "function":
            scopes.add("uses", scopes.lasting(fixture).id)
        return get_value(request, argname)

    def set_up_for_all(package: pytest.Package) -> None:
        """This calls the `setup_module` of an `__init__.py`."""
        with cases.within(scopes.STATE.process):
            set_up_package(package)

    FixtureDef.execute, FixtureDef.finish = execute_shared, finish_shared  # type: ignore[assignment, method-assign]
    FixtureRequest.getfixturevalue = get_shared_value  # type: ignore[assignment, method-assign]
    pytest.Package.setup = set_up_for_all  # type: ignore[assignment, method-assign]


class Scopes:
    """The plugin for a process that collects and runs tests."""

    def __init__(self) -> None:
        follow_shared_fixtures()

    @pytest.hookimpl(hookwrapper=True, tryfirst=True)
    def pytest_make_collect_report(
        self, collector: pytest.Collector
    ) -> Generator[None, Result[pytest.CollectReport], None]:
        file = events.ordered(path_of(collector))
        if not file:
            yield
            return
        scope = cases.collection(file)
        with cases.within(scope):
            outcome = yield
        if outcome.excinfo or not outcome.get_result().passed:
            scope.gap = "is in a file that was not collected whole"

    @pytest.hookimpl(hookwrapper=True, tryfirst=True)
    def pytest_runtest_protocol(self, item: pytest.Item) -> Generator[None, object, None]:
        recorder.begin_case(work_of(item))
        yield
        recorder.end_case()
