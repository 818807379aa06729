"""Tells the project's files from those of Python, of installed packages and of the runner."""

from __future__ import annotations

import os
import sys
from os import getcwd, readlink, sep
from os.path import dirname, isabs, join, normpath, realpath, split

# Whose code a file holds. `OTHER` is code in a string or in a temporary file.
PROJECT, STANDARD, RUNNER, LIBRARY, OTHER = range(5)

ROOTS: list[str] = []

_INSTALLED = ("site-packages", "dist-packages")
_NOT_OWN = {*_INSTALLED, "__pycache__", ".pytest_cache", ".hypothesis"}
_RUNNERS = "_pytest pytest py pluggy xdist execnet coverage pytest_cov pytest_django".split()
_RUNNER_PATHS = (*(name + sep for name in _RUNNERS), "pytest_timeout.py", join("django", "test", "runner.py"))
_IS_WINDOWS = os.name == "nt"


def real(path: str) -> str:
    """Like `realpath` for an absolute path, but calls nothing that a test may have replaced with a mock."""
    if _IS_WINDOWS:
        return realpath(path)
    resolved = sep
    for name in path.split(sep):
        if name == "..":
            resolved = split(resolved)[0]
        elif name not in ("", "."):
            resolved = resolved.rstrip(sep) + sep + name
            try:
                target = readlink(resolved)
            except (OSError, ValueError) as error:
                # A `TimeoutError` from a test's signal handler is an `OSError` too.
                if isinstance(error, OSError) and error.errno is None:
                    raise
                continue
            resolved = real(join(split(resolved)[0], target))
    return resolved


def absolute(path: str) -> str:
    return path if isabs(path) else join(getcwd(), path)


def is_beneath(path: str, folder: str) -> bool:
    return (path + sep).startswith(folder.rstrip(sep) + sep)


JOB_FOLDER = real(dirname(dirname(absolute(__file__))))
_STANDARD_FOLDER = real(dirname(os.__file__))
_PYTHON_FOLDERS = {real(sys.prefix), real(sys.base_prefix)}


def is_own(path: str) -> bool:
    """Whether a normalised absolute path is the project's."""
    for root in ROOTS:
        if is_beneath(path, root) and _NOT_OWN.isdisjoint(path[len(root) :].split(sep)):
            # A project may also be inside of Python's folder, as in `/usr/src`.
            inner = [folder for folder in (JOB_FOLDER, *_PYTHON_FOLDERS) if not is_beneath(root, folder)]
            return not any(is_beneath(path, folder) for folder in inner)
    return False


def own_spellings(path: str) -> set[str]:
    """The project's paths that opening `path` depends on: the one that is given, and where its links lead."""
    path = absolute(path)
    return set(filter(is_own, {normpath(path), real(path)}))


def _locate(file: str) -> tuple[int, str]:
    if file.startswith("<"):
        return STANDARD if file.startswith("<frozen ") else OTHER, file
    path = real(absolute(file))
    if is_own(path):
        return PROJECT, path
    for folder in _INSTALLED:
        _, found, inside = path.rpartition(sep + folder + sep)
        if found:
            return RUNNER if inside.startswith(_RUNNER_PATHS) else LIBRARY, path
    if is_beneath(path, JOB_FOLDER):
        return RUNNER, path
    if is_beneath(path, _STANDARD_FOLDER):
        return STANDARD, path
    return LIBRARY if any(is_beneath(path, folder) for folder in _PYTHON_FOLDERS) else OTHER, path


_LOCATED: dict[str, tuple[int, str]] = {}


def locate(file: str) -> tuple[int, str]:
    """Whose code is in `file`, and its real path."""
    return _LOCATED.get(file) or _LOCATED.setdefault(file, _locate(file))


def relocate(name: str, file: str) -> None:
    """Notes that the code which gives `name` as its file came from `file`."""
    _LOCATED[name] = _locate(file)


def own_path(file: str) -> str | None:
    """The real path of a file with code, if it is the project's."""
    kind, path = locate(file)
    return path if kind == PROJECT else None


def file_of(module: object) -> str | None:
    """A module's file. An ordinary look-up would make a lazy module load."""
    try:
        file = object.__getattribute__(module, "__dict__").get("__file__")
    except AttributeError:
        return None
    return file if isinstance(file, str) else None
