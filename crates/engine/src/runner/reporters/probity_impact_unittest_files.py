"""How unittest finds test files, and under which names it imports them."""

from __future__ import annotations

import importlib
import importlib.util
import os
import sys
import unittest

import probity_impact_events as events

TYPE_CHECKING = False  # Spares the import of `typing`.
if TYPE_CHECKING:
    from collections.abc import Callable
    from types import ModuleType
    from typing import Any

# Discovery takes the entries of each folder by name, and goes into a folder when it comes to it.
IN_ORDER = sorted(events.FILES, key=lambda file: file.split(os.sep))


def discovered(discover: Callable[[], object]) -> list[str]:
    """The files that `discover` comes to. Those that it finds by their names are not imported."""
    found: list[str] = []
    loader: Any = unittest.TestLoader
    match, load = loader._match_path, loader.loadTestsFromModule

    def note_match(self: object, name: str, path: str, pattern: str) -> bool:
        if match(self, name, path, pattern):
            found.append(path)
        return False

    def note_load(self: object, module: ModuleType, **options: object) -> object:
        suite = load(self, module, **options)
        if suite.countTestCases() and module.__file__:
            found.append(module.__file__)
        return suite

    loader._match_path, loader.loadTestsFromModule = note_match, note_load
    try:
        discover()
    finally:
        loader._match_path, loader.loadTestsFromModule = match, load
    return found


def chosen(discover: Callable[[], object], is_told_where: bool) -> list[str]:
    """The ordered files that the project's own command runs. Without any, this lists its files and exits."""
    if not events.FILES:
        events.emit("listed", files=[os.path.abspath(file) for file in discovered(discover)])
        events.emit("done")
        sys.exit()
    # A search from the top misses folders that are no packages, whose tests people run by name.
    found = discovered(discover) if is_told_where and not events.ORDER["is_forced"] else None
    if not found:
        return IN_ORDER
    own = [file for file in dict.fromkeys(map(events.ordered, found)) if file]
    for file in set(events.FILES).difference(own):
        events.emit("left-out", file=file)
    return own


def dotted(file: str, base: str) -> str:
    return ".".join(os.path.splitext(os.path.relpath(file, base))[0].split(os.sep))


def resolves(name: str, file: str) -> bool:
    try:
        return events.ordered(importlib.util.find_spec(name).origin) == file  # type: ignore[union-attr]
    except (ImportError, AttributeError, ValueError):
        return False


def import_file(file: str, is_django: bool) -> ModuleType:
    """Imports it under the name that discovery would give it, from the project or from its test folder."""
    top = base = os.path.dirname(file)
    while os.path.isfile(os.path.join(base, "__init__.py")) and base != os.path.dirname(base):
        top, base = base, os.path.dirname(base)
    if not is_django:
        if base not in sys.path:
            sys.path.insert(0, base)
        sys.path.append(top)
    names = [dotted(file, base), dotted(file, os.curdir)]
    for name in reversed(names) if is_django or top == base else names:
        if resolves(name, file):
            return importlib.import_module(name)
    spec = importlib.util.spec_from_file_location(names[1].replace(".", "_"), file)
    module = sys.modules[spec.name] = importlib.util.module_from_spec(spec)  # type: ignore[arg-type, union-attr]
    spec.loader.exec_module(module)  # type: ignore[union-attr]
    return module
