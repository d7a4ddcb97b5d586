//! Events in words, and which of them a reader of one query wants to see.

use longarc_runs::{ExcerptEvent, PredictionLine};
use longarc_suites::longarc::RELATIONSHIP;
use longarc_timeline::{
    Audience, Consent, ConsentScope, DeletionMode, Event, Fact, Instant, Query, Request, Role,
    Sensitivity, Statement, Topic,
};
use serde::Serialize;

/// A retriever may cite hundreds of events.
const CITATIONS_SHOWN: usize = 5;

#[derive(Serialize)]
pub struct Happening {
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
}

impl Happening {
    pub(crate) fn new(ExcerptEvent { number, event }: &ExcerptEvent) -> Self {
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
        }
    }
}

fn fact(event: &Event) -> Option<&Fact> {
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

/// The evidence and the first citations, the statements on the matters that the query asks about,
/// and the consents, relationships and deletions that govern them. This only chooses what is shown
/// first: it decides nothing.
pub(super) fn related(
    excerpt: &[ExcerptEvent],
    query: &Query,
    evidence: &[String],
    cited: &[&str],
    line: &PredictionLine,
) -> Vec<String> {
    let events = || excerpt.iter().map(|kept| &kept.event);
    let matters = matters(query, &events().filter_map(fact).collect::<Vec<_>>());
    let is_party = |name: &str| {
        matches!(&query.audience, Audience::Person(person) if person == name)
            || matches!(&query.request, Some(Request::Act(occasion)) if occasion.person == name)
    };
    let is_about = |fact: &Fact| {
        matters.contains(&(fact.subject.as_str(), fact.attribute.as_str()))
            || (fact.attribute == RELATIONSHIP && is_party(&fact.subject))
            || line.prediction.answer.as_ref() == Some(&fact.value)
    };
    let governs = |event: &Event| match &event.statement {
        Some(Statement::Consent(consent)) => is_party(&consent.person),
        Some(Statement::Deletion(deletion)) => {
            let subject = &deletion.topic.subject;
            is_party(subject) || matters.iter().any(|(asked, _)| asked == subject)
        }
        _ => fact(event).is_some_and(is_about),
    };
    let is_named = |id: &String| {
        evidence.contains(id) || cited.iter().take(CITATIONS_SHOWN).any(|cited| cited == id)
    };
    let related = events().filter(|event| is_named(&event.event_id) || governs(event));
    related.map(|event| event.event_id.clone()).collect()
}

/// Every subject and attribute that the request's path could lead through.
fn matters<'a>(query: &'a Query, facts: &[&'a Fact]) -> Vec<(&'a str, &'a str)> {
    let mut matters = Vec::new();
    let (subject, attributes) = match &query.request {
        Some(Request::Lookup(lookup)) => {
            matters.extend(lookup.when.iter().map(|it| (&*it.subject, &*it.attribute)));
            (&lookup.path.subject, &lookup.path.attributes[..])
        }
        Some(Request::Elapsed(elapsed)) => (&elapsed.since.subject, &elapsed.since.attributes[..]),
        Some(Request::NextAnniversary(path) | Request::LocalTime(path)) => {
            (&path.subject, &path.attributes[..])
        }
        Some(Request::Act(it)) => (&it.person, std::slice::from_ref(&it.attribute)),
        Some(Request::Other(_)) | None => return matters,
    };
    let mut subjects = vec![subject.as_str()];
    for attribute in attributes {
        matters.extend(subjects.iter().map(|&subject| (subject, attribute.as_str())));
        let next = facts.iter().filter(|it| it.attribute == *attribute);
        let next = next.filter(|fact| subjects.contains(&fact.subject.as_str()));
        subjects = next.map(|fact| fact.value.as_str()).collect();
    }
    matters
}
