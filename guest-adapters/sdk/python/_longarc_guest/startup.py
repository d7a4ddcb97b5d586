"""Loads the adapter at build time, and does now what each throwaway copy would have to repeat."""

import ast
import importlib
import inspect
import json
import random
import sys
from pathlib import Path

from wit_world.imports import fuel

from _longarc_guest import (
    bytecode,
    collector,
    environment,
    event_loop,
    exports,
    failure,
    file_tree,
    files,
    host_models,
    http_clients,
    libraries,
    packs,
    patches,
    placeholders,
    sqlite_files,
    threads,
)
from _longarc_guest.options import Constructor
from longarc import BaseAdapter, llm, profiling

# host/toolchain finds a failure between two of these lines in componentize-py's output.
_FENCE = "\n----- longarc -----\n"


class _NotAnAdapterError(Exception):
    pass


def prepare(stage: str) -> None:
    settings = json.loads(Path(stage, files.SETTINGS).read_bytes())
    llm._backend = llm._Backend(host_models.chat, host_models.embed, host_models.rerank)
    profiling._meter, profiling._unit = fuel.used, "fuel"
    environment.reset()
    event_loop.install()
    threads.install()
    http_clients.install()
    patches.after_import("sqlite3.dbapi2", sqlite_files.patch)
    libraries.install(stage)
    placeholders.install(settings["placeholders"])
    importlib.invalidate_caches()
    # componentize-py seeds it from the build machine, and again from the host in a run.
    random.seed(0)
    sys.path[:0] = [files.PROJECT, f"{files.PROJECT}/src"]
    try:
        imported = _compile_project()
        exports.constructor = Constructor(_load(settings["adapter"]))
    except BaseException as error:
        print(_FENCE, _explain(error), _FENCE, sep="", file=sys.stderr)
        raise SystemExit(1) from None

    libraries.preload(imported)
    failure.rehearse()
    environment.keep()
    packs.close_staged()
    collector.start()


def _compile_project() -> set[str]:
    """Compiles each source file, and returns the modules that they import, in functions too."""
    imported: set[str] = set()
    for path in sorted(Path(files.PROJECT).rglob("*.py")):
        tree = ast.parse(path.read_bytes(), path)
        file_tree.add(*bytecode.of_source(str(path), tree))
        for node in ast.walk(tree):
            if isinstance(node, ast.Import):
                imported.update(alias.name for alias in node.names)
            elif isinstance(node, ast.ImportFrom) and node.module and not node.level:
                imported.add(node.module)
    return imported


def _load(entry: str) -> type[BaseAdapter]:
    """The class that `entry` names, as `module:Class`."""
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
