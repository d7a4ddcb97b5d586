//! Where entries stand on a board. Only published figures decide that, so it tells nothing more.

use std::cmp::Reverse;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::Entry;

#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default)]
pub struct Standing {
    /// Its row, from 1. Null unless it is scored, or was when its season closed.
    pub rank: Option<u64>,
    /// The rank of the first in its group. A group runs down the rows for as long as their 95%
    /// intervals overlap that of its first.
    pub place: Option<u64>,
    /// Whether another entry has the same place.
    pub tied: bool,
}

/// Best first. Standings that are final already stay as they are.
pub(crate) fn ranked(mut entries: Vec<Entry>) -> Vec<Entry> {
    if entries.iter().any(|entry| entry.standing.rank.is_some()) {
        entries.sort_by_key(|entry| entry.standing.rank);
        return entries;
    }
    entries.sort_by_cached_key(|entry| {
        let fuel = entry.public.as_ref().map_or(0, |it| it.fuel);
        (Reverse((score(entry).0 * 1e9).round() as u64), fuel, entry.id)
    });
    let mut first = 0;
    while let Some(leader) = entries.get(first) {
        let [low, _] = score(leader).1;
        let count = entries[first..].iter().take_while(|entry| score(entry).1[1] >= low).count();
        for (rank, entry) in (first as u64 + 1..).zip(&mut entries[first..first + count]) {
            entry.standing =
                Standing { rank: Some(rank), place: Some(first as u64 + 1), tied: count > 1 };
        }
        first += count;
    }
    entries
}

/// The figure that it is ranked by, and the ends of its interval.
fn score(entry: &Entry) -> (f64, [f64; 2]) {
    let (value, interval) = match (&entry.hidden, &entry.public) {
        (Some(it), _) => {
            (it.accuracy_points.into(), it.interval_points.map(|ends| ends.map(f64::from)))
        }
        (None, Some(it)) => (it.accuracy, it.interval),
        (None, None) => (0.0, None),
    };
    (value, interval.map_or([value; 2], |[low, high]| [low.min(value), high.max(value)]))
}
