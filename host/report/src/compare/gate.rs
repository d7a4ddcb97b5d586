//! `--fail-if-worse`.

use super::tables::{points, reading};
use super::{Compared, Comparison};
use crate::wording;

impl Comparison {
    /// What makes a run worse than the first. A loss counts if it is clear, and above `tolerance`
    /// percentage points.
    pub fn regressions(&self, tolerance: f64) -> Vec<String> {
        self.runs.iter().flat_map(|run| self.regressions_of(run, tolerance)).collect()
    }

    fn regressions_of(&self, run: &Compared, tolerance: f64) -> Vec<String> {
        let (name, mut found) = (&run.name, Vec::new());
        if run.is_no_result {
            found.push(format!("{name} is no result, because a model rejected every request"));
        }
        let Some(change) = &run.against_first else { return found };
        if let Some(difference) = change.differences.get(&self.metric)
            && reading(self.benchmark, &self.metric, difference).0 == "worse"
            && 100.0 * difference.difference.abs() > tolerance + 1e-9
        {
            let (loss, metric) = (points(difference.difference), self.heading(&self.metric));
            found.push(format!("{name} is clearly worse: {loss} points of {metric}"));
        }
        if let Some(first) = change.new_violations.first() {
            let count = wording::queries(change.new_violations.len() as u64);
            found.push(format!(
                "{name} has a new safety violation in {count}, such as {}",
                first.query_id
            ));
        }
        found
    }
}
