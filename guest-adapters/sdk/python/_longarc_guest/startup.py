"""Loads the adapter at build time, and does now what each throwaway copy would have to repeat."""

import ast
import importlib
import importlib.util
import inspect
import marshal
import random
import sys
import warnings
from contextlib import suppress
from pathlib import Path
from types import ModuleType

from wit_world.imports import fuel

from _longarc_guest import (
    collector,
    environment,
    event_loop,
    exports,
    failure,
    file_tree,
    files,
    host_models,
    http_clients,
    patches,
    sqlite_files,
    threads,
)
from _longarc_guest.options import Constructor
from longarc import BaseAdapter, llm, profiling

# host/toolchain finds a failure between two of these lines in componentize-py's output.
_FENCE = "\n----- longarc -----\n"

# What common functions of the standard library import when they are first called.
_HIDDEN_IMPORTS = (
    "_strptime",
    "copy",
    "encodings.ascii",
    "encodings.latin_1",
    "encodings.unicode_escape",
    "encodings.utf_8_sig",
    "heapq",
    "unicodedata",
)

# The flags of a .pyc file that is used without a look at its source (PEP 552), and its unused hash.
_UNCHECKED = (1).to_bytes(4, "little") + bytes(8)

# This Python lacks the C half of `bz2`, which NetworkX and others import but seldom use.
_NO_BZ2 = b"""
def BZ2Compressor(*arguments):
    raise NotImplementedError("Python for WebAssembly has no bzip2; use gzip")

BZ2Decompressor = BZ2Compressor
"""


class _NotAnAdapterError(Exception):
    pass


def prepare(entry: str) -> None:
    """Makes the class that `entry` names, as `module:Class`, the component's adapter."""
    llm._backend = llm._Backend(host_models.chat, host_models.embed)
    profiling._meter, profiling._unit = fuel.used, "fuel"
    environment.reset()
    event_loop.install()
    threads.install()
    http_clients.install()
    patches.after_import("sqlite3.dbapi2", sqlite_files.patch)
    file_tree.add(f"{files.PACKAGES}/_bz2.py", _NO_BZ2)
    importlib.invalidate_caches()
    # componentize-py seeds it from the build machine, and again from the host in a run.
    random.seed(0)
    sys.path[:0] = [files.PROJECT, f"{files.PROJECT}/src"]
    try:
        imported = _compile_project()
        exports.constructor = Constructor(_load(entry))
    except BaseException as error:
        print(_FENCE, _explain(error), _FENCE, sep="", file=sys.stderr)
        raise SystemExit(1) from None

    for name in (*_HIDDEN_IMPORTS, *sorted(imported)):
        # The function that imports it may never run, or may expect the error.
        with suppress(Exception):
            if _is_library(name):
                importlib.import_module(name)
    failure.rehearse()
    _compile_libraries()
    environment.keep()
    collector.start()


def _compile_project() -> set[str]:
    """Compiles each source file, and returns the modules that they import, in functions too."""
    imported: set[str] = set()
    for path in sorted(Path(files.PROJECT).rglob("*.py")):
        tree = ast.parse(path.read_bytes(), path)
        _add_bytecode(str(path), tree)
        for node in ast.walk(tree):
            if isinstance(node, ast.Import):
                imported.update(alias.name for alias in node.names)
            elif isinstance(node, ast.ImportFrom) and node.module and not node.level:
                imported.add(node.module)
    return imported


def _compile_libraries() -> None:
    """A module that is first imported in a run would otherwise be compiled for each query."""
    loaded = {vars(module).get("__file__") for module in _real_modules()}
    for folder in (files.LIBRARY, files.PACKAGES):
        for path in sorted(Path(folder).rglob("*.py")):
            # Packages carry templates, and files for other versions of Python.
            with suppress(SyntaxError, ValueError), warnings.catch_warnings(action="ignore"):
                if str(path) not in loaded:
                    _add_bytecode(str(path), path.read_bytes())


def _real_modules() -> list[ModuleType]:
    return [module for module in sys.modules.values() if type(module) is ModuleType]


def _add_bytecode(path: str, source: ast.Module | bytes) -> None:
    code = marshal.dumps(compile(source, path, "exec", dont_inherit=True))
    bytecode = importlib.util.MAGIC_NUMBER + _UNCHECKED + code
    file_tree.add(importlib.util.cache_from_source(path), bytecode)


def _is_library(name: str) -> bool:
    """Whether it is not the project's own. Those are compiled, and run when the author says."""
    spec = importlib.util.find_spec(name.partition(".")[0])
    return spec is not None and spec.origin is not None and not failure.is_own(spec.origin)


def _load(entry: str) -> type[BaseAdapter]:
    module_name, _, class_name = entry.partition(":")
    module = importlib.import_module(module_name)
    found = getattr(module, class_name, None)
    if found is None and module_name.partition(".")[0] in sys.stdlib_module_names:
        raise _NotAnAdapterError(f"the standard library has a module `{module_name}`; rename yours")
    if not (isinstance(found, type) and issubclass(found, BaseAdapter)):
        raise _NotAnAdapterError(f"`{entry}` is not a subclass of longarc.BaseAdapter")
    if inspect.isabstract(found):
        missing = "`, `".join(sorted(found.__abstractmethods__))
        raise _NotAnAdapterError(f"the class `{class_name}` must define `{missing}`")
    for method in (found.ingest_event, found.consolidate, found.predict):
        if inspect.iscoroutinefunction(method):
            raise _NotAnAdapterError(
                f"`{class_name}.{method.__name__}` cannot be async; call asyncio.run inside it"
            )
    return found


def _explain(error: BaseException) -> str:
    """A summary with the fix on the first line, and any traceback after it."""
    if isinstance(error, _NotAnAdapterError):
        return str(error)
    summary, _, traceback = failure.describe(error).partition("\n")
    if isinstance(error, ModuleNotFoundError) and error.name:
        if error.name.partition(".")[0] in sys.stdlib_module_names:
            summary += "; Python for WebAssembly lacks this part of the standard library"
        else:
            summary += "; list its package under `dependencies` in pyproject.toml"
    return f"{summary}\n{traceback}"
