"""Knows whose work is being done, collects it in scopes, and writes those to the trace folder.

Work goes to the current scope: that of the running case, or else that of the process. A thread may open
regions above it. An exclusive region, such as a module's load or a shared fixture, takes the work instead of
the scopes below it. A function that remembers takes it as well as they do.
"""

from __future__ import annotations

import os
from _thread import _count as count_other_threads
from _thread import get_ident
from os import close, getpid, sep, urandom
from os import open as open_file
from os import write as write_bytes
from sys import _getframe

TYPE_CHECKING = False  # Spares the import of `typing`.
if TYPE_CHECKING:
    from collections.abc import Callable, Iterable
    from types import FrameType
    from typing import Any

    # A function: its file's real path and its first line.
    Function = tuple[str, int]
    # What closes it, its scope, and whether it is exclusive.
    Region = tuple[object, "Scope", bool]

_FIELDS = ("uses", "loaded", "read", "listed", "probed", "written", "packages")
_APPEND = os.O_WRONLY | os.O_APPEND | os.O_CREAT | getattr(os, "O_BINARY", 0)
_BATCH = 100
_FRAME = type(_getframe())
_FAILED = "ran where the recorder could not follow, as at the recursion limit"


class Scope:
    def __init__(self, id: str = "", owner: object = None) -> None:
        self.id = id or new_id()
        self.owner = owner
        self.entered: set[Function] = set()
        self.facts: dict[str, set[str]] = {field: set() for field in _FIELDS}
        self.gap: str | None = None

    def as_json(self) -> dict[str, object]:
        entered: dict[str, list[int]] = {}
        for file, line in self.entered:
            entered.setdefault(file, []).append(line)
        facts = {field: list(values) for field, values in self.facts.items() if values}
        fields = dict(facts, id=self.id, owner=self.owner, entered=entered, gap=self.gap)
        return {name: value for name, value in fields.items() if value}


class State:
    folder: str
    # The thread that runs the tests.
    main_thread: int
    process: Scope
    current: Scope
    # A child has one scope for all of its work.
    is_child = False
    # Set by a hook that hit an error. There may be no room on the stack to call anything.
    has_failed = False
    # The scopes that take the work of the main thread.
    takers: list[Scope]
    # A hook's quick way: it adds a function of `PLAIN` here, and `takers` get those before they change.
    entered: set[Function]
    # Whether every thread's work goes to `takers`. If not, only the main thread may take the quick way.
    do_threads_agree = True
    # How many calls took the quick way since a scope began to take work.
    calls = 0
    # Turns events back on, if a hook has turned off those of functions that `takers` have.
    wake: Callable[[], None] | None = None
    encode: Callable[[Any], str] | None = None
    id_prefix = ""
    id_count = 0


STATE = State()
# The open regions of each thread that has any, innermost last.
REGIONS: dict[int, list[Region]] = {}
# The functions that have run before and do not remember, by their code's file name and first line.
PLAIN: dict[str, dict[int, Function]] = {}
# The scopes that are added to until the process ends.
_LASTING: dict[object, Scope] = {}
_UNWRITTEN: list[str] = []


def new_id() -> str:
    STATE.id_count += 1
    return "%s-%d" % (STATE.id_prefix, STATE.id_count)


def start(folder: str, child_id: str) -> None:
    """Also starts afresh in a forked process."""
    STATE.folder, STATE.main_thread, STATE.is_child = folder, get_ident(), bool(child_id)
    STATE.id_prefix = "%d-%s" % (getpid(), urandom(4).hex())
    STATE.process = STATE.current = Scope(child_id, None if child_id else "job")
    REGIONS.clear()
    _LASTING.clear()
    _UNWRITTEN.clear()
    STATE.takers, STATE.entered = [], set()
    _rearrange(STATE.main_thread, [])
    if child_id:
        append(child_id + ".pid", b"%d" % getpid())
    else:
        _encoder()


def lasting(key: object, owner: object = None, id: str = "") -> Scope:
    """The scope for `key`, which is written when the process ends."""
    if STATE.is_child:
        return STATE.process
    return _LASTING.get(key) or _LASTING.setdefault(key, Scope(id, owner))


