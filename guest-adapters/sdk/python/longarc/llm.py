"""The models that the operator of a run grants. The host picks the endpoint and records each reply.

    answer = llm.chat(f"{notes}\\n\\n{query.text}", system="Answer in a few words.").text

In unit tests, `longarc.testing.scripted_model` puts functions in their place.
"""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import KW_ONLY, dataclass, field
from enum import StrEnum
from typing import Any, ClassVar


class ModelError(Exception):
    """A model gave no reply. Outages and rate limits never reach an adapter."""

    _default_message: ClassVar[str] = "the model gave no reply"

    def __str__(self) -> str:
        return super().__str__() or self._default_message


class NotGrantedError(ModelError):
    """The run has no such model."""

    _default_message = "this adapter needs a chat model; grant one with --model URL#NAME"


class RefusedError(ModelError):
    """The model or its filter declined."""

    _default_message = "the model refused the request"


class TooLongError(ModelError):
    """The request does not fit the model."""

    _default_message = "the request is too long for the model"


class BudgetSpentError(ModelError):
    """The current call to the adapter has used up its model budget."""

    _default_message = "the model budget for this call is spent"


class InvalidRequestError(ModelError):
    """The request is malformed."""


@dataclass(frozen=True, slots=True)
class Tool:
    """A function that a model may ask the adapter to call."""

    name: str
    description: str
    parameters: Mapping[str, Any]
    """The JSON Schema of its arguments."""


@dataclass(frozen=True, slots=True)
class ToolCall:
    """A model's wish to call a tool."""

    id: str
    name: str
    arguments: str
    """JSON, as the model wrote it."""

    def result(self, content: str) -> "Message":
        """The message that tells the model what the tool returned."""
        return Message("tool", content, tool_call_id=self.id)


@dataclass(frozen=True, slots=True)
class Message:
    """One turn of a conversation."""

    role: str
    """`system`, `user`, `assistant` or `tool`."""
    content: str
    _: KW_ONLY
    tool_calls: Sequence[ToolCall] = ()
    tool_call_id: str | None = None


@dataclass(frozen=True, slots=True)
class ChatReply:
    """What a chat model said."""

    text: str
    """Empty when the model only calls tools, or spends all its tokens on reasoning."""
    _: KW_ONLY
    tool_calls: Sequence[ToolCall] = ()
    finish_reason: str = "stop"
    """Usually `stop`, `length` or `tool_calls`."""
    extras: Mapping[str, str] = field(default_factory=dict)

    @property
    def message(self) -> Message:
        """The reply as a turn, with which to continue the conversation."""
        return Message("assistant", self.text, tool_calls=self.tool_calls)


@dataclass(frozen=True, slots=True)
class ChatRequest:
    """A conversation for `chat_all`. Its fields are the parameters of `chat`."""

    messages: Sequence[Message]
    _: KW_ONLY
    model: str | None = None
    json: bool | Mapping[str, Any] = False
    tools: Sequence[Tool] = ()
    max_tokens: int | None = None
    temperature: float | None = None
    extras: Mapping[str, str] = field(default_factory=dict)


class Purpose(StrEnum):
    """What a vector is for. Some models embed questions and documents differently."""

    DOCUMENT = "document"
    QUERY = "query"


@dataclass(frozen=True, slots=True)
class RerankRequest:
    """What a scripted reranker is given. Its fields are the parameters of `rerank`."""

    query: str
    documents: Sequence[str]
    _: KW_ONLY
    model: str | None = None
    extras: Mapping[str, str] = field(default_factory=dict)


@dataclass(frozen=True, slots=True)
class EmbedRequest:
    """What a scripted embedder is given. Its fields are the parameters of `embed`."""

    texts: Sequence[str]
    _: KW_ONLY
    purpose: Purpose = Purpose.DOCUMENT
    model: str | None = None
    extras: Mapping[str, str] = field(default_factory=dict)


