"""Passes a run's `--option` values to `__init__`, each as the type of its parameter."""

import inspect
import sys
import types
import typing
from collections.abc import Callable, Iterable
from enum import Enum
from typing import Any, Generic, TypeVar

_T = TypeVar("_T")

_TRUTH = {"true": True, "yes": True, "1": True, "false": False, "no": False, "0": False}


class OptionError(Exception):
    """The run's options do not fit the adapter."""


class Constructor(Generic[_T]):
    """Reads a signature once, at build time, so that making an instance is quick."""

    def __init__(self, make: type[_T]) -> None:
        self._make = make
        self._types: dict[str, Any] = {}
        self._required: list[str] = []
        self._takes_any = False
        for name, parameter in _parameters(make).items():
            if parameter.kind is parameter.VAR_KEYWORD:
                self._takes_any = True
            elif parameter.kind is not parameter.VAR_POSITIONAL:
                self._types[name] = _type_of(parameter, vars(sys.modules[make.__module__]))
                if parameter.default is parameter.empty:
                    self._required.append(name)

    def __call__(self, options: Iterable[tuple[str, str]]) -> _T:
        arguments = {}
        for given, text in options:
            name = given.replace("-", "_")
            if name in self._types:
                arguments[name] = _parse(given, text, self._types[name])
            elif self._takes_any:
                arguments[name] = text
            else:
                known = f"`{'`, `'.join(self._types)}`" if self._types else "no options"
                raise OptionError(f"unknown option `{given}`; this adapter takes {known}")
        for name in self._required:
            if name not in arguments:
                raise OptionError(f"this adapter needs --option {name}=VALUE")
        return self._make(**arguments)


def _parameters(make: Callable[..., Any]) -> typing.Mapping[str, inspect.Parameter]:
    if sys.version_info >= (3, 14):
        import annotationlib

        # An annotation may name what is imported only for type checkers.
        return inspect.signature(make, annotation_format=annotationlib.Format.FORWARDREF).parameters
    return inspect.signature(make).parameters


def _type_of(parameter: inspect.Parameter, namespace: dict[str, Any]) -> Any:
    kind = parameter.annotation
    if isinstance(kind, str):
        try:
            kind = eval(kind, namespace)
        except NameError:
            kind = parameter.empty
    if kind in (parameter.empty, Any):
        has_default = parameter.default is not None and parameter.default is not parameter.empty
        return type(parameter.default) if has_default else str
    if typing.get_origin(kind) in (typing.Union, types.UnionType):
        members = [member for member in typing.get_args(kind) if member is not types.NoneType]
        return next((widest for widest in (str, float) if widest in members), members[0])
    return kind


def _parse(name: str, text: str, kind: Any) -> Any:
    choices: dict[str, Any] = {}
    if kind is bool:
        if text.lower() in _TRUTH:
            return _TRUTH[text.lower()]
        expected = "true or false"
    elif kind in (str, int, float):
        try:
            return kind(text)
        except ValueError:
            expected = "a whole number" if kind is int else "a number"
    else:
        if typing.get_origin(kind) is typing.Literal:
            choices = {str(value): value for value in typing.get_args(kind)}
        elif isinstance(kind, type) and issubclass(kind, Enum):
            choices = {str(member.value): member for member in kind}
        else:
            raise OptionError(
                f"option `{name}` cannot be set: its parameter must be a str, int, float, bool, "
                "Literal or Enum"
            )
        if text in choices:
            return choices[text]
        expected = f"one of `{'`, `'.join(choices)}`"
    raise OptionError(f"option `{name}` cannot be `{text}`: expected {expected}")