def _rearrange(thread: int, regions: list[Region], has_new_taker: bool = True) -> None:
    """Gives a thread other regions, once the work so far has gone to those that it had."""
    if STATE.has_failed:
        STATE.has_failed = False
        add_gap(_FAILED)
    if regions:
        REGIONS[thread] = regions
    else:
        REGIONS.pop(thread, None)
    if thread == STATE.main_thread:
        entered, STATE.entered = STATE.entered, set()
        for scope in STATE.takers:
            scope.entered |= entered
        STATE.takers = _takers_among(regions)
    # In this order, a thread that is late to say yes cannot overrule one that has opened a region since.
    STATE.do_threads_agree = True
    if REGIONS and count_other_threads() and not _do_threads_agree():
        STATE.do_threads_agree = False
    if has_new_taker:
        STATE.calls, wake, STATE.wake = 0, STATE.wake, None
        if wake:
            wake()


def switch(scope: Scope) -> None:
    """Makes `scope` the current one."""
    if not STATE.is_child:
        STATE.current = scope
    _rearrange(STATE.main_thread, REGIONS.get(STATE.main_thread, []))


def open_region(key: object, scope: Scope, is_exclusive: bool = True) -> None:
    if not STATE.is_child:
        thread = get_ident()
        _rearrange(thread, [*REGIONS.get(thread, ()), (key, scope, is_exclusive)])


def close_region(key: object) -> None:
    """Closes this thread's regions with that key. With greenlets, they need not be the innermost."""
    thread = get_ident()
    rest, was_exclusive = [], None
    for region in REGIONS.get(thread, ()):
        if region[0] is key:
            was_exclusive = region[2]
        else:
            rest.append(region)
    if was_exclusive is not None:
        _rearrange(thread, rest, has_new_taker=was_exclusive)


def frames_with_regions() -> list[FrameType]:
    return [key for key, _, _ in REGIONS.get(get_ident(), ()) if isinstance(key, _FRAME)]


def close_abandoned_regions() -> None:
    """Closes the regions of this thread's frames that ended while the hook was away."""
    regions = [region for region in REGIONS.get(get_ident(), ()) if isinstance(region[0], _FRAME)]
    frame = _getframe() if regions else None
    while frame:
        regions, frame = [region for region in regions if region[0] is not frame], frame.f_back
    for key, scope, _ in regions:
        scope.gap = STATE.current.gap = _FAILED
        close_region(key)


def _takers_among(regions: list[Region]) -> list[Scope]:
    found = [STATE.current]
    for _, scope, is_exclusive in regions:
        if is_exclusive:
            found.clear()
        found.append(scope)
    return found


def takers() -> list[Scope]:
    """The scopes that take this thread's work. Another thread may be working for the main one."""
    thread = get_ident()
    if thread == STATE.main_thread:
        return STATE.takers
    return _takers_among(REGIONS.get(thread, [])) + STATE.takers


def _do_threads_agree() -> bool:
    """Whether the main thread's takers are those of every thread."""
    return len(REGIONS) == 1 and STATE.main_thread in REGIONS and STATE.takers[0] is STATE.current


def add(field: str, value: str) -> None:
    for scope in takers():
        scope.facts[field].add(value)


def add_gap(reason: str) -> None:
    for scope in takers():
        scope.gap = scope.gap or reason


def _encoder() -> Callable[[Any], str]:
    if STATE.encode is None:
        from json.encoder import JSONEncoder

        STATE.encode = JSONEncoder(ensure_ascii=False, check_circular=False, separators=(",", ":")).encode
    return STATE.encode


def append(name: str, data: bytes) -> None:
    """Adds to a file in the trace folder. No file stays open, since a test may close or count descriptors."""
    try:
        file = open_file(STATE.folder + sep + name, _APPEND, 0o600)
        try:
            while data:
                data = data[write_bytes(file, data) :]
        finally:
            close(file)
    except OSError:
        # The scope that is missing leaves a gap in those that use it.
        STATE.has_failed = True


def write(scopes: Iterable[Scope]) -> None:
    """Writes them, at the latest when the process finishes."""
    encode = _encoder()
    _UNWRITTEN.extend([encode(scope.as_json()) + "\n" for scope in scopes])
    if len(_UNWRITTEN) >= _BATCH:
        _flush()


def _flush() -> None:
    append(STATE.id_prefix + ".jsonl", "".join(_UNWRITTEN).encode("utf-8", "replace"))
    _UNWRITTEN.clear()


def finish() -> None:
    switch(STATE.process)
    write([*_LASTING.values(), STATE.process])
    _flush()
