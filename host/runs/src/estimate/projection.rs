//! From a sample's usage to the whole run's.
//!
//! Usage may grow with the number of events, with their text, or not at all. Each of these laws is
//! fitted to the sample, and the range spans those that the sample cannot tell from the best.

use longarc_benchmarks::Scenario;
use longarc_models::Usage;
use serde::Serialize;

use crate::ModelUsage;

/// Added to the sample's own scatter, for all in which it may differ from the rest.
const MARGIN: f64 = 0.1;
const STANDARD_ERRORS: f64 = 3.0;

#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize)]
pub struct Range {
    pub low: f64,
    pub expected: f64,
    pub high: f64,
}

impl Range {
    pub(super) fn whole_numbers(self) -> Self {
        Self { low: self.low.floor(), expected: self.expected.round(), high: self.high.ceil() }
    }

    pub fn times(self, factor: f64) -> Self {
        Self { low: factor * self.low, expected: factor * self.expected, high: factor * self.high }
    }
}

/// What usage may be proportional to: 1, the events that are in view, and their bytes.
type Drivers = [f64; 3];

/// The size of a scenario's work.
pub(super) struct Workload {
    pub history_bytes: f64,
    history: Drivers,
    queries: Vec<Drivers>,
}

impl Workload {
    pub fn of(scenario: &Scenario) -> Self {
        let mut bytes_up_to = vec![0];
        for event in &scenario.events {
            bytes_up_to.push(bytes_up_to[bytes_up_to.len() - 1] + event.text.len());
        }
        let drivers = |events: usize| [1.0, events as f64, bytes_up_to[events] as f64];
        let visible =
            scenario.questions.iter().map(|it| scenario.events_known_at(it.query.known_at).len());
        let history = drivers(visible.clone().max().unwrap_or_default());
        Self { history_bytes: history[2], history, queries: visible.map(drivers).collect() }
    }
}

#[derive(Default)]
struct Phase {
    whole: Drivers,
    sample: Vec<(Drivers, Usage)>,
}

impl Phase {
    fn over<'a>(units: impl Iterator<Item = &'a Drivers>) -> Self {
        let whole =
            units.fold(Drivers::default(), |sum, it| std::array::from_fn(|at| sum[at] + it[at]));
        Self { whole, sample: Vec::new() }
    }

    fn sampled(&self, measure: &impl Fn(&Usage) -> f64) -> f64 {
        self.sample.iter().map(|(_, usage)| measure(usage)).sum()
    }

    fn driven(&self, driver: usize) -> f64 {
        self.sample.iter().map(|(drivers, _)| drivers[driver]).sum()
    }

    /// `laws` are places in [`Drivers`].
    fn range(&self, laws: &[usize], measure: &impl Fn(&Usage) -> f64) -> Range {
        let (sampled, count) = (self.sampled(measure), self.sample.len() as f64);
        let fit = |&driver: &usize| {
            let rate =
                Some(sampled / self.driven(driver)).filter(|it| it.is_finite() && *it > 0.0)?;
            let misses = self.sample.iter().map(|(it, usage)| measure(usage) - rate * it[driver]);
            let scatter = (misses.map(|miss| miss * miss).sum::<f64>() * count).sqrt() / sampled;
            Some((rate * self.whole[driver], scatter))
        };
        let mut fits: Vec<_> = laws.iter().filter_map(fit).collect();
        let Some(best) = fits.iter().map(|(_, scatter)| *scatter).reduce(f64::min) else {
            return Range::default();
        };
        fits.retain(|(_, scatter)| *scatter <= 2.0 * best + 0.01);
        let totals = || fits.iter().map(|(total, _)| *total);
        let margin = 1.0 + MARGIN + STANDARD_ERRORS * best / count.sqrt();
        Range {
            low: totals().fold(f64::INFINITY, f64::min) / margin,
            expected: totals().sum::<f64>() / fits.len() as f64,
            high: totals().fold(0.0, f64::max) * margin,
        }
    }
}

pub(super) struct Projection {
    ingest: Phase,
    query: Phase,
    judge: Phase,
}

impl Projection {
    pub fn new(whole: &[Workload]) -> Self {
        let queries = || Phase::over(whole.iter().flat_map(|it| &it.queries));
        Self {
            ingest: Phase::over(whole.iter().map(|it| &it.history)),
            query: queries(),
            judge: queries(),
        }
    }

    pub fn add(
        &mut self,
        workload: Workload,
        usage: ModelUsage,
        by_query: impl Iterator<Item = Usage>,
    ) {
        self.ingest.sample.push((workload.history, usage.ingest));
        self.judge.sample.push(([workload.queries.len() as f64, 0.0, 0.0], usage.judge));
        self.query.sample.extend(workload.queries.into_iter().zip(by_query));
    }

    pub fn range(&self, measure: impl Fn(&Usage) -> f64) -> Range {
        // A figure that is far below the number of events can be a fixed one, such as one batch.
        let may_be_fixed =
            self.ingest.sampled(&|it| it.calls as f64) * 10.0 < self.ingest.driven(1);
        let parts = [
            self.ingest.range(if may_be_fixed { &[0, 1, 2] } else { &[1, 2] }, &measure),
            self.query.range(&[0, 1, 2], &measure),
            self.judge.range(&[0], &measure),
        ];
        let sum = |of: fn(&Range) -> f64| parts.iter().map(of).sum();
        Range { low: sum(|it| it.low), expected: sum(|it| it.expected), high: sum(|it| it.high) }
    }

    /// Of the whole run's tokens.
    pub fn sampled_share(&self) -> f64 {
        let tokens = |usage: &Usage| usage.tokens() as f64;
        let sampled = [&self.ingest, &self.query, &self.judge].map(|phase| phase.sampled(&tokens));
        sampled.iter().sum::<f64>() / self.range(tokens).expected
    }
}
