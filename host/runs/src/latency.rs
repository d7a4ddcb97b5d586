//! `latency_ms` in `run.json`. No digest covers it.

use longarc_runtime::{Histogram, Timings};
use serde::{Deserialize, Serialize};

/// Without the time spent waiting for the host's models.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Latency {
    /// Of one event. None if there were no such calls.
    pub ingest: Option<Percentiles>,
    pub predict: Option<Percentiles>,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Percentiles {
    pub p50: f64,
    pub p95: f64,
    pub max: f64,
}

impl Latency {
    /// None if no adapter ran.
    pub(crate) fn of(timings: &Timings) -> Option<Self> {
        let [ingest, predict] = [&timings.ingest, &timings.predict].map(Percentiles::of);
        ingest.or(predict).map(|_| Self { ingest, predict })
    }
}

impl Percentiles {
    fn of(histogram: &Histogram) -> Option<Self> {
        let [p50, p95, max] = [0.5, 0.95, 1.0].map(|share| histogram.milliseconds_at(share));
        Some(Self { p50: p50?, p95: p95?, max: max? })
    }
}
