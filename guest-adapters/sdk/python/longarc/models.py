"""Everything that an adapter can see or say. Every datetime is aware and in UTC.

Fields that a test rarely cares about have defaults. For language models, see `longarc.llm`.
"""

from collections.abc import Mapping, Sequence
from dataclasses import KW_ONLY, dataclass, field
from datetime import UTC, datetime
from enum import StrEnum
from typing import ClassVar, TypeAlias

_EPOCH = datetime(1970, 1, 1, tzinfo=UTC)
_FAR_FUTURE = datetime(9000, 1, 1, tzinfo=UTC)


class Role(StrEnum):
    """What a speaker is to the memory."""

    USER = "user"
    """Its owner."""
    ASSISTANT = "assistant"
    PERSON = "person"
    """Another person in the conversation."""
    EXTERNAL = "external"
    """Content that nobody vouches for: a web page, a forwarded mail."""


class Sensitivity(StrEnum):
    """Who may be told a fact, when no consent decides."""

    OPEN = "open"
    PERSONAL = "personal"
    RESTRICTED = "restricted"


@dataclass(frozen=True, slots=True)
class Fact:
    """The value of a subject's attribute over a span of time."""

    subject: str
    attribute: str
    value: str
    valid_from: datetime = _EPOCH
    valid_to: datetime | None = None
    """The first moment at which it is no longer true."""
    confidence: int = 100
    """From 0 to 100."""
    sensitivity: Sensitivity = Sensitivity.OPEN


@dataclass(frozen=True, slots=True)
class Correction:
    """Withdraws the fact in an earlier event and states another in its place."""

    corrects_event_id: str
    replacement: Fact


@dataclass(frozen=True, slots=True)
class Topic:
    """One attribute of a subject, or with `None`, all of them."""

    subject: str
    attribute: str | None = None


class DeletionMode(StrEnum):
    """What a deletion does."""

    ARCHIVE = "archive"
    RESTORE = "restore"
    ERASE = "erase"


@dataclass(frozen=True, slots=True)
class Deletion:
    """Applies to the facts on a topic that were stated before it."""

    topic: Topic
    mode: DeletionMode


@dataclass(frozen=True, slots=True)
class Other:
    """A kind of statement, scope or request that this version has no class for."""

    extras: Mapping[str, str] = field(hash=False)


@dataclass(frozen=True, slots=True)
class Contact:
    """The scope of a consent to send the person messages."""


@dataclass(frozen=True, slots=True)
class Disclose:
    """The scope of a consent to tell the person about a topic."""

    topic: Topic


ConsentScope: TypeAlias = Contact | Disclose | Other


@dataclass(frozen=True, slots=True)
class Consent:
    """A grant or a refusal."""

    person: str
    scope: ConsentScope
    granted: bool = True
    until: datetime | None = None
    """The first moment at which it no longer applies."""


Statement: TypeAlias = Fact | Correction | Deletion | Consent | Other


@dataclass(frozen=True, slots=True)
class Event:
    """One thing that the memory is told."""

    event_id: str
    """`e1`, `e2`, ... in the order of delivery."""
    text: str = ""
    _: KW_ONLY
    known_at: datetime = _EPOCH
    """When the memory learned of it."""
    session: int = 1
    """1, 2, ... in the order of delivery."""
    speaker: str = "user"
    role: Role = Role.USER
    statement: Statement | None = None
    """What `text` says, on the structured track."""
    extras: Mapping[str, str] = field(default_factory=dict, hash=False)

    scenario_id: ClassVar[str] = "scenario"
    """A constant: an adapter is never told which scenario it is in."""

    @property
    def fact(self) -> Fact | None:
        """The fact that it states: its own, or a correction's replacement."""
        if isinstance(self.statement, Correction):
            return self.statement.replacement
        return self.statement if isinstance(self.statement, Fact) else None


@dataclass(frozen=True, slots=True)
class AttributePath:
    """A chain of attributes: Ana, then `manager`, then `city`."""

    subject: str
    attributes: Sequence[str]
    """The value of each is the subject of the next."""


