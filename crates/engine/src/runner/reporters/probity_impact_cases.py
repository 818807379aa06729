"""What the Python reporters share for recording: which cases are kept, and the scopes of cases and files.

The process that runs a case writes its work, and the one that hears its result writes the scope that owns it.
Under xdist those differ.
"""

from __future__ import annotations

import inspect
import os
from collections import Counter
from contextlib import contextmanager, nullcontext
from json import load

import probity_impact_events as events
import probity_impact_recorder as recorder
from probity_impact_recorder import places, scopes

TYPE_CHECKING = False  # Spares the import of `typing`.
if TYPE_CHECKING:
    from collections.abc import Iterable, Iterator
    from typing import Any

_FOLDER = os.path.join(os.path.dirname(__file__), "trace")
IS_RECORDING = os.path.isdir(_FOLDER)
_ORDER: dict[str, Any] = {"kept": {}}
if IS_RECORDING:
    with open(os.path.join(_FOLDER, "order.json"), encoding="utf-8") as order:
        _ORDER = load(order)

_KEPT = {events.ordered(file): set(ids) for file, ids in _ORDER["kept"].items()}
_REAL = {file: os.path.realpath(file) for file in events.FILES}
DOCTEST = "is a doctest, whose code is in no function"


def start() -> None:
    """Starts to record, if that was asked for and has not happened yet."""
    if IS_RECORDING and not places.ROOTS:
        recorder.start(_FOLDER, _ORDER["roots"], _ORDER["remembering"])


def finish() -> None:
    if IS_RECORDING:
        recorder.finish()


@contextmanager
def within(scope: scopes.Scope) -> Iterator[None]:
    """Counts the work in the block for `scope` alone."""
    key = object()
    scopes.open_region(key, scope)
    try:
        yield
    finally:
        scopes.close_region(key)


def _collection_id(file: str) -> str:
    return "collection of " + file


def collection(file: str) -> scopes.Scope:
    """The scope for the work of finding a file's cases."""
    scope = scopes.lasting(("file", file), id=_collection_id(file))
    scope.facts["uses"].add(scopes.STATE.process.id)
    if file.endswith(".py"):
        scope.facts["loaded"].add(_REAL[file])
    return scope


@contextmanager
def collecting(file: str) -> Iterator[None]:
    """Counts the work in the block for all cases of `file`."""
    with within(collection(file)) if IS_RECORDING else nullcontext():
        yield


def kept_among(file: str, ids: Iterable[str]) -> set[str]:
    """Which of all the ids of a file's cases are to be left out."""
    counts = Counter(ids) if IS_RECORDING else {}
    if any(count > 1 for count in counts.values()):
        collection(file).gap = "is in a file where two cases have the same name"
        return set()
    return _KEPT.get(file, set()).intersection(counts)


def work_of(function: Any) -> scopes.Scope:
    """A new scope for a case. It depends on its own function even if it is skipped."""
    scope = scopes.Scope()
    try:
        code = inspect.unwrap(function).__code__
        path = places.own_path(code.co_filename)
    except Exception:
        return scope
    if path:
        scope.entered.add((path, code.co_firstlineno))
    return scope


def current_work() -> str:
    """The id of the scope of the running case."""
    return scopes.STATE.current.id


def _case(file: str, id: str, status: str | None, ms: int = 0) -> dict[str, object]:
    return {"case": {"file": _REAL[file], "id": id, "status": status, "ms": ms}}


def write_kept(file: str, ids: set[str]) -> None:
    if ids:
        events.emit("kept", file=file, count=len(ids))
        scopes.write(scopes.Scope(owner=_case(file, id, None)) for id in ids)


def write_excluded(file: str, id: str, work: scopes.Scope) -> None:
    """Writes a case that the project's own settings leave out."""
    work.owner = _case(file, id, "skipped")
    scopes.write([work])


class Results:
    """Gathers how the cases ended. A case that ran several times gets one scope, with its worst status."""

    def __init__(self) -> None:
        self.by_file: dict[str, dict[str, tuple[str, int, set[str]]]] = {}
        self.totals: dict[str, int] = {}

    def add(self, file: str, total: int, id: str, work: str, case: events.Fields) -> None:
        """`total` is how many cases of the file are to run, and `work` the id of the scope of this one."""
        cases = self.by_file.setdefault(file, {})
        status, ms, works = cases.get(id, (None, 0, set()))
        cases[id] = "failed" if status == "failed" else case["status"], ms + case["ms"], works | {work}
        self.totals[file] = total

    def write(self) -> None:
        for file, cases in self.by_file.items():
            owners = []
            for id, (status, ms, works) in cases.items():
                owners.append(scopes.Scope(owner=_case(file, id, status, ms)))
                owners[-1].facts["uses"] = works
            scopes.write(owners)
            if len(cases) == self.totals[file]:
                write_file(file)


def write_file(file: str) -> None:
    """Says that every case of the file has a scope."""
    scope = scopes.Scope(owner={"file": _REAL[file]})
    scope.facts["uses"].add(_collection_id(file))
    scopes.write([scope])
