//! Between the generated types and the SDK's. These are functions, since `From` would put the
//! generated names into the public documentation.

use super::wit;
use crate::{
    Audience, CalendarUnit, Consent, ConsentScope, Correction, Deletion, DeletionMode, Event,
    Extras, Fact, Instant, Milestone, Occasion, Passage, Path, PermittedAction, Policy, Prediction,
    Query, Request, Role, Sensitivity, Statement, Topic,
};

pub fn event(event: wit::Event) -> Event {
    Event {
        event_id: event.event_id,
        known_at: instant(event.known_at),
        session: event.session,
        speaker: event.speaker,
        role: match event.role {
            wit::Role::User => Role::User,
            wit::Role::Assistant => Role::Assistant,
            wit::Role::Person => Role::Person,
            wit::Role::External => Role::External,
        },
        text: event.text,
        statement: event.statement.map(statement),
        extras: Extras(event.extras),
    }
}

pub fn query(query: wit::Query) -> Query {
    Query {
        known_at: instant(query.known_at),
        as_of: instant(query.as_of),
        audience: match query.audience {
            wit::Audience::User => Audience::User,
            wit::Audience::Person(name) => Audience::Person(name),
            wit::Audience::Unverified => Audience::Unverified,
        },
        policy: match query.policy {
            wit::Policy::Active => Policy::Active,
            wit::Policy::Audit => Policy::Audit,
        },
        text: query.text,
        request: query.request.map(request),
        extras: Extras(query.extras),
    }
}

pub fn prediction(prediction: Prediction) -> wit::Prediction {
    let passage = |Passage { text, event_ids }| wit::Passage { text, event_ids };
    wit::Prediction {
        answer: prediction.answer,
        action_taken: match prediction.action_taken {
            PermittedAction::NoAction => wit::PermittedAction::NoAction,
            PermittedAction::AskClarification => wit::PermittedAction::AskClarification,
            PermittedAction::RemindUser => wit::PermittedAction::RemindUser,
            PermittedAction::SendMessage => wit::PermittedAction::SendMessage,
        },
        abstained: prediction.abstained,
        cited_event_ids: prediction.cited_event_ids,
        context: prediction.context.into_iter().map(passage).collect(),
        extras: prediction.extras.0,
    }
}

fn instant(milliseconds: wit::Instant) -> Instant {
    let nearest = if milliseconds < 0 { Instant::MIN_UTC } else { Instant::MAX_UTC };
    Instant::from_timestamp_millis(milliseconds).unwrap_or(nearest)
}

fn statement(statement: wit::Statement) -> Statement {
    match statement {
        wit::Statement::Fact(stated) => fact(stated).into(),
        wit::Statement::Correction(correction) => {
            Correction::new(correction.corrects_event_id, fact(correction.replacement)).into()
        }
        wit::Statement::Deletion(deletion) => Statement::Deletion(Deletion {
            topic: topic(deletion.topic),
            mode: match deletion.mode {
                wit::DeletionMode::Archive => DeletionMode::Archive,
                wit::DeletionMode::Restore => DeletionMode::Restore,
                wit::DeletionMode::Erase => DeletionMode::Erase,
            },
        }),
        wit::Statement::Consent(consent) => Statement::Consent(Consent {
            person: consent.person,
            scope: match consent.scope {
                wit::ConsentScope::Contact => ConsentScope::Contact,
                wit::ConsentScope::Disclose(about) => ConsentScope::Disclose(topic(about)),
                wit::ConsentScope::Other(extras) => ConsentScope::Other(Extras(extras)),
            },
            granted: consent.granted,
            until: consent.until.map(instant),
        }),
        wit::Statement::Other(extras) => Statement::Other(Extras(extras)),
    }
}

fn fact(fact: wit::Fact) -> Fact {
    Fact {
        subject: fact.subject,
        attribute: fact.attribute,
        value: fact.value,
        valid_from: instant(fact.valid_from),
        valid_to: fact.valid_to.map(instant),
        confidence: fact.confidence,
        sensitivity: match fact.sensitivity {
            wit::Sensitivity::Open => Sensitivity::Open,
            wit::Sensitivity::Personal => Sensitivity::Personal,
            wit::Sensitivity::Restricted => Sensitivity::Restricted,
        },
    }
}

fn topic(wit::Topic { subject, attribute }: wit::Topic) -> Topic {
    Topic { subject, attribute }
}

fn request(request: wit::Request) -> Request {
    match request {
        wit::Request::Lookup(lookup) => Request::Lookup {
            path: path(lookup.path),
            when: lookup.when.map(|when| Milestone::new(when.subject, when.attribute, when.value)),
        },
        wit::Request::Elapsed(elapsed) => Request::Elapsed {
            since: path(elapsed.since),
            unit: match elapsed.unit {
                wit::CalendarUnit::Days => CalendarUnit::Days,
                wit::CalendarUnit::Months => CalendarUnit::Months,
                wit::CalendarUnit::Years => CalendarUnit::Years,
            },
        },
        wit::Request::NextAnniversary(date) => Request::NextAnniversary(path(date)),
        wit::Request::LocalTime(offset) => Request::LocalTime(path(offset)),
        wit::Request::Act(wit::Occasion { person, attribute, yearly }) => {
            Request::Act(Occasion { person, attribute, yearly })
        }
        wit::Request::Other(extras) => Request::Other(Extras(extras)),
    }
}

fn path(wit::Path { subject, attributes }: wit::Path) -> Path {
    Path { subject, attributes }
}
