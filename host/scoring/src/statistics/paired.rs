//! The difference between two runs on the same queries.

use std::collections::HashMap;
use std::ops::{Add, Mul};

use longarc_benchmarks::{Score, Total};
use serde::Serialize;

use super::bootstrap::{self, Cluster, Ratio};
use super::{Cell, Interval, Unit, bounds, clusters};

#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
pub struct Difference {
    /// The second run's figure less the first's.
    pub difference: f64,
    #[serde(flatten)]
    pub interval: Interval,
}

impl Difference {
    /// Whether its interval leaves out zero.
    pub fn is_clear(&self) -> bool {
        self.interval.low > 0.0 || self.interval.high < 0.0
    }
}

#[derive(Clone, Copy, Default)]
struct Pair(Ratio, Ratio);

impl Pair {
    /// A resample can miss every query that counts for one of the runs, as with abstention F1.
    fn difference(self) -> f64 {
        let value = |ratio: Ratio| if ratio.below > 0.0 { ratio.value() } else { 0.0 };
        value(self.1) - value(self.0)
    }
}

impl Add for Pair {
    type Output = Self;

    fn add(self, other: Self) -> Self {
        Self(self.0 + other.0, self.1 + other.1)
    }
}

impl Mul<f64> for Pair {
    type Output = Self;

    fn mul(self, factor: f64) -> Self {
        Self(self.0 * factor, self.1 * factor)
    }
}

/// Each of `pairs` has one query's score in two runs, and they are in dataset order. Every
/// resample takes the same scenarios from both runs. None unless both runs have the metric.
pub fn paired_difference(key: &str, pairs: &[[&Score; 2]]) -> Option<Difference> {
    let counts = |score: &&Score| score.measures.contains_key(key);
    if !(0..2).all(|side| pairs.iter().any(|pair| counts(&pair[side]))) {
        return None;
    }
    let pairs: Vec<_> = pairs.iter().filter(|pair| pair.iter().any(counts)).collect();
    let scenarios: Vec<_> = pairs.chunk_by(|a, b| a[0].scenario_id == b[0].scenario_id).collect();
    let (unit, units) = match scenarios.len() {
        1 => (Unit::Query, pairs.chunks(1).collect()),
        _ => (Unit::Scenario, scenarios),
    };

    let [before, after] = [0, 1].map(|side| {
        let (mut families, mut cells) = (HashMap::new(), Vec::new());
        for (scenario, members) in (0..).zip(&units) {
            for score in members.iter().map(|pair| pair[side]) {
                let next = families.len() as u32;
                let family = *families.entry(&score.family).or_insert(next);
                let total = score.measures.get(key).map(|&sum| Total { n: 1, sum });
                cells.push(Cell { scenario, family, total: total.unwrap_or_default() });
            }
        }
        clusters(key, &cells)
    });
    let both: Vec<_> = (before.into_iter().zip(after))
        .map(|(a, b)| Cluster { family: a.family, terms: Pair(a.terms, b.terms) })
        .collect();
    let difference = both.iter().map(|it| it.terms).fold(Pair::default(), Add::add).difference();
    let spread = bootstrap::spread(&both, Pair::difference);
    let (low, high) = bounds::difference(difference, spread, pairs.len() as u64);
    Some(Difference { difference, interval: Interval { low, high, unit, n: both.len() as u64 } })
}
