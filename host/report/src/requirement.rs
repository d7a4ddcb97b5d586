//! Thresholds on a run's metrics, such as `macro_accuracy>=0.9`.

use std::fmt;
use std::str::FromStr;

use anyhow::{Result, bail, ensure};
use longarc_runs::Settings;
use longarc_scoring::judge::{AGREEMENT, member_key};
use longarc_scoring::{Summary, layout};
use longarc_suites::Benchmark;

/// A mean that is 0.9 on paper may be a rounding error below it in binary.
const TOLERANCE: f64 = 1e-12;
const WITHOUT_ERRATA: &str = "_without_errata";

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
        let layout = layout(benchmark);
        let named: Vec<_> = layout.columns.iter().chain(layout.totals).map(|it| it.key).collect();
        let judges = settings.judge.as_ref().map_or(0, |judge| judge.models.len());
        let is_member = judges > 1 && (0..judges).any(|index| member_key(index) == metric);
        if !named.contains(&metric) && !is_member && !is_retrieval_metric(benchmark, metric) {
            bail!(
                "{} has no metric {metric:?} to --require; use one of {}",
                benchmark.title(),
                named.join(", ")
            );
        }
        ensure!(judges > 0 || !metric.contains("judge_"), "--require {metric} needs a --judge");
        ensure!(judges > 1 || metric != AGREEMENT, "--require {metric} needs a second --judge");
        let needs_errata = metric.ends_with(WITHOUT_ERRATA) || metric.starts_with("faulty_");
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

/// The layouts show these at a few values of K only.
fn is_retrieval_metric(benchmark: Benchmark, metric: &str) -> bool {
    let Some((stem, k)) = metric.rsplit_once("_at_") else { return false };
    let is = |prefixes: &[&str], measures: &[&str], cutoffs: &[&str]| {
        let mut rests = prefixes.iter().filter_map(|prefix| stem.strip_prefix(prefix));
        rests.any(|rest| measures.contains(&rest)) && cutoffs.contains(&k)
    };
    let measures = ["recall", "any", "all", "whole_history"];
    let is_common = is(&["evidence_", "session_"], &measures, &["1", "5", "10"]);
    match benchmark {
        Benchmark::LongArc | Benchmark::Touchstone => false,
        Benchmark::Beam => is_common,
        Benchmark::LoCoMo => {
            is_common || is(&["evidence_"], &["recall"], &["1_without_errata", "5_without_errata"])
        }
        Benchmark::LongMemEval => {
            let units = ["longmemeval_turn_", "longmemeval_session_"];
            let measures = ["recall_any", "recall_all", "ndcg_any"];
            is_common || is(&units, &measures, &["1", "3", "5", "10", "30", "50"])
        }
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
