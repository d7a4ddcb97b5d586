use std::collections::{BTreeMap, HashMap};
use std::ops::Range;

use longarc_models::Recalled;
use longarc_timeline::{Event, Prediction, Query, Statement};
use serde::{Deserialize, Serialize};

use crate::{Benchmark, Question, Scenario, SourceQuery, reading};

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
    /// The track of a run that asked for this one. Data that has no tracks is text alone, and the
    /// flag must not make equal runs on it look different.
    pub fn on(self, benchmark: Benchmark) -> Self {
        if benchmark.info().has_tracks { self } else { Self::Text }
    }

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
    benchmark: Benchmark,
    track: Track,
    has_reader: bool,
    sessions: Vec<u32>,
    corrected_positions: HashMap<&'a str, usize>,
}

/// The queries that see the same events, and those events. It has no way to a later one.
pub struct Cutoff<'a> {
    delivery: &'a Delivery<'a>,
    /// The positions of the events that the cutoff before it did not see.
    new_events: Range<usize>,
    queries: Vec<DeliveredQuery<'a>>,
}

pub struct DeliveredQuery<'a> {
    /// Its place among the scenario's questions.
    pub index: usize,
    /// The dataset's, for the host's own messages.
    pub id: &'a str,
    pub query: Query,
}

impl Cutoff<'_> {
    pub fn visible_events(&self) -> usize {
        self.new_events.end
    }

    pub fn events(&self) -> impl Iterator<Item = Event> {
        (0..self.new_events.end).map(|position| self.delivery.event(position))
    }

    /// Those that follow the events of the cutoff before it.
    pub fn new_events(&self) -> impl Iterator<Item = Event> {
        self.new_events.clone().map(|position| self.delivery.event(position))
    }

    /// At least one, in the dataset's order.
    pub fn queries(&self) -> &[DeliveredQuery<'_>] {
        &self.queries
    }
}

impl<'a> Delivery<'a> {
    pub fn new(
        scenario: &'a Scenario,
        benchmark: Benchmark,
        track: Track,
        has_reader: bool,
    ) -> Self {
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
        Self { scenario, benchmark, track, has_reader, sessions, corrected_positions }
    }

    /// The dataset's, for recordings and messages.
    pub fn scenario_id(&self) -> &str {
        &self.scenario.id
    }

    pub fn event_count(&self) -> usize {
        self.scenario.events.len()
    }

    /// From early to late.
    pub fn cutoffs(&self) -> Vec<Cutoff<'_>> {
        let mut by_visible_events = BTreeMap::<usize, Vec<_>>::new();
        for (index, Question { id, query, .. }) in self.scenario.questions.iter().enumerate() {
            let visible = self.scenario.events_known_at(query.known_at).len();
            let delivered = DeliveredQuery { index, id, query: self.query(query) };
            by_visible_events.entry(visible).or_default().push(delivered);
        }
        let mut delivered = 0;
        let cutoff = |(visible, queries)| {
            let new_events = std::mem::replace(&mut delivered, visible)..visible;
            Cutoff { delivery: self, new_events, queries }
        };
        by_visible_events.into_iter().map(cutoff).collect()
    }

    pub(crate) fn event(&self, position: usize) -> Event {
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

    pub(crate) fn query(&self, source: &SourceQuery) -> Query {
        let SourceQuery { known_at, as_of, audience, policy, text, request, extras } =
            source.clone();
        let request = request.filter(|_| self.track == Track::Structured);
        let mut query = Query { known_at, as_of, audience, policy, text, request, extras };
        for &(name, value) in self.benchmark.info().query_extras {
            query.extras.push(name, value);
        }
        if self.has_reader {
            query.extras.push("reader", "true");
        }
        query
    }

    /// For the reader, from a prediction that has the ids which were delivered.
    pub fn recalled(&self, prediction: &Prediction, query: &Query) -> Recalled {
        let event = |id: &str| Some(&self.scenario.events[self.position(id, query)?]);
        reading::recalled(self.scenario, self.benchmark, prediction, event)
    }

    /// Where an id of the adapter's points, among the events that `query` sees.
    fn position(&self, id: &str, query: &Query) -> Option<usize> {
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
