"""Usage: run_natively.py PROJECT SCENARIO.json

Runs a project's adapter with no sandbox, and prints the events that it cites for each question.
"""

import json
import sys
from datetime import datetime
from pathlib import Path

sys.path.insert(0, sys.argv[1])

import adapter
from longarc import BaseAdapter, Event, Query, Role

scenario = json.loads(Path(sys.argv[2]).read_bytes())
(memory,) = (kind() for kind in BaseAdapter.__subclasses__() if kind.__module__ == adapter.__name__)
for event in scenario["events"]:
    known_at, role = datetime.fromisoformat(event["known_at"]), Role(event["role"])
    details = {"known_at": known_at, "speaker": event["speaker"], "role": role}
    memory.ingest_event(Event(event["event_id"], event["text"], **details))
queries = {one["id"]: Query(one["query"]["text"]) for one in scenario["questions"]}
print(json.dumps({key: memory.predict(query).cited_event_ids for key, query in queries.items()}))
