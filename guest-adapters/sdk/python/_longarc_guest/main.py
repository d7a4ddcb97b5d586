"""The module that componentize-py imports. host/toolchain lays out the folder around it."""

import os
import sys

from _longarc_guest import files

_STAGE = os.path.dirname(os.path.dirname(__file__))

# Modules keep their own references to `open` and `os.stat`, so this comes before other imports.
files.capture(_STAGE)
sys.path[:] = [files.LIBRARY, files.PACKAGES, *files.BINDINGS]

from _longarc_guest import startup  # noqa: E402
from _longarc_guest.exports import Lifecycle, Memory  # noqa: E402

__all__ = ["Lifecycle", "Memory"]

startup.prepare(_STAGE)
