//! Conversions between the timeline's types and those of the `types` interface.

use longarc_timeline as timeline;

use super::generated::longarc::adapter::types as wit;
use crate::guest::store_data::StoreData;

impl wit::Host for StoreData {}

/// Converts between two enums whose cases have the same names and no fields.
macro_rules! same_cases {
    ($from:ty => $to:ty: $($case:ident),+) => {
        impl From<$from> for $to {
            fn from(value: $from) -> Self {
                match value {
                    $(<$from>::$case => Self::$case),+
                }
            }
        }
    };
}

same_cases!(timeline::Role => wit::Role: User, Assistant, Person, External);
same_cases!(timeline::Sensitivity => wit::Sensitivity: Open, Personal, Restricted);
same_cases!(timeline::DeletionMode => wit::DeletionMode: Archive, Restore, Erase);
same_cases!(timeline::CalendarUnit => wit::CalendarUnit: Days, Months, Years);
same_cases!(timeline::Policy => wit::Policy: Active, Audit);
same_cases!(
    wit::PermittedAction => timeline::PermittedAction:
    NoAction, AskClarification, RemindUser, SendMessage
);

impl From<timeline::Event> for wit::Event {
    fn from(event: timeline::Event) -> Self {
        Self {
            event_id: event.event_id,
            known_at: event.known_at.millis(),
            session: event.session,
            speaker: event.speaker,
            role: event.role.into(),
            text: event.text,
            statement: event.statement.map(Into::into),
            extras: event.extras.0,
        }
    }
}

impl From<timeline::Statement> for wit::Statement {
    fn from(statement: timeline::Statement) -> Self {
        match statement {
            timeline::Statement::Fact(fact) => Self::Fact(fact.into()),
            timeline::Statement::Correction(correction) => Self::Correction(wit::Correction {
                corrects_event_id: correction.corrects_event_id,
                replacement: correction.replacement.into(),
            }),
            timeline::Statement::Deletion(deletion) => Self::Deletion(wit::Deletion {
                topic: deletion.topic.into(),
                mode: deletion.mode.into(),
            }),
            timeline::Statement::Consent(consent) => Self::Consent(wit::Consent {
                person: consent.person,
                scope: consent.scope.into(),
                granted: consent.granted,
                until: consent.until.map(timeline::Instant::millis),
            }),
            timeline::Statement::Other(extras) => Self::Other(extras.0),
        }
    }
}

impl From<timeline::Fact> for wit::Fact {
    fn from(fact: timeline::Fact) -> Self {
        Self {
            subject: fact.subject,
            attribute: fact.attribute,
            value: fact.value,
            valid_from: fact.valid_from.millis(),
            valid_to: fact.valid_to.map(timeline::Instant::millis),
            confidence: fact.confidence,
            sensitivity: fact.sensitivity.into(),
        }
    }
}

impl From<timeline::Topic> for wit::Topic {
    fn from(topic: timeline::Topic) -> Self {
        Self { subject: topic.subject, attribute: topic.attribute }
    }
}

impl From<timeline::ConsentScope> for wit::ConsentScope {
    fn from(scope: timeline::ConsentScope) -> Self {
        match scope {
            timeline::ConsentScope::Contact => Self::Contact,
            timeline::ConsentScope::Disclose(topic) => Self::Disclose(topic.into()),
            timeline::ConsentScope::Other(extras) => Self::Other(extras.0),
        }
    }
}

impl From<timeline::Query> for wit::Query {
    fn from(query: timeline::Query) -> Self {
        Self {
            known_at: query.known_at.millis(),
            as_of: query.as_of.millis(),
            audience: match query.audience {
                timeline::Audience::User => wit::Audience::User,
                timeline::Audience::Person(name) => wit::Audience::Person(name),
                timeline::Audience::Unverified => wit::Audience::Unverified,
            },
            policy: query.policy.into(),
            text: query.text,
            request: query.request.map(Into::into),
            extras: query.extras.0,
        }
    }
}

impl From<timeline::Request> for wit::Request {
    fn from(request: timeline::Request) -> Self {
        match request {
            timeline::Request::Lookup(lookup) => Self::Lookup(wit::Lookup {
                path: lookup.path.into(),
                when: lookup.when.map(|milestone| wit::Milestone {
                    subject: milestone.subject,
                    attribute: milestone.attribute,
                    value: milestone.value,
                }),
            }),
            timeline::Request::Elapsed(elapsed) => Self::Elapsed(wit::Elapsed {
                since: elapsed.since.into(),
                unit: elapsed.unit.into(),
            }),
            timeline::Request::NextAnniversary(path) => Self::NextAnniversary(path.into()),
            timeline::Request::LocalTime(path) => Self::LocalTime(path.into()),
            timeline::Request::Act(occasion) => Self::Act(wit::Occasion {
                person: occasion.person,
                attribute: occasion.attribute,
                yearly: occasion.yearly,
            }),
            timeline::Request::Other(extras) => Self::Other(extras.0),
        }
    }
}

impl From<timeline::Path> for wit::Path {
    fn from(path: timeline::Path) -> Self {
        Self { subject: path.subject, attributes: path.attributes }
    }
}

impl From<wit::Prediction> for timeline::Prediction {
    fn from(prediction: wit::Prediction) -> Self {
        let passage =
            |wit::Passage { text, event_ids }: wit::Passage| timeline::Passage { text, event_ids };
        Self {
            answer: prediction.answer,
            action_taken: prediction.action_taken.into(),
            abstained: prediction.abstained,
            cited_event_ids: prediction.cited_event_ids,
            context: prediction.context.into_iter().map(passage).collect(),
            extras: timeline::Extras(prediction.extras),
        }
    }
}
