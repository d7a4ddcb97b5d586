"""BM25 in plain Python, as a typical user's adapter."""

import math
import re
from collections import Counter, defaultdict

from longarc import BaseAdapter, Event, Prediction, Query

K1, B = 1.2, 0.75


def words(text: str) -> list[str]:
    return re.findall(r"[a-z0-9]+", text.lower())


class Bm25(BaseAdapter):
    def __init__(self) -> None:
        self.postings: defaultdict[str, list[tuple[str, int]]] = defaultdict(list)
        self.lengths: dict[str, int] = {}

    def ingest_event(self, event: Event) -> None:
        counts = Counter(words(f"{event.speaker}: {event.text}"))
        self.lengths[event.event_id] = counts.total()
        for word, count in counts.items():
            self.postings[word].append((event.event_id, count))

    def predict(self, query: Query) -> Prediction:
        mean_length = sum(self.lengths.values()) / len(self.lengths)
        scores: defaultdict[str, float] = defaultdict(float)
        for word in words(query.text):
            found = self.postings[word]
            weight = math.log(1 + (len(self.lengths) - len(found) + 0.5) / (len(found) + 0.5))
            for event_id, count in found:
                damping = K1 * (1 - B + B * self.lengths[event_id] / mean_length)
                scores[event_id] += weight * count * (K1 + 1) / (count + damping)
        best = sorted(scores, key=scores.__getitem__, reverse=True)[:10]
        return Prediction(cited_event_ids=best, abstained=not best)
