"""Modules that can be imported but not used, for packages whose native code cannot be had.

Any name in one is a class. It can be derived from, caught and used in annotations, which is all that
an import does with it. Calling it raises.
"""

import sys
from collections.abc import Iterable, Sequence
from importlib.machinery import ModuleSpec
from types import ModuleType
from typing import Any

# Packages import these for their type annotations.
_OF_THE_STANDARD_LIBRARY = ("multiprocessing.sharedctypes",)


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
        raise PlaceholderError(
            f"`{cls.__qualname__}` was used, but `{cls._package}` is only a placeholder here, since "
            "it cannot run in WebAssembly; choose a setting that does without it"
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
    def __getattr__(self, name: str) -> type:
        if name.startswith("__"):
            raise AttributeError(name)
        assert self.__spec__
        return _add_name(self, f"{self.__name__}.{name}", self.__spec__.loader_state)


class _Importer:
    def __init__(self, packages: dict[str, str]) -> None:
        self._packages = packages

    def find_spec(
        self, name: str, path: Sequence[str] | None, target: ModuleType | None = None
    ) -> ModuleSpec | None:
        package = self._packages.get(name) or self._packages.get(name.partition(".")[0])
        loader: Any = self
        return ModuleSpec(name, loader, loader_state=package, is_package=True) if package else None

    def create_module(self, spec: ModuleSpec) -> ModuleType:
        return _Module(spec.name)

    def exec_module(self, module: ModuleType) -> None:
        pass


def install(modules: Iterable[tuple[str, str]]) -> None:
    """Takes each module, and the package that would have it."""
    packages = {name: name for name in _OF_THE_STANDARD_LIBRARY} | dict(modules)
    sys.meta_path.insert(0, _Importer(packages))
