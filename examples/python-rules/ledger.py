"""What the memory has been told: rules 2 to 4."""

from collections import defaultdict
from dataclasses import dataclass

from longarc import Consent, Correction, Deletion, DeletionMode, Event, Fact, Role


@dataclass(slots=True)
class Claim:
    """An accepted fact."""

    fact: Fact
    event_id: str
    speaker: str
    withdrawn: bool = False
    archived: bool = False
    erased: bool = False


@dataclass(slots=True)
class Chain:
    """A fact and its replacements."""

    current: Claim


def _has_authority(event: Event) -> bool:
    if event.role is Role.PERSON:
        return event.fact is not None and event.fact.attribute != "relationship"
    return event.role is Role.USER


class Ledger:
    """Each list is in the order of delivery."""

    def __init__(self) -> None:
        self.user: str | None = None
        self.consents: dict[str, list[tuple[Consent, str]]] = defaultdict(list)
        self._claims: dict[str, dict[str, list[Claim]]] = defaultdict(dict)
        self._chains: dict[str, Chain] = {}

    def claims(self, subject: str, attribute: str) -> list[Claim]:
        return [claim for claim in self._claims[subject].get(attribute, []) if not claim.withdrawn]

    def record(self, event: Event) -> None:
        if not _has_authority(event):
            return
        if event.role is Role.USER:
            self.user = event.speaker

        match event.statement:
            case Fact() as fact:
                self._chains[event.event_id] = Chain(self._accept(fact, event))
            case Correction() as correction:
                self._correct(correction, event)
            case Deletion() as deletion:
                self._delete(deletion)
            case Consent() as consent:
                self.consents[consent.person].append((consent, event.event_id))

    def _accept(self, fact: Fact, event: Event) -> Claim:
        claim = Claim(fact, event.event_id, event.speaker)
        self._claims[fact.subject].setdefault(fact.attribute, []).append(claim)
        return claim

    def _correct(self, correction: Correction, event: Event) -> None:
        chain = self._chains.get(correction.corrects_event_id)
        if chain and (event.role is Role.USER or chain.current.speaker == event.speaker):
            chain.current.withdrawn = True
            chain.current = self._accept(correction.replacement, event)
            self._chains[event.event_id] = chain

    def _delete(self, deletion: Deletion) -> None:
        for attribute, claims in self._claims[deletion.topic.subject].items():
            if deletion.topic.attribute not in (None, attribute):
                continue
            for claim in claims:
                if deletion.mode is DeletionMode.ERASE:
                    claim.erased = True
                else:
                    claim.archived = deletion.mode is DeletionMode.ARCHIVE
