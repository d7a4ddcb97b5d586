//! Numbers and runs, as people read them.

use longarc_models::Usage;
use longarc_runs::Percentiles;
use longarc_runs::{Counts, Inputs};
use longarc_scoring::{Interval, Unit};

/// Marks an interval that had to take queries as independent.
pub const ONE_SCENARIO_MARK: char = '†';

/// A rate that is neither 0 nor 1 is never rounded to look so.
pub fn percent(fraction: f64) -> String {
    match 100.0 * fraction {
        points if points > 0.0 && points < 0.05 => "<0.1%".to_owned(),
        points if (99.95..100.0).contains(&points) => ">99.9%".to_owned(),
        points => format!("{points:.1}%"),
    }
}

/// Such as `40.2–51.0`, in percent.
pub fn range(interval: Interval) -> String {
    let Interval { low, high, .. } = interval;
    // To the nearest tenth, the ends of a very narrow interval would meet.
    let (low, high) = match ((1000.0 * low).round(), (1000.0 * high).round()) {
        (from, to) if from == to => ((1000.0 * low).floor(), (1000.0 * high).ceil()),
        apart => apart,
    };
    format!("{:.1}–{:.1}{}", low / 10.0, high / 10.0, mark(interval))
}

pub(crate) fn mark(interval: Interval) -> String {
    if interval.unit == Unit::Query { ONE_SCENARIO_MARK.to_string() } else { String::new() }
}

/// `1234567` as `1,234,567`.
pub fn thousands(number: u64) -> String {
    match number {
        ..1000 => number.to_string(),
        _ => format!("{},{:03}", thousands(number / 1000), number % 1000),
    }
}

/// `1234567` as `1.23M`.
pub fn compact(number: f64) -> String {
    let units = [(1e12, "T"), (1e9, "G"), (1e6, "M"), (1e3, "k")];
    let Some((size, unit)) = units.into_iter().find(|&(size, _)| number >= size * 0.9995) else {
        return format!("{number:.0}");
    };
    let scaled = number / size;
    let decimals = usize::from(scaled < 99.95) + usize::from(scaled < 9.995);
    format!("{scaled:.decimals$}{unit}")
}

/// A cost or a time, to three digits however small it is.
pub fn amount(number: f64) -> String {
    if number <= 0.0 || number >= 99.95 {
        return compact(number);
    }
    let decimals = (2.0 - number.log10().floor()) as usize;
    format!("{number:.decimals$}").trim_end_matches('0').trim_end_matches('.').to_owned()
}

pub fn memory(bytes: u64) -> String {
    let (size, unit) = if bytes < 1 << 30 { (1 << 20, "MiB") } else { (1 << 30, "GiB") };
    format!("{:.1} {unit}", bytes as f64 / f64::from(size))
}

pub fn counted(count: u64, one: &str, many: &str) -> String {
    format!("{} {}", thousands(count), if count == 1 { one } else { many })
}

pub fn queries(count: u64) -> String {
    counted(count, "query", "queries")
}

pub fn sizes(counts: Counts) -> String {
    let scenarios = counted(counts.scenarios, "scenario", "scenarios");
    format!(
        "{scenarios}, {}, {}",
        counted(counts.events, "event", "events"),
        queries(counts.queries)
    )
}

/// Such as `lww on LongArc dev, structured track`.
pub fn title(inputs: &Inputs) -> String {
    let subject = format!("{} on {}", inputs.adapter.name, inputs.dataset.name);
    [subject].into_iter().chain(qualifiers(inputs)).collect::<Vec<_>>().join(", ")
}

pub(crate) fn qualifiers(inputs: &Inputs) -> impl Iterator<Item = String> {
    let has_tracks = inputs.dataset.benchmark.info().has_tracks;
    let track = has_tracks.then(|| format!("{} track", inputs.settings.track.name()));
    track.into_iter().chain(inputs.settings.shard.map(|shard| format!("shard {shard}")))
}

pub fn model_use(usage: Usage) -> String {
    let [prompt, completion] = [usage.prompt_tokens, usage.completion_tokens].map(thousands);
    let calls = counted(usage.calls, "call", "calls");
    let mut text = format!("{calls}, {prompt} prompt and {completion} completion tokens");
    if let Some(cost) = usage.cost {
        text += &format!(", cost {:.4}", f64::from(cost));
    }
    if usage.unmetered_calls > 0 {
        text +=
            &format!(" ({} reported no usage)", counted(usage.unmetered_calls, "call", "calls"));
    }
    text
}

pub(crate) fn latency(Percentiles { p50, p95, max }: Percentiles) -> String {
    format!("p50 {p50} ms, p95 {p95} ms, max {max} ms, without model time")
}

/// Whether a character acts on a terminal or on the text around it, instead of being shown.
pub(crate) fn steers(character: char) -> bool {
    character.is_control() || matches!(character, '\u{2028}'..='\u{202e}' | '\u{2066}'..='\u{2069}')
}

/// Writes such characters as escapes, and so keeps the text on one line.
pub fn visible(text: &str) -> String {
    let mut shown = String::with_capacity(text.len());
    for character in text.chars() {
        if steers(character) {
            shown.extend(character.escape_default());
        } else {
            shown.push(character);
        }
    }
    shown
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn one_leak_in_many_queries_does_not_read_as_none() {
        let shown = [0.0, 1.0 / 12_000.0, 0.5, 0.9999, 1.0].map(percent);
        assert_eq!(shown, ["0.0%", "<0.1%", "50.0%", ">99.9%", "100.0%"]);
        let narrow = Interval { low: 0.0, high: 0.0003, unit: Unit::Scenario, n: 3_000 };
        assert_eq!(range(narrow), "0.0–0.1");
    }

    #[test]
    fn large_numbers_keep_three_digits() {
        let shown = [0.0, 999.0, 999_900.0, 12_340.0, 4.567e11].map(compact);
        assert_eq!(shown, ["0", "999", "1.00M", "12.3k", "457G"]);
        assert_eq!([0.0, 0.001_234, 1.5, 1_500.0].map(amount), ["0", "0.00123", "1.5", "1.50k"]);
        assert_eq!(thousands(1_002_030), "1,002,030");
    }
}
