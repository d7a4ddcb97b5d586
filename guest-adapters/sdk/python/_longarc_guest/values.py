"""Checks what an adapter hands to the host.

componentize-py aborts on a value of the wrong type, without a word of where it came from.
"""

import json
import operator
import re
from collections.abc import Iterable, Mapping

from longarc import Passage, PermittedAction, Prediction

_ACTIONS = {action: action for action in PermittedAction}
_MAX_U32 = 2**32 - 1

# Half of a character, which `json.loads` can make of a reply that was cut short. UTF-8 has none.
_SURROGATE = re.compile("[\ud800-\udfff]")


def prediction(given: object) -> Prediction:
    if not isinstance(given, Prediction):
        raise TypeError(f"predict must return a Prediction, not {type(given).__name__}")
    if given.action_taken not in _ACTIONS:
        raise TypeError(f"action_taken must be a PermittedAction, not {given.action_taken!r}")
    return Prediction(
        optional_text(given.answer, "answer"),
        action_taken=_ACTIONS[given.action_taken],
        abstained=bool(given.abstained),
        cited_event_ids=texts(given.cited_event_ids, "cited_event_ids"),
        context=[_passage(passage) for passage in given.context],
        extras=dict(extras(given.extras)),
    )


def _passage(given: object) -> Passage:
    if not isinstance(given, Passage):
        raise TypeError(f"context must be a list of Passage, not of {type(given).__name__}")
    return Passage(text(given.text, "a passage's text"), texts(given.event_ids, "event_ids"))


def text(given: object, name: str) -> str:
    if not isinstance(given, str):
        raise TypeError(f"{name} must be a str, not {type(given).__name__}")
    return given if given.isascii() else _SURROGATE.sub("\ufffd", given)


def optional_text(given: object, name: str) -> str | None:
    return None if given is None else text(given, name)


def texts(given: object, name: str) -> list[str]:
    if isinstance(given, str) or not isinstance(given, Iterable):
        raise TypeError(f"{name} must be a list of str, not {type(given).__name__}")
    each = f"each of {name}"
    return [text(item, each) for item in given]


def extras(given: Mapping[str, str]) -> list[tuple[str, str]]:
    return [
        (text(name, "a key of extras"), text(value, f"extras[{name!r}]"))
        for name, value in given.items()
    ]


def max_tokens(given: int | None) -> int | None:
    count = None if given is None else operator.index(given)
    if count is not None and not 0 <= count <= _MAX_U32:
        raise ValueError(f"max_tokens must be from 0 to {_MAX_U32}, not {count}")
    return count


def reply_format(given: object) -> bool | str:
    """The text of a JSON Schema, or else whether any JSON is wanted."""
    if isinstance(given, Mapping):
        return json.dumps(dict(given))
    if not isinstance(given, bool):
        raise TypeError(f"json must be a bool or a dict, not {type(given).__name__}")
    return given
