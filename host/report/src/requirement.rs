//! Thresholds on a run's metrics, such as `macro_accuracy>=0.9`.

use std::fmt;
use std::str::FromStr;

use anyhow::{Result, bail, ensure};
use longarc_benchmarks::judging::AGREEMENT;
use longarc_benchmarks::{Benchmark, Cutoffs, Errata, Summary};
use longarc_runs::Settings;
use longarc_scoring::judge::member_key;

/// A mean that is 0.9 on paper may be a rounding error below it in binary.
const TOLERANCE: f64 = 1e-12;

#[derive(Clone, Debug, PartialEq)]
pub struct Requirement {
    metric: String,
    operator: &'static str,
    threshold: f64,
}

impl FromStr for Requirement {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        const FORM: &str = "write METRIC>=NUMBER in quotes, such as 'macro_accuracy>=0.9'; the \
                            other operators are <=, >, < and ==";
        let (metric, rest) = text.split_at(text.find(['<', '>', '=']).ok_or(FORM)?);
        let (operator, number) = [">=", "<=", "==", ">", "<"]
            .into_iter()
            .find_map(|operator| Some((operator, rest.strip_prefix(operator)?.trim())))
            .ok_or(FORM)?;
        let (number, scale) = number.strip_suffix('%').map_or((number, 1.0), |it| (it, 100.0));
        let threshold = number.trim().parse::<f64>().map_err(|_| FORM)? / scale;
        if metric.trim().is_empty() {
            return Err(FORM);
        }
        if !(0.0..=1.0).contains(&threshold) {
            return Err("metrics go from 0 to 1; write 0.9 or 90%");
        }
        Ok(Self { metric: metric.trim().to_owned(), operator, threshold })
    }
}

impl fmt::Display for Requirement {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(formatter, "{}{}{}", self.metric, self.operator, rounded(self.threshold))
    }
}

fn rounded(fraction: f64) -> f64 {
    (fraction * 1e9).round() / 1e9
}

/// How a run did against a [`Requirement`].
pub struct Finding {
    pub is_met: bool,
    pub observed: String,
}

impl Requirement {
    /// Refuses a metric that a run with these settings cannot have.
    pub fn check_possible(&self, benchmark: Benchmark, settings: &Settings) -> Result<()> {
        let metric = self.metric.as_str();
        let judges = settings.judge.as_ref().map_or(0, |judge| judge.models.len());
        let is_member = judges > 1 && (0..judges).any(|index| member_key(index) == metric);
        if benchmark.better(metric).is_none() && !is_member {
            let named: Vec<_> = benchmark.layout().all_columns().map(|it| it.key).collect();
            bail!(
                "{} has no metric {metric:?} to --require; use one of {}",
                benchmark.title(),
                named.join(", ")
            );
        }
        ensure!(judges > 0 || !metric.contains("judge_"), "--require {metric} needs a --judge");
        ensure!(judges > 1 || metric != AGREEMENT.key, "--require {metric} needs a second --judge");
        let is_at = |cutoffs: &Cutoffs| {
            benchmark.retrieval_metrics(cutoffs).iter().any(|it| it.key == metric)
        };
        let number = Vec::from_iter(metric.split('_').find_map(|word| word.parse().ok()));
        ensure!(
            is_at(&settings.cutoffs) || !is_at(&Cutoffs { ranks: number.clone(), tokens: number }),
            "--require {metric} needs that cutoff in --k or --k-tokens"
        );
        let needs_errata = Errata::are_needed_for(metric);
        ensure!(settings.errata.is_some() || !needs_errata, "--require {metric} needs --errata");
        Ok(())
    }

    /// A metric that the run does not have fails.
    pub fn test(&self, summary: &Summary) -> Finding {
        let Some(&value) = summary.metrics.get(&self.metric) else {
            let observed = "no query of this run counts towards it".to_owned();
            return Finding { is_met: false, observed };
        };
        let (is_above, is_below) =
            (value > self.threshold + TOLERANCE, value < self.threshold - TOLERANCE);
        let is_met = match self.operator {
            ">=" => !is_below,
            "<=" => !is_above,
            ">" => is_above,
            "<" => is_below,
            _ => !is_above && !is_below,
        };
        Finding { is_met, observed: format!("it is {}", rounded(value)) }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn is_met(text: &str, value: f64) -> bool {
        let summary = Summary { metrics: [("f1".to_owned(), value)].into(), ..Summary::default() };
        text.parse::<Requirement>().unwrap().test(&summary).is_met
    }

    #[test]
    fn each_operator_treats_the_threshold_itself_as_it_should() {
        let at = |value| {
            ["f1>=0.3", "f1<=30%", " f1 == .3 ", "f1>0.3", "f1<0.3"].map(|it| is_met(it, value))
        };
        assert_eq!(at(0.1 + 0.2), [true, true, true, false, false]);
        assert_eq!(at(0.3001), [true, false, false, true, false]);
        assert_eq!(at(0.2999), [false, true, false, false, true]);
        assert!(!is_met("other<=1", 0.0));
    }

    #[test]
    fn malformed_conditions_are_refused() {
        for text in
            ["f1", ">=1", "f1>=", "f1=>0.9", "f1=1", "f1>=0,9", "f1>=90", "f1>=NaN", "f1<-1"]
        {
            assert!(text.parse::<Requirement>().is_err(), "{text}");
        }
    }
}
