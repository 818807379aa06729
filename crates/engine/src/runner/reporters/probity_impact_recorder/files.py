"""Notes which of the project's files and folders are read, listed, probed and written.

Most of it comes from audit events. There is none for asking whether a file exists, nor for taking source from
`linecache`, so `calls` reports the calls of those functions.
"""

from __future__ import annotations

from os import F_OK, O_CREAT, O_TRUNC, O_WRONLY, access, fsdecode
from os.path import isabs
from sys import _getframe

from . import places, scopes
from .callers import Caller

TYPE_CHECKING = False  # Spares the import of `typing`.
if TYPE_CHECKING:
    from collections.abc import Callable
    from types import FrameType
    from typing import Any

_IMPORT_FUNCTIONS = {"find_spec", "get_code", "exec_module"}
# These show lines of source beside a message, or look through all modules for the one that has a frame.
_QUOTING_MODULES = {"traceback", "warnings", "_py_warnings", "bdb"}
_QUOTING_FUNCTIONS = {"getframeinfo", "getsourcefile", "getmodule"}
# `rmtree` opens names relative to a descriptor, which the event leaves out.
_REMOVING_FUNCTIONS = {"_rmtree_safe_fd", "_rmtree_safe_fd_step"}
_IGNORED_FUNCTIONS = _IMPORT_FUNCTIONS | _QUOTING_FUNCTIONS | _REMOVING_FUNCTIONS
# These list every folder on `sys.path`, in search of installed packages.
_METADATA_MODULES = {"importlib.metadata", "importlib_metadata", "pkg_resources"}

_EVER_READ: set[str] = set()
# Paths outside the project. Some, such as those of translations, are probed thousands of times.
_ELSEWHERE: set[str] = set()


def _is_incidental(field: str, caller: Caller) -> bool:
    return (
        caller.kind == places.RUNNER
        or (caller.kind != places.PROJECT and caller.function in _IMPORT_FUNCTIONS)
        or not caller.functions.isdisjoint(_IGNORED_FUNCTIONS)
        or not caller.modules.isdisjoint(_QUOTING_MODULES)
        or (field != "read" and not _METADATA_MODULES.isdisjoint([caller.module, *caller.modules]))
    )


def note(field: str, target: Any, frame: FrameType | None) -> None:
    """Notes that the code in `frame` used `target`, if that is a path of the project's."""
    try:
        spelled = fsdecode(target)
    except TypeError:
        return
    if spelled.startswith("<") or (field == "probed" and spelled in _ELSEWHERE):
        return
    caller = Caller(frame)
    if _is_incidental(field, caller):
        return
    paths = places.own_spellings(spelled)
    if not paths and isabs(spelled):
        _ELSEWHERE.add(spelled)
    for path in paths:
        if field == "read":
            _EVER_READ.add(path)
        # What was read before it was written is an input all the same.
        if field == "written" and path in _EVER_READ:
            continue
        # An installed package may cache what it reads for later tests, as Django does with templates.
        if caller.kind == places.LIBRARY and not path.endswith(".py"):
            scopes.STATE.process.facts[field].add(path)
        else:
            scopes.add(field, path)


def _audited() -> FrameType | None:
    """The frame that raised the event that a handler was called for."""
    return _getframe(2).f_back


def _exists(path: Any) -> bool:
    return not isinstance(path, int) and access(path, F_OK)


def _on_open(path: Any, mode: object, flags: int) -> None:
    is_written = flags & O_TRUNC or flags & O_WRONLY or (flags & O_CREAT and not _exists(path))
    note("written" if is_written else "read", path, _audited())


def _on_list(path: object) -> None:
    note("listed", "." if path is None else path, _audited())


def _on_remove(path: object, folder: int | None = None) -> None:
    if folder in (None, -1):
        note("written", path, _audited())


def _on_mkdir(path: object, mode: int, folder: int) -> None:
    if folder == -1 and not _exists(path):
        note("written", path, _audited())


def _on_rename(source: object, target: object, source_folder: int, target_folder: int) -> None:
    if source_folder == target_folder == -1:
        note("written", source, _audited())
        note("written", target, _audited())


def _on_link(source: object, target: object, *folders: int) -> None:
    if folders[-1] == -1:
        note("written", target, _audited())


def _on_connect(database: Any) -> None:
    name = fsdecode(database)
    if name.startswith("file:"):
        from urllib.parse import unquote, urlsplit

        name = "" if "mode=memory" in name else unquote(urlsplit(name).path)
    if name not in ("", ":memory:"):
        note("read" if _exists(name) else "written", name, _audited())


def _on_native_code(path: Any) -> None:
    """It is loaded once, and nothing tells which tests call it."""
    if path and _exists(path):
        scopes.STATE.process.facts["read"].update(places.own_spellings(fsdecode(path)))


HANDLERS: dict[str, Callable[..., None]] = {
    "open": _on_open,
    "os.listdir": _on_list,
    "os.scandir": _on_list,
    "os.remove": _on_remove,
    "os.rmdir": _on_remove,
    "shutil.rmtree": _on_remove,
    "os.mkdir": _on_mkdir,
    "os.rename": _on_rename,
    "os.link": _on_link,
    "os.symlink": _on_link,
    "sqlite3.connect": _on_connect,
    "ctypes.dlopen": _on_native_code,
    # The event only names a file for an extension module.
    "import": lambda name, file, *_: _on_native_code(file),
}
