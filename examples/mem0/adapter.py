"""mem0's base install, which searches by embeddings alone."""

import os

# mem0 reads these as it is imported.
os.environ["MEM0_TELEMETRY"] = "False"
os.environ["MEM0_DIR"] = os.environ["LONGARC_SCRATCH"]

from mem0 import Memory
from openai import OpenAI

from longarc import BaseAdapter, Event, Passage, Prediction, Query, Role

# One memory holds a whole conversation, so that a question about either speaker finds it.
USER = "conversation"


class Mem0(BaseAdapter):
    def __init__(self, extract: bool = True, top_k: int = 20, threshold: float = 0.1) -> None:
        self.extract, self.top_k, self.threshold = extract, top_k, threshold
        store = {"path": ":memory:", "embedding_model_dims": embedding_width()}
        self.memory = Memory.from_config(
            {"vector_store": {"provider": "qdrant", "config": store}, "history_db_path": ":memory:"}
        )

    def ingest_event(self, event: Event) -> None:
        role = "assistant" if event.role == Role.ASSISTANT else "user"
        self.memory.add(
            [{"role": role, "content": f"{event.speaker}: {event.text}"}],
            user_id=USER,
            metadata={"event_id": event.event_id, "created_at": event.known_at.isoformat()},
            infer=self.extract,
        )

    def predict(self, query: Query) -> Prediction:
        memories = self.memory.search(
            query.text, filters={"user_id": USER}, top_k=self.top_k, threshold=self.threshold
        )["results"]
        context = [
            Passage(f"{one['created_at'][:10]}: {one['memory']}", [one["metadata"]["event_id"]])
            for one in memories
        ]
        event_ids = dict.fromkeys(one["metadata"]["event_id"] for one in memories)
        return Prediction(context=context, cited_event_ids=list(event_ids))


def embedding_width() -> int:
    """The store must know it beforehand, and the run chooses the embedder."""
    reply = OpenAI().embeddings.create(model="text-embedding-3-small", input="width")
    return len(reply.data[0].embedding)
