//! The retrieval metrics of LongMemEval's own code, which indexes user turns alone.

use std::collections::HashSet;

use longarc_timeline::Role;

use crate::retrieval::{Hits, Ranking};
use crate::{ColumnKind, Cutoffs, Metric, Score};

const TURN: &str = "turn";
const SESSION: &str = "session";
const TURN_TO_SESSION: &str = "turn_to_session";
const RANKS: [usize; 6] = [1, 3, 5, 10, 30, 50];
const MEASURES: [&str; 3] = ["recall_any", "recall_all", "ndcg_any"];

fn key(unit: &str, measure: &str, k: usize) -> String {
    format!("longmemeval_{unit}_{measure}_at_{k}")
}

pub(super) fn metrics(cutoffs: &Cutoffs) -> Vec<Metric> {
    let mut metrics = Vec::new();
    for (unit, noun) in
        [(TURN, "user turns"), (SESSION, "sessions"), (TURN_TO_SESSION, "turn2session")]
    {
        for k in cutoffs.ranks_beside(&RANKS) {
            metrics.extend(MEASURES.map(|name| Metric {
                key: key(unit, name, k),
                heading: format!("official {name}@{k}, {noun}"),
                kind: ColumnKind::Quality,
                meaning: format!("As LongMemEval's own code measures it, {}.", way_of(unit)),
            }));
        }
    }
    metrics
}

fn way_of(unit: &str) -> &'static str {
    match unit {
        TURN => "among the user's turns",
        SESSION => "where any turn of an evidence session counts",
        _ => "by session, where only the evidence turn itself counts",
    }
}

pub(super) fn measure<'a>(score: &mut Score, ranking: &Ranking<'a>, evidence: &[&'a str]) {
    let corpus = ranking.corpus;
    let without_assistant = |ids: &[&'a str]| -> Vec<&str> {
        ids.iter().copied().filter(|id| corpus.role_of(id) != Some(Role::Assistant)).collect()
    };
    let (turns, evidence) = (without_assistant(&ranking.turns), without_assistant(evidence));
    if evidence.is_empty() {
        return;
    }
    let sessions = corpus.sessions_of(&evidence);
    let (by_turn, by_session) =
        (Hits::new(&turns, &evidence), Hits::new(&ranking.sessions, &sessions));

    // `evaluate_retrieval_turn2session` takes the other turns of an evidence session for a session
    // of their own, which earns nothing. Its nDCG is of the turns down to the Kth session's first.
    let (mut seen, mut derived, mut first_turns) = (HashSet::new(), Vec::new(), Vec::new());
    for (rank, id) in (1..).zip(&turns) {
        let session = (corpus.session_of(id), evidence.contains(id));
        if seen.insert(session) {
            derived.push(session);
            first_turns.push(rank);
        }
    }
    let by_derived = Hits::new(&derived, &Vec::from_iter(sessions.iter().map(|&it| (it, true))));

    for k in corpus.cutoffs.ranks_beside(&RANKS) {
        let last_turn = first_turns.get(k - 1).copied().unwrap_or(usize::MAX);
        for (unit, hits, ndcg) in [
            (TURN, &by_turn, ndcg(&by_turn, k)),
            (SESSION, &by_session, ndcg(&by_session, k)),
            (TURN_TO_SESSION, &by_derived, ndcg(&by_turn, last_turn)),
        ] {
            let values = [hits.any(k).into(), hits.all(k).into(), ndcg];
            for (name, value) in MEASURES.into_iter().zip(values) {
                score.measure(key(unit, name, k), value);
            }
        }
    }
}

/// Ranks 1 and 2 both weigh 1.
pub(super) fn ndcg(hits: &Hits, k: usize) -> f64 {
    // The last digit of `f64::log2` depends on the system.
    let gain = |rank: usize| 1.0 / libm::log2(rank as f64).max(1.0);
    let ideal: f64 = (1..=hits.wanted.min(k)).map(gain).sum();
    let found: f64 = hits.within(k).iter().copied().map(gain).sum();
    if found > 0.0 { found / ideal } else { 0.0 }
}
