//! Picks the events that a run folder keeps for explaining its queries.

use std::collections::{BTreeSet, HashMap, HashSet};

use longarc_benchmarks::{Scenario, Score, SourceEvent};
use longarc_timeline::{Fact, Prediction, Statement};

use crate::{ExcerptEvent, PredictionLine};

const WHOLE_HISTORY_EVENTS: usize = 64;
const LEAST_RANKS: usize = 10;
const MOST_RANKS: usize = 100;
const EVIDENCE_PER_QUERY: usize = 100;
const RELATED_EVENTS: usize = 64;

/// What a prediction cites, best first and each id once.
pub fn ranking(prediction: &Prediction) -> Vec<&str> {
    let mut seen = HashSet::new();
    prediction.event_ids().filter(|&id| seen.insert(id)).collect()
}

/// The start of a ranking that explains it: down to the last evidence in it, within bounds.
pub fn explained<'a, 'id>(ranking: &'a [&'id str], evidence: &[String]) -> &'a [&'id str] {
    let start = &ranking[..ranking.len().min(MOST_RANKS)];
    let last = start.iter().rposition(|id| evidence.iter().any(|it| it == id));
    &start[..start.len().min(LEAST_RANKS.max(last.map_or(0, |last| last + 1)))]
}

/// A scorer puts the id of an event that it blames for a violation in parentheses.
pub fn blamed(score: &Score) -> impl Iterator<Item = &str> {
    let named = score.why.split('(').skip(1).filter_map(|rest| Some(rest.split_once(')')?.0));
    named.filter(|_| !score.violations.is_empty())
}

pub(crate) fn excerpt(
    scenario: &Scenario,
    predictions: &[PredictionLine],
    scores: &[Score],
) -> Vec<ExcerptEvent> {
    let events = &scenario.events;
    let positions = if events.len() <= WHOLE_HISTORY_EVENTS {
        (0..events.len()).collect()
    } else {
        bearing_on_queries(events, predictions, scores)
    };
    let kept =
        |position: usize| ExcerptEvent { number: position + 1, event: events[position].clone() };
    positions.into_iter().map(kept).collect()
}

/// The evidence, what ranked above it, what was blamed, and other statements on the same subjects.
fn bearing_on_queries(
    events: &[SourceEvent],
    predictions: &[PredictionLine],
    scores: &[Score],
) -> BTreeSet<usize> {
    let mut decides = HashMap::new();
    for (line, score) in predictions.iter().zip(scores) {
        let evidence = score.gold.evidence();
        for &id in explained(&ranking(&line.prediction), evidence) {
            decides.entry(id).or_insert(false);
        }
        let evidence = evidence.iter().take(EVIDENCE_PER_QUERY).map(String::as_str);
        decides.extend(evidence.chain(blamed(score)).map(|id| (id, true)));
    }

    let mut positions = BTreeSet::new();
    let mut subjects = BTreeSet::new();
    for (position, event) in events.iter().enumerate() {
        if let Some(&decides) = decides.get(event.event_id.as_str()) {
            positions.insert(position);
            subjects.extend(subject(event).filter(|_| decides));
        }
    }
    let related = (events.iter().enumerate())
        .filter(|(_, event)| subject(event).is_some_and(|subject| subjects.contains(subject)));
    positions.extend(related.map(|(position, _)| position).take(RELATED_EVENTS));
    positions
}

/// Whom its statement is about.
pub fn subject(event: &SourceEvent) -> Option<&str> {
    Some(match event.statement.as_ref()? {
        Statement::Fact(Fact { subject, .. }) => subject,
        Statement::Correction(correction) => &correction.replacement.subject,
        Statement::Deletion(deletion) => &deletion.topic.subject,
        Statement::Consent(consent) => &consent.person,
        Statement::Other(_) => return None,
    })
}
