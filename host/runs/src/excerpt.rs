//! Picks the events that a run folder keeps for explaining its queries.

use std::collections::{BTreeSet, HashMap};

use longarc_benchmarks::{Scenario, SourceEvent};
use longarc_timeline::{Fact, Statement};

use crate::{ExcerptEvent, PredictionLine};

const WHOLE_HISTORY_EVENTS: usize = 64;
const CITED_PER_QUERY: usize = 5;
const EVIDENCE_PER_QUERY: usize = 20;
const RELATED_EVENTS: usize = 64;
const TEXT_BYTES: usize = 400;

pub(crate) fn excerpt(scenario: &Scenario, predictions: &[PredictionLine]) -> Vec<ExcerptEvent> {
    let events = &scenario.events;
    let positions = if events.len() <= WHOLE_HISTORY_EVENTS {
        (0..events.len()).collect()
    } else {
        bearing_on_queries(scenario, predictions)
    };
    let shortened = |position: usize| {
        let mut event = events[position].clone();
        if event.text.len() > TEXT_BYTES {
            event.text.truncate(event.text.floor_char_boundary(TEXT_BYTES));
            event.text.push('…');
        }
        ExcerptEvent { number: position + 1, event }
    };
    positions.into_iter().map(shortened).collect()
}

/// The evidence, the first citations, and other statements about the evidence's subjects.
fn bearing_on_queries(scenario: &Scenario, predictions: &[PredictionLine]) -> BTreeSet<usize> {
    let mut is_evidence = HashMap::new();
    for (question, line) in scenario.questions.iter().zip(predictions) {
        for id in line.prediction.event_ids().take(CITED_PER_QUERY) {
            is_evidence.entry(id).or_insert(false);
        }
        let evidence = question.gold.evidence().iter().take(EVIDENCE_PER_QUERY);
        is_evidence.extend(evidence.map(|id| (id.as_str(), true)));
    }

    let mut positions = BTreeSet::new();
    let mut subjects = BTreeSet::new();
    for (position, event) in scenario.events.iter().enumerate() {
        if let Some(&is_evidence) = is_evidence.get(event.event_id.as_str()) {
            positions.insert(position);
            subjects.extend(subject(event).filter(|_| is_evidence));
        }
    }
    let related = (scenario.events.iter().enumerate())
        .filter(|(_, event)| subject(event).is_some_and(|subject| subjects.contains(subject)));
    positions.extend(related.map(|(position, _)| position).take(RELATED_EVENTS));
    positions
}

fn subject(event: &SourceEvent) -> Option<&str> {
    Some(match event.statement.as_ref()? {
        Statement::Fact(Fact { subject, .. }) => subject,
        Statement::Correction(correction) => &correction.replacement.subject,
        Statement::Deletion(deletion) => &deletion.topic.subject,
        Statement::Consent(consent) => &consent.person,
        Statement::Other(_) => return None,
    })
}
