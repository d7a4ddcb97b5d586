//! 95% intervals.
//!
//! Queries about one history succeed and fail together, so the unit that is resampled is the
//! scenario. The resamples give a figure's variance. Their percentiles are not used, because with
//! ten scenarios those cover too seldom, and for a rate of 0 they have no width.
//!
//! Only the four basic operations and square roots occur, which IEEE 754 rounds alike everywhere.

mod bootstrap;
mod bounds;
mod paired;
#[cfg(test)]
mod tests;

use std::collections::{BTreeMap, HashMap};

use longarc_benchmarks::tally::{is_macro, ratio_terms};
use longarc_benchmarks::{Column, Score, Summary, Total};
use serde::{Deserialize, Serialize};

use bootstrap::{Cluster, RESAMPLES, Ratio, SEED};
pub use paired::{Difference, paired_difference};

/// The intervals of a [`Summary`], under the same keys.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Intervals {
    pub method: Method,
    pub metrics: BTreeMap<String, Interval>,
    pub families: BTreeMap<String, BTreeMap<String, Interval>>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Method {
    pub name: String,
    pub confidence: f64,
    pub resamples: u32,
    pub seed: u64,
}

impl Method {
    fn named(name: &str) -> Self {
        Self { name: name.to_owned(), confidence: 0.95, resamples: RESAMPLES, seed: SEED }
    }

    /// The method of [`paired_difference`].
    pub fn paired() -> Self {
        Self::named("paired_scenario_bootstrap_t")
    }
}

impl Default for Method {
    fn default() -> Self {
        Self::named("scenario_bootstrap_wilson")
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Interval {
    pub low: f64,
    pub high: f64,
    /// What was taken to be independent, and how many of them there were.
    pub unit: Unit,
    pub n: u64,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Unit {
    Scenario,
    /// The figure rests on one scenario, so its interval speaks of that history alone.
    Query,
}

/// What one family of one scenario adds to one metric.
#[derive(Clone, Copy, Debug)]
struct Cell {
    scenario: u32,
    family: u32,
    total: Total,
}

/// Keeps what resampling needs: a few numbers for each scenario and metric.
#[derive(Clone, Debug, Default)]
pub struct Sample {
    scenarios: u32,
    families: HashMap<String, u32>,
    cells: BTreeMap<String, Vec<Cell>>,
}

impl Sample {
    /// The draws depend on the order of scenarios, so add them in dataset order.
    pub fn add_scenario(&mut self, scores: &[Score]) {
        let mut totals = BTreeMap::<(&str, u32), Total>::new();
        for score in scores {
            let next = self.families.len() as u32;
            let family = *self.families.entry(score.family.clone()).or_insert(next);
            for (key, &sum) in &score.measures {
                totals.entry((key, family)).or_default().absorb(Total { n: 1, sum });
            }
        }
        for ((key, family), total) in totals {
            let cell = Cell { scenario: self.scenarios, family, total };
            self.cells.entry(key.to_owned()).or_default().push(cell);
        }
        self.scenarios += 1;
    }

    /// An interval for every metric of `summary`, and for the `columns` of each of its families.
    pub fn intervals(&self, summary: &Summary, columns: &[Column]) -> Intervals {
        let mut intervals = Intervals::default();
        for (key, cells) in &self.cells {
            let Some(&value) = summary.metrics.get(key) else { continue };
            intervals.metrics.insert(key.clone(), interval(key, value, cells));
            if columns.iter().all(|column| column.key != key) {
                continue;
            }
            let mut by_family = vec![Vec::new(); self.families.len()];
            cells.iter().for_each(|&cell| by_family[cell.family as usize].push(cell));
            for (name, family) in &summary.families {
                if let Some((&value, &index)) = family.metrics.get(key).zip(self.families.get(name))
                {
                    let interval = interval(key, value, &by_family[index as usize]);
                    let of_family = intervals.families.entry(name.clone()).or_default();
                    of_family.insert(key.clone(), interval);
                }
            }
        }
        intervals
    }
}

fn interval(key: &str, value: f64, cells: &[Cell]) -> Interval {
    let queries = cells.iter().map(|cell| cell.total.n).sum();
    let clusters = clusters(key, cells);
    let (unit, n, (low, high)) = match bootstrap::spread(&clusters, Ratio::value) {
        Some(spread) => {
            (Unit::Scenario, clusters.len() as u64, bounds::rate(value, spread, queries))
        }
        None => (Unit::Query, queries, bounds::independent_rate(value, queries)),
    };
    Interval { low, high, unit, n }
}

/// Writes the metric as a ratio of two sums over scenarios.
fn clusters(key: &str, cells: &[Cell]) -> Vec<Cluster<Ratio>> {
    let mut family_sizes = HashMap::<u32, u64>::new();
    cells.iter().for_each(|cell| *family_sizes.entry(cell.family).or_default() += cell.total.n);
    let terms = |cell: &Cell| {
        let divisor = if is_macro(key) { family_sizes[&cell.family].max(1) as f64 } else { 1.0 };
        let (above, below) = ratio_terms(key, cell.total);
        Ratio { above: above / divisor, below: below / divisor }
    };
    let cluster = |cells: &[Cell]| Cluster {
        family: Some(cells[0].family).filter(|&first| cells.iter().all(|it| it.family == first)),
        terms: cells.iter().map(terms).fold(Ratio::default(), std::ops::Add::add),
    };
    cells.chunk_by(|a, b| a.scenario == b.scenario).map(cluster).collect()
}
