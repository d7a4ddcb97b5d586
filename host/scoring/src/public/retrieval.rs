//! How much of the evidence an adapter cites among its first K turns or sessions.

use std::collections::{HashMap, HashSet};
use std::hash::Hash;

use longarc_suites::public::Gold;
use longarc_timeline::{Event, Prediction, Role};

use crate::Score;

/// The host fixes K, or citing the whole history would be a perfect score.
const CUTOFFS: [usize; 3] = [1, 5, 10];
const LONGMEMEVAL_CUTOFFS: [usize; 6] = [1, 3, 5, 10, 30, 50];
const BY_TURN: &str = "evidence_";
const BY_SESSION: &str = "session_";
const LONGMEMEVAL: &str = "longmemeval_";

/// Drops the retrieval measures, for a system that does not say what it retrieved.
pub(super) fn forget(score: &mut Score) {
    let prefixes = [BY_TURN, BY_SESSION, LONGMEMEVAL];
    score.measures.retain(|key, _| !prefixes.iter().any(|prefix| key.starts_with(prefix)));
}

pub(super) struct Corpus<'a> {
    events: HashMap<&'a str, &'a Event>,
    sessions: usize,
}

/// An id that names no event still takes up a rank, among sessions too.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Place<'a> {
    Session(u32),
    Nowhere(&'a str),
}

impl<'a> Corpus<'a> {
    pub fn new(events: &'a [Event]) -> Self {
        Self {
            events: events.iter().map(|event| (event.event_id.as_str(), event)).collect(),
            sessions: events.chunk_by(|a, b| a.session == b.session).count(),
        }
    }

    pub fn measure(&self, score: &mut Score, gold: &Gold, prediction: Option<&Prediction>) {
        let turns = distinct(prediction.into_iter().flat_map(Prediction::event_ids));
        let sessions = self.sessions_of(&turns);
        let evidence: Vec<&str> = gold.evidence().iter().map(String::as_str).collect();
        let evidence_sessions = match gold {
            Gold::LongMemEval { evidence_sessions, .. } => {
                evidence_sessions.iter().map(|&number| Place::Session(number)).collect()
            }
            _ => self.sessions_of(&evidence),
        };
        Hits::new(&turns, &evidence).record(score, BY_TURN, self.events.len());
        Hits::new(&sessions, &evidence_sessions).record(score, BY_SESSION, self.sessions);

        // LongMemEval's own code indexes user turns alone, and skips questions without an answer.
        if let Gold::LongMemEval { abstention: false, .. } = gold {
            let (turns, evidence) =
                (self.without_assistant(turns), self.without_assistant(evidence));
            Hits::new(&turns, &evidence).record_as_longmemeval(score, "turn");
            Hits::new(&sessions, &self.sessions_of(&evidence))
                .record_as_longmemeval(score, "session");
        }
    }

    fn sessions_of<'id>(&self, ids: &[&'id str]) -> Vec<Place<'id>> {
        distinct(ids.iter().map(|&id| match self.events.get(id) {
            Some(event) => Place::Session(event.session),
            None => Place::Nowhere(id),
        }))
    }

    fn without_assistant<'id>(&self, mut ids: Vec<&'id str>) -> Vec<&'id str> {
        ids.retain(|&id| self.events.get(id).is_none_or(|event| event.role != Role::Assistant));
        ids
    }
}

fn distinct<T: Copy + Eq + Hash>(items: impl Iterator<Item = T>) -> Vec<T> {
    let mut seen = HashSet::new();
    items.filter(|&item| seen.insert(item)).collect()
}

/// Where the gold items stand in a ranking.
pub(super) struct Hits {
    /// Ascending, from 1.
    ranks: Vec<usize>,
    wanted: usize,
}

impl Hits {
    /// Neither list repeats an item.
    pub fn new<T: Eq + Hash>(ranking: &[T], gold: &[T]) -> Self {
        let gold: HashSet<&T> = gold.iter().collect();
        let ranks =
            (1..).zip(ranking).filter_map(|(rank, item)| gold.contains(item).then_some(rank));
        Self { ranks: ranks.collect(), wanted: gold.len() }
    }

    fn within(&self, k: usize) -> &[usize] {
        &self.ranks[..self.ranks.partition_point(|&rank| rank <= k)]
    }

    pub fn any(&self, k: usize) -> bool {
        !self.within(k).is_empty()
    }

    pub fn all(&self, k: usize) -> bool {
        self.within(k).len() == self.wanted
    }

    /// As LongMemEval computes it: ranks 1 and 2 both weigh 1.
    pub fn ndcg(&self, k: usize) -> f64 {
        // The last digit of `f64::log2` depends on the system.
        let gain = |rank: usize| 1.0 / libm::log2(rank as f64).max(1.0);
        let ideal: f64 = (1..=self.wanted.min(k)).map(gain).sum();
        let found: f64 = self.within(k).iter().copied().map(gain).sum();
        if found > 0.0 { found / ideal } else { 0.0 }
    }

    /// `candidates` is how many turns or sessions there are to choose from.
    fn record(&self, score: &mut Score, prefix: &str, candidates: usize) {
        for k in CUTOFFS.into_iter().filter(|_| self.wanted > 0) {
            let share = self.within(k).len() as f64 / self.wanted as f64;
            score.measure(format!("{prefix}recall_at_{k}"), share);
            score.measure(format!("{prefix}any_at_{k}"), self.any(k));
            score.measure(format!("{prefix}all_at_{k}"), self.all(k));
            score.measure(format!("{prefix}whole_history_at_{k}"), candidates <= k);
        }
    }

    fn record_as_longmemeval(&self, score: &mut Score, unit: &str) {
        for k in LONGMEMEVAL_CUTOFFS.into_iter().filter(|_| self.wanted > 0) {
            score.measure(format!("{LONGMEMEVAL}{unit}_recall_any_at_{k}"), self.any(k));
            score.measure(format!("{LONGMEMEVAL}{unit}_recall_all_at_{k}"), self.all(k));
            score.measure(format!("{LONGMEMEVAL}{unit}_ndcg_any_at_{k}"), self.ndcg(k));
        }
    }
}
