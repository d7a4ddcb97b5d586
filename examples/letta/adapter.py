"""Letta's archival memory, through its server. No agent takes part."""

import os
import time

import httpx
from letta_client import Letta
from openai import OpenAI

import server
from longarc import BaseAdapter, Event, Passage, Prediction, Query

# Any name that the run does not know means its default embedder.
EMBEDDER = "text-embedding-3-small"


class ArchivalMemory(BaseAdapter):
    def __init__(self, top_k: int = 20) -> None:
        self.top_k = top_k
        width = len(OpenAI().embeddings.create(model=EMBEDDER, input="width").data[0].embedding)
        self.letta = connect()
        self.archive = self.letta.archives.create(
            name=os.environ["LONGARC_NAMESPACE"],
            embedding_config={
                "embedding_endpoint_type": "openai",
                "embedding_endpoint": os.environ["OPENAI_BASE_URL"],
                "embedding_model": EMBEDDER,
                "embedding_dim": width,
            },
        ).id

    def ingest_event(self, event: Event) -> None:
        self.letta.archives.passages.create(
            self.archive,
            text=f"{event.speaker}: {event.text}",
            metadata={"event_id": event.event_id},
            created_at=event.known_at.isoformat(),
        )

    def predict(self, query: Query) -> Prediction:
        found = self.letta.passages.search(
            archive_id=self.archive, query=query.text, limit=self.top_k
        )
        context = [
            Passage(f"{one.created_at:%Y-%m-%d}: {one.text}", [one.metadata["event_id"]])
            for one in (result.passage for result in found)
        ]
        return Prediction(context=context, cited_event_ids=[one.event_ids[0] for one in context])


def connect() -> Letta:
    process = server.start()
    while not server.SOCKET.exists():
        if process.poll() is not None:
            raise RuntimeError("Letta's server did not start")
        time.sleep(0.1)
    over_socket = httpx.Client(transport=httpx.HTTPTransport(uds=str(server.SOCKET)))
    return Letta(base_url="http://localhost", http_client=over_socket)
