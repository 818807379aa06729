"""Usage: python3 scripts/trace-python.py [package ...]

Remakes files in fixtures/truth/ by running each test file of a published package in its own
process, under a trace function.
"""

from __future__ import annotations

import inspect
import json
import os
import re
import subprocess
import sys
import tarfile
import tempfile
import threading
import venv
from pathlib import Path
from types import FrameType
from typing import NamedTuple

TRUTH = Path(__file__).resolve().parent.parent / "fixtures" / "truth"
PYTEST = "8.4.2"
# A suite that was written for unittest may have classes that pytest cannot collect.
FLAGS = ["-p", "no:cacheprovider", "--continue-on-collection-errors"]
METHOD = (
    "one process per test file; sys.settrace call events; "
    "executed includes functions run at import; subprocesses not traced"
)
# Set for the traced process, to the file that it writes.
REPORT = "TRACE_REPORT"


class Subject(NamedTuple):
    version: str
    sources: str
    needs: tuple[str, ...]


SUBJECTS = {
    "markdown": Subject("3.9", sources="markdown", needs=("pyyaml", "pygments", "packaging")),
    "marshmallow": Subject("4.0.1", sources="src", needs=("simplejson", "tzdata")),
}


def run_traced(test: str, report: Path) -> None:
    """Runs one test file, and writes down the files whose code started."""
    loaded: set[str] = set()
    executed: set[str] = set()

    def on_call(frame: FrameType, _event: str, _argument: object) -> None:
        code = frame.f_code
        loaded.add(code.co_filename)
        if code.co_flags & inspect.CO_OPTIMIZED and not code.co_name.startswith("<"):
            executed.add(code.co_filename)

    # Only the subject's environment has it.
    import pytest

    threading.settrace(on_call)
    sys.settrace(on_call)
    pytest.main([*FLAGS, "-q", "--tb=no", test])
    sys.settrace(None)
    report.write_text(json.dumps({"loaded": list(loaded), "executed": list(executed)}))


def install(name: str, subject: Subject, scratch: Path) -> tuple[Path, Path]:
    """Installs the source archive, editable, in a new environment. Gives its Python and the source."""
    venv.create(scratch / "venv", with_pip=True)
    python = scratch / "venv" / ("Scripts" if os.name == "nt" else "bin") / "python"

    def pip(*arguments: str | Path) -> None:
        subprocess.run([python, "-m", "pip", "-q", *arguments], check=True)

    release = f"{name}=={subject.version}"
    pip("download", "--no-deps", "--no-binary", name, "-d", scratch / "archive", release)
    with tarfile.open(next((scratch / "archive").iterdir())) as archive:
        archive.extractall(scratch / "source", filter="data")
    root = next((scratch / "source").iterdir())
    pip("install", "-e", root, f"pytest=={PYTEST}", *subject.needs)
    return python, root


def collect(python: Path, root: Path) -> list[str]:
    """The files in which pytest finds tests."""
    command = [str(python), "-m", "pytest", *FLAGS, "--collect-only", "--verbosity=-2"]
    listing = subprocess.run(command, cwd=root, capture_output=True, text=True, check=False).stdout
    return sorted(set(re.findall(r"^(\S+\.py): \d+$", listing, re.MULTILINE)))


def trace(python: Path, root: Path, test: str) -> dict[str, list[str]]:
    """The files that one test file has loaded, and those whose functions it has executed."""
    report = root.parent / "report.json"
    environment = {**os.environ, REPORT: str(report), "PYTHONPATH": str(root)}
    subprocess.run([python, Path(__file__).resolve(), test], cwd=root, env=environment, check=True)
    files: dict[str, list[str]] = json.loads(report.read_text())
    return files


def truth_of(name: str, subject: Subject, python: Path, root: Path) -> dict[str, object]:
    tests = collect(python, root)
    traces = [trace(python, root, test) for test in tests]

    def where(file: Path, kind: str) -> list[int]:
        return [index for index, files in enumerate(traces) if str(file) in files[kind]]

    return {
        "package": name,
        "version": subject.version,
        "registry": "pypi",
        "runner": f"pytest {PYTEST}",
        "method": METHOD,
        "tests": tests,
        "sources": {
            file.relative_to(root).as_posix(): {kind: where(file, kind) for kind in ("loaded", "executed")}
            for file in sorted((root / subject.sources).rglob("*.py"))
            if where(file, "loaded")
        },
    }


def remake(name: str) -> None:
    subject = SUBJECTS[name]
    with tempfile.TemporaryDirectory() as scratch:
        truth = truth_of(name, subject, *install(name, subject, Path(scratch).resolve()))
    text = json.dumps(truth, indent=1)
    compact = re.sub(r"\[[\d,\s]+\]", lambda indexes: "".join(indexes[0].split()), text)
    (TRUTH / f"{name}.json").write_text(f"{compact}\n")


if __name__ == "__main__":
    if REPORT in os.environ:
        run_traced(sys.argv[1], Path(os.environ[REPORT]))
    else:
        for package in sys.argv[1:] or SUBJECTS:
            remake(package)