def chat(
    prompt: str | Iterable[Message | Mapping[str, str]],
    *,
    system: str | None = None,
    model: str | None = None,
    json: bool | Mapping[str, Any] = False,
    tools: Sequence[Tool] = (),
    max_tokens: int | None = None,
    temperature: float | None = None,
    extras: Mapping[str, str] | None = None,
) -> ChatReply:
    """Asks a chat model, and raises `ModelError` if there is no reply.

    Asking again gets a reply of its own, so retries and votes work.

    Args:
        prompt: A user's message, or a conversation: `Message`s, or dicts of `role` and `content`.
        system: A system message to put first.
        model: One of the operator's aliases; `None` means the default.
        json: `True` asks for a JSON object, and a JSON Schema for one that follows it.
        tools: What the model may call.
        max_tokens: The longest reply.
        temperature: `None` leaves it to the host.
        extras: Further settings.
    """
    request = ChatRequest(
        _conversation(prompt, system),
        model=model,
        json=json,
        tools=tools,
        max_tokens=max_tokens,
        temperature=temperature,
        extras=extras or {},
    )
    [reply] = chat_all([request])
    if isinstance(reply, ModelError):
        raise reply
    return reply


def chat_all(requests: Iterable[ChatRequest | str]) -> list[ChatReply | ModelError]:
    """Sends requests side by side. Replies keep their order; errors are returned, not raised."""
    return _backend.chat(
        [ChatRequest(_conversation(one)) if isinstance(one, str) else one for one in requests]
    )


def embed(
    texts: Iterable[str],
    *,
    purpose: Purpose = Purpose.DOCUMENT,
    model: str | None = None,
    extras: Mapping[str, str] | None = None,
) -> list[list[float]]:
    """Returns a vector for each text, in order, or raises `ModelError`."""
    if isinstance(texts, str):
        raise TypeError("embed takes a list of texts; for one text, pass [text]")
    request = EmbedRequest(list(texts), purpose=Purpose(purpose), model=model, extras=extras or {})
    return _backend.embed(request)


def rerank(
    query: str,
    documents: Iterable[str],
    *,
    model: str | None = None,
    extras: Mapping[str, str] | None = None,
) -> list[float]:
    """Returns a score for each document, in order, or raises `ModelError`.

    A higher score is a better answer to the query, on a scale that depends on the model.
    """
    if isinstance(documents, str):
        raise TypeError("rerank takes a list of documents; for one, pass [document]")
    return _backend.rerank(RerankRequest(query, list(documents), model=model, extras=extras or {}))


def embed_query(text: str, *, model: str | None = None) -> list[float]:
    """Returns the vector with which to search for one text."""
    return embed([text], purpose=Purpose.QUERY, model=model)[0]


def _conversation(
    prompt: str | Iterable[Message | Mapping[str, str]], system: str | None = None
) -> list[Message]:
    turns = [Message("user", prompt)] if isinstance(prompt, str) else prompt
    opening = [] if system is None else [Message("system", system)]
    return opening + [
        turn
        if isinstance(turn, Message)
        else Message(turn["role"], turn["content"], tool_call_id=turn.get("tool_call_id"))
        for turn in turns
    ]


_Request = ChatRequest | EmbedRequest | RerankRequest
_NEEDS_EMBEDDER = "this adapter needs an embedding model; grant one with --embedder URL#NAME"
_NEEDS_RERANKER = "this adapter needs a reranker; grant one with --reranker"


def _no_chat_model(requests: Sequence[ChatRequest]) -> list[ChatReply | ModelError]:
    return [NotGrantedError() for _ in requests]


def _no_embedder(request: EmbedRequest) -> list[list[float]]:
    raise NotGrantedError(_NEEDS_EMBEDDER)


def _no_reranker(request: RerankRequest) -> list[float]:
    raise NotGrantedError(_NEEDS_RERANKER)


def _not_granted(request: _Request) -> NotGrantedError:
    if request.model is not None:
        return NotGrantedError(f"this run grants no model with the alias `{request.model}`")
    if isinstance(request, EmbedRequest):
        return NotGrantedError(_NEEDS_EMBEDDER)
    if isinstance(request, RerankRequest):
        return NotGrantedError(_NEEDS_RERANKER)
    return NotGrantedError()


@dataclass(frozen=True)
class _Backend:
    """Where requests go: to the host in a component, to a script in a test, or nowhere."""

    chat: Callable[[Sequence[ChatRequest]], list[ChatReply | ModelError]] = _no_chat_model
    embed: Callable[[EmbedRequest], list[list[float]]] = _no_embedder
    rerank: Callable[[RerankRequest], list[float]] = _no_reranker


_backend = _Backend()
