"""The lines to and from the host. Importing this takes the standard streams for them."""

import json
import os
import sys
import threading
from typing import Any

from _longarc_guest.values import text

_input = os.fdopen(os.dup(0), "rb")
_output = os.fdopen(os.dup(1), "wb")
# So that no print, even one of C code or of a child process, gets among the lines.
os.dup2(2, 1)
os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
sys.stdout = sys.stderr

_turn = threading.Lock()
_call_id = 0


def next_call() -> dict[str, Any] | None:
    global _call_id
    if not (line := _input.readline()):
        return None
    call: dict[str, Any] = json.loads(line)
    _call_id = call["id"]
    return call


def reply(**fields: object) -> None:
    sys.stderr.flush()
    with _turn:
        _write(fields)


def ask_model(kind: str, request: object) -> Any:
    with _turn:
        _write({kind: request})
        return json.loads(_input.readline())[kind]


def _write(fields: dict[str, object]) -> None:
    line = json.dumps({"id": _call_id, **fields}, ensure_ascii=False, allow_nan=False)
    _output.write(text(line, "a line").encode() + b"\n")
    _output.flush()
