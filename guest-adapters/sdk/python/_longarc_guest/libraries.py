"""Loads libraries at build time, where it costs no fuel, and fits a few of them to a component."""

import importlib
import random
import sys
from collections.abc import Iterable
from contextlib import suppress
from importlib.machinery import ExtensionFileLoader, ModuleSpec
from importlib.util import find_spec
from pathlib import Path
from types import ModuleType

from _longarc_guest import bytecode, failure, file_tree, files, patches

# What common functions import when they are first called.
_HIDDEN_IMPORTS = (
    "_strptime",
    "copy",
    "encodings.ascii",
    "encodings.latin_1",
    "encodings.unicode_escape",
    "encodings.utf_8_sig",
    "heapq",
    "unicodedata",
    "numpy.random",
    "openai.resources.chat",
    "openai.resources.embeddings",
    "openai.resources.responses",
)

# Those of OpenAI's current models. Loading one takes about as much fuel as a call has.
_TOKENIZERS = ("cl100k_base", "o200k_base")

# Careless wheels install these beside their own package.
_NOT_LIBRARIES = ("benchmarks", "docs", "examples", "scripts", "test", "tests")


def install(stage: str) -> None:
    create_module = ExtensionFileLoader.create_module

    def create_linked_module(loader: ExtensionFileLoader, spec: ModuleSpec) -> ModuleType:
        # `dlopen` knows an extension only by the path that it had when it was linked.
        origin, spec.origin = spec.origin, f"{stage}{spec.origin}"
        try:
            return create_module(loader, spec)
        finally:
            spec.origin = origin

    setattr(ExtensionFileLoader, "create_module", create_linked_module)  # noqa: B010
    sys.path.append(f"{stage}/_longarc_guest/stand_ins")
    patches.after_import("numpy.random", lambda _: seed())


def seed() -> None:
    """Seeds NumPy's global generator from the state of `random`, which it leaves as it is."""
    if numpy_random := sys.modules.get("numpy.random"):
        numpy_random.seed(random.getstate()[1])


def preload(imported: Iterable[str]) -> None:
    """Imports what the project imports, and every dependency.

    Frameworks import their back ends by name when they need them, and a large one takes more fuel
    than a call has.
    """
    installed = (file.parent.name for file in Path(files.PACKAGES).glob("*/__init__.py"))
    dependencies = sorted(set(installed) - set(_NOT_LIBRARIES))
    for name in (*sorted(imported), *dependencies, *_HIDDEN_IMPORTS):
        # The code that imports it may never run, or may expect the error.
        with suppress(Exception, SystemExit):
            if _is_library(name):
                importlib.import_module(name)
    if "tiktoken" in dependencies:
        for name in _TOKENIZERS:
            # The adapter may have pointed tiktoken to a cache of its own.
            with suppress(Exception):
                importlib.import_module("tiktoken").get_encoding(name)


def compile_standard_library() -> None:
    modules = [module for module in sys.modules.values() if type(module) is ModuleType]
    loaded = {vars(module).get("__file__") for module in modules}
    for path in sorted(Path(files.LIBRARY).rglob("*.py")):
        if str(path) not in loaded:
            for compiled in bytecode.of_library(str(path), path.read_bytes()):
                file_tree.add(*compiled)


def _is_library(name: str) -> bool:
    """Whether it is not the project's own. Those are compiled, and run when the author says."""
    spec = find_spec(name.partition(".")[0])
    return spec is not None and not failure.is_own(spec.origin or _first_folder(spec))


def _first_folder(namespace: ModuleSpec) -> str:
    return next(iter(namespace.submodule_search_locations or ()), "")
