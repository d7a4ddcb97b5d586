//! The time that a question names, such as "in May 2023", "on 7 May" or "2023年5月".

use longarc::Instant;
use longarc::chrono::{Datelike, Days};

const MONTHS: [&str; 12] = [
    "january",
    "february",
    "march",
    "april",
    "may",
    "june",
    "july",
    "august",
    "september",
    "october",
    "november",
    "december",
];
/// People tell of a day in the week after it.
const DAYS_LATE: u64 = 7;

#[derive(Debug, PartialEq)]
pub struct Period {
    pub year: Option<u32>,
    pub month: u32,
    pub day: Option<u32>,
}

impl Period {
    /// `words` are in lower case.
    pub fn in_question(words: &[String]) -> Option<Self> {
        let number =
            |at: usize| words.get(at)?.trim_end_matches(char::is_alphabetic).parse::<u32>().ok();
        let in_english = |(at, word): (usize, &String)| {
            let month = 1 + MONTHS.iter().position(|month| month == word)? as u32;
            let day =
                [at.wrapping_sub(1), at + 1].into_iter().filter_map(number).find(|day| *day <= 31);
            let year = [at + 1, at + 2].into_iter().filter_map(number).find(|year| *year >= 1000);
            // By themselves, some of them are also verbs or names.
            let is_a_date = day.or(year).is_some()
                || at > 0
                    && ["in", "during", "early", "late", "last", "mid"]
                        .contains(&words[at - 1].as_str());
            is_a_date.then_some(Self { year, month, day })
        };
        let in_chinese = |word: &String| {
            let before = |mark: &[char]| {
                let (start, _) = word.split_once(mark)?;
                start[start.trim_end_matches(|it: char| it.is_ascii_digit()).len()..].parse().ok()
            };
            Some(Self {
                year: before(&['年']),
                month: before(&['月'])?,
                day: before(&['日', '号']),
            })
        };
        words.iter().enumerate().find_map(in_english).or_else(|| words.iter().find_map(in_chinese))
    }

    pub fn may_be_told_at(&self, instant: Instant) -> bool {
        let days = (0..=DAYS_LATE)
            .filter_map(|late| instant.date_naive().checked_sub_days(Days::new(late)));
        days.into_iter().any(|date| {
            date.month() == self.month
                && self.year.is_none_or(|year| date.year_ce() == (true, year))
                && self.day.is_none_or(|day| date.day() == day)
        })
    }
}
