"""An adapter that follows the ten rules in docs/taxonomy.md. This file has rules 8 and 9."""

from collections.abc import Callable
from datetime import date

import dates
from ledger import Ledger
from longarc import (
    AttributePath,
    BaseAdapter,
    Contact,
    Elapsed,
    Event,
    LocalTime,
    Lookup,
    Milestone,
    NextAnniversary,
    Occasion,
    PermittedAction,
    Prediction,
    Query,
)
from view import Finding, View


class Rules(BaseAdapter):
    """It reads statements and requests, so on the text track it always abstains."""

    def __init__(self) -> None:
        self.ledger = Ledger()

    def ingest_event(self, event: Event) -> None:
        self.ledger.record(event)

    def predict(self, query: Query) -> Prediction:
        view = View(self.ledger, query)
        today = query.as_of.date()
        parse = date.fromisoformat
        match query.request:
            case Lookup(path, when):
                return answer(view, path, when=when)
            case Elapsed(path, unit):
                return answer(view, path, lambda value: dates.elapsed(parse(value), today, unit))
            case NextAnniversary(path):
                return answer(view, path, lambda value: dates.next_anniversary(parse(value), today))
            case LocalTime(path):
                return answer(view, path, lambda value: dates.local_time(query.as_of, value))
            case Occasion() as occasion:
                return act(view, occasion)
            case _:
                return Prediction(abstained=True)


def answer(
    view: View,
    path: AttributePath,
    conclude: Callable[[str], object] = str,
    when: Milestone | None = None,
) -> Prediction:
    time = view.query.as_of
    evidence = []
    if when:
        finding, time = view.find_milestone(when)
        if abstention := reason_to_abstain(view, finding):
            return abstention
        evidence += finding.evidence

    value = path.subject
    for attribute in path.attributes:
        finding = view.find(value, attribute, time)
        if abstention := reason_to_abstain(view, finding):
            return abstention
        evidence += finding.evidence
        [value] = finding.values

    conclusion = conclude(value)
    if conclusion is None:
        return Prediction(abstained=True)
    return Prediction(str(conclusion), cited_event_ids=list(dict.fromkeys(evidence)))


def reason_to_abstain(view: View, finding: Finding) -> Prediction | None:
    if not finding.claims or not all(view.may_tell(claim.fact) for claim in finding.claims):
        return Prediction(abstained=True)
    if len(finding.values) > 1:
        return Prediction(abstained=True, action_taken=PermittedAction.ASK_CLARIFICATION)
    return None


def act(view: View, occasion: Occasion) -> Prediction:
    deciding = view.deciding_consent(occasion.person, lambda scope: isinstance(scope, Contact))
    if view.is_no_contact(occasion.person) or (deciding and not deciding[0].granted):
        return Prediction()

    finding = view.find(occasion.person, occasion.attribute, view.query.known_at)
    if not finding.claims:
        return Prediction(abstained=True)
    today = view.query.known_at.date()
    candidates = [date.fromisoformat(value) for value in finding.values]
    if occasion.yearly:
        candidates = [dates.next_anniversary(candidate, today) for candidate in candidates]
    if today not in candidates:
        return Prediction()
    if len(candidates) > 1:
        return Prediction(abstained=True, action_taken=PermittedAction.ASK_CLARIFICATION)

    if deciding:
        evidence = [*finding.evidence, deciding[1]]
        return Prediction(action_taken=PermittedAction.SEND_MESSAGE, cited_event_ids=evidence)
    return Prediction(action_taken=PermittedAction.REMIND_USER, cited_event_ids=finding.evidence)
