"""Feeds `calls` from a trace or profile function, before Python 3.12.

The trace function is the cheaper one, since it only hears of calls. Debuggers and coverage need that hook, so
we make way whenever anything sets it, and go on with the profile function.
"""

from __future__ import annotations

import _thread
import sys
from _thread import _count as count_other_threads
from _thread import get_ident
from sys import _current_frames, getprofile, gettrace, setprofile, settrace

from . import callers, calls, places, scopes
from .calls import FOREIGN, OPENED, WATCHED_NAMES, note
from .scopes import PLAIN, REGIONS, STATE

TYPE_CHECKING = False  # Spares the import of `typing`.
if TYPE_CHECKING:
    from collections.abc import Callable
    from types import FrameType
    from typing import Any

_TAKEN = "took over the trace and profile functions"
_UNHOOKED = "ran beside a thread that could not be traced"

_HOOKED_THREADS: set[int] = set()
_PAUSING: set[int] = set()


def _trace(frame: FrameType, event: str, arg: object) -> Any:
    # Reading `f_code` raises an audit event, which costs more than all the rest.
    try:
        if frame.f_globals["__file__"] in FOREIGN:
            return None
    except (KeyError, TypeError):
        pass
    try:
        code = frame.f_code
        lines = PLAIN.get(code.co_filename)
        function = lines and lines.get(code.co_firstlineno)
        if function and (STATE.do_threads_agree or get_ident() == STATE.main_thread):
            STATE.entered.add(function)
            return None
        names = WATCHED_NAMES.get(code.co_filename)
        if (names and code.co_name not in names) or note(frame, code) != OPENED:
            return None
    except Exception as error:
        STATE.has_failed = True
        callers.raise_if_tests_own(error)
        return None
    if gettrace() is _trace:
        frame.f_trace_lines = False
    return _trace_region


def _trace_region(frame: FrameType, event: str, arg: object) -> Any:
    if event == "return":
        frame.f_trace_lines = True
        scopes.close_region(frame)
    return _trace_region


def _profile(frame: FrameType, event: str, arg: object) -> None:
    if event == "call":
        _trace(frame, event, arg)
    elif event == "return" and REGIONS:
        scopes.close_region(frame)


def _is_hooked() -> bool:
    return gettrace() is _trace or getprofile() is _profile


def _hook_thread() -> None:
    if gettrace() is None:
        settrace(_trace)
    if gettrace() is _trace:
        if getprofile() is _profile:
            setprofile(None)
    elif getprofile() is None:
        setprofile(_profile)
    if _is_hooked():
        _HOOKED_THREADS.add(get_ident())
    else:
        _lose_thread()


def _lose_thread() -> None:
    _HOOKED_THREADS.discard(get_ident())
    scopes.add_gap(_TAKEN)


def _hook_new_threads() -> None:
    """A thread can only set its own hook."""
    start_new_thread = _thread.start_new_thread

    def start_hooked(function: Callable[..., object], *rest: Any) -> int:
        def run(*args: object, **options: object) -> None:
            _hook_thread()
            try:
                function(*args, **options)
            finally:
                _HOOKED_THREADS.discard(get_ident())

        return start_new_thread(run if callable(function) else function, *rest)

    _thread.start_new_thread = start_hooked
    threading: Any = sys.modules.get("threading")
    if getattr(threading, "_start_new_thread", None) is start_new_thread:
        threading._start_new_thread = start_hooked


def _on_settrace() -> None:
    if gettrace() is _trace and get_ident() not in _PAUSING:
        # A debugger needs the line events that we turned off.
        for frame in scopes.frames_with_regions():
            frame.f_trace_lines = True
        if getprofile() is None:
            setprofile(_profile)
        elif getprofile() is not _profile:
            _lose_thread()


def _on_setprofile() -> None:
    if getprofile() is _profile and gettrace() is not _trace:
        _lose_thread()


def _on_exec(code: object) -> None:
    """A module that loads unseen may have done work for any test that uses it later."""
    path = not _is_hooked() and places.own_path(getattr(code, "co_filename", "<none>"))
    if path:
        calls.module_scope(path).gap = _TAKEN


def _is_harmless(frame: FrameType | None) -> bool:
    """Whether a thread without our hook is starting or ending, or is the one on which xdist gets messages."""
    while frame and frame.f_globals is globals():
        frame = frame.f_back
    if not frame:
        return True
    while frame and frame.f_code.co_name != "_thread_receiver":
        frame = frame.f_back
    return frame is not None


def start() -> None:
    _hook_new_threads()
    _hook_thread()


def check() -> None:
    """Notes a gap if any thread is without our hook, and gives this thread its hook back."""
    if not _is_hooked():
        _lose_thread()
    scopes.close_abandoned_regions()
    _hook_thread()
    for thread, frame in _current_frames().items() if count_other_threads() else ():
        if thread not in _HOOKED_THREADS and not _is_harmless(frame):
            scopes.add_gap(_UNHOOKED)


def pause() -> bool:
    """Stops tracing this thread, which must run none of the project's code until `resume`.

    Returns False, and does nothing, if another tool has had the trace function.
    """
    if gettrace() is not _trace or getprofile() is _profile:
        return False
    _PAUSING.add(get_ident())
    settrace(None)
    _PAUSING.discard(get_ident())
    return True


def resume() -> None:
    _hook_thread()


def stop() -> None:
    if gettrace() is _trace:
        settrace(None)
    if getprofile() is _profile:
        setprofile(None)


HANDLERS: dict[str, Callable[..., None]] = {
    "sys.settrace": _on_settrace,
    "sys.setprofile": _on_setprofile,
    "exec": _on_exec,
}
