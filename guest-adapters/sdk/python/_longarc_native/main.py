"""Serves the host's calls, from the project's folder, with `module:Class` last in argv."""

import importlib
import os
import random
import sys
import traceback
from dataclasses import asdict
from typing import Any

from _longarc_guest import values
from _longarc_guest.options import Constructor, OptionError
from _longarc_native import channel, host_models, inbound
from longarc import BaseAdapter, llm

_PREDICTION_KEYS = ("answer", "action_taken", "abstained", "cited_event_ids", "context", "extras")
_TERMINAL = "CON" if sys.platform == "win32" else "/dev/tty"

_adapter: BaseAdapter


def _configure(options: dict[str, str], seed: int) -> None:
    global _adapter
    module, _, name = _entry.partition(":")
    constructor = Constructor(getattr(importlib.import_module(module), name))
    random.seed(seed)
    if numpy_random := sys.modules.get("numpy.random"):
        numpy_random.seed(random.getstate()[1])
    _adapter = constructor(options.items())


def _serve(call: dict[str, Any]) -> dict[str, object]:
    match call["call"]:
        case "configure":
            _configure(call["options"], call["seed"])
        case "ingest":
            _adapter.ingest_event(inbound.event(call["event"]))
        case "consolidate":
            _adapter.consolidate()
        case "predict":
            fields = asdict(values.prediction(_adapter.predict(inbound.query(call["query"]))))
            return {"prediction": {key: fields[key] for key in _PREDICTION_KEYS}}
    return {}


def _describe(error: Exception) -> str:
    """A summary on the first line, and the traceback after it."""
    if isinstance(error, OptionError):
        return str(error)
    report = traceback.TracebackException.from_exception(error)
    plumbing = (sys.path[0], "<frozen importlib", importlib.__file__)
    frames = [frame for frame in report.stack if not frame.filename.startswith(plumbing)]
    report.stack = traceback.StackSummary(frames)
    summary = f"{type(error).__name__}: {error}".partition("\n")[0]
    if isinstance(error, ModuleNotFoundError):
        summary += f"; install its package for {sys.executable}"
    return f"{summary}\n{''.join(report.format())}".rstrip()


def _debug_on_the_terminal(*_: object, **__: object) -> None:
    """The standard streams belong to the host."""
    import pdb

    try:
        streams = {"stdin": open(_TERMINAL), "stdout": open(_TERMINAL, "w", buffering=1)}  # noqa: SIM115
    except OSError:
        raise RuntimeError("breakpoint() needs a terminal; run longarc-host in one") from None
    pdb.Pdb(stdin=streams["stdin"], stdout=streams["stdout"]).set_trace(sys._getframe(1))


_entry = sys.argv[-1]
del sys.argv[1:]
sys.path[1:1] = [os.getcwd(), os.path.abspath("src")]
# Python would take a .pyc for current after an edit of the same size within the same second.
sys.dont_write_bytecode = True
llm._backend = llm._Backend(host_models.chat, host_models.embed, host_models.rerank)
if "PYTHONBREAKPOINT" not in os.environ:
    sys.breakpointhook = _debug_on_the_terminal

while _call := channel.next_call():
    try:
        _result = _serve(_call)
    except Exception as _error:
        _result = {"error": _describe(_error)}
    channel.reply(**_result)
