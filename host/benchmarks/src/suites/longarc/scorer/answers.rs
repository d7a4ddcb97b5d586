//! When two spellings are the same answer.

use std::sync::LazyLock;

use chrono::{Month, NaiveDate, NaiveTime};
use regex::{Captures, Regex};
use unicode_normalization::UnicodeNormalization;

pub fn same(given: &str, gold: &str) -> bool {
    bare(given) == bare(gold)
}

/// Normalised, and without its outer punctuation unless it is nothing else.
pub fn bare(text: &str) -> String {
    let text = normalise(text);
    let mut inner = text.trim_end_matches(is_outer_punctuation);
    // The sign of a number or an offset, and a leading decimal point, are part of the value.
    while let Some(rest) = inner.strip_prefix(is_outer_punctuation) {
        if inner.starts_with(['-', '.']) && rest.starts_with(|next: char| next.is_ascii_digit()) {
            break;
        }
        inner = rest;
    }
    if inner.is_empty() { text } else { inner.to_owned() }
}

fn is_outer_punctuation(character: char) -> bool {
    " .,;:!?'\"`*_-()[]{}<>¿¡«»‹›„‚。、「」『』《》〈〉【】।؟،".contains(character)
}

/// One case, one spacing, one Unicode form and one spelling of dates.
pub fn normalise(text: &str) -> String {
    let folded = if text.is_ascii() { text.to_ascii_lowercase() } else { fold(text) };
    let spaced = single_spaced(folded);
    if has_digits_of_a_date(&spaced) { respell_dates(&spaced) } else { spaced }
}

fn single_spaced(text: String) -> String {
    let is_plain = text.bytes().fold(true, |plain, byte| plain & (b' '..=b'~').contains(&byte));
    if is_plain && text.trim().len() == text.len() && !text.contains("  ") {
        return text;
    }
    text.split_whitespace().collect::<Vec<_>>().join(" ")
}

/// Four for the year, and at least one for the day.
fn has_digits_of_a_date(text: &str) -> bool {
    text.bytes().filter(u8::is_ascii_digit).count() > 4
        && text.as_bytes().windows(4).any(|run| run.iter().all(u8::is_ascii_digit))
}

fn fold(text: &str) -> String {
    let invisible = |character: &char| {
        matches!(character, '\u{ad}' | '\u{200b}'..='\u{200f}' | '\u{2060}' | '\u{feff}')
    };
    // Going through upper case makes ß equal ss, and both Greek sigmas one.
    let lower = (text.nfkd().filter(|character| !invisible(character)))
        .flat_map(char::to_uppercase)
        .flat_map(char::to_lowercase)
        .map(|character| match character {
            '‘' | '’' | 'ʼ' => '\'',
            '“' | '”' => '"',
            '\u{2010}'..='\u{2015}' | '−' => '-',
            other => other,
        });
    // İ lower-cases to an i with a second dot.
    lower.collect::<String>().replace("i\u{307}", "i").nfc().collect()
}

/// Dates that put the year first or name the month become `2024-02-29`, with `t23:45` if a time
/// follows. `01/02/2024` means different days to different people, and stays as it is.
fn respell_dates(text: &str) -> String {
    static DATE: LazyLock<Regex> = LazyLock::new(|| {
        let pattern = r"(?x) (?-u:\b) (?:
              (?<y1>[0-9]{4}) [-/.年] (?<m1>[0-9]{1,2}) [-/.月] (?<d1>[0-9]{1,2}) 日?
            | (?<d2>[0-9]{1,2}) (?:st|nd|rd|th)? (?:\ of)? [\ -] (?<m2>[a-z]{3,9}) \.? ,? [\ -] (?<y2>[0-9]{4})
            | (?<m3>[a-z]{3,9}) \.? \  (?<d3>[0-9]{1,2}) (?:st|nd|rd|th)? ,? \  (?<y3>[0-9]{4})
            ) (?: (?:t | ,?\ (?:at\ )?) (?<hour>[0-9]{1,2}) : (?<minute>[0-9]{2}) (?::00)? (?:\ ?(?<half>[ap])m(?-u:\b))? )?
            (?<more>[0-9]*)";
        Regex::new(pattern).expect("the pattern is valid")
    });
    let respelt = |found: &Captures<'_>| iso(found).unwrap_or_else(|| found[0].to_owned());
    DATE.replace_all(text, respelt).into_owned()
}

fn iso(found: &Captures<'_>) -> Option<String> {
    let part =
        |names: [&str; 3]| names.iter().find_map(|name| found.name(name)).map(|it| it.as_str());
    let month = part(["m1", "m2", "m3"])?;
    let named = || if month == "sept" { Ok(Month::September) } else { month.parse::<Month>() };
    let date = NaiveDate::from_ymd_opt(
        part(["y1", "y2", "y3"])?.parse().ok()?,
        month.parse().ok().or_else(|| named().ok().map(|month| month.number_from_month()))?,
        part(["d1", "d2", "d3"])?.parse().ok()?,
    )
    .filter(|_| found["more"].is_empty())?;
    let Some(hour) = found.name("hour") else { return Some(date.to_string()) };
    let hour: u32 = hour.as_str().parse().ok()?;
    let hour = match found.name("half").map(|half| half.as_str()) {
        Some("a") => hour % 12,
        Some(_) => hour % 12 + 12,
        None => hour,
    };
    let time = NaiveTime::from_hms_opt(hour, found["minute"].parse().ok()?, 0)?;
    Some(format!("{date}t{}", time.format("%H:%M")))
}
