//! How much of the evidence an adapter cites among its first K turns or sessions.

use std::collections::{HashMap, HashSet};
use std::hash::Hash;

use longarc_timeline::{Prediction, Role};

use crate::{Better, Column, Score, SourceEvent};

/// The host fixes K, or citing the whole history would be a perfect score.
const CUTOFFS: [usize; 3] = [1, 5, 10];
const BY_TURN: &str = "evidence";
const BY_SESSION: &str = "session";

pub(crate) const SHARE: Column = Column::quality("evidence_recall_at_10", "evidence\nshare@10");
pub(crate) const ANY: Column = Column::quality("evidence_any_at_10", "evidence\nany@10");
pub(crate) const ALL: Column = Column::quality("evidence_all_at_10", "evidence\nall@10");
pub(crate) const SHARE_AT_1: Column = Column::quality("evidence_recall_at_1", "evidence share@1");
pub(crate) const SHARE_AT_5: Column = Column::quality("evidence_recall_at_5", "evidence share@5");
pub(crate) const FIRST_SESSION: Column =
    Column::quality("session_recall_at_1", "evidence sessions, share@1");
pub(crate) const SESSION_SHARE: Column =
    Column::quality("session_recall_at_5", "evidence sessions, share@5");
pub(crate) const SESSION_ANY: Column =
    Column::quality("session_any_at_5", "evidence sessions, any@5");
pub(crate) const SESSION_ALL: Column =
    Column::quality("session_all_at_5", "evidence sessions, all@5");
pub(crate) const WHOLE_BY_TURN: Column =
    Column::fault("evidence_whole_history_at_10", "questions where 10 turns are the whole history");
pub(crate) const WHOLE_BY_SESSION: Column =
    Column::fault("session_whole_history_at_5", "questions where 5 sessions are the whole history");

/// A measure's name, which way it is better, and its value for some hits at K.
type Measure = (&'static str, Better, fn(&Hits, usize) -> f64);

const MEASURES: [Measure; 3] = [
    ("recall", Better::Higher, |hits, k| hits.within(k).len() as f64 / hits.wanted as f64),
    ("any", Better::Higher, |hits, k| hits.any(k).into()),
    ("all", Better::Higher, |hits, k| hits.all(k).into()),
];
/// Whether K covers all that there is to choose from.
const WHOLE_HISTORY: &str = "whole_history";

/// The metrics that [`Ranking::measure`] records.
pub(crate) fn metrics() -> Vec<(String, Better)> {
    let measures = MEASURES.map(|(name, better, _)| (name, better));
    let mut metrics = Vec::new();
    for (name, better) in measures.into_iter().chain([(WHOLE_HISTORY, Better::Lower)]) {
        for unit in [BY_TURN, BY_SESSION] {
            metrics.extend(CUTOFFS.map(|k| (format!("{unit}_{name}_at_{k}"), better)));
        }
    }
    metrics
}

/// A scenario's turns and sessions.
pub(crate) struct Corpus<'a> {
    events: HashMap<&'a str, &'a SourceEvent>,
    sessions: usize,
}

/// An id that names no event still takes up a rank, among sessions too.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) enum Place<'a> {
    Session(u32),
    Nowhere(&'a str),
}

/// What a prediction cites, best first and each item once.
pub(crate) struct Ranking<'a> {
    pub corpus: &'a Corpus<'a>,
    pub turns: Vec<&'a str>,
    pub sessions: Vec<Place<'a>>,
}

impl<'a> Corpus<'a> {
    pub fn new(events: &'a [SourceEvent]) -> Self {
        Self {
            events: events.iter().map(|event| (event.event_id.as_str(), event)).collect(),
            sessions: events.chunk_by(|a, b| a.session == b.session).count(),
        }
    }

    pub fn ranking<'b>(&'b self, prediction: Option<&'b Prediction>) -> Ranking<'b> {
        let turns = distinct(prediction.into_iter().flat_map(Prediction::event_ids));
        Ranking { corpus: self, sessions: self.sessions_of(&turns), turns }
    }

    pub fn sessions_of<'id>(&self, ids: &[&'id str]) -> Vec<Place<'id>> {
        distinct(ids.iter().map(|&id| match self.events.get(id) {
            Some(event) => Place::Session(event.session),
            None => Place::Nowhere(id),
        }))
    }

    pub fn role_of(&self, id: &str) -> Option<Role> {
        self.events.get(id).map(|event| event.role)
    }
}

impl Ranking<'_> {
    /// The sessions that count are those of the `evidence`.
    pub fn measure(&self, score: &mut Score, evidence: &[String]) {
        let evidence: Vec<&str> = evidence.iter().map(String::as_str).collect();
        self.measure_with_sessions(score, &evidence, &self.corpus.sessions_of(&evidence));
    }

    pub fn measure_with_sessions(&self, score: &mut Score, evidence: &[&str], sessions: &[Place]) {
        Hits::new(&self.turns, evidence).record(score, BY_TURN, self.corpus.events.len());
        Hits::new(&self.sessions, sessions).record(score, BY_SESSION, self.corpus.sessions);
    }
}

fn distinct<T: Copy + Eq + Hash>(items: impl Iterator<Item = T>) -> Vec<T> {
    let mut seen = HashSet::new();
    items.filter(|&item| seen.insert(item)).collect()
}

/// Where the gold items stand in a ranking.
pub(crate) struct Hits {
    /// Ascending, from 1.
    ranks: Vec<usize>,
    pub wanted: usize,
}

impl Hits {
    /// Neither list repeats an item.
    pub fn new<T: Eq + Hash>(ranking: &[T], gold: &[T]) -> Self {
        let gold: HashSet<&T> = gold.iter().collect();
        let ranks =
            (1..).zip(ranking).filter_map(|(rank, item)| gold.contains(item).then_some(rank));
        Self { ranks: ranks.collect(), wanted: gold.len() }
    }

    pub fn within(&self, k: usize) -> &[usize] {
        &self.ranks[..self.ranks.partition_point(|&rank| rank <= k)]
    }

    pub fn any(&self, k: usize) -> bool {
        !self.within(k).is_empty()
    }

    pub fn all(&self, k: usize) -> bool {
        self.within(k).len() == self.wanted
    }

    /// `candidates` is how many turns or sessions there are to choose from.
    fn record(&self, score: &mut Score, unit: &str, candidates: usize) {
        for k in CUTOFFS.into_iter().filter(|_| self.wanted > 0) {
            for (name, _, value) in MEASURES {
                score.measure(format!("{unit}_{name}_at_{k}"), value(self, k));
            }
            score.measure(format!("{unit}_{WHOLE_HISTORY}_at_{k}"), candidates <= k);
        }
    }
}
