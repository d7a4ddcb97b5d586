"""Run with `python -m unittest` or `pytest`. It needs no WebAssembly."""

import unittest

from adapter import LatestWriteWins
from longarc import AttributePath, Event, Fact, Lookup, Prediction, Query


class LatestWriteWinsTest(unittest.TestCase):
    def setUp(self) -> None:
        self.adapter = LatestWriteWins()
        self.adapter.ingest_event(Event("e1", statement=Fact("Ana", "manager", "Bo")))
        self.adapter.ingest_event(Event("e2", statement=Fact("Bo", "city", "Oslo")))
        self.adapter.ingest_event(Event("e3", statement=Fact("Bo", "city", "Lima")))

    def ask(self, subject: str, *attributes: str) -> Prediction:
        return self.adapter.predict(Query(request=Lookup(AttributePath(subject, attributes))))

    def test_it_follows_a_path_through_the_latest_writes(self) -> None:
        expected = Prediction(answer="Lima", cited_event_ids=["e1", "e3"])
        self.assertEqual(self.ask("Ana", "manager", "city"), expected)

    def test_it_abstains_when_it_was_never_told(self) -> None:
        self.assertEqual(self.ask("Ana", "pet"), Prediction(abstained=True))
