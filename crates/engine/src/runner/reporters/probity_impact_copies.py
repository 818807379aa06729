"""Notices when tests load an installed copy of the project, as after `pip install .`, that is out of date."""

from __future__ import annotations

import csv
import json
import os
import sys
from pathlib import Path
from urllib.parse import unquote, urlparse

from probity_impact_events import ORDER, emit

TYPE_CHECKING = False  # Spares the import of `typing`.
if TYPE_CHECKING:
    from collections.abc import Iterator

ROOT = Path(ORDER["root"])
SOURCE_FOLDERS = ("src", "lib", "python", "")


def is_outdated(copy: Path, source: Path, installed: float) -> bool:
    """A build may add or rewrite files, so only what changed after the install counts."""
    nearest = next(path for path in (source, *source.parents) if path.exists())
    is_same = nearest == source and copy.read_bytes() == source.read_bytes()
    return not is_same and nearest.stat().st_mtime > installed


def outdated_modules(origin: Path) -> Iterator[tuple[Path, Path]]:
    """The files of one package that were installed from this machine, each with its source."""
    facts, site = json.loads(origin.read_bytes()), origin.parent.parent
    url, record = urlparse(facts["url"]), origin.with_name("RECORD")
    if url.scheme != "file" or facts.get("dir_info", {}).get("editable") or not record.exists():
        return
    built_in = Path(unquote(url.path))
    projects = [built_in] * (ROOT in built_in.parents) + [Path.cwd(), ROOT]
    folders = [project / folder for project in projects for folder in SOURCE_FOLDERS]
    for name, *_ in filter(None, csv.reader(record.read_text("utf-8").splitlines())):
        if not name.endswith(".py") or name.startswith("..") or not (site / name).exists():
            continue
        folder = next((folder for folder in folders if (folder / name.split("/")[0]).exists()), None)
        if folder and is_outdated(site / name, folder / name, origin.stat().st_mtime):
            yield site / name, folder / name


OUTDATED = {
    os.path.normcase(copy): source
    for site in sys.path
    for origin in Path(site).glob("*.dist-info/direct_url.json")
    for copy, source in outdated_modules(origin)
}


def refuse_if_loaded() -> None:
    """The project's settings may put its source first, so only what is loaded tells."""
    for module in list(sys.modules.values()) if OUTDATED else ():
        file = getattr(module, "__dict__", {}).get("__file__")
        source = isinstance(file, str) and OUTDATED.get(os.path.normcase(file))
        if source:
            reason = (
                "The tests load %s, an installed copy that differs from %s. Install the project editable."
            )
            emit("unfit", reason=reason % (file, source.relative_to(ROOT).as_posix()))
            OUTDATED.clear()
            return
