"""Finds the installed distributions whose modules the process has loaded."""

from __future__ import annotations

import sys
from io import open as open_text
from os import listdir, sep
from os.path import join

from . import places, scopes

_METADATA = {"dist-info": "METADATA", "egg-info": "PKG-INFO"}


def module_files() -> list[str]:
    return list(filter(None, map(places.file_of, list(sys.modules.values()))))


def _text(folder: str, name: str) -> str:
    try:
        with open_text(join(folder, name), "rb") as file:
            return file.read().decode("utf-8", "replace")
    except OSError:
        return ""


def _top_name(path: str) -> str:
    return path.partition("/")[0].partition(".")[0]


def _loaded_by_site() -> dict[str, set[str]]:
    """The top-level names that were loaded from each folder of installed packages."""
    names: dict[str, set[str]] = {}
    for file in module_files():
        site, found, inside = file.rpartition("-packages" + sep)
        if found:
            names.setdefault(site + "-packages", set()).add(_top_name(inside.replace(sep, "/")))
    return names


def _is_copy_of_project(distribution: str) -> bool:
    """Whether it was installed from the project's own folders, and is not editable."""
    text = _text(distribution, "direct_url.json")
    if "file:" not in text:
        return False
    from json import loads
    from urllib.parse import unquote, urlsplit

    origin = loads(text)
    path = unquote(urlsplit(origin["url"]).path)
    path = places.real(path.lstrip("/") if sep != "/" else path)
    return not origin.get("dir_info", {}).get("editable") and places.is_own(path)


def note_packages() -> None:
    process = scopes.STATE.process
    for site, names in _loaded_by_site().items():
        try:
            entries = listdir(site)
        except OSError:
            continue
        for entry in entries:
            folder, metadata = join(site, entry), _METADATA.get(entry.rpartition(".")[2])
            if not metadata:
                continue
            paths = _text(folder, "top_level.txt") or _text(folder, "RECORD")
            if names.isdisjoint(map(_top_name, paths.splitlines())):
                continue
            process.facts["packages"].add(join(folder, metadata))
            if _is_copy_of_project(folder):
                process.gap = "loaded an installed copy of the project, and not its source"
