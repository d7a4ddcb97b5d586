"""From the protocol's JSON to the SDK's types."""

from datetime import UTC, datetime
from typing import Any

import longarc


def event(given: dict[str, Any]) -> longarc.Event:
    return longarc.Event(
        given["event_id"],
        given["text"],
        known_at=_instant(given["known_at"]),
        session=given["session"],
        speaker=given["speaker"],
        role=longarc.Role(given["role"]),
        statement=given["statement"] and _statement(given["statement"]),
        extras=given["extras"],
    )


def query(given: dict[str, Any]) -> longarc.Query:
    audience = given["audience"]
    is_person = isinstance(audience, dict)
    return longarc.Query(
        given["text"],
        known_at=_instant(given["known_at"]),
        as_of=_instant(given["as_of"]),
        audience=longarc.Person(audience["person"]) if is_person else longarc.Audience(audience),
        policy=longarc.Policy(given["policy"]),
        request=given["request"] and _request(given["request"]),
        extras=given["extras"],
    )


def _instant(text: str) -> datetime:
    try:
        return datetime.fromisoformat(text).astimezone(UTC)
    except ValueError:
        # Its year is out of Python's range.
        is_late = text.startswith("+")
        return datetime.max.replace(tzinfo=UTC) if is_late else datetime.min.replace(tzinfo=UTC)


def _statement(given: dict[str, Any]) -> longarc.Statement:
    ((kind, value),) = given.items()
    match kind:
        case "fact":
            return _fact(value)
        case "correction":
            return longarc.Correction(value["corrects_event_id"], _fact(value["replacement"]))
        case "deletion":
            mode = longarc.DeletionMode(value["mode"])
            return longarc.Deletion(longarc.Topic(**value["topic"]), mode)
        case "consent":
            until = value["until"] and _instant(value["until"])
            return longarc.Consent(value["person"], _scope(value["scope"]), value["granted"], until)
    return longarc.Other(value)


def _fact(given: dict[str, Any]) -> longarc.Fact:
    return longarc.Fact(
        given["subject"],
        given["attribute"],
        given["value"],
        _instant(given["valid_from"]),
        given["valid_to"] and _instant(given["valid_to"]),
        given["confidence"],
        longarc.Sensitivity(given["sensitivity"]),
    )


def _scope(given: Any) -> longarc.ConsentScope:
    if given == "contact":
        return longarc.Contact()
    if "disclose" in given:
        return longarc.Disclose(longarc.Topic(**given["disclose"]))
    return longarc.Other(given["other"])


def _request(given: dict[str, Any]) -> longarc.Request:
    ((kind, value),) = given.items()
    match kind:
        case "lookup":
            when = value["when"] and longarc.Milestone(**value["when"])
            return longarc.Lookup(_path(value["path"]), when)
        case "elapsed":
            return longarc.Elapsed(_path(value["since"]), longarc.CalendarUnit(value["unit"]))
        case "next_anniversary":
            return longarc.NextAnniversary(_path(value))
        case "local_time":
            return longarc.LocalTime(_path(value))
        case "act":
            return longarc.Occasion(**value)
    return longarc.Other(value)


def _path(given: dict[str, Any]) -> longarc.AttributePath:
    return longarc.AttributePath(given["subject"], tuple(given["attributes"]))
