"""Gives a path to `sqlite3.connect` a database in memory, since SQLite's C code has no files.

Connections to one path share a database, which starts as the file that was there. Reading the file
gives the database as it then stands.
"""

import errno
import itertools
import os
from types import ModuleType
from typing import Any
from urllib.parse import parse_qs, unquote, urlsplit

from _longarc_guest import file_tree
from _longarc_guest.file_tree import File

_numbers = itertools.count()


class _Database(File):
    __slots__ = ("_keeper", "address")

    def __init__(self, connect: Any, content: bytes) -> None:
        # SQLite shares a database of this kind among connections, for as long as one is open.
        self.address = f"file:/{next(_numbers)}?vfs=memdb"
        self._keeper = connect(self.address, uri=True)
        if content:
            source = connect(":memory:")
            # These two bytes would ask for a write-ahead log, which needs files.
            source.deserialize(content[:18] + b"\x01\x01" + content[20:])
            source.backup(self._keeper)
            source.close()

    def size(self) -> int:
        return len(self.read())

    def read(self) -> bytes:
        (pages,) = self._keeper.execute("pragma page_count").fetchone()
        return bytes(self._keeper.serialize()) if pages else b""

    def edit(self) -> bytearray:
        raise OSError(errno.EBUSY, "SQLite has opened this file; remove it before you write it")

    def __del__(self) -> None:
        self._keeper.close()


def patch(sqlite3: ModuleType) -> None:
    original = sqlite3.connect

    def connect(database: Any, *arguments: Any, uri: bool = False, **named: Any) -> Any:
        path, options = os.fsdecode(database), {}
        if uri and path.startswith("file:"):
            address = urlsplit(path)
            path, options = unquote(address.path), parse_qs(address.query)
        (mode, *_) = options.get("mode", ["rwc"])
        if path in ("", ":memory:") or mode == "memory" or "vfs" in options:
            return original(database, *arguments, uri=uri, **named)
        try:
            folder, name = file_tree.locate(path)
            file = folder.setdefault(name, File()) if mode == "rwc" else file_tree.find(path)
        except OSError:
            file = None
        if not isinstance(file, File):
            raise sqlite3.OperationalError("unable to open database file")
        if not isinstance(file, _Database):
            file = folder[name] = _Database(original, bytes(file.read()))
        return original(file.address + "&mode=ro" * (mode == "ro"), *arguments, uri=True, **named)

    vars(sqlite3)["connect"] = connect
