"""Notes the code that starts to run: the project's functions and modules, and a few standard functions.

`monitoring` and `tracing` call `note` for code that is neither in `FOREIGN` nor in `PLAIN`.
"""

from __future__ import annotations

import sys
from _thread import _count as count_other_threads
from _thread import get_ident
from os.path import isabs
from sys import _current_frames

from . import files, places, scopes
from .callers import Caller
from .scopes import PLAIN, STATE

TYPE_CHECKING = False  # Spares the import of `typing`.
if TYPE_CHECKING:
    from collections.abc import Callable, Collection
    from types import CodeType, FrameType


def _opcodes(source: str) -> set[int]:
    return set(compile(source, "<opcodes>", "exec").co_code[::2]) - {0}


# What `note` answers: the code never matters, it was noted, or it opened a region that its frame must close.
IRRELEVANT, NOTED, OPENED = range(3)

REMEMBERING: set[scopes.Function] = set()
# The files in which no code matters.
FOREIGN: set[object] = set()
# The standard files in which some code matters, each with the names of those functions.
WATCHED_NAMES: dict[str, Collection[str]] = {}

_IS_FUNCTION = 0x1  # CO_OPTIMIZED, which the bodies of modules and classes lack.
# These only ever run inside the code around them.
_COMPREHENSIONS = ("<listcomp>", "<setcomp>", "<dictcomp>")
# The opcode of an import statement. Its number differs between versions.
(_IMPORT_NAME,) = _opcodes("import a") - _opcodes("a = 0; a = None")
# By name, the modules that later tests may get from `sys.modules` without our seeing it.
_HIDDEN_IMPORTS: dict[str, str] = {}


def _first_argument(frame: FrameType) -> object:
    return frame.f_locals.get(frame.f_code.co_varnames[0])


def _on_probe(frame: FrameType) -> None:
    files.note("probed", _first_argument(frame), frame)


def _on_source(frame: FrameType) -> None:
    files.note("read", _first_argument(frame), frame)


def _on_import_module(frame: FrameType) -> None:
    """Notes a module that is already loaded."""
    name, package = frame.f_locals["name"], frame.f_locals["package"]
    if isinstance(name, str) and name.startswith(".") and isinstance(package, str):
        rest = name.lstrip(".")
        name = (package.rsplit(".", len(name) - len(rest) - 1)[0] + "." + rest).rstrip(".")
    while isinstance(name, str) and name:
        path = places.own_path(places.file_of(sys.modules.get(name)) or "<none>")
        if path:
            scopes.add("loaded", path)
        name = name.rpartition(".")[0]


_PATH_PROBES: dict[str, Callable[[FrameType], None]] = dict.fromkeys(
    ("stat", "exists", "is_file", "is_dir"), _on_probe
)
# The standard functions that matter, by module.
_WATCHED: dict[object, dict[str, Callable[[FrameType], None]]] = {
    "genericpath": dict.fromkeys(("exists", "lexists", "isfile", "isdir", "getsize"), _on_probe),
    "posixpath": {"lexists": _on_probe},
    "pathlib": _PATH_PROBES,
    "pathlib._local": _PATH_PROBES,
    "linecache": {"getlines": _on_source},
    "importlib": {"import_module": _on_import_module},
}


def note(frame: FrameType, code: CodeType) -> int:
    file, name = code.co_filename, code.co_name
    if name == "<module>":
        return _note_module(frame, file)
    kind, path = places.locate(file)
    if kind != places.PROJECT:
        return _note_foreign(frame, code, kind)
    if not code.co_flags & _IS_FUNCTION or name in _COMPREHENSIONS:
        return IRRELEVANT
    function = path, code.co_firstlineno
    for scope in scopes.takers():
        _enter(scope, function)
    if function in REMEMBERING:
        scopes.open_region(frame, scopes.lasting(function, {"remembering": function}), is_exclusive=False)
        return OPENED
    # A module's own code also starts on the first line.
    if path.endswith(".py") and function[1] > 1 and isabs(file):
        PLAIN.setdefault(file, {})[function[1]] = function
    return NOTED


def _enter(scope: scopes.Scope, function: scopes.Function) -> None:
    if function[0].endswith(".py"):
        scope.entered.add(function)
    else:
        # It was compiled from something else, such as a template.
        scope.facts["read"].add(function[0])


def _note_foreign(frame: FrameType, code: CodeType, kind: int) -> int:
    watched = _WATCHED.get(frame.f_globals.get("__name__")) if kind == places.STANDARD else None
    if watched is None:
        FOREIGN.add(code.co_filename)
        # A frozen module's code does not name the file that its globals do.
        if kind == places.STANDARD and "__file__" in frame.f_globals:
            FOREIGN.add(frame.f_globals["__file__"])
    elif code.co_name in watched and code.co_argcount:
        watched[code.co_name](frame)
        return NOTED
    else:
        WATCHED_NAMES[code.co_filename] = watched
    return IRRELEVANT


def _note_module(frame: FrameType, file: str) -> int:
    loader = frame.f_back
    is_import = loader and loader.f_code.co_name in ("_call_with_frames_removed", "exec_module")
    source = frame.f_globals.get("__file__")
    if not file.startswith("<"):
        # pytest's cached bytecode keeps the old name of a file that was moved.
        places.relocate(file, source if is_import and isinstance(source, str) else file)
    path = places.own_path(file)
    if not path:
        return IRRELEVANT
    FOREIGN.discard(file)
    if not is_import or not path.endswith(".py"):
        scopes.add("read", path)
        return NOTED
    scopes.add("loaded", path)
    if _is_hidden_import(loader):
        _HIDDEN_IMPORTS[str(frame.f_globals.get("__name__"))] = path
    scopes.open_region(frame, module_scope(path))
    return OPENED


def module_scope(path: str) -> scopes.Scope:
    return scopes.lasting(("module", path), {"module": path})


def _is_hidden_import(frame: FrameType | None) -> bool:
    """True unless a second import of this kind would be seen, by the scan or by `_on_import_module`."""
    functions = set()
    while frame and (
        frame.f_code.co_name == "exec_module" or frame.f_code.co_filename.startswith("<frozen importlib")
    ):
        functions.add(frame.f_code.co_name)
        frame = frame.f_back
    caller = Caller(frame)
    if not frame or caller.kind == places.LIBRARY:
        return True
    if "_find_and_load" not in functions or caller.module.startswith("probity_impact"):
        return False
    is_statement = frame.f_code.co_code[frame.f_lasti] == _IMPORT_NAME
    return not is_statement and "import_module" not in caller.functions


def share_hidden_imports() -> None:
    """Counts for every test the modules that any might have got from the cache of imports."""
    while _HIDDEN_IMPORTS:
        name, path = _HIDDEN_IMPORTS.popitem()
        if name in sys.modules:
            STATE.process.facts["loaded"].add(path)


def note_other_threads() -> None:
    """A thread may be working for this case in a function that it entered during an earlier one."""
    frame: FrameType | None
    for thread, frame in _current_frames().items() if count_other_threads() else ():
        while frame and thread != get_ident():
            code, frame = frame.f_code, frame.f_back
            path = places.own_path(code.co_filename)
            if path and code.co_flags & _IS_FUNCTION:
                _enter(STATE.current, (path, code.co_firstlineno))
