//! How templates word numbers and keys.

use longarc_report::wording::{compact, percent, thousands};
use minijinja::Environment;

pub(super) fn add_to(environment: &mut Environment<'_>) {
    environment.add_filter("percent", percent);
    environment.add_filter("compact", compact);
    environment.add_filter("thousands", thousands);
    environment.add_filter("board_name", board_name);
    environment.add_filter("size", size);
    environment.add_filter("span", span);
    environment.add_filter("sentence", sentence);
    environment.add_filter("day", |time: &str| time.chars().take(10).collect::<String>());
    environment.add_filter("metric", |key: &str| metric(key).to_owned());
}

/// The titles of LongArc's own boards do not say whose they are.
fn board_name(title: &str) -> String {
    let is_of_a_track = title.starts_with("Structured track") || title.starts_with("Text track");
    if is_of_a_track { format!("LongArc, {}", title.to_lowercase()) } else { title.to_owned() }
}

fn size(bytes: u64) -> String {
    match bytes {
        ..0x10_0000 => format!("{}\u{a0}KiB", bytes.div_ceil(1 << 10)),
        _ if bytes.is_multiple_of(1 << 20) => format!("{}\u{a0}MiB", bytes >> 20),
        _ => format!("{:.1}\u{a0}MiB", bytes as f64 / f64::from(1 << 20)),
    }
}

fn span(seconds: u64) -> String {
    let whole =
        [(3_600, "hour"), (60, "minute")].into_iter().find(|it| seconds.is_multiple_of(it.0));
    let (length, unit) = whole.unwrap_or((1, "second"));
    format!("{} {unit}{}", seconds / length, if seconds == length { "" } else { "s" })
}

/// An error message, which starts in lower case and has no full stop.
pub(super) fn sentence(message: &str) -> String {
    let mut characters = message.trim_end_matches('.').chars();
    let first: String = characters.next().into_iter().flat_map(char::to_uppercase).collect();
    format!("{first}{}.", characters.as_str())
}

fn metric(key: &str) -> &str {
    match key {
        "macro_accuracy" => "accuracy",
        "complete_evidence_recall" => "complete evidence recall",
        "f1" => "F1",
        "judge_accuracy" => "judged accuracy",
        "evidence_recall_at_10" => "evidence recall at 10",
        other => other,
    }
}
