//! From an estimate and its variance to the ends of a 95% interval.

use super::bootstrap::Spread;

const NORMAL_QUANTILE: f64 = 1.959_963_984_540_054;
/// Less than this is rounding error.
const LEAST_VARIANCE: f64 = 1e-24;

/// Wilson's interval, for as many independent trials as would have this variance. Where the
/// resamples do not vary, as at a rate of 0 or 1, the queries count as the trials.
pub fn rate(value: f64, spread: Spread, queries: u64) -> (f64, f64) {
    let trials = match spread.variance {
        ..LEAST_VARIANCE => queries as f64,
        variance => value * (1.0 - value) / variance,
    };
    wilson(value, trials, student_quantile(spread.degrees_of_freedom))
}

pub fn independent_rate(value: f64, queries: u64) -> (f64, f64) {
    wilson(value, queries as f64, NORMAL_QUANTILE)
}

fn wilson(value: f64, trials: f64, quantile: f64) -> (f64, f64) {
    let pull = quantile * quantile / trials;
    let centre = (value + pull / 2.0) / (1.0 + pull);
    let reach = (pull * value * (1.0 - value) + pull * pull / 4.0).sqrt() / (1.0 + pull);
    ((centre - reach).max(0.0).min(value), (centre + reach).min(1.0).max(value))
}

/// Student's interval. The variance gains that of one more changed query, so that two runs which
/// happen to agree everywhere are not declared equal for certain.
pub fn difference(value: f64, spread: Option<Spread>, queries: u64) -> (f64, f64) {
    let Some(Spread { variance, degrees_of_freedom }) = spread else { return (-1.0, 1.0) };
    let one_query = 1.0 / queries as f64;
    let reach = student_quantile(degrees_of_freedom) * (variance + one_query * one_query).sqrt();
    ((value - reach).max(-1.0), (value + reach).min(1.0))
}

/// The 97.5th percentile of Student's t. Past the table it is the Cornish-Fisher expansion.
fn student_quantile(degrees_of_freedom: usize) -> f64 {
    const FIRST: [f64; 5] = [12.706_205, 4.302_653, 3.182_446, 2.776_445, 2.570_582];
    const EXPANSION: [f64; 5] = [NORMAL_QUANTILE, 2.372_271, 2.822_499, 2.555_850, 1.589_534];
    let expanded =
        || EXPANSION.iter().rev().fold(0.0, |sum, term| sum / degrees_of_freedom as f64 + term);
    FIRST.get(degrees_of_freedom - 1).copied().unwrap_or_else(expanded)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn quantiles_match_the_tables() {
        for (degrees, expected) in [(1, 12.706), (6, 2.447), (9, 2.262), (30, 2.042), (120, 1.980)]
        {
            assert!((student_quantile(degrees) - expected).abs() < 6e-4, "{degrees}");
        }
    }

    #[test]
    fn wilsons_interval_matches_the_textbook() {
        let (low, high) = independent_rate(81.0 / 263.0, 263);
        assert!((low - 0.2553).abs() < 1e-4 && (high - 0.3662).abs() < 1e-4, "{low} {high}");
    }
}
