"""Helpers for unit tests, which need no WebAssembly. Without a script, no model is granted."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from datetime import UTC, datetime
from functools import partial

from longarc import llm
from longarc.llm import ChatReply, ChatRequest, EmbedRequest, ModelError, RerankRequest


def instant(text: str) -> datetime:
    """The moment written as `2024-02-29` or `2024-02-29T23:45`, in UTC unless it has an offset."""
    moment = datetime.fromisoformat(text)
    return moment.astimezone(UTC) if moment.tzinfo else moment.replace(tzinfo=UTC)


@contextmanager
def scripted_model(
    chat: Callable[[ChatRequest], ChatReply | str] | None = None,
    embed: Callable[[EmbedRequest], list[list[float]]] | None = None,
    rerank: Callable[[RerankRequest], list[float]] | None = None,
) -> Iterator[None]:
    """Answers `longarc.llm` with these functions, which may raise `ModelError`.

    with scripted_model(chat=lambda request: "Porto"):
        assert adapter.predict(Query("Where is Ana?")).answer == "Porto"
    """
    before = llm._backend
    llm._backend = replace(
        before,
        chat=partial(_reply_to_each, chat) if chat else before.chat,
        embed=embed or before.embed,
        rerank=rerank or before.rerank,
    )
    try:
        yield
    finally:
        llm._backend = before


def _reply_to_each(
    script: Callable[[ChatRequest], ChatReply | str], requests: Sequence[ChatRequest]
) -> list[ChatReply | ModelError]:
    replies: list[ChatReply | ModelError] = []
    for request in requests:
        try:
            reply = script(request)
        except ModelError as error:
            replies.append(error)
        else:
            replies.append(ChatReply(reply) if isinstance(reply, str) else reply)
    return replies
