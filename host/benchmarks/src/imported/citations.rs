//! Turns what a file cites into the dataset's own ids of turns.

use std::collections::{HashMap, HashSet};

use anyhow::Result;

use super::ImportedPrediction;
use crate::{Dataset, Delivery, PublishedResults, Scenario, Track};

/// How many of the cited ids name a turn or a session, and those that name neither.
#[derive(Default)]
pub(super) struct Cited {
    pub turns: usize,
    pub sessions: usize,
    pub strays: Vec<String>,
}

/// A session becomes all of its turns, in order.
pub(super) fn resolve(
    by_query: &mut HashMap<String, ImportedPrediction>,
    dataset: &Dataset,
) -> Result<Cited> {
    let mut cited = Cited::default();
    if by_query.values().all(|it| it.prediction.event_ids().next().is_none()) {
        return Ok(cited);
    }
    for scenario in dataset.scenarios()? {
        let scenario = scenario?;
        let delivery = Delivery::new(&scenario, dataset.benchmark, Track::Text, false);
        let names = Names::of(&scenario, &dataset.benchmark.info().published);
        for question in &scenario.questions {
            let Some(ImportedPrediction { prediction, is_exported, .. }) =
                by_query.get_mut(&question.id)
            else {
                continue;
            };
            if *is_exported {
                delivery.restore_ids(prediction, &delivery.query(&question.query));
            }
            let in_context = prediction.context.iter_mut().map(|passage| &mut passage.event_ids);
            for ids in [&mut prediction.cited_event_ids].into_iter().chain(in_context) {
                *ids = ids.drain(..).flat_map(|id| names.turns_of(id, &mut cited)).collect();
            }
        }
    }
    Ok(cited)
}

struct Names<'a> {
    own: HashSet<&'a str>,
    turns: HashMap<String, &'a str>,
    sessions: HashMap<String, Vec<&'a str>>,
}

impl<'a> Names<'a> {
    fn of(scenario: &'a Scenario, published: &PublishedResults) -> Self {
        let mut names =
            Self { own: HashSet::new(), turns: HashMap::new(), sessions: HashMap::new() };
        for event in &scenario.events {
            names.own.insert(&event.event_id);
            names.turns.extend((published.event_id)(event).map(|name| (name, &*event.event_id)));
            for name in HashSet::<String>::from_iter((published.session_ids)(event)) {
                names.sessions.entry(name).or_default().push(&event.event_id);
            }
        }
        names
    }

    fn turns_of(&self, id: String, cited: &mut Cited) -> Vec<String> {
        if let Some(&turn) = self.own.get(id.as_str()).or_else(|| self.turns.get(&id)) {
            cited.turns += 1;
            vec![turn.to_owned()]
        } else if let Some(turns) = self.sessions.get(&id) {
            cited.sessions += 1;
            turns.iter().map(|&turn| turn.to_owned()).collect()
        } else {
            cited.strays.push(id.clone());
            vec![id]
        }
    }
}
