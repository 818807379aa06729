"""Feeds `calls` from `sys.monitoring`, which Python has from 3.12 on. Other tools keep their own events."""

from __future__ import annotations

import sys
from _thread import get_ident
from sys import _getframe

from . import callers, calls, scopes
from .calls import FOREIGN
from .scopes import PLAIN, REGIONS, STATE

TYPE_CHECKING = False  # Spares the import of `typing`.
if TYPE_CHECKING:
    from types import CodeType, FrameType
    from typing import Any

_API: Any = getattr(sys, "monitoring", None)
_NAME = "probity-impact"
# The ids that are not set aside for debuggers, coverage, profilers and optimisers.
_FREE_IDS = (4, 3)
# After this many calls, each function's events are turned off once it is noted, until a new scope takes work.
# Turning them back on affects all code, so it does not pay for a short test.
_MANY_CALLS = 20_000

_tool: int | None = None
_events = 0


def _note(frame: FrameType, code: CodeType) -> object:
    answer = calls.note(frame, code)
    if answer == calls.OPENED:
        _API.set_local_events(_tool, code, _API.events.PY_RETURN | _API.events.PY_YIELD)
    return _API.DISABLE if answer == calls.IRRELEVANT else None


def _on_start(code: CodeType, offset: int) -> object:
    lines = PLAIN.get(code.co_filename)
    function = lines and lines.get(code.co_firstlineno)
    if function and (STATE.do_threads_agree or get_ident() == STATE.main_thread):
        STATE.entered.add(function)
        STATE.calls += 1
        if STATE.calls < _MANY_CALLS or not STATE.do_threads_agree or get_ident() != STATE.main_thread:
            return None
        STATE.wake = _API.restart_events
        return _API.DISABLE
    if code.co_filename in FOREIGN and code.co_name != "<module>":
        return _API.DISABLE
    try:
        return _note(_getframe(1), code)
    except Exception as error:
        STATE.has_failed = True
        callers.raise_if_tests_own(error)
    return None


def _on_throw(code: CodeType, offset: int, thrown: BaseException) -> None:
    if code.co_filename not in FOREIGN:
        try:
            _note(_getframe(1), code)
        except Exception as error:
            STATE.has_failed = True
            callers.raise_if_tests_own(error)


def _on_leave(code: CodeType, offset: int, value: object) -> None:
    if REGIONS and code.co_filename not in FOREIGN:
        try:
            scopes.close_region(_getframe(1))
        except Exception as error:
            STATE.has_failed = True
            callers.raise_if_tests_own(error)


def start() -> None:
    global _tool, _events
    _tool = next((tool for tool in _FREE_IDS if _API.get_tool(tool) in (None, _NAME)), None)
    if _tool is None:
        STATE.process.gap = "ran while other tools had all of sys.monitoring"
        return
    if _API.get_tool(_tool) is None:
        _API.use_tool_id(_tool, _NAME)
    events = _API.events
    for event in (events.PY_START, events.PY_RESUME):
        _API.register_callback(_tool, event, _on_start)
    for event in (events.PY_RETURN, events.PY_YIELD, events.PY_UNWIND):
        _API.register_callback(_tool, event, _on_leave)
    _API.register_callback(_tool, events.PY_THROW, _on_throw)
    _events = events.PY_START | events.PY_RESUME | events.PY_THROW | events.PY_UNWIND
    _API.set_events(_tool, _events)


def _is_ours() -> bool:
    return _tool is not None and _API.get_tool(_tool) == _NAME


def check() -> None:
    """Notes a gap if the events were turned off since the last check, and turns them on again."""
    if not _is_ours() or _API.get_events(_tool) != _events:
        scopes.add_gap("took over sys.monitoring")
        start()
    scopes.close_abandoned_regions()


def stop() -> None:
    if _is_ours():
        _API.set_events(_tool, 0)
