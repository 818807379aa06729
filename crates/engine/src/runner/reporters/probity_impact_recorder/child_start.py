"""Starts the recorder in a child process, as its `sitecustomize`, and then loads the one that it hides.

It leaves no mark on the environment, `sys.path` or `sys.modules`. Any version of Python must be able to parse
it, so its one function has its types in a comment.
"""

import os
import sys


def start():
    # type: () -> None
    own_folder = os.path.dirname(__file__)
    sys.path[:] = [folder for folder in sys.path if folder != own_folder]
    sys.path_importer_cache.pop(own_folder, None)
    search = os.environ.pop("PYTHONPATH", "").split(os.pathsep)
    search = [folder for folder in search if folder != own_folder]
    if search:
        os.environ["PYTHONPATH"] = os.pathsep.join(search)
    order = os.environ.pop("PROBITY_IMPACT_CHILD", "").split("\n")
    if len(order) < 3 or sys.version_info < (3, 8):
        return
    before = set(sys.modules)
    sys.path.insert(0, os.path.dirname(own_folder))
    # The job's folder may hold bytecode, whatever the project's may. It spares the next child the compiler.
    writes_none, sys.dont_write_bytecode = sys.dont_write_bytecode, sys.pycache_prefix is not None
    try:
        import probity_impact_recorder as recorder
    finally:
        del sys.path[0]
        sys.dont_write_bytecode = writes_none
    recorder.start(order[1], order[2:], {}, order[0])
    # A second import of these would drop our wrapper and, before Python 3.10, our exit handler.
    for name in set(sys.modules) - before - {"_posixsubprocess", "atexit"}:
        del sys.modules[name]


start()
# Python 2 empties a module that nothing refers to.
_this = sys.modules.pop("sitecustomize")
# If there is no other, `site` takes the error to mean that there is none at all.
__import__("sitecustomize")
