import copy
import dataclasses
import pickle
from datetime import UTC, datetime

from longarc import Correction, Deletion, DeletionMode, Event, Fact, Query, Topic
from longarc.testing import instant

FACT = Fact("Ana", "city", "Porto")


def test_an_event_states_its_own_fact_or_a_replacement():
    deletion = Deletion(Topic("Ana"), DeletionMode.ERASE)
    statements = [FACT, Correction("e1", FACT), deletion, None]
    assert [Event("e2", statement=one).fact for one in statements] == [FACT, FACT, None, None]


def test_an_event_can_be_kept_in_the_usual_ways():
    event = Event("e1", "Hello", statement=FACT, extras={"caption": "a cat"})
    assert {event, copy.deepcopy(event), pickle.loads(pickle.dumps(event))} == {event}
    assert dataclasses.asdict(event)["statement"]["sensitivity"] == "open"


def test_a_query_says_when_a_reader_will_answer():
    assert Query(extras={"reader": "true"}).wants_context
    assert not Query().wants_context


def test_an_instant_is_in_utc_unless_it_has_an_offset():
    expected = datetime(2024, 2, 29, tzinfo=UTC)
    assert instant("2024-02-29") == instant("2024-02-29T05:45+05:45") == expected
