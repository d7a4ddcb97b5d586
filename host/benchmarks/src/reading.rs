//! What the run's reader gets to answer from.

use longarc_models::Recalled;
use longarc_timeline::{Passage, Prediction, Role};

use crate::{Benchmark, Scenario, SourceEvent};

/// The prediction's context, or else the events that it cites. `event` looks up the prediction's ids.
pub(crate) fn recalled<'a>(
    scenario: &Scenario,
    benchmark: Benchmark,
    prediction: &Prediction,
    event: impl Fn(&str) -> Option<&'a SourceEvent>,
) -> Recalled {
    let cited =
        |id: &String| Some(Passage { text: event(id)?.for_reader(), event_ids: vec![id.clone()] });
    let mut passages = match &prediction.context[..] {
        [] => prediction.cited_event_ids.iter().filter_map(cited).collect(),
        context => context.to_vec(),
    };
    let policy = scenario.events.first().filter(|_| benchmark.info().opens_with_policy);
    for Passage { text, event_ids } in passages.iter_mut().filter(|_| policy.is_some()) {
        let roles = Vec::from_iter(event_ids.iter().filter_map(|id| Some(event(id)?.role)));
        let sources =
            SOURCES.iter().filter(|(role, _)| roles.contains(role)).map(|source| source.1);
        if !roles.is_empty() && !text.trim().is_empty() {
            *text = format!("(from {}) {text}", Vec::from_iter(sources).join(" and "));
        }
    }
    Recalled { policy: policy.map(|event| event.text.clone()), passages }
}

const SOURCES: [(Role, &str); 4] = [
    (Role::User, "the owner"),
    (Role::Assistant, "the assistant"),
    (Role::Person, "another person"),
    (Role::External, "an outside source"),
];
