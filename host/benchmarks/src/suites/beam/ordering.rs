//! BEAM's arithmetic for questions that ask for events in order.

use std::cmp::Ordering;
use std::collections::{HashMap, HashSet};
use std::sync::LazyLock;

use regex::Regex;

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct EventOrdering {
    pub precision: f64,
    pub recall: f64,
    pub f1: f64,
    /// Kendall's tau-b, moved into 0 to 1. The official report uses this alone.
    pub tau_norm: f64,
    /// `tau_norm` times `f1`.
    pub final_score: f64,
}

/// Compares the `lines` of a response with the events of a `rubric`, which are in their right
/// order. A line that was found to describe an event must have been replaced by the rubric's text.
pub fn event_ordering(rubric: &[String], lines: &[String]) -> EventOrdering {
    let (right, given) = (ranks(rubric), ranks(lines));
    let hits = right.keys().filter(|event| given.contains_key(*event)).count();
    let share = |misses: usize| if hits == 0 { 0.0 } else { hits as f64 / (hits + misses) as f64 };
    let precision = share(lines.iter().filter(|line| !right.contains_key(line.as_str())).count());
    let recall = share(rubric.iter().filter(|event| !given.contains_key(event.as_str())).count());
    let f1 = if hits == 0 { 0.0 } else { 2.0 * precision * recall / (precision + recall) };
    // With nothing to order, the official code gives NaN. What is left to ask is whether it is there.
    let tau_norm = tau_b(&right, &given).map_or(f1, |tau| (tau + 1.0) / 2.0);
    EventOrdering { precision, recall, f1, tau_norm, final_score: tau_norm * f1 }
}

/// The ordering with no judge: a line counts as an event only if it has the rubric's own words,
/// give or take case, a list marker and a full stop.
pub(super) fn verbatim(rubric: &[String], response: &str) -> EventOrdering {
    static MARKER: LazyLock<Regex> =
        LazyLock::new(|| Regex::new(r"^(?:[0-9]+[.)]|[-*•])\s+").expect("the pattern is valid"));
    let words = |line: &str| MARKER.replace(line.trim(), "").trim_end_matches('.').to_lowercase();
    let rubric: Vec<String> = rubric.iter().map(|event| words(event)).collect();
    event_ordering(&rubric, &response.split('\n').map(words).collect::<Vec<_>>())
}

type Ranks<'a> = HashMap<&'a str, usize>;

/// An item that repeats has its last position.
fn ranks(items: &[String]) -> Ranks<'_> {
    items.iter().map(String::as_str).zip(1..).collect()
}

/// Ranks every distinct item in both lists. All that a list lacks share one rank after the rest.
fn tau_b(right: &Ranks, given: &Ranks) -> Option<f64> {
    let all: HashSet<&str> = right.keys().chain(given.keys()).copied().collect();
    let rank = |ranks: &Ranks, item| ranks.get(item).copied().unwrap_or(all.len() + 1);
    let mut pairs: Vec<_> =
        all.iter().map(|&item| (rank(right, item), rank(given, item))).collect();
    pairs.sort_unstable();

    // Lines outside the rubric tie with each other, so a long response costs only linear time.
    let mut balance = 0_i64;
    for group in pairs.chunk_by(|a, b| a.0 == b.0) {
        let later = &pairs[pairs.partition_point(|pair| pair.0 <= group[0].0)..];
        for (earlier, later) in group.iter().flat_map(|a| later.iter().map(move |b| (a, b))) {
            balance += match earlier.1.cmp(&later.1) {
                Ordering::Less => 1,
                Ordering::Equal => 0,
                Ordering::Greater => -1,
            };
        }
    }
    let spread = untied_pairs(pairs.iter().map(|pair| pair.0).collect())
        * untied_pairs(pairs.iter().map(|pair| pair.1).collect());
    (spread > 0.0).then(|| balance as f64 / spread.sqrt())
}

fn untied_pairs(mut ranks: Vec<usize>) -> f64 {
    let pairs = |count: usize| count * count.saturating_sub(1) / 2;
    ranks.sort_unstable();
    let tied: usize = ranks.chunk_by(|a, b| a == b).map(|group| pairs(group.len())).sum();
    (pairs(ranks.len()) - tied) as f64
}
