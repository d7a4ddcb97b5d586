"""A memory in which the latest write wins. Make it your own."""

from longarc import BaseAdapter, Event, Lookup, Prediction, Query


class LatestWriteWins(BaseAdapter):
    """Keeps one value for each subject and attribute. It knows nothing of time or privacy."""

    def __init__(self) -> None:
        # A parameter here, such as `top_k: int = 5`, is set with `--option top_k=8`.
        self.latest: dict[tuple[str, str], tuple[str, str]] = {}

    def ingest_event(self, event: Event) -> None:
        # Every event has `text`. On LongArc's structured track it also has a `statement`.
        if fact := event.fact:
            self.latest[fact.subject, fact.attribute] = (fact.value, event.event_id)

    def predict(self, query: Query) -> Prediction:
        # This runs on a throwaway copy, so whatever it changes is lost. What it prints is kept
        # with the query, and `longarc.llm.chat(...)` asks the model that a run grants.
        if not isinstance(query.request, Lookup):
            return Prediction(abstained=True)

        # A path is a chain: Ana, then her `manager`, then that manager's `city`.
        value = query.request.path.subject
        evidence = []
        for attribute in query.request.path.attributes:
            if (value, attribute) not in self.latest:
                return Prediction(abstained=True)
            value, event_id = self.latest[value, attribute]
            evidence.append(event_id)
        return Prediction(answer=value, cited_event_ids=evidence)
