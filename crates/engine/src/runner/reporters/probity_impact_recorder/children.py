"""Passes the recorder on to child processes.

The scopes that start a child use an id of their choosing, and the child writes a scope with that id when it
exits. So a child that is killed leaves a gap. A forked child has the recorder already. A new Python gets it
from `child_start.py`, through two variables that it removes at once. Any other program is a gap.
"""

from __future__ import annotations

import atexit
import os
import sys
from os import O_RDONLY, close, environ, fsdecode, fsencode, kill, pathsep, putenv, read, sep, unsetenv
from os import open as open_file
from os.path import basename, join
from sys import _getframe

from . import commands, places, scopes
from .callers import Caller
from .scopes import STATE

TYPE_CHECKING = False  # Spares the import of `typing`.
if TYPE_CHECKING:
    from collections.abc import Callable, Mapping, Sequence
    from typing import Any, NoReturn

_VARIABLE = "PROBITY_IMPACT_CHILD"
_START_FOLDER = join(places.JOB_FOLDER, "child")
# These ask the system about itself, with programs such as `uname` and `ldconfig`.
_SYSTEM_MODULES = {"platform", "ctypes.util", "uuid", "multiprocessing.resource_tracker"}

# The ids of the children that cases have started, and that may still be running.
_STARTED: list[str] = []
# The processes that were sent a signal to end them, which takes a moment.
_ENDED: set[int] = set()
_ENDING_SIGNALS = (9, 15)


def _expect_child() -> str:
    child = scopes.new_id()
    scopes.add("uses", child)
    if STATE.current is not STATE.process and STATE.current in scopes.takers():
        _STARTED.append(child)
    return child


def _is_running(child: str) -> bool:
    try:
        file = open_file(STATE.folder + sep + child + ".pid", O_RDONLY)
        pid = read(file, 32)
        close(file)
        if int(pid) in _ENDED:
            return False
        if sys.platform == "linux":
            # Unlike a signal, this tells a child that has ended and was not yet waited for.
            return os.waitid(os.P_PID, int(pid), os.WEXITED | os.WNOHANG | os.WNOWAIT) is None
        kill(int(pid), 0)
        return True
    except (OSError, ValueError):
        return False


def still_running() -> list[str]:
    """The children that earlier cases left running. The next case may give them work."""
    _STARTED[:] = filter(_is_running, _STARTED)
    return _STARTED


def _variables(is_python: Callable[[], bool], program: str, python_path: str | None) -> dict[str, str]:
    """Notes that the caller of a wrapper starts `program`, and returns what to add to its environment."""
    caller = Caller(_getframe(2))
    # xdist's workers start a recorder of their own.
    if caller.module.startswith("execnet") or not caller.modules.isdisjoint(_SYSTEM_MODULES):
        return {}
    if not is_python():
        scopes.add_gap("started %s, which cannot be traced" % basename(program))
        return {}
    return {
        "PYTHONPATH": _START_FOLDER + ("" if python_path is None else pathsep + python_path),
        _VARIABLE: "\n".join([_expect_child(), STATE.folder, *places.ROOTS]),
    }


def _decoded(environment: Mapping[Any, Any] | None) -> dict[str, str]:
    pairs = (environ if environment is None else environment).items()
    return {fsdecode(name): fsdecode(value) for name, value in pairs}


def _wrap_fork_exec(fork_exec: Callable[..., int]) -> Callable[..., int]:
    """Both `subprocess` and `multiprocessing` start programs with it."""

    def wrapper(args: Sequence[Any], programs: Sequence[Any], *rest: Any) -> int:
        _, _, folder, given = rest[:4]
        words = list(map(fsdecode, args))
        files = [join(fsdecode(folder or ""), fsdecode(program)) for program in programs]
        env = _decoded(None if given is None else dict(entry.split(b"=", 1) for entry in given))
        words[:1] = files[:1]
        added = _variables(lambda: commands.is_python(words, files), words[0], env.get("PYTHONPATH"))
        if added:
            entries = [fsencode(name + "=" + value) for name, value in {**env, **added}.items()]
            rest = (*rest[:3], entries, *rest[4:])
        return fork_exec(args, programs, *rest)

    return wrapper


def _wrap_posix_spawn(posix_spawn: Callable[..., int]) -> Callable[..., int]:
    def wrapper(path: Any, args: Sequence[Any], given: Mapping[Any, Any] | None, /, **options: Any) -> int:
        words, env = list(map(fsdecode, [path, *args[1:]])), _decoded(given)
        added = _variables(lambda: commands.is_python(words, words[:1]), words[0], env.get("PYTHONPATH"))
        return posix_spawn(path, args, {**env, **added} if added else given, **options)

    return wrapper


def _wrap_system(system: Callable[[Any], int]) -> Callable[[Any], int]:
    def wrapper(command: Any) -> int:
        line = fsdecode(command)
        added = _variables(lambda: commands.is_python_line(line), "a shell", environ.get("PYTHONPATH"))
        for name, value in added.items():
            putenv(name, value)
        try:
            return system(command)
        finally:
            for name in added:
                putenv(name, environ[name]) if name in environ else unsetenv(name)

    return wrapper


def _follow_forks(finish: Callable[[], None]) -> None:
    expected = [""]

    def before() -> None:
        expected[0] = _expect_child()

    def in_child() -> None:
        _STARTED.clear()
        scopes.start(STATE.folder, expected[0])
        _finish_at_exit(finish)

    os.register_at_fork(before=before, after_in_child=in_child)


def _finish_at_exit(finish: Callable[[], None]) -> None:
    exit_at_once = os._exit

    def finish_quietly() -> None:
        try:
            finish()
        except Exception:
            # The parent sees a gap, and the test must not see an error.
            pass

    def wrapper(status: int) -> NoReturn:
        finish_quietly()
        exit_at_once(status)

    atexit.register(finish_quietly)
    os._exit = wrapper


def start(finish: Callable[[], None]) -> None:
    """`finish` writes the record of a child."""
    if STATE.is_child:
        _finish_at_exit(finish)
    if sys.platform == "win32":
        return
    import _posixsubprocess

    fork_exec = _posixsubprocess.fork_exec
    _posixsubprocess.fork_exec = _wrap_fork_exec(fork_exec)
    subprocess: Any = sys.modules.get("subprocess")
    if getattr(subprocess, "_fork_exec", None) is fork_exec:
        subprocess._fork_exec = _posixsubprocess.fork_exec
    if hasattr(os, "posix_spawn"):
        os.posix_spawn = _wrap_posix_spawn(os.posix_spawn)
    os.system = _wrap_system(os.system)  # type: ignore[assignment]
    _follow_forks(finish)


def _on_program(*_: object) -> None:
    """Notes a gap for a program that was started past our wrappers."""
    frame = _getframe(2)
    caller = Caller(frame)
    is_known = frame.f_globals is globals() or caller.module.startswith("execnet")
    if not is_known and caller.modules.isdisjoint(_SYSTEM_MODULES):
        scopes.add_gap("started a process that cannot be traced")


def _on_kill(pid: int, signal: int) -> None:
    if signal in _ENDING_SIGNALS:
        _ENDED.add(pid)


_STARTS = ("os.system", "os.posix_spawn", "os.spawn", "os.exec", "os.startfile", "_winapi.CreateProcess")
HANDLERS: dict[str, Callable[..., None]] = dict.fromkeys(_STARTS, _on_program)
HANDLERS["os.kill"] = _on_kill
