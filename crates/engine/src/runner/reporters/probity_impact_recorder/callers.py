"""Finds out from the stack on whose behalf Python opens a file, loads a module or starts a process."""

from __future__ import annotations

from . import places

TYPE_CHECKING = False  # Spares the import of `typing`.
if TYPE_CHECKING:
    from types import FrameType


class Caller:
    """The nearest code outside the standard library, from `frame` outwards, and the way from there."""

    def __init__(self, frame: FrameType | None) -> None:
        self.kind = places.STANDARD
        self.module = self.function = ""
        # The modules and functions of the standard library that it called.
        self.modules: set[str] = set()
        self.functions: set[str] = set()
        while frame:
            code, module = frame.f_code, str(frame.f_globals.get("__name__"))
            self.kind = places.locate(code.co_filename)[0]
            if self.kind != places.STANDARD:
                self.module, self.function = module, code.co_name
                return
            self.modules.add(module)
            self.functions.add(code.co_name)
            frame = frame.f_back


def raise_if_tests_own(error: Exception) -> None:
    """A hook hides its own errors from the test, but not one that a signal handler raised while it ran.

    Nor may it hide a `RecursionError`: Python 3.9 and older abort if the stack grows on after one.
    """
    trace = error.__traceback__
    while trace and trace.tb_next:
        trace = trace.tb_next
    kind = trace and places.locate(trace.tb_frame.f_code.co_filename)[0]
    if isinstance(error, RecursionError) or kind not in (places.STANDARD, places.RUNNER):
        raise error
