"""`open`, and the functions of `os` that take a descriptor."""

from __future__ import annotations

import errno
import io
import os

from _longarc_guest import file_tree
from _longarc_guest.file_tree import File, fail

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

_NOT_BUNDLED = "A component starts with only the files that `longarc-host build` bundled."
_FLAGS = {
    "r": 0,
    "w": os.O_CREAT | os.O_TRUNC,
    "x": os.O_CREAT | os.O_EXCL,
    "a": os.O_CREAT | os.O_APPEND,
}
# Lower numbers are the standard streams, which are WASI's own.
FIRST_DESCRIPTOR = 100


class Handle:
    """What a descriptor stands for."""

    def __init__(self, file: File, flags: int) -> None:
        self.file = file
        self.readable = flags & os.O_RDWR != os.O_WRONLY
        self.writable = bool(flags & os.O_WRONLY)
        self.appends = bool(flags & os.O_APPEND)
        self.content = file.edit() if self.writable else file.read()
        self.position = 0


_handles: dict[int, Handle] = {}


def handle(descriptor: int) -> Handle:
    return _handles.get(descriptor) or fail(errno.EBADF, descriptor)


def os_open(path: Any, flags: int, mode: int = 0o777, *, dir_fd: int | None = None) -> int:
    try:
        folder, name = file_tree.locate(path)
        if name not in folder and not flags & os.O_CREAT:
            fail(errno.ENOENT, path)
    except FileNotFoundError as error:
        error.add_note(_NOT_BUNDLED)
        raise
    if name in folder and flags & os.O_CREAT and flags & os.O_EXCL:
        fail(errno.EEXIST, path)
    file = folder.setdefault(name, File())
    if not isinstance(file, File):
        fail(errno.EISDIR, path)
    if flags & os.O_TRUNC:
        file.edit().clear()
    descriptor = max(_handles, default=FIRST_DESCRIPTOR - 1) + 1
    _handles[descriptor] = Handle(file, flags)
    return descriptor


def close(descriptor: int) -> None:
    handle(descriptor)
    del _handles[descriptor]


def read(descriptor: int, length: int) -> bytes:
    opened = handle(descriptor)
    if not opened.readable:
        fail(errno.EBADF, descriptor)
    data = bytes(opened.content[opened.position : opened.position + length])
    opened.position += len(data)
    return data


def _editable(descriptor: int) -> tuple[Handle, bytearray]:
    opened = handle(descriptor)
    if not opened.writable:
        fail(errno.EBADF, descriptor)
    return opened, opened.file.edit()


def write(descriptor: int, data: Any) -> int:
    opened, content = _editable(descriptor)
    data = memoryview(data).tobytes()
    start = len(content) if opened.appends else opened.position
    content.extend(bytes(max(0, start - len(content))))
    opened.position = start + len(data)
    content[start : opened.position] = data
    return len(data)


def lseek(descriptor: int, offset: int, whence: int) -> int:
    opened = handle(descriptor)
    position = (0, opened.position, len(opened.content))[whence] + offset
    if position < 0:
        fail(errno.EINVAL, descriptor)
    opened.position = position
    return position


def ftruncate(descriptor: int, length: int) -> None:
    _, content = _editable(descriptor)
    content[length:] = bytes(max(0, length - len(content)))


def fsync(descriptor: int) -> None:
    handle(descriptor)


class _Raw(io.RawIOBase):
    """Stands in for `io.FileIO`."""

    def __init__(self, descriptor: int, name: Any, mode: str, closefd: bool) -> None:
        self._descriptor, self.closefd = descriptor, False
        self._handle = handle(descriptor)
        self.name, self.mode, self.closefd = name, mode, closefd

    def fileno(self) -> int:
        return self._descriptor

    def readable(self) -> bool:
        return self._handle.readable

    def writable(self) -> bool:
        return self._handle.writable

    def seekable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        target = memoryview(buffer).cast("B")
        data = read(self._descriptor, len(target))
        target[: len(data)] = data
        return len(data)

    def readall(self) -> bytes:
        return read(self._descriptor, len(self._handle.content))

    def write(self, data: Any) -> int:
        return write(self._descriptor, data)

    def seek(self, offset: int, whence: int = 0) -> int:
        return lseek(self._descriptor, offset, whence)

    def truncate(self, size: int | None = None) -> int:
        size = self.tell() if size is None else size
        ftruncate(self._descriptor, size)
        return size

    def close(self) -> None:
        if not self.closed and self.closefd:
            _handles.pop(self._descriptor, None)
        super().close()


def open_file(
    file: Any,
    mode: str = "r",
    buffering: int = -1,
    encoding: str | None = None,
    errors: str | None = None,
    newline: str | None = None,
    closefd: bool = True,
    opener: Any = None,
) -> Any:
    kind = mode.replace("b", "").replace("t", "").replace("+", "")
    if kind not in _FLAGS:
        raise ValueError(f"invalid mode: {mode!r}")
    access = os.O_RDWR if "+" in mode else os.O_RDONLY if kind == "r" else os.O_WRONLY
    if isinstance(file, int):
        descriptor = file
    else:
        file = os.fspath(file)
        descriptor = (opener or os_open)(file, _FLAGS[kind] | access)
    raw = _Raw(descriptor, file, kind + "b" + "+" * ("+" in mode), closefd)
    if kind == "a":
        raw.seek(0, os.SEEK_END)
    if buffering == 0 and "b" in mode:
        return raw
    buffer: Any
    if "+" in mode:
        buffer = io.BufferedRandom(raw)
    else:
        buffer = io.BufferedReader(raw) if kind == "r" else io.BufferedWriter(raw)
    if "b" in mode:
        return buffer
    text = io.TextIOWrapper(buffer, encoding or "utf-8", errors, newline, buffering == 1)
    vars(text)["mode"] = mode
    return text
