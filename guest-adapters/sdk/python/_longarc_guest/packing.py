"""Makes a pack. host/toolchain has componentize-py import this module instead of `main`.

A pack has the length of its index in 4 bytes, then the index, and then the files. The index is a
marshalled list of each file's path, size and compressed size.
"""

import marshal
import os
import zlib
from collections.abc import Iterator
from pathlib import Path

from _longarc_guest import bytecode

# Programs, and packages that need a screen or a C library which this Python lacks.
_UNUSABLE = {"__pycache__", "curses", "ensurepip", "idlelib", "tkinter", "turtledemo", "venv"}


def _files(folder: Path, target: str, skipped: set[str]) -> Iterator[tuple[str, bytes]]:
    for file in sorted(filter(Path.is_file, folder.rglob("*"))):
        if skipped.isdisjoint(file.parts):
            path, content = f"{target}/{file.relative_to(folder)}", file.read_bytes()
            yield path, content
            if file.suffix == ".py" and "tests" not in file.parts:
                yield from bytecode.of_library(path, content)


def _pack(files: Iterator[tuple[str, bytes]]) -> bytes:
    index, contents = [], []
    for path, content in files:
        contents.append(zlib.compress(content, 3))
        index.append((path, len(content), len(contents[-1])))
    head = marshal.dumps(index)
    return b"".join([len(head).to_bytes(4), head, *contents])


_stage = Path(__file__).parent.parent
if (_stage / "packages").exists():
    _chosen = _files(_stage / "packages", "/packages", set())
else:
    _chosen = _files(Path("/python"), "/python", _UNUSABLE)
(_stage / "unfinished").write_bytes(_pack(_chosen))
(_stage / "unfinished").rename(_stage / "files.pack")

# No component is wanted.
os._exit(1)
