"""Tells whether a command starts Python and nothing else, in a way that lets the recorder load."""

from __future__ import annotations

from os import O_RDONLY, close, read
from os import open as open_file
from os.path import basename

_SHELLS = ("sh", "bash", "dash", "zsh")
# With these, a shell reads files or runs further programs.
_SHELL_SYNTAX = set(";&|<>()$`*?[\n")


def is_python(words: list[str], candidates: list[str]) -> bool:
    """The program's file is the first of `candidates` that exists."""
    if not words:
        return False
    name = basename(words[0])
    if name in _SHELLS and words[1:2] == ["-c"] and len(words) > 2:
        return is_python_line(words[2])
    if name.rstrip("0123456789.") in ("python", "pypy"):
        return _loads_site(words[1:])
    shebang = _shebang(candidates)
    return is_python(shebang[1:] if shebang and basename(shebang[0]) == "env" else shebang, [])


def is_python_line(line: str) -> bool:
    """The same for a line that a shell runs."""
    words, quote = [""], ""
    for character in line.strip():
        is_syntax = character in ("$`\\" if quote == '"' else "" if quote else _SHELL_SYNTAX | {"\\"})
        if is_syntax:
            return False
        if character == quote or (not quote and character in "'\""):
            quote = "" if quote else character
        elif character.isspace() and not quote:
            words += [""] * bool(words[-1])
        else:
            words[-1] += character
    return is_python(words, words[:1])


def _loads_site(args: list[str]) -> bool:
    """False with `-I`, `-S` or `-E`. A child of such a Python would be taken for it."""
    is_value = False
    for arg in args:
        if not is_value and (not arg.startswith("-") or arg[:2] in ("-c", "-m")):
            break
        if not is_value and arg[:2] not in ("-W", "-X") and not set(arg).isdisjoint("ISE"):
            return False
        is_value = arg in ("-W", "-X")
    return True


def _shebang(candidates: list[str]) -> list[str]:
    for path in candidates:
        try:
            file = open_file(path, O_RDONLY)
            try:
                start = read(file, 256)
            finally:
                close(file)
        except (OSError, ValueError):
            continue
        return start[2:].split(b"\n")[0].decode("utf-8", "replace").split() if start[:2] == b"#!" else []
    return []
