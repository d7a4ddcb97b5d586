"""Modules that can be imported but not used, in place of native code that cannot be had.

Any name in one is a class, which can be derived from, caught and used in annotations. Calling it
raises, except while a dependency is being imported, when it returns itself.
"""

import builtins
import dis
import sys
import traceback
from collections.abc import Iterable, Sequence
from importlib.machinery import ModuleSpec
from types import FrameType, ModuleType
from typing import Any

from _longarc_guest import files

_import = builtins.__import__


class PlaceholderError(NotImplementedError):
    pass


class _Name(type):
    def __getattr__(cls, name: str) -> type:
        if name.startswith("_") or not _is_placeholder(cls):
            raise AttributeError(name)
        return _add_name(cls, f"{cls.__qualname__}.{name}", cls._package)

    def __getitem__(cls, parameters: object) -> type:
        return cls

    def __call__(cls, *arguments: Any, **named: Any) -> Any:
        if not _is_placeholder(cls):
            return super().__call__(*arguments, **named)
        if any(_is_top_level_of_a_dependency(frame) for frame, _ in traceback.walk_stack(None)):
            return cls
        raise PlaceholderError(
            f"`{cls.__qualname__}` was used, but `{cls._package}` is only a placeholder here, "
            "since it cannot run in WebAssembly; choose a setting that does without it"
        )


def _is_placeholder(cls: type) -> bool:
    """A class that derives from one is not."""
    return "_package" in vars(cls)


def _add_name(owner: object, full_name: str, package: object) -> type:
    name = full_name.rpartition(".")[2]
    bases = (Exception,) if name.endswith(("Error", "Exception", "Exit", "Warning")) else ()
    added = _Name(name, bases, {"__qualname__": full_name, "_package": package})
    setattr(owner, name, added)
    return added


class _Module(ModuleType):
    def __init__(self, name: str, package: str) -> None:
        super().__init__(name)
        self._package = package

    def __getattr__(self, name: str) -> type:
        if name.startswith("__"):
            raise AttributeError(name)
        return _add_name(self, f"{self.__name__}.{name}", self._package)


class _Importer:
    def __init__(self, packages: dict[str, str]) -> None:
        self._packages = packages

    def find_spec(
        self, name: str, path: Sequence[str] | None, target: ModuleType | None = None
    ) -> ModuleSpec | None:
        package = self._packages.get(name.partition(".")[0])
        loader: Any = self
        return ModuleSpec(name, loader, loader_state=package, is_package=True) if package else None

    def create_module(self, spec: ModuleSpec) -> ModuleType:
        return _Module(spec.name, spec.loader_state)

    def exec_module(self, module: ModuleType) -> None:
        pass


def _import_or_stand_in(
    name: str, globals: Any = None, locals: Any = None, fromlist: Any = (), level: int = 0
) -> ModuleType:
    """Gives a dependency a placeholder for `ctypes`, or whatever else this Python lacks.

    It stays out of `sys.modules`, so an import in a `try` still fails as it should.
    """
    try:
        return _import(name, globals, locals, fromlist, level)
    except ImportError:
        top, _, inner = name.partition(".")
        if level or top not in sys.stdlib_module_names or not _cannot_cope(sys._getframe(1)):
            raise
    if fromlist:
        return _Module(name, name)
    if top not in sys.modules:
        return _Module(top, top)
    setattr(sys.modules[top], inner, _Module(name, name))
    return sys.modules[top]


def _cannot_cope(frame: FrameType) -> bool:
    handlers = vars(dis)["_parse_exception_table"](frame.f_code)
    is_in_a_try = any(handler.start <= frame.f_lasti < handler.end for handler in handlers)
    return _is_top_level_of_a_dependency(frame) and not is_in_a_try


def _is_top_level_of_a_dependency(frame: FrameType) -> bool:
    code = frame.f_code
    return code.co_name == "<module>" and code.co_filename.startswith(files.PACKAGES)


def install(modules: Iterable[tuple[str, str]]) -> None:
    """Takes each module, and the package that would have it."""
    sys.meta_path.insert(0, _Importer(dict(modules)))
    vars(builtins)["__import__"] = _import_or_stand_in
