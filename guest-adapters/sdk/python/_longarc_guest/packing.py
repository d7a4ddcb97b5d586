"""Packs the dependencies and their bytecode into one file, which later builds only have to read.

host/toolchain has componentize-py import this module instead of `main`.
"""

import marshal
import os
from pathlib import Path

from _longarc_guest import bytecode, files
from _longarc_guest.file_tree import File

_stage = Path(__file__).parent.parent
_packages = _stage / "packages"
_unfinished = _stage / "unfinished.pack"

with _unfinished.open("wb") as _pack:
    for _file in sorted(filter(Path.is_file, _packages.rglob("*"))):
        _path, _content = f"{files.PACKAGES}/{_file.relative_to(_packages)}", _file.read_bytes()
        _compiled = bytecode.of_library(_path, _content) if _file.suffix == ".py" else []
        for _name, _bytes in [(_path, _content), *_compiled]:
            marshal.dump((_name, File(_bytes).packed()), _pack)
_unfinished.rename(_stage / files.PACK)

# No component is wanted.
os._exit(1)
