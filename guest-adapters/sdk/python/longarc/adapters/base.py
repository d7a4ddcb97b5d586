from abc import ABC, abstractmethod

from longarc.models import Event, Prediction, Query


class BaseAdapter(ABC):
    """A memory. The host makes a new one for each scenario.

    The parameters of `__init__` are the adapter's options: with `top_k: int = 5`, the flag
    `--option top_k=8` passes the number 8.
    """

    adapter_id: str = "adapter"
    """For the adapter's own use. A run names an adapter after its file."""

    @abstractmethod
    def ingest_event(self, event: Event) -> None:
        """Called for each event, in the order in which they became known.

        An exception fails every query that sees this event.
        """

    def consolidate(self) -> None:  # noqa: B027 (most adapters do not need it)
        """Called between the last visible event and `predict`: the place to build an index.

        Queries that see the same events share one call. Later events do not see its effects.
        """

    @abstractmethod
    def predict(self, query: Query) -> Prediction:
        """Runs on a throwaway copy of the adapter, so whatever it changes is lost.

        An exception fails this query alone.
        """
