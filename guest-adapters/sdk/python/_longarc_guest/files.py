"""A read-only file system in memory, because a component has none.

It replaces the few functions through which Python reaches files. Imports, `pathlib`,
`importlib.resources` and tracebacks then work unchanged, at build time and in a run alike.
"""

from __future__ import annotations

import _io
import builtins
import errno
import io
import os
import posix
import stat
import sys
import zlib

# Importing `typing` would load modules before their file functions are replaced.
TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator
    from typing import Any, NoReturn, Self

PROJECT = "/adapter"
PACKAGES = "/packages"
LIBRARY = "/python"
BINDINGS = ("/world", "/bundled")
"""Where componentize-py puts the modules that it generates."""

# Programs, and packages that need a screen or a C library which this Python lacks.
_UNUSABLE = ("__pycache__", "curses", "ensurepip", "idlelib", "tkinter", "turtledemo", "venv")

_NOT_BUNDLED = "A component has only the files that `longarc-host build` bundled and listed."


class _File:
    __slots__ = ("packed", "size")

    def __init__(self, content: bytes) -> None:
        self.size = len(content)
        self.packed = zlib.compress(content, 1)


_nodes: dict[str, _File | list[str]] = {"/": []}
"""By absolute path: a file, or the names in a folder."""


def capture(stage: str) -> None:
    """Reads all that a run can need, and from then on serves files from memory."""
    sys.dont_write_bytecode = True
    _copy(f"{stage}/adapter", PROJECT)
    _copy(f"{stage}/packages", PACKAGES)
    for folder in (f"{stage}/_longarc_guest", LIBRARY, *BINDINGS):
        _copy(folder, folder, _UNUSABLE)

    for module in (builtins, io, _io):
        vars(module)["open"] = _open
    for module in (os, posix):
        vars(module).update(
            access=_access,
            getcwd=lambda: PROJECT,
            listdir=_listdir,
            lstat=_stat,
            scandir=_Scan,
            stat=_stat,
        )
    sys.path_importer_cache.clear()


def _copy(source: str, target: str, skipped: tuple[str, ...] = ()) -> None:
    for entry in sorted(os.scandir(source), key=lambda entry: entry.name):
        if not entry.is_dir():
            with open(entry.path, "rb") as file:
                add(f"{target}/{entry.name}", file.read())
        elif entry.name not in skipped:
            _copy(entry.path, f"{target}/{entry.name}", skipped)


def add(path: str, content: bytes) -> None:
    """Adds a file, and the folders above it."""
    node: _File | list[str] = _File(content)
    while path not in _nodes:
        _nodes[path] = node
        path, name = os.path.split(path)
        node = _nodes.get(path, [])
        assert isinstance(node, list)
        node.append(name)


def _fail(code: int, path: Any) -> NoReturn:
    raise OSError(code, os.strerror(code), path if isinstance(path, int) else os.fspath(path))


def _resolve(path: Any) -> str:
    return os.path.normpath(os.path.join(PROJECT, os.fsdecode(path)))


def _find(path: Any) -> _File | list[str]:
    if isinstance(path, int):
        _fail(errno.EBADF, path)
    node = _nodes.get(_resolve(path)) if path else None
    if node is None:
        _fail(errno.ENOENT, path)
    return node


class _Content(io.BytesIO):
    name: str
    mode = "rb"


def _open(
    file: Any,
    mode: str = "r",
    buffering: int = -1,
    encoding: str | None = None,
    errors: str | None = None,
    newline: str | None = None,
    closefd: bool = True,
    opener: Any = None,
) -> Any:
    if mode.strip("rbt"):
        _fail(errno.EROFS, file)
    try:
        node = _find(file)
    except FileNotFoundError as error:
        error.add_note(_NOT_BUNDLED)
        raise
    if isinstance(node, list):
        _fail(errno.EISDIR, file)
    content = _Content(zlib.decompress(node.packed))
    content.name = os.fspath(file)
    reader = io.BufferedReader(content)
    return reader if "b" in mode else io.TextIOWrapper(reader, encoding or "utf-8", errors, newline)


def _stat(path: Any, *, dir_fd: int | None = None, follow_symlinks: bool = True) -> os.stat_result:
    node = _find(path)
    if isinstance(node, _File):
        mode, size = stat.S_IFREG | 0o444, node.size
    else:
        mode, size = stat.S_IFDIR | 0o555, 0
    times = {"st_atime_ns": 0, "st_mtime_ns": 0, "st_ctime_ns": 0}
    return os.stat_result((mode, id(node), 0, 1, 0, 0, size, 0, 0, 0), times)


def _access(path: Any, mode: int, **_: Any) -> bool:
    return _resolve(path) in _nodes and not mode & os.W_OK


def _listdir(path: Any = None) -> list[str]:
    node = _find("." if path is None else path)
    if not isinstance(node, list):
        _fail(errno.ENOTDIR, path)
    return list(node)


class _Entry:
    """Stands in for `os.DirEntry`."""

    def __init__(self, folder: str, name: str) -> None:
        self.name = name
        self.path = os.path.join(folder, name)

    def __fspath__(self) -> str:
        return self.path

    def is_dir(self, *, follow_symlinks: bool = True) -> bool:
        return isinstance(_find(self.path), list)

    def is_file(self, *, follow_symlinks: bool = True) -> bool:
        return not self.is_dir()

    def is_symlink(self) -> bool:
        return False

    def is_junction(self) -> bool:
        return False

    def inode(self) -> int:
        return self.stat().st_ino

    def stat(self, *, follow_symlinks: bool = True) -> os.stat_result:
        return _stat(self.path)


class _Scan:
    """Stands in for `os.scandir`."""

    def __init__(self, path: Any = None) -> None:
        names = _listdir(path)
        folder = "." if path is None else os.fsdecode(path)
        self._entries: Iterator[_Entry] = (_Entry(folder, name) for name in names)

    def __iter__(self) -> Self:
        return self

    def __next__(self) -> _Entry:
        return next(self._entries)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        self._entries = iter(())
