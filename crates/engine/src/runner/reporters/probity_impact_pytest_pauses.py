"""Takes the recorder's trace function away while pytest does its own work, before Python 3.12.

Any trace function slows all code by more than half, and most calls in a typical run are pytest's: it rewrites
assertions, captures output and makes reports.
"""

from __future__ import annotations

import pytest
from _pytest.assertion import rewrite

from probity_impact_recorder import places, tracing

TYPE_CHECKING = False  # Spares the import of `typing`.
if TYPE_CHECKING:
    from collections.abc import Generator
    from typing import Any

# A test's own work happens beneath the wrappers of these hooks.
PHASES = ("pytest_runtest_setup", "pytest_runtest_call", "pytest_runtest_teardown")
# The other hooks that pytest calls for a test that does not fail.
AROUND_PHASES = (
    "pytest_runtest_protocol",
    "pytest_runtest_logstart",
    "pytest_runtest_makereport",
    "pytest_runtest_logreport",
    "pytest_runtest_logfinish",
    "pytest_report_teststatus",
    "pytest_report_to_serializable",
    "pytest_warning_recorded",
)


def is_runners(implementation: Any) -> bool:
    code = getattr(implementation.function, "__code__", None)
    return code is not None and places.locate(code.co_filename)[0] == places.RUNNER


def is_wrapper(implementation: Any) -> bool:
    return bool(implementation.hookwrapper or getattr(implementation, "wrapper", False))


class Pauses:
    def __init__(self) -> None:
        # Whether only pytest's own code runs around the phases of a test, if that is known.
        self.may_pause: bool | None = None
        self.is_paused = False
        rewrite_test = rewrite._rewrite_test

        def rewrite_untraced(*args: Any, **options: Any) -> Any:
            __tracebackhide__ = True
            is_paused = tracing.pause()
            try:
                return rewrite_test(*args, **options)
            finally:
                if is_paused:
                    tracing.resume()

        rewrite._rewrite_test = rewrite_untraced

    def pytest_plugin_registered(self) -> None:
        self.may_pause = None

    def pause(self, item: pytest.Item) -> None:
        if self.may_pause is None:
            hooks = {name: getattr(item.config.hook, name, None) for name in PHASES + AROUND_PHASES}
            self.may_pause = all(
                is_runners(implementation) or (name in PHASES and not is_wrapper(implementation))
                for name, hook in hooks.items()
                for implementation in (hook.get_hookimpls() if hook else ())
            )
        self.is_paused = self.may_pause and tracing.pause()

    def resume(self) -> None:
        if self.is_paused:
            self.is_paused = False
            tracing.resume()

    @pytest.hookimpl(hookwrapper=True)
    def pytest_runtest_protocol(self, item: pytest.Item) -> Generator[None, object, None]:
        self.pause(item)
        yield
        self.resume()

    @pytest.hookimpl(hookwrapper=True, trylast=True)
    def pytest_runtest_setup(self, item: pytest.Item) -> Generator[None, object, None]:
        self.resume()
        yield
        self.pause(item)

    pytest_runtest_call = pytest_runtest_teardown = pytest_runtest_setup
