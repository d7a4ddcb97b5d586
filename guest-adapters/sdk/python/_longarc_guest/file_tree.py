"""The files and folders of a component. They are in its own memory, so a fork has its own."""

from __future__ import annotations

import errno
import os
import zlib

# Importing `typing` would load modules before their file functions are replaced.
TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any, NoReturn


class File:
    """What was bundled stays compressed until it is written."""

    __slots__ = ("_content", "_size")

    def __init__(self, content: bytes = b"") -> None:
        self._size = len(content)
        self._content: bytes | bytearray = zlib.compress(content, 1) if content else bytearray()

    def size(self) -> int:
        return self._size if isinstance(self._content, bytes) else len(self._content)

    def read(self) -> bytes | bytearray:
        return self._original() if isinstance(self._content, bytes) else self._content

    def _original(self) -> bytes:
        return zlib.decompress(self._content)

    def edit(self) -> bytearray:
        if isinstance(self._content, bytes):
            self._content = bytearray(self.read())
        return self._content


Folder = dict[str, "File | Folder"]

_root: Folder = {}
working_folder = "/"


def fail(code: int, path: Any) -> NoReturn:
    raise OSError(code, os.strerror(code), path if isinstance(path, int) else os.fspath(path))


def resolve(path: Any) -> str:
    if isinstance(path, int):
        fail(errno.EBADF, path)
    name = os.fsdecode(path)
    if not name:
        fail(errno.ENOENT, path)
    return os.path.normpath(os.path.join(working_folder, name))


def _walk(absolute: str, path: Any) -> File | Folder:
    node: File | Folder = _root
    for name in filter(None, absolute.split("/")):
        if isinstance(node, File):
            fail(errno.ENOTDIR, path)
        if name not in node:
            fail(errno.ENOENT, path)
        node = node[name]
    return node


def find(path: Any) -> File | Folder:
    return _walk(resolve(path), path)


def find_folder(path: Any) -> Folder:
    node = find(path)
    if isinstance(node, File):
        fail(errno.ENOTDIR, path)
    return node


def locate(path: Any) -> tuple[Folder, str]:
    """The folder that holds `path` or would hold it, and its name there."""
    above, name = os.path.split(resolve(path))
    if not name:
        return {name: _root}, name
    folder = _walk(above, path)
    if isinstance(folder, File):
        fail(errno.ENOTDIR, path)
    return folder, name


def add_folder(path: str) -> Folder:
    """Adds a folder and those above it, unless they are there."""
    folder = _root
    for name in filter(None, path.split("/")):
        inner = folder.setdefault(name, {})
        assert not isinstance(inner, File)
        folder = inner
    return folder


def add(path: str, content: bytes | File) -> None:
    above, name = os.path.split(path)
    add_folder(above)[name] = content if isinstance(content, File) else File(content)
