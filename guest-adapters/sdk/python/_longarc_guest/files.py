"""A file system in memory, because a component has none.

It replaces the few functions through which Python reaches files. Imports, `pathlib`, `tempfile`,
`shutil` and tracebacks then work unchanged, at build time and in a run alike. C code does not come
through here.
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

from _longarc_guest import file_tree, open_files, packs
from _longarc_guest.file_tree import File, fail

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Iterator
    from typing import Any, Self

PROJECT = "/adapter"
PACKAGES = "/packages"
LIBRARY = "/python"
HOME = "/home/adapter"
TEMPORARY = "/tmp"
BINDINGS = ("/world", "/bundled")
"""Where componentize-py puts the modules that it generates."""

# WASI has no users, but libraries ask who owns their files.
_USER = 1000

SETTINGS = "settings.json"
"""Its name in the stage."""


def capture(stage: str) -> None:
    """Reads all that a run can need, and from then on serves files from memory."""
    sys.dont_write_bytecode = True
    _copy(f"{stage}/adapter", PROJECT)
    packs.open_staged(stage)
    _copy(f"{stage}/packages", PACKAGES)
    with open(f"{stage}/{SETTINGS}", "rb") as settings:
        file_tree.add(settings.name, settings.read())
    for folder in (f"{stage}/_longarc_guest", *BINDINGS):
        _copy(folder, folder, ("__pycache__",))
    for folder in (HOME, TEMPORARY):
        file_tree.add_folder(folder)
    _chdir(PROJECT)

    on_descriptors: dict[str, Callable[..., Any]] = {
        "close": open_files.close,
        "fstat": _stat,
        "fsync": open_files.fsync,
        "ftruncate": open_files.ftruncate,
        "lseek": open_files.lseek,
        "read": open_files.read,
        "write": open_files.write,
    }
    replaced = {name: _or_standard(ours, vars(os)[name]) for name, ours in on_descriptors.items()}
    replaced |= {
        "access": _access,
        "chdir": _chdir,
        "chmod": _keep_metadata,
        "getcwd": lambda: file_tree.working_folder,
        "getegid": lambda: _USER,
        "geteuid": lambda: _USER,
        "getgid": lambda: _USER,
        "getuid": lambda: _USER,
        "listdir": _listdir,
        "lstat": _stat,
        "mkdir": _mkdir,
        "open": open_files.os_open,
        "remove": _unlink,
        "rename": _rename,
        "replace": _rename,
        "rmdir": _rmdir,
        "scandir": _Scan,
        "stat": _stat,
        "unlink": _unlink,
        "utime": _keep_metadata,
    }
    for module in (os, posix):
        vars(module).update(replaced)
    open_any = _or_standard(open_files.open_file, builtins.open)
    for module in (builtins, io, _io):
        vars(module)["open"] = open_any
    sys.path_importer_cache.clear()


def _or_standard(ours: Callable[..., Any], original: Callable[..., Any]) -> Callable[..., Any]:
    """Leaves the standard streams to `original`."""

    def choose(file: Any, *arguments: Any, **named: Any) -> Any:
        is_standard = isinstance(file, int) and file < open_files.FIRST_DESCRIPTOR
        return (original if is_standard else ours)(file, *arguments, **named)

    return choose


def _copy(source: str, target: str, skipped: tuple[str, ...] = ()) -> None:
    for entry in sorted(os.scandir(source), key=lambda entry: entry.name):
        if entry.name.endswith(".so"):
            # It is already linked, and an import needs only its name.
            file_tree.add(f"{target}/{entry.name}", b"")
        elif not entry.is_dir():
            with open(entry.path, "rb") as file:
                file_tree.add(f"{target}/{entry.name}", file.read())
        elif entry.name not in skipped:
            _copy(entry.path, f"{target}/{entry.name}", skipped)


def _stat(path: Any, *, dir_fd: int | None = None, follow_symlinks: bool = True) -> os.stat_result:
    node = open_files.handle(path).file if isinstance(path, int) else file_tree.find(path)
    if isinstance(node, File):
        mode, size = stat.S_IFREG | 0o644, node.size()
    else:
        mode, size = stat.S_IFDIR | 0o755, 0
    rest = {"st_atime_ns": 0, "st_mtime_ns": 0, "st_ctime_ns": 0, "st_blksize": 4096}
    return os.stat_result((mode, id(node), 0, 1, _USER, _USER, size, 0, 0, 0), rest)


def _access(path: Any, mode: int, **_: Any) -> bool:
    return os.path.exists(path)


def _keep_metadata(path: Any, *_: Any, **__: Any) -> None:
    """Files have no times or permissions to change."""
    _stat(path)


def _chdir(path: Any) -> None:
    file_tree.find_folder(path)
    file_tree.working_folder = file_tree.resolve(path)


def _listdir(path: Any = None) -> list[str]:
    return list(file_tree.find_folder("." if path is None else path))


def _mkdir(path: Any, mode: int = 0o777, *, dir_fd: int | None = None) -> None:
    folder, name = file_tree.locate(path)
    if name in folder:
        fail(errno.EEXIST, path)
    folder[name] = {}


def _rmdir(path: Any, *, dir_fd: int | None = None) -> None:
    if file_tree.find_folder(path):
        fail(errno.ENOTEMPTY, path)
    folder, name = file_tree.locate(path)
    del folder[name]


def _unlink(path: Any, *, dir_fd: int | None = None) -> None:
    if not isinstance(file_tree.find(path), File):
        fail(errno.EISDIR, path)
    folder, name = file_tree.locate(path)
    del folder[name]


def _rename(src: Any, dst: Any, **_: Any) -> None:
    node = file_tree.find(src)
    target_folder, target_name = file_tree.locate(dst)
    replaced = target_folder.get(target_name)
    if replaced is node:
        return
    if file_tree.resolve(dst).startswith(file_tree.resolve(src).rstrip("/") + "/"):
        fail(errno.EINVAL, dst)
    if replaced is not None:
        (_unlink if isinstance(node, File) else _rmdir)(dst)
    folder, name = file_tree.locate(src)
    target_folder[target_name] = folder.pop(name)


class _Entry:
    """Stands in for `os.DirEntry`."""

    def __init__(self, folder: str, name: str) -> None:
        self.name = name
        self.path = os.path.join(folder, name)

    def __fspath__(self) -> str:
        return self.path

    def is_dir(self, *, follow_symlinks: bool = True) -> bool:
        return not isinstance(file_tree.find(self.path), File)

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
