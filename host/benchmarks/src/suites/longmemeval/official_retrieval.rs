//! The retrieval metrics of LongMemEval's own code, which indexes user turns alone.

use longarc_timeline::Role;

use crate::retrieval::{Hits, Ranking};
use crate::{Better, Score};

const UNITS: [&str; 2] = ["turn", "session"];
const CUTOFFS: [usize; 6] = [1, 3, 5, 10, 30, 50];
type Measure = (&'static str, fn(&Hits, usize) -> f64);
const MEASURES: [Measure; 3] = [
    ("recall_any", |hits, k| hits.any(k).into()),
    ("recall_all", |hits, k| hits.all(k).into()),
    ("ndcg_any", ndcg),
];

fn key(unit: &str, measure: &str, k: usize) -> String {
    format!("longmemeval_{unit}_{measure}_at_{k}")
}

pub(super) fn metrics() -> Vec<(String, Better)> {
    let of_unit = |unit| MEASURES.map(|(name, _)| CUTOFFS.map(|k| key(unit, name, k)));
    UNITS.into_iter().flat_map(of_unit).flatten().map(|key| (key, Better::Higher)).collect()
}

pub(super) fn measure<'a>(score: &mut Score, ranking: &Ranking<'a>, evidence: &[&'a str]) {
    let without_assistant = |ids: &[&'a str]| -> Vec<&str> {
        ids.iter()
            .copied()
            .filter(|id| ranking.corpus.role_of(id) != Some(Role::Assistant))
            .collect()
    };
    let evidence = without_assistant(evidence);
    let by_turn = Hits::new(&without_assistant(&ranking.turns), &evidence);
    let by_session = Hits::new(&ranking.sessions, &ranking.corpus.sessions_of(&evidence));
    for (unit, hits) in UNITS.into_iter().zip([by_turn, by_session]) {
        for k in CUTOFFS.into_iter().filter(|_| hits.wanted > 0) {
            for (name, value) in MEASURES {
                score.measure(key(unit, name, k), value(&hits, k));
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
