"""Loads libraries at build time, where it costs no fuel, and fits a few of them to a component."""

import importlib
import random
import sys
from binascii import a2b_base64
from collections.abc import Iterable
from contextlib import suppress
from importlib.machinery import ExtensionFileLoader, ModuleSpec
from importlib.util import find_spec
from pathlib import Path
from types import ModuleType

import _longarc_packs

from _longarc_guest import failure, files, patches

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

# componentize-py saves at most 128 MiB, and one more library may take the rest.
_ROOM_FOR_PRELOADING = 96 << 20

# Tools, and what careless wheels install beside their own package.
_NOT_LIBRARIES = {"benchmarks", "docs", "examples", "scripts", "test", "tests", "pip", "setuptools"}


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
    patches.after_import("tiktoken.load", _speed_up_tiktoken)


def seed() -> None:
    """Seeds NumPy's global generator from the state of `random`, which it leaves as it is."""
    if numpy_random := sys.modules.get("numpy.random"):
        numpy_random.seed(random.getstate()[1])


def preload(imported: Iterable[str]) -> None:
    """Imports what the project imports, and then every dependency for which there is room.

    Frameworks import their back ends by name when they need them, and a large one takes more fuel
    than a call has.
    """
    for name in (*sorted(imported), *_HIDDEN_IMPORTS):
        _try_to_import(name)
    installed = {file.parent.name for file in Path(files.PACKAGES).glob("*/__init__.py")}
    for name in sorted(installed - _NOT_LIBRARIES):
        if _longarc_packs.memory_size() < _ROOM_FOR_PRELOADING:
            _try_to_import(name)


def _try_to_import(name: str) -> None:
    # The code that imports it may never run, or may expect the error.
    with suppress(Exception, SystemExit):
        if _is_library(name):
            importlib.import_module(name)


def _speed_up_tiktoken(load: ModuleType) -> None:
    """Its own loop over a large vocabulary takes more fuel than a call has."""

    def load_tiktoken_bpe(tiktoken_bpe_file: str, expected_hash: str | None = None) -> object:
        fields = load.read_file_cached(tiktoken_bpe_file, expected_hash).split()
        return dict(zip(map(a2b_base64, fields[::2]), map(int, fields[1::2]), strict=True))

    vars(load)["load_tiktoken_bpe"] = load_tiktoken_bpe


def _is_library(name: str) -> bool:
    """Whether it is not the project's own. Those are compiled, and run when the author says."""
    spec = find_spec(name.partition(".")[0])
    return spec is not None and not failure.is_own(spec.origin or _first_folder(spec))


def _first_folder(namespace: ModuleSpec) -> str:
    return next(iter(namespace.submodule_search_locations or ()), "")
