"""Tells the recorder whose work unittest is doing: a case's, or that of a class's or module's fixtures.

It follows the steps of `TestSuite.run`, since Django prepares a test before `startTest` and clears up after
`stopTest`.
"""

from __future__ import annotations

import sys
import unittest

import probity_impact_cases as cases
import probity_impact_recorder as recorder
from probity_impact_recorder import scopes

TYPE_CHECKING = False  # Spares the import of `typing`.
if TYPE_CHECKING:
    from collections.abc import Callable
    from typing import Any
    from unittest import TestCase


def work_of(test: TestCase) -> scopes.Scope:
    scope = cases.work_of(getattr(type(test), getattr(test, "_testMethodName", ""), None))
    doctest = sys.modules.get("doctest")
    if doctest and isinstance(test, doctest.DocTestCase):
        scope.gap = cases.DOCTEST
    scope.facts["uses"].update(fixtures_of(owner).id for owner in (type(test), type(test).__module__))
    return scope


def fixtures_of(owner: type | str | None) -> scopes.Scope:
    """The scope for the fixtures of a class, or of the module with that name."""
    return scopes.lasting(("fixtures", owner))


class Scopes:
    """Begins and ends the cases of one run. Tests may start runs of their own, which are their work."""

    def __init__(self) -> None:
        self.result: Any = None
        self.is_in_case = False
        # The suite that began the running case, if one did.
        self.suite: unittest.TestSuite | None = None

    def follow(self, result: object) -> None:
        if cases.IS_RECORDING and self.result is None:
            self.patch_suites()
        self.result = result

    def begin(self, test: TestCase, suite: unittest.TestSuite | None = None) -> None:
        if cases.IS_RECORDING and not self.is_in_case:
            self.is_in_case, self.suite = True, suite
            recorder.begin_case(work_of(test))

    def end(self) -> None:
        if self.is_in_case:
            self.is_in_case, self.suite = False, None
            recorder.end_case()

    def stop_test(self) -> None:
        """A suite of the project's own kind may run its tests without the usual steps."""
        if self.suite is None:
            self.end()

    def id_of_work(self, test: TestCase) -> str:
        """The id of the scope of a test that is being reported. Its class may have skipped it unstarted."""
        if self.is_in_case:
            return cases.current_work()
        work = work_of(test)
        scopes.write([work])
        return work.id

    def patch_suites(self) -> None:
        suite: Any = unittest.TestSuite

        def count_for(step: str, owner_of: Callable[[Any, Any], type | str | None]) -> None:
            original = getattr(suite, step)

            def wrapper(running: unittest.TestSuite, *args: Any) -> None:
                test, result = args[0], args[-1]
                if result is not self.result:
                    original(running, *args)
                    return
                self.end()
                with cases.within(fixtures_of(owner_of(test, result._previousTestClass))):
                    original(running, *args)
                is_ready = not getattr(type(test), "_classSetupFailed", 0) and not result._moduleSetUpFailed
                if step == "_handleClassSetUp" and is_ready:
                    self.begin(test, running)

            setattr(suite, step, wrapper)

        count_for("_handleModuleFixture", lambda test, _: type(test).__module__)
        count_for("_handleClassSetUp", lambda test, _: type(test))
        count_for("_tearDownPreviousClass", lambda _, previous: previous)
        count_for("_handleModuleTearDown", lambda _, previous: getattr(previous, "__module__", None))
        remove = suite._removeTestAtIndex

        def remove_test(running: unittest.TestSuite, index: int) -> None:
            """A suite calls this as soon as a test has returned."""
            if running is self.suite:
                self.end()
            remove(running, index)

        suite._removeTestAtIndex = remove_test
