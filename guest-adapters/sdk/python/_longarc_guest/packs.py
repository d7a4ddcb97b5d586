"""The files of the standard library and of the dependencies. packing.py has their format."""

from __future__ import annotations

import marshal
import zlib

import _longarc_packs

from _longarc_guest import file_tree

_read = _longarc_packs.read


class _PackedFile(file_tree.File):
    """It lies outside the component's memory until it is written."""

    __slots__ = ("_length", "_start")

    def __init__(self, size: int, start: int, length: int) -> None:
        self._size, self._start, self._length, self._content = size, start, length, b""

    def _original(self) -> bytes:
        return zlib.decompress(_read(self._start, self._length))


def open_staged(stage: str) -> None:
    """Lists the files. The packs go into the component only after the build, so it reads a copy."""
    global _read
    staged = open(f"{stage}/packs", "rb", buffering=0)  # noqa: SIM115 (until `close_staged`)

    def read(start: int, length: int, /) -> bytes:
        staged.seek(start)
        content = b""
        while len(content) < length:
            content += staged.read(length - len(content))
        return content

    _read = read
    place = 0
    while index_length := int.from_bytes(read(place, 4)):
        index = marshal.loads(read(place + 4, index_length))
        place += 4 + index_length
        for path, size, length in index:
            file_tree.add(path, _PackedFile(size, place, length))
            place += length


def close_staged() -> None:
    global _read
    _read = _longarc_packs.read
