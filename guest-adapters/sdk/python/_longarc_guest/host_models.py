"""Sends the requests of `longarc.llm` to the host."""

import json
from collections.abc import Sequence
from typing import assert_never

from componentize_py_types import Err
from wit_world.imports import model as wit
from wit_world.imports import rerank as wit_rerank

from _longarc_guest.values import extras, max_tokens, optional_text, reply_format, text, texts
from longarc import llm


def chat(requests: Sequence[llm.ChatRequest]) -> list[llm.ChatReply | llm.ModelError]:
    results = wit.chat([_request(request) for request in requests])
    return [
        _error(result.value, request) if isinstance(result, Err) else _reply(result.value)
        for request, result in zip(requests, results, strict=True)
    ]


def embed(request: llm.EmbedRequest) -> list[list[float]]:
    sent = wit.EmbedRequest(
        optional_text(request.model, "model"),
        texts(request.texts, "texts"),
        wit.Purpose[request.purpose.name],
        extras(request.extras),
    )
    try:
        return wit.embed(sent)
    except Err as refusal:
        raise _error(refusal.value, request) from None


def rerank(request: llm.RerankRequest) -> list[float]:
    sent = wit_rerank.RerankRequest(
        optional_text(request.model, "model"),
        text(request.query, "query"),
        texts(request.documents, "documents"),
        extras(request.extras),
    )
    try:
        return wit_rerank.score(sent)
    except Err as refusal:
        raise _error(refusal.value, request) from None


def _request(given: llm.ChatRequest) -> wit.ChatRequest:
    return wit.ChatRequest(
        optional_text(given.model, "model"),
        [_message(message) for message in llm._conversation(given.messages)],
        _format(reply_format(given.json)),
        [_tool(tool) for tool in given.tools],
        max_tokens(given.max_tokens),
        None if given.temperature is None else float(given.temperature),
        extras(given.extras),
    )


def _message(given: llm.Message) -> wit.Message:
    calls = [
        wit.ToolCall(
            text(call.id, "id"), text(call.name, "name"), text(call.arguments, "arguments")
        )
        for call in given.tool_calls
    ]
    answered = optional_text(given.tool_call_id, "tool_call_id")
    return wit.Message(text(given.role, "role"), text(given.content, "content"), calls, answered)


def _format(wanted: bool | str) -> wit.ReplyFormat:
    if isinstance(wanted, str):
        return wit.ReplyFormat_JsonSchema(wanted)
    return wit.ReplyFormat_Json() if wanted else wit.ReplyFormat_Text()


def _tool(given: llm.Tool) -> wit.Tool:
    schema = json.dumps(dict(given.parameters))
    return wit.Tool(text(given.name, "name"), text(given.description, "description"), schema)


def _reply(given: wit.ChatReply) -> llm.ChatReply:
    return llm.ChatReply(
        given.text or "",
        tool_calls=tuple(llm.ToolCall(c.id, c.name, c.arguments) for c in given.tool_calls),
        finish_reason=given.finish_reason,
        extras=dict(given.extras),
    )


def _error(given: wit.ModelError, request: llm._Request) -> llm.ModelError:
    match given:
        case wit.ModelError_NotGranted():
            return llm._not_granted(request)
        case wit.ModelError_Refused():
            return llm.RefusedError()
        case wit.ModelError_TooLong():
            return llm.TooLongError()
        case wit.ModelError_BudgetSpent():
            return llm.BudgetSpentError()
        case wit.ModelError_Invalid(reason):
            return llm.InvalidRequestError(reason)
    assert_never(given)
