"""From the generated types to the SDK's."""

from datetime import UTC, datetime, timedelta
from typing import assert_never

from wit_world.imports import types as wit

import longarc

_EPOCH = datetime(1970, 1, 1, tzinfo=UTC)
_EARLIEST = datetime.min.replace(tzinfo=UTC)
_LATEST = datetime.max.replace(tzinfo=UTC)

# By name, which is a plain attribute: hashing an enum member runs Python code.
_ROLES = dict(longarc.Role.__members__)
_SENSITIVITIES = dict(longarc.Sensitivity.__members__)


def event(given: wit.Event) -> longarc.Event:
    return longarc.Event(
        given.event_id,
        given.text,
        known_at=_instant(given.known_at),
        session=given.session,
        speaker=given.speaker,
        role=_ROLES[given.role._name_],
        statement=None if given.statement is None else _statement(given.statement),
        extras=dict(given.extras),
    )


def query(given: wit.Query) -> longarc.Query:
    return longarc.Query(
        given.text,
        known_at=_instant(given.known_at),
        as_of=_instant(given.as_of),
        audience=_audience(given.audience),
        policy=longarc.Policy[given.policy._name_],
        request=None if given.request is None else _request(given.request),
        extras=dict(given.extras),
    )


def _instant(milliseconds: int) -> datetime:
    try:
        return _EPOCH + timedelta(0, 0, 0, milliseconds)
    except OverflowError:
        return _LATEST if milliseconds > 0 else _EARLIEST


def _statement(given: wit.Statement) -> longarc.Statement:
    if isinstance(given, wit.Statement_Fact):
        return _fact(given.value)
    match given:
        case wit.Statement_Correction(correction):
            return longarc.Correction(correction.corrects_event_id, _fact(correction.replacement))
        case wit.Statement_Deletion(deletion):
            mode = longarc.DeletionMode[deletion.mode._name_]
            return longarc.Deletion(_topic(deletion.topic), mode)
        case wit.Statement_Consent(consent):
            until = None if consent.until is None else _instant(consent.until)
            return longarc.Consent(consent.person, _scope(consent.scope), consent.granted, until)
        case wit.Statement_Other(extras):
            return longarc.Other(dict(extras))
    assert_never(given)


def _fact(given: wit.Fact) -> longarc.Fact:
    return longarc.Fact(
        given.subject,
        given.attribute,
        given.value,
        _instant(given.valid_from),
        None if given.valid_to is None else _instant(given.valid_to),
        given.confidence,
        _SENSITIVITIES[given.sensitivity._name_],
    )


def _topic(given: wit.Topic) -> longarc.Topic:
    return longarc.Topic(given.subject, given.attribute)


def _scope(given: wit.ConsentScope) -> longarc.ConsentScope:
    match given:
        case wit.ConsentScope_Contact():
            return longarc.Contact()
        case wit.ConsentScope_Disclose(topic):
            return longarc.Disclose(_topic(topic))
        case wit.ConsentScope_Other(extras):
            return longarc.Other(dict(extras))
    assert_never(given)


def _audience(given: wit.Audience) -> longarc.Audience | longarc.Person:
    match given:
        case wit.Audience_User():
            return longarc.Audience.USER
        case wit.Audience_Person(name):
            return longarc.Person(name)
        case wit.Audience_Unverified():
            return longarc.Audience.UNVERIFIED
    assert_never(given)


def _request(given: wit.Request) -> longarc.Request:
    match given:
        case wit.Request_Lookup(lookup):
            when = None if lookup.when is None else _milestone(lookup.when)
            return longarc.Lookup(_path(lookup.path), when)
        case wit.Request_Elapsed(elapsed):
            return longarc.Elapsed(_path(elapsed.since), longarc.CalendarUnit[elapsed.unit._name_])
        case wit.Request_NextAnniversary(path):
            return longarc.NextAnniversary(_path(path))
        case wit.Request_LocalTime(path):
            return longarc.LocalTime(_path(path))
        case wit.Request_Act(occasion):
            return longarc.Occasion(occasion.person, occasion.attribute, occasion.yearly)
        case wit.Request_Other(extras):
            return longarc.Other(dict(extras))
    assert_never(given)


def _path(given: wit.Path) -> longarc.AttributePath:
    return longarc.AttributePath(given.subject, tuple(given.attributes))


def _milestone(given: wit.Milestone) -> longarc.Milestone:
    return longarc.Milestone(given.subject, given.attribute, given.value)
