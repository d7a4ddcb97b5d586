from dataclasses import dataclass
from enum import Enum
from typing import Literal

import pytest

from _longarc_guest.options import Constructor, OptionError


class Colour(Enum):
    RED = "red"


@dataclass
class Typed:
    top_k: "int | None" = None
    decay: int | float = 1
    rerank: bool = True
    mode: Literal["fast", "slow"] = "fast"
    colour: Colour | None = None
    words: tuple[str, ...] = ()


class Untyped:
    def __init__(self, name, depth=2, path=None, **others):
        self.given = (name, depth, path, others)


def test_each_value_takes_the_type_of_its_parameter():
    options = {"top-k": "8", "decay": "0.5", "rerank": "False", "mode": "slow", "colour": "red"}
    assert Constructor(Typed)(options.items()) == Typed(8, 0.5, False, "slow", Colour.RED)


def test_without_annotations_the_default_gives_the_type_and_the_last_value_counts():
    options = [("name", "7"), ("depth", "3"), ("depth", "4"), ("path", "5"), ("more", "6")]
    assert Constructor(Untyped)(options).given == ("7", 4, "5", {"more": "6"})


@pytest.mark.parametrize(
    ("make", "name", "value", "message"),
    [
        (Typed, "topk", "1", "unknown option `topk`; this adapter takes `top_k`, `decay`"),
        (Typed, "top_k", "1.5", "option `top_k` cannot be `1.5`: expected a whole number"),
        (Typed, "rerank", "maybe", "expected true or false"),
        (Typed, "mode", "quick", "expected one of `fast`, `slow`"),
        (Typed, "words", "a", "option `words` cannot be set"),
        (Untyped, "depth", "1", "this adapter needs --option name=VALUE"),
        (object, "depth", "1", "this adapter takes no options"),
    ],
)
def test_a_mistake_is_named(make, name, value, message):
    with pytest.raises(OptionError, match=message):
        Constructor(make)([(name, value)])
