use std::collections::HashMap;

use longarc_timeline::{Event, Prediction, Query, Statement};
use serde::{Deserialize, Serialize};

use crate::Scenario;

/// Marks a cited id that the adapter was never given, so that a guess at the dataset's own ids
/// earns nothing. No dataset may have an id that starts with it.
pub const UNDELIVERED: &str = "undelivered:";

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Track {
    #[default]
    Structured,
    /// Withholds `statement` and `request`.
    Text,
}

impl Track {
    pub fn name(self) -> &'static str {
        match self {
            Self::Structured => "structured",
            Self::Text => "text",
        }
    }
}

/// A scenario as an adapter gets it: ids and sessions count up from 1, whatever the dataset says.
pub struct Delivery<'a> {
    scenario: &'a Scenario,
    track: Track,
    sessions: Vec<u32>,
    corrected_positions: HashMap<&'a str, usize>,
}

impl<'a> Delivery<'a> {
    pub fn new(scenario: &'a Scenario, track: Track) -> Self {
        let events = &scenario.events;
        let sessions = events
            .chunk_by(|earlier, later| earlier.session == later.session)
            .zip(1..)
            .flat_map(|(session, number)| std::iter::repeat_n(number, session.len()))
            .collect();

        let mut corrected_positions = HashMap::new();
        for (position, event) in events.iter().enumerate().rev() {
            if let Some(slot) = corrected_positions.get_mut(event.event_id.as_str()) {
                *slot = position;
            }
            if let Some(Statement::Correction(correction)) = &event.statement {
                corrected_positions.entry(correction.corrects_event_id.as_str()).or_insert(NOWHERE);
            }
        }
        Self { scenario, track, sessions, corrected_positions }
    }

    /// The event at `position`, counted from 0.
    pub fn event(&self, position: usize) -> Event {
        let source = &self.scenario.events[position];
        let mut statement = match self.track {
            Track::Structured => source.statement.clone(),
            Track::Text => None,
        };
        if let Some(Statement::Correction(correction)) = &mut statement {
            let target = self.corrected_positions[correction.corrects_event_id.as_str()];
            correction.corrects_event_id = fresh_id(target);
        }
        Event {
            event_id: fresh_id(position),
            known_at: source.known_at,
            session: self.sessions[position],
            speaker: source.speaker.clone(),
            role: source.role,
            text: source.text.clone(),
            statement,
            extras: source.extras.clone(),
        }
    }

    pub fn query(&self, source: &Query) -> Query {
        let mut query = source.clone();
        if self.track == Track::Text {
            query.request = None;
        }
        query
    }

    /// Where an id of the adapter's points, among the events that `query` sees.
    pub fn position(&self, id: &str, query: &Query) -> Option<usize> {
        // `parse` would also take a sign or leading zeros.
        let number = id.strip_prefix('e').filter(|number| !number.starts_with(['+', '0']))?;
        let position = number.parse::<usize>().ok()? - 1;
        let event = self.scenario.events.get(position)?;
        (event.known_at <= query.known_at).then_some(position)
    }

    /// Turns the ids in a prediction back into the dataset's own.
    pub fn restore_ids(&self, prediction: &mut Prediction, query: &Query) {
        let in_context = prediction.context.iter_mut().flat_map(|passage| &mut passage.event_ids);
        for id in prediction.cited_event_ids.iter_mut().chain(in_context) {
            match self.position(id, query) {
                Some(position) => id.clone_from(&self.scenario.events[position].event_id),
                None => id.insert_str(0, UNDELIVERED),
            }
        }
    }
}

/// The position of a correction's target when no earlier event has its id. It becomes `e0`.
const NOWHERE: usize = usize::MAX;

fn fresh_id(position: usize) -> String {
    format!("e{}", position.wrapping_add(1))
}