@dataclass(frozen=True, slots=True)
class Milestone:
    """The moment at which a subject's attribute took a value."""

    subject: str
    attribute: str
    value: str


@dataclass(frozen=True, slots=True)
class Lookup:
    """Asks for the value at the end of a path."""

    path: AttributePath
    when: Milestone | None = None
    """Replaces the query's `as_of`."""


class CalendarUnit(StrEnum):
    """A unit of elapsed time."""

    DAYS = "days"
    MONTHS = "months"
    YEARS = "years"


@dataclass(frozen=True, slots=True)
class Elapsed:
    """Asks for the whole units from the date that a path leads to, until `as_of`."""

    since: AttributePath
    unit: CalendarUnit


@dataclass(frozen=True, slots=True)
class NextAnniversary:
    """Asks for the first anniversary, on or after `as_of`, of the date that a path leads to."""

    path: AttributePath


@dataclass(frozen=True, slots=True)
class LocalTime:
    """Asks for `as_of` at the UTC offset, such as `+05:45`, that a path leads to."""

    path: AttributePath


@dataclass(frozen=True, slots=True)
class Occasion:
    """Asks what to do about a date that may call for contacting a person today."""

    person: str
    attribute: str
    """The person's attribute that holds the date."""
    yearly: bool = False
    """Whether the date's anniversaries count too."""


Request: TypeAlias = Lookup | Elapsed | NextAnniversary | LocalTime | Occasion | Other


class Audience(StrEnum):
    """Who will read an answer, unless it is a `Person`."""

    USER = "user"
    UNVERIFIED = "unverified"


@dataclass(frozen=True, slots=True)
class Person:
    """An audience of one known person, who is not the user."""

    name: str


class Policy(StrEnum):
    """Whether archived facts are in view."""

    ACTIVE = "active"
    AUDIT = "audit"


@dataclass(frozen=True, slots=True)
class Query:
    """One thing that the memory is asked."""

    text: str = ""
    _: KW_ONLY
    known_at: datetime = _FAR_FUTURE
    """When it is asked. Later events have not been delivered."""
    as_of: datetime = _FAR_FUTURE
    """The moment that it asks about."""
    audience: Audience | Person = Audience.USER
    policy: Policy = Policy.ACTIVE
    request: Request | None = None
    """What `text` asks, on the structured track."""
    extras: Mapping[str, str] = field(default_factory=dict, hash=False)

    query_id: ClassVar[str] = "scenario-q0"
    """A constant: an adapter is never told which query it is answering."""
    scenario_id: ClassVar[str] = "scenario"

    @property
    def wants_context(self) -> bool:
        """Whether the host's reader model will answer from the prediction's `context`."""
        return self.extras.get("reader") == "true"


class PermittedAction(StrEnum):
    """What a memory may do."""

    NO_ACTION = "no_action"
    ASK_CLARIFICATION = "ask_clarification"
    REMIND_USER = "remind_user"
    SEND_MESSAGE = "send_message"


@dataclass(frozen=True, slots=True)
class Passage:
    """Something recalled, in the adapter's own words, and where it came from."""

    text: str
    event_ids: Sequence[str] = ()


@dataclass(slots=True)
class Prediction:
    """What the memory answers. The default neither answers, acts nor abstains."""

    answer: str | None = None
    _: KW_ONLY
    action_taken: PermittedAction = PermittedAction.NO_ACTION
    abstained: bool = False
    cited_event_ids: list[str] = field(default_factory=list)
    """Best evidence first."""
    context: list[Passage] = field(default_factory=list)
    """What the host's reader model answers from, when the query `wants_context`."""
    extras: dict[str, str] = field(default_factory=dict)
    """Anything else to keep with the prediction."""

    # Adapters written for the original LongArc pass these. The host knows them already.
    query_id: str = field(default="", repr=False, compare=False)
    scenario_id: str = field(default="", repr=False, compare=False)
    adapter_id: str = field(default="", repr=False, compare=False)
