"""Records what the tests of a Python process use, as the scopes that `recording/mod.rs` describes.

A runner calls `start` and `finish`, and tells `scopes` whose work is being done in between. `calls` notes the
functions that are entered, from the events of `monitoring` or `tracing`. `files` notes reads, `children`
passes the recorder on to other processes, and `installed` lists packages.

This also runs in child processes, whose tests may check what was imported. So it only imports what Python
has loaded by itself, or has built in. It binds what it needs at once, because tests patch those modules.
"""

from __future__ import annotations

import sys

from . import callers, calls, children, files, installed, monitoring, places, scopes, tracing

TYPE_CHECKING = False  # Spares the import of `typing`.
if TYPE_CHECKING:
    from typing import Any

hook = monitoring if hasattr(sys, "monitoring") else tracing
_HANDLERS = {**files.HANDLERS, **children.HANDLERS, **({} if hook is monitoring else tracing.HANDLERS)}
# True in a child that runs code from a string or a temporary file. No scan knows which names that code uses,
# so any change to a module that it loads counts.
_has_unseen_main = False

# Tools such as pyfakefs replace the functions of `os` in every module that they can find.
for _name in [name for name in sys.modules if name.startswith(__name__ + ".")]:
    del sys.modules[_name]


def _audit(event: str, args: tuple[Any, ...]) -> None:
    if event in _HANDLERS:
        try:
            _HANDLERS[event](*args)
        except Exception as error:
            scopes.STATE.has_failed = True
            callers.raise_if_tests_own(error)


def _is_unseen(argv: list[str]) -> bool:
    if argv[0] == "-m" or "--multiprocessing-fork" in argv:
        return False
    return argv[0] in ("", "-", "-c") or places.locate(argv[0])[0] == places.OTHER


def start(folder: str, roots: list[str], remembering: dict[str, list[int]], child_id: str = "") -> None:
    """Records from now on, into the trace folder. Only a child of a recorded process has a `child_id`."""
    global _has_unseen_main
    places.ROOTS[:] = roots
    _has_unseen_main = bool(child_id) and _is_unseen(sys.argv)
    calls.REMEMBERING.update((file, line) for file, lines in remembering.items() for line in lines)
    scopes.start(folder, child_id)
    # Nothing is known of the code that has already run, so any change to its files counts.
    for file in filter(None, map(places.own_path, installed.module_files())):
        scopes.add("read", file)
    children.start(finish)
    sys.addaudithook(_audit)
    hook.start()


def begin_case(scope: scopes.Scope) -> None:
    """Counts all work for `scope`, until `end_case`."""
    hook.check()
    scopes.switch(scope)
    scope.facts["uses"].update([scopes.STATE.process.id, *children.still_running()])
    calls.note_other_threads()


def end_case() -> None:
    hook.check()
    calls.note_other_threads()
    calls.share_hidden_imports()
    scope = scopes.STATE.current
    scopes.switch(scopes.STATE.process)
    scopes.write([scope])


def finish() -> None:
    """Writes the scope of the process, without which no other scope of it is whole."""
    if not _HANDLERS:
        return
    hook.check()
    calls.share_hidden_imports()
    _HANDLERS.clear()
    hook.stop()
    installed.note_packages()
    if _has_unseen_main:
        facts = scopes.STATE.process.facts
        facts["read"] |= facts["loaded"]
    scopes.finish()
