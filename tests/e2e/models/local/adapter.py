"""Answers with what the run's models make of the history."""

import json

from longarc import BaseAdapter, Prediction, llm


class Probe(BaseAdapter):
    def __init__(self):
        self.texts = []

    def ingest_event(self, event):
        self.texts.append(json.loads(event.text))

    def predict(self, query):
        wanted = json.loads(query.text)
        values = llm.embed(self.texts) if wanted is None else llm.rerank(wanted, self.texts)
        return Prediction(extras={"values": json.dumps(values)})
