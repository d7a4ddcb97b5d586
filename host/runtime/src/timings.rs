use std::collections::BTreeMap;
use std::ops::AddAssign;
use std::time::Duration;

use longarc_timeline::model::Phase;
use serde::{Deserialize, Serialize};

/// How long an adapter's calls took, without their waits for the host's models. So a reply from a
/// recording makes no call look faster.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Timings {
    pub ingest: Histogram,
    pub predict: Histogram,
}

/// How many calls took each number of microseconds, rounded to two significant digits.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Histogram(BTreeMap<u64, u64>);

impl Timings {
    pub fn add(&mut self, phase: Phase, time: Duration) {
        match phase {
            Phase::Ingest => self.ingest.add(time),
            Phase::Predict => self.predict.add(time),
            Phase::Configure | Phase::Consolidate => {}
        }
    }
}

impl Histogram {
    fn add(&mut self, time: Duration) {
        let micros = u64::try_from(time.as_micros()).unwrap_or(u64::MAX);
        let step = 10_u64.pow(micros.max(10).ilog10() - 1);
        *self.0.entry(micros.saturating_add(step / 2) / step * step).or_default() += 1;
    }

    /// The least time that `share` of the calls kept within. None without any calls.
    pub fn milliseconds_at(&self, share: f64) -> Option<f64> {
        let calls: f64 = self.0.values().map(|&count| count as f64).sum();
        let mut counted = 0.0;
        let reaches_share = |&(_, &count): &(&u64, &u64)| {
            counted += count as f64;
            counted >= share * calls
        };
        self.0.iter().find(reaches_share).map(|(&micros, _)| micros as f64 / 1000.0)
    }
}

impl AddAssign<&Self> for Histogram {
    fn add_assign(&mut self, other: &Self) {
        for (&micros, &count) in &other.0 {
            let sum = self.0.entry(micros).or_default();
            *sum = sum.saturating_add(count);
        }
    }
}

impl AddAssign<&Self> for Timings {
    fn add_assign(&mut self, other: &Self) {
        self.ingest += &other.ingest;
        self.predict += &other.predict;
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn percentiles_are_right_to_two_digits() {
        let mut histogram = Histogram::default();
        assert_eq!(histogram.milliseconds_at(0.5), None);
        (1..=99).for_each(|millis| histogram.add(Duration::from_millis(millis)));
        histogram.add(Duration::from_micros(1_256_000));
        let percentiles = [0.5, 0.95, 1.0].map(|share| histogram.milliseconds_at(share).unwrap());
        assert_eq!(percentiles, [50.0, 95.0, 1300.0]);
    }
}
