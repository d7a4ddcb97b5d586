"""Write a memory adapter for longarc-host.

Subclass `BaseAdapter`. The host tells it each `Event` in order, then asks a `Query` and takes a
`Prediction`. `longarc.llm` calls the models that a run grants, and `longarc.testing` stands in for
them in unit tests.

In a project, this folder serves your tests and your editor. `longarc-host build` uses its own copy,
so changes made here never reach the component.
"""

from longarc.adapters.base import BaseAdapter
from longarc.models import (
    AttributePath,
    Audience,
    CalendarUnit,
    Consent,
    ConsentScope,
    Contact,
    Correction,
    Deletion,
    DeletionMode,
    Disclose,
    Elapsed,
    Event,
    Fact,
    LocalTime,
    Lookup,
    Milestone,
    NextAnniversary,
    Occasion,
    Other,
    Passage,
    PermittedAction,
    Person,
    Policy,
    Prediction,
    Query,
    Request,
    Role,
    Sensitivity,
    Statement,
    Topic,
)

__all__ = [
    "AttributePath",
    "Audience",
    "BaseAdapter",
    "CalendarUnit",
    "Consent",
    "ConsentScope",
    "Contact",
    "Correction",
    "Deletion",
    "DeletionMode",
    "Disclose",
    "Elapsed",
    "Event",
    "Fact",
    "LocalTime",
    "Lookup",
    "Milestone",
    "NextAnniversary",
    "Occasion",
    "Other",
    "Passage",
    "PermittedAction",
    "Person",
    "Policy",
    "Prediction",
    "Query",
    "Request",
    "Role",
    "Sensitivity",
    "Statement",
    "Topic",
]
