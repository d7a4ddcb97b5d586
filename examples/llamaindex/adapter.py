"""LlamaIndex's vector memory, which embeds each message as it is."""

from llama_index.core.llms import ChatMessage
from llama_index.core.memory import VectorMemory
from llama_index.embeddings.openai import OpenAIEmbedding

from longarc import BaseAdapter, Event, Passage, Prediction, Query


class LlamaIndex(BaseAdapter):
    def __init__(self, top_k: int = 10) -> None:
        self.memory = VectorMemory.from_defaults(
            embed_model=OpenAIEmbedding(), retriever_kwargs={"similarity_top_k": top_k}
        )

    def ingest_event(self, event: Event) -> None:
        text = f"{event.known_at:%Y-%m-%d} {event.speaker}: {event.text}"
        self.memory.put(ChatMessage(text, additional_kwargs={"event_id": event.event_id}))

    def predict(self, query: Query) -> Prediction:
        messages = self.memory.get(query.text)
        event_ids = [message.additional_kwargs["event_id"] for message in messages]
        context = [
            Passage(message.content or "", [event_id])
            for message, event_id in zip(messages, event_ids, strict=True)
        ]
        return Prediction(context=context, cited_event_ids=event_ids)
