"""Compiles at build time. Each query would otherwise compile the modules that it imports."""

import ast
import importlib.util
import marshal
import warnings

# The flags of a .pyc file that is used without a look at its source (PEP 552), and its unused hash.
_UNCHECKED = (1).to_bytes(4, "little") + bytes(8)


def of_source(path: str, source: ast.Module | bytes) -> tuple[str, bytes]:
    """The path and the content of the .pyc file."""
    code = marshal.dumps(compile(source, path, "exec", dont_inherit=True))
    return importlib.util.cache_from_source(path), importlib.util.MAGIC_NUMBER + _UNCHECKED + code


def of_library(path: str, source: bytes) -> list[tuple[str, bytes]]:
    """Likewise, or nothing, since packages carry templates and files for other Pythons."""
    try:
        with warnings.catch_warnings(action="ignore"):
            return [of_source(path, source)]
    except (SyntaxError, ValueError):
        return []
