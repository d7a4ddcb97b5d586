//! Rule 10.

use longarc::CalendarUnit::{Days, Months, Years};

use super::*;

fn derived(value: &str, as_of: &str, request: impl Fn(Path) -> Request) -> Option<String> {
    let mut story = Story::default();
    story.user(Fact::new("Ana", "it", value, instant("1900-01-01")));
    let prediction = story.ask(asking(request(Path::new("Ana", ["it"]))).about(instant(as_of)));
    match &prediction.answer {
        Some(derived) => assert_eq!(prediction, answer(derived, &["e1"])),
        None => assert_eq!(prediction, Prediction::abstain()),
    }
    prediction.answer
}

#[test]
fn elapsed_time_counts_whole_units() {
    for (since, as_of, unit, expected) in [
        ("2024-02-28", "2024-03-01T23:59:59.999Z", Days, Some("2")),
        ("2024-03-01", "2024-03-01", Days, Some("0")),
        ("1969-12-30", "1969-12-31T23:59:59.500Z", Days, Some("1")),
        ("2023-01-31", "2023-02-27", Months, Some("0")),
        ("2023-01-31", "2023-02-28", Months, Some("1")),
        ("2024-01-31", "2024-02-28", Months, Some("0")),
        ("2022-08-31", "2024-03-30", Months, Some("18")),
        ("2020-02-29", "2021-02-27", Years, Some("0")),
        ("2020-02-29", "2021-02-28", Years, Some("1")),
        ("2020-02-29", "2024-02-28", Years, Some("3")),
        ("2024-03-02", "2024-03-01T23:59:59Z", Days, None),
        ("2023-02-30", "2024-03-01", Days, None),
        ("now", "2024-03-01", Days, None),
    ] {
        let count = derived(since, as_of, |path| Request::elapsed(path, unit));
        assert_eq!(count.as_deref(), expected, "{since} to {as_of} in {unit:?}");
    }
}

#[test]
fn the_next_anniversary_is_on_or_after_as_of() {
    for (day, as_of, expected) in [
        ("2010-06-15", "2024-06-15T18:00:00Z", "2024-06-15"),
        ("2010-06-15", "2024-06-16", "2025-06-15"),
        ("2030-06-15", "2024-01-01", "2030-06-15"),
        ("2020-02-29", "2022-03-01", "2023-02-28"),
        ("2020-02-29", "2023-03-01", "2024-02-29"),
        ("2096-02-29", "2100-01-01", "2100-02-28"),
    ] {
        assert_eq!(derived(day, as_of, Request::NextAnniversary).unwrap(), expected);
    }
}

#[test]
fn local_time_applies_an_offset() {
    for (offset, as_of, expected) in [
        ("+05:45", "2024-02-29T18:00:59Z", Some("2024-02-29T23:45")),
        ("-03:30", "2024-03-01T01:00:00Z", Some("2024-02-29T21:30")),
        ("+14:00", "2024-12-31T10:00:00Z", Some("2025-01-01T00:00")),
        ("+1 day", "2024-12-31", None),
    ] {
        assert_eq!(derived(offset, as_of, Request::LocalTime).as_deref(), expected);
    }
}
