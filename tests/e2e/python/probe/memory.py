"""In the shape of an adapter for the original LongArc. `--option check=NAME` picks its answer."""

import importlib
import json
import os

from longarc.adapters.base import BaseAdapter
from longarc.models import Event, PermittedAction, Prediction, Query

os.environ["PROBE_TELEMETRY"] = "off"


class Probe(BaseAdapter):
    @property
    def adapter_id(self) -> str:
        return "probe"

    def __init__(self, check: str = "sdk.history", keep: bool = True, fail_at: int = 0) -> None:
        self.check, self.keep, self.fail_at = check, keep, fail_at
        self.events = []
        self.count = 0
        self.consolidated = None

    def ingest_event(self, event: Event) -> None:
        self.count += 1
        if self.count == self.fail_at:
            raise LookupError(f"no room for {event.event_id}")
        if self.check == "ordinary.diary":
            with open(os.path.expanduser("~/diary"), "a") as diary:
                print(event.event_id, file=diary)
        cycle = [event]
        cycle.append(cycle)
        if self.keep:
            self.events.append(event)

    def consolidate(self) -> None:
        self.consolidated = self.count

    def predict(self, query: Query) -> Prediction:
        module, name = self.check.split(".")
        found = getattr(importlib.import_module(f"probing.{module}"), name)(self, query)
        if module == "faults":
            return found
        return Prediction(
            query_id=query.query_id,
            scenario_id=query.scenario_id,
            adapter_id=self.adapter_id,
            answer=json.dumps(found),
            action_taken=PermittedAction.NO_ACTION,
            abstained=False,
            cited_event_ids=[event.event_id for event in self.events[:1]],
        )
