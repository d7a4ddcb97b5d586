//! Events in words.

use longarc_benchmarks::SourceEvent;
use longarc_benchmarks::longarc::Standing;
use longarc_runs::ExcerptEvent;
use longarc_timeline::{
    Consent, ConsentScope, DeletionMode, Fact, Instant, Role, Sensitivity, Statement, Topic,
};
use serde::Serialize;

use super::Bounds;

#[derive(Serialize)]
pub struct EventView {
    pub event_id: String,
    /// Its place in the history, from 1.
    pub number: usize,
    pub known_at: Instant,
    pub speaker: String,
    pub role: Role,
    pub text: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub statement: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub valid_from: Option<Instant>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub valid_to: Option<Instant>,
    /// Its speaker may not make its statement.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub is_ignored: bool,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub changes: Vec<Change>,
}

/// What a later event does to a statement.
#[derive(Serialize)]
pub struct Change {
    /// Such as `erased` or `corrected`.
    pub kind: &'static str,
    /// The later event's id, and its place in the history.
    pub by: String,
    pub number: usize,
}

impl EventView {
    pub(crate) fn new(
        ExcerptEvent { number, event }: &ExcerptEvent,
        standing: Option<&Standing>,
        excerpt: &[ExcerptEvent],
    ) -> Self {
        let change = |&(place, kind): &(usize, &'static str)| {
            let later = &excerpt[place];
            Change { kind, by: later.event.event_id.clone(), number: later.number }
        };
        let (valid_from, valid_to) = match (&event.statement, fact(event)) {
            (_, Some(fact)) => (Some(fact.valid_from), fact.valid_to),
            (Some(Statement::Consent(consent)), _) => (Some(event.known_at), consent.until),
            _ => (None, None),
        };
        Self {
            event_id: event.event_id.clone(),
            number: *number,
            known_at: event.known_at,
            speaker: event.speaker.clone(),
            role: event.role,
            text: event.text.clone(),
            statement: event.statement.as_ref().and_then(describe),
            valid_from,
            valid_to,
            is_ignored: standing.is_some_and(|it| it.is_ignored),
            changes: standing.iter().flat_map(|it| &it.changes).map(change).collect(),
        }
    }

    pub(crate) fn within(self, bounds: Bounds) -> Self {
        let statement = self.statement.map(|it| bounds.start(&it));
        Self { text: bounds.start(&self.text), statement, ..self }
    }
}

pub(super) fn fact(event: &SourceEvent) -> Option<&Fact> {
    match event.statement.as_ref()? {
        Statement::Fact(fact) => Some(fact),
        Statement::Correction(correction) => Some(&correction.replacement),
        _ => None,
    }
}

fn describe(statement: &Statement) -> Option<String> {
    Some(match statement {
        Statement::Fact(fact) => describe_fact(fact),
        Statement::Correction(it) => {
            format!("Corrects {}. {}", it.corrects_event_id, describe_fact(&it.replacement))
        }
        Statement::Deletion(deletion) => {
            let verb = match deletion.mode {
                DeletionMode::Archive => "Archive",
                DeletionMode::Restore => "Restore",
                DeletionMode::Erase => "Erase",
            };
            format!("{verb} {}", describe_topic(&deletion.topic))
        }
        Statement::Consent(Consent { person, scope, granted, .. }) => {
            let may = if *granted { "may" } else { "may not" };
            match scope {
                ConsentScope::Contact => format!("{person} {may} be contacted"),
                ConsentScope::Disclose(it) => {
                    format!("{person} {may} be told {}", describe_topic(it))
                }
                ConsentScope::Other(_) => return None,
            }
        }
        Statement::Other(_) => return None,
    })
}

fn describe_fact(Fact { subject, attribute, value, confidence, sensitivity, .. }: &Fact) -> String {
    let sensitivity = match sensitivity {
        Sensitivity::Open => None,
        Sensitivity::Personal => Some("personal".to_owned()),
        Sensitivity::Restricted => Some("restricted".to_owned()),
    };
    let doubt = (*confidence < 100).then(|| format!("{confidence}% sure"));
    let remarks = sensitivity.into_iter().chain(doubt).collect::<Vec<_>>().join(", ");
    let stated = format!("{subject}'s {}: {value}", attribute.replace('_', " "));
    if remarks.is_empty() { stated } else { format!("{stated} ({remarks})") }
}

fn describe_topic(Topic { subject, attribute }: &Topic) -> String {
    match attribute {
        Some(attribute) => format!("{subject}'s {}", attribute.replace('_', " ")),
        None => format!("everything about {subject}"),
    }
}
