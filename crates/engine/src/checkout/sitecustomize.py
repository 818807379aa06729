"""Points editable installs at the checkout under test. Python runs this once they are set up."""

from __future__ import annotations

import importlib.util
import json
import os
import sys

TYPE_CHECKING = False  # Spares the import of `typing`.
if TYPE_CHECKING:
    from collections.abc import Sequence
    from importlib.machinery import ModuleSpec
    from types import ModuleType

    from _typeshed.importlib import MetaPathFinderProtocol

TOPS, CHECKOUT, LINKS, MOVES = json.loads(os.environ.get("PROBITY_IMPACT_CHECKOUT", '[[], "", [], []]'))


def moved(path: str) -> str:
    """Where the checkout has `path`, if that is the project's own code."""
    real = os.path.realpath(path)
    top = next((top for top in (CHECKOUT, *TOPS) if (real + os.sep).startswith(top + os.sep)), CHECKOUT)
    if top == CHECKOUT:
        return path
    inside = real[len(top) :]
    is_installed = {"site-packages", *LINKS} & set(inside.split(os.sep))
    is_standard = (real + os.sep).startswith(os.path.realpath(sys.base_prefix) + os.sep + "lib")
    if is_installed or is_standard:
        return path
    for package, in_checkout in MOVES:
        if (real + os.sep).startswith(package + os.sep):
            return str(in_checkout + real[len(package) :])
    return str(CHECKOUT + inside)


class Repointed:
    """Wraps the import hook of an editable install."""

    def __init__(self, finder: MetaPathFinderProtocol) -> None:
        self.finder = finder

    def find_spec(
        self, name: str, path: Sequence[str] | None = None, target: ModuleType | None = None
    ) -> ModuleSpec | None:
        spec = self.finder.find_spec(name, path, target)
        if spec is None or not spec.has_location or moved(spec.origin) == spec.origin:  # type: ignore[arg-type]
            return spec
        origin = moved(spec.origin)  # type: ignore[arg-type]
        return importlib.util.spec_from_file_location(name, origin) if os.path.exists(origin) else None


if TOPS:
    sys.path[:] = [moved(path) if os.path.isabs(path) else path for path in sys.path]
    sys.meta_path[:] = [
        Repointed(finder) if "editable" in getattr(finder, "__module__", "") else finder
        for finder in sys.meta_path
    ]
    # setuptools lists the folders of namespace packages apart from its hook.
    for name, module in list(sys.modules.items()):
        if name.startswith("__editable__"):
            for folders in getattr(module, "NAMESPACES", {}).values():
                folders[:] = map(moved, folders)
