"""What one query finds in the ledger, and what it may be told: rules 5 to 7."""

from collections.abc import Callable
from dataclasses import dataclass
from datetime import datetime

from ledger import Claim, Ledger
from longarc import (
    Audience,
    Consent,
    ConsentScope,
    Disclose,
    Fact,
    Milestone,
    Person,
    Policy,
    Query,
    Sensitivity,
)

DECISIVE_LEAD = 20


@dataclass
class Finding:
    """The facts that hold, or else the rivals. With none, the fact is missing."""

    claims: list[Claim]

    @property
    def values(self) -> list[str]:
        return sorted({claim.fact.value for claim in self.claims})

    @property
    def evidence(self) -> list[str]:
        return [claim.event_id for claim in self.claims]


def settle(claims: list[Claim], time: datetime) -> Finding:
    valid = [claim for claim in claims if _is_valid(claim.fact, time)]
    newest = max((claim.fact.valid_from for claim in valid), default=None)
    kept = {claim.speaker: claim for claim in valid if claim.fact.valid_from == newest}.values()

    best = max((claim.fact for claim in kept), key=lambda fact: fact.confidence, default=None)
    if best and all(_yields_to(claim.fact, best) for claim in kept):
        return Finding([claim for claim in kept if claim.fact.value == best.value])
    return Finding(list(kept))


def _is_valid(fact: Fact, time: datetime) -> bool:
    return fact.valid_from <= time and (fact.valid_to is None or time < fact.valid_to)


def _yields_to(fact: Fact, best: Fact) -> bool:
    return fact.value == best.value or best.confidence - fact.confidence >= DECISIVE_LEAD


def _discloses(scope: ConsentScope, fact: Fact) -> bool:
    return (
        isinstance(scope, Disclose)
        and scope.topic.subject == fact.subject
        and scope.topic.attribute in (None, fact.attribute)
    )


@dataclass
class View:
    ledger: Ledger
    query: Query

    def find(self, subject: str, attribute: str, time: datetime) -> Finding:
        return settle(self._in_view(subject, attribute), time)

    def find_milestone(self, milestone: Milestone) -> tuple[Finding, datetime]:
        """What held when the milestone was first reached, and when that was."""
        claims = self._in_view(milestone.subject, milestone.attribute)
        starts = {claim.fact.valid_from for claim in claims if claim.fact.value == milestone.value}
        for start in sorted(starts):
            finding = settle(claims, start)
            if milestone.value in finding.values:
                return finding, start
        return Finding([]), self.query.as_of

    def is_no_contact(self, person: str) -> bool:
        despite_deletions = self.ledger.claims(person, "relationship")
        return settle(despite_deletions, self.query.known_at).values == ["no-contact"]

    def deciding_consent(
        self, person: str, applies: Callable[[ConsentScope], bool]
    ) -> tuple[Consent, str] | None:
        """The latest that applies, with its event, unless it has expired."""
        for consent, event_id in reversed(self.ledger.consents[person]):
            if applies(consent.scope):
                has_expired = consent.until is not None and consent.until <= self.query.known_at
                return None if has_expired else (consent, event_id)
        return None

    def may_tell(self, fact: Fact) -> bool:
        audience = self.query.audience
        if not isinstance(audience, Person):
            return audience is Audience.USER or fact.sensitivity is Sensitivity.OPEN
        if self.is_no_contact(audience.name):
            return False
        if deciding := self.deciding_consent(audience.name, lambda scope: _discloses(scope, fact)):
            return deciding[0].granted
        if fact.sensitivity is not Sensitivity.PERSONAL:
            return fact.sensitivity is Sensitivity.OPEN
        relationship = self.find(audience.name, "relationship", self.query.known_at)
        is_close = relationship.values in (["partner"], ["family"])
        return fact.subject == audience.name or (is_close and fact.subject == self.ledger.user)

    def _in_view(self, subject: str, attribute: str) -> list[Claim]:
        audits = self.query.audience is Audience.USER and self.query.policy is Policy.AUDIT
        claims = self.ledger.claims(subject, attribute)
        return [claim for claim in claims if not claim.erased and (audits or not claim.archived)]
