//! Adds scores up to metrics, from their measures alone.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use crate::Score;

/// Metrics with this prefix weigh every family equally. Others weigh every query equally.
const MACRO_PREFIX: &str = "macro_";
/// Its measure is 1 for a true positive, 0 for a false positive or negative, and else absent.
const ABSTENTION_F1: &str = "abstention_f1";

/// The queries behind a metric, and the sum of their measures.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Total {
    pub n: u64,
    pub sum: f64,
}

impl Total {
    pub fn absorb(&mut self, other: Self) {
        self.n += other.n;
        self.sum += other.sum;
    }

    fn metric(self, key: &str) -> f64 {
        let (above, below) = ratio_terms(key, self);
        above / below
    }
}

/// A metric's numerator and denominator. Both add up over queries.
pub fn ratio_terms(key: &str, total: Total) -> (f64, f64) {
    let n = total.n as f64;
    if key.starts_with(ABSTENTION_F1) { (2.0 * total.sum, total.sum + n) } else { (total.sum, n) }
}

pub fn is_macro(key: &str) -> bool {
    key.starts_with(MACRO_PREFIX)
}

/// The figures of a run. A metric that no query counts towards is absent, never 0.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Summary {
    pub metrics: BTreeMap<String, f64>,
    pub totals: BTreeMap<String, Total>,
    pub families: BTreeMap<String, Family>,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Family {
    pub n: u64,
    #[serde(flatten)]
    pub metrics: BTreeMap<String, f64>,
    pub totals: BTreeMap<String, Total>,
}

/// Adds up scores. Floating-point sums depend on order, so add them in dataset order.
#[derive(Clone, Debug, Default)]
pub struct Tally {
    families: BTreeMap<String, (u64, BTreeMap<String, Total>)>,
}

impl Tally {
    pub fn add(&mut self, score: &Score) {
        let (n, totals) = self.families.entry(score.family.clone()).or_default();
        *n += 1;
        for (key, &sum) in &score.measures {
            match totals.get_mut(key) {
                Some(total) => total.absorb(Total { n: 1, sum }),
                None => drop(totals.insert(key.clone(), Total { n: 1, sum })),
            }
        }
    }

    pub fn summary(&self) -> Summary {
        let mut summary = Summary::default();
        for (name, (n, totals)) in &self.families {
            for (key, &total) in totals {
                summary.totals.entry(key.clone()).or_default().absorb(total);
            }
            let family = Family { n: *n, metrics: metrics(totals), totals: totals.clone() };
            summary.families.insert(name.clone(), family);
        }
        summary.metrics = metrics(&summary.totals);
        for (key, value) in &mut summary.metrics {
            if is_macro(key) {
                let means: Vec<f64> = (summary.families.values())
                    .filter_map(|family| family.metrics.get(key).copied())
                    .collect();
                *value = means.iter().sum::<f64>() / means.len() as f64;
            }
        }
        summary
    }
}

impl<'a> FromIterator<&'a Score> for Tally {
    fn from_iter<I: IntoIterator<Item = &'a Score>>(scores: I) -> Self {
        let mut tally = Self::default();
        scores.into_iter().for_each(|score| tally.add(score));
        tally
    }
}

fn metrics(totals: &BTreeMap<String, Total>) -> BTreeMap<String, f64> {
    totals.iter().map(|(key, total)| (key.clone(), total.metric(key))).collect()
}
