"""Sends the requests of `longarc.llm` to the host."""

import json
from array import array
from collections.abc import Sequence
from dataclasses import asdict
from typing import Any

from _longarc_guest.values import extras, max_tokens, reply_format, text, texts
from _longarc_native import channel
from longarc import llm

_ERRORS: dict[str, type[llm.ModelError]] = {
    "budget_spent": llm.BudgetSpentError,
    "refused": llm.RefusedError,
    "too_long": llm.TooLongError,
}


def chat(requests: Sequence[llm.ChatRequest]) -> list[llm.ChatReply | llm.ModelError]:
    results = channel.ask_model("chat", [_request(request) for request in requests])
    return [
        _reply(result["ok"]) if "ok" in result else _error(result["error"], request)
        for request, result in zip(requests, results, strict=True)
    ]


def embed(request: llm.EmbedRequest) -> list[list[float]]:
    sent = {"model": request.model, "texts": texts(request.texts, "texts")}
    details = {"purpose": request.purpose, "extras": dict(extras(request.extras))}
    result = channel.ask_model("embed", sent | details)
    if "ok" in result:
        # The sandbox gets 32-bit numbers, and their shortest decimals are not quite those.
        return [array("f", vector).tolist() for vector in result["ok"]]
    raise _error(result["error"], request)


def rerank(request: llm.RerankRequest) -> list[float]:
    pairs = {
        "query": text(request.query, "query"),
        "documents": texts(request.documents, "documents"),
    }
    details = {"model": request.model, "extras": dict(extras(request.extras))}
    result = channel.ask_model("rerank", pairs | details)
    if "ok" in result:
        return array("f", result["ok"]).tolist()
    raise _error(result["error"], request)


def _request(given: llm.ChatRequest) -> dict[str, Any]:
    return {
        "model": given.model,
        "messages": [asdict(message) for message in llm._conversation(given.messages)],
        "format": _format(reply_format(given.json)),
        "tools": [_tool(tool) for tool in given.tools],
        "max_tokens": max_tokens(given.max_tokens),
        "temperature": None if given.temperature is None else float(given.temperature),
        "extras": dict(extras(given.extras)),
    }


def _format(wanted: bool | str) -> str | dict[str, str]:
    if isinstance(wanted, str):
        return {"json_schema": wanted}
    return "json" if wanted else "text"


def _tool(given: llm.Tool) -> dict[str, str]:
    schema = json.dumps(dict(given.parameters))
    return {"name": given.name, "description": given.description, "parameters_schema": schema}


def _reply(given: dict[str, Any]) -> llm.ChatReply:
    return llm.ChatReply(
        given["text"] or "",
        tool_calls=tuple(llm.ToolCall(**call) for call in given["tool_calls"]),
        finish_reason=given["finish_reason"],
        extras=given["extras"],
    )


def _error(given: str | dict[str, str], request: llm._Request) -> llm.ModelError:
    if given == "not_granted":
        return llm._not_granted(request)
    return _ERRORS[given]() if isinstance(given, str) else llm.InvalidRequestError(given["invalid"])
