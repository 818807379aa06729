"""What the Python reporters share: the order to run, and the stream of events."""

import os
import traceback

# Bound now, because tests may patch their modules.
from json import dumps, load
from os import write
from time import perf_counter

with open(os.path.join(os.path.dirname(__file__), "order.json"), encoding="utf-8") as order:
    ORDER = load(order)
FILES = ORDER["files"]
_BY_REAL_PATH = {os.path.realpath(file): file for file in FILES}
_LOG = os.open(ORDER["events"], os.O_WRONLY | os.O_APPEND | getattr(os, "O_BINARY", 0))


def emit(event, **fields):
    line = dumps(dict(fields, event=event), ensure_ascii=False) + "\n"
    write(_LOG, line.encode("utf-8", "replace"))


def ordered(path):
    """The ordered file that `path` is, or None."""
    return _BY_REAL_PATH.get(os.path.realpath(str(path)))


def ordered_beneath(path):
    start = os.path.join(os.path.realpath(str(path)), "")
    return [file for real, file in _BY_REAL_PATH.items() if (real + os.sep).startswith(start)]


def wanted(tests, name_of):
    """Those of one file's tests that were asked for, or all if none is known by its name."""
    names = {test["name"] for test in ORDER["only"] or ()}
    return [test for test in tests if name_of(test) in names] or tests


def failure(kind, error, file):
    """Describes an exception: its message, then the frames that are the project's own."""
    frames = traceback.extract_tb(error.__traceback__)
    places = [(frame.filename, frame.lineno) for frame in frames]
    if isinstance(error, SyntaxError) and error.filename:
        places.append((error.filename, error.lineno))
    lines = [line for path, line in places if file and ordered(path) == file]
    own = [at for at in frames if at.filename.startswith(ORDER["root"]) and "-packages" not in at.filename]
    message = traceback.format_exception_only(type(error), error) + traceback.format_list(own)
    return {"kind": kind, "message": "".join(message), "line": lines[-1] if lines else None}


def fail_to_load(file, error):
    emit("error", file=file, failure=failure("load", error, file))
    emit("end", file=file)


def skip(file, name):
    emit("case", file=file, name=name, status="skipped")


class Tally:
    """Ends each file when the last of its tests has reported, in whatever order they run."""

    def __init__(self):
        self.counts = {}

    def add(self, file, total, case):
        count, ms = self.counts.get(file, (0, 0))
        count, ms = self.counts[file] = count + 1, ms + case["ms"]
        emit("case", file=file, **case)
        if count >= total:
            emit("end", file=file, ms=ms)
        else:
            emit("wait", file=file)


def now_ms():
    return int(perf_counter() * 1000)
