//! How people say when something happened, and which days their words may stand for.

use std::ops::RangeInclusive;

use chrono::Datelike;

use crate::longarc::SeededRng;
use crate::longarc::days::{Day, Steps, day};
use crate::longarc2::bank::Bank;
use crate::longarc2::statement::Span;

const NUMBERS: [&str; 13] = [
    "no", "one", "two", "three", "four", "five", "six", "seven", "eight", "nine", "ten", "eleven",
    "twelve",
];
/// How long ago something may have been, and still be told as news.
const NEWS_DAYS: i64 = 30;
/// People give the day of something this near, and leave out its year.
const NEAR_DAYS: i64 = 100;
/// A month without a year is the nearest of its name, so it must be well within a year.
const BARE_MONTHS: RangeInclusive<i64> = 2..=9;

/// A day, as somebody put it.
#[derive(Clone, Copy, Debug)]
pub struct Dated {
    /// Under `date` in a bank. None for news, whose turn implies its date.
    key: Option<&'static str>,
    day: Day,
    number: i64,
    pub span: Span,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum DateStyle {
    Implied,
    Relative,
    Absolute,
}

impl DateStyle {
    /// For a change. Facts that hold without a stated start make up the rest of the implied dates.
    pub(super) fn draw(rng: &mut SeededRng) -> Self {
        match rng.below(100) {
            ..14 => Self::Implied,
            14..68 => Self::Relative,
            _ => Self::Absolute,
        }
    }
}

pub fn month_of(within: Day) -> Span {
    let first = day(within.year_number(), within.month(), 1);
    Span { first, last: first.plus_months(1).plus(-1) }
}

impl Dated {
    fn new(key: &'static str, day: Day, span: Span) -> Self {
        Self { key: Some(key), day, number: 0, span }
    }

    /// `number` units of `days` from `said`, give or take `slack` days.
    fn counted(key: &'static str, said: Day, (number, days): (i64, i64), slack: i64) -> Self {
        let day = said.plus(number * days);
        let span = Span { first: day.plus(-slack), last: day.plus(slack) };
        Self { number: number.abs(), ..Self::new(key, day, span) }
    }

    pub fn exactly(day: Day, said: Day) -> Self {
        let is_near = (day - said).num_days().abs() <= NEAR_DAYS;
        Self::new(if is_near { "near_day" } else { "day" }, day, Span { first: day, last: day })
    }

    pub fn in_month(day: Day) -> Self {
        Self::new("month", day, month_of(day))
    }

    pub fn until_end_of_month(day: Day) -> Self {
        Self::new("until", day, month_of(day))
    }

    /// None if the style has no words for a day that far from `said`.
    pub fn styled(day: Day, said: Day, style: DateStyle, rng: &mut SeededRng) -> Option<Self> {
        let days = (day - said).num_days();
        let months = (day.year_number() - said.year_number()) * 12 + i64::from(day.month())
            - i64::from(said.month());
        let nearest = |unit: i64| ((days + days.signum() * unit / 2) / unit, unit);
        Some(match (style, days) {
            (DateStyle::Implied, -10..=0) => {
                let span = Span { first: said.plus(-NEWS_DAYS), last: said };
                Self { key: None, day, number: 0, span }
            }
            (DateStyle::Implied, _) | (DateStyle::Relative, 0 | 1) => return None,
            (DateStyle::Relative, -1) => Self::counted("yesterday", said, (days, 1), 0),
            (DateStyle::Relative, -10..0) => Self::counted("days_ago", said, (days, 1), 0),
            (DateStyle::Relative, 2..=10) => Self::counted("in_days", said, (days, 1), 0),
            (DateStyle::Relative, _) if months.abs() == 1 && rng.flip() => {
                Self::new(if months < 0 { "last_month" } else { "next_month" }, day, month_of(day))
            }
            (DateStyle::Relative, -59..0) => Self::counted("weeks_ago", said, nearest(7), 6),
            (DateStyle::Relative, 11..=80) => Self::counted("in_weeks", said, nearest(7), 6),
            (DateStyle::Relative, -340..0) => Self::counted("months_ago", said, nearest(30), 25),
            (DateStyle::Relative, -3000..=-600) => {
                Self::counted("years_ago", said, nearest(365), 200)
            }
            (DateStyle::Relative, _) => return None,
            (DateStyle::Absolute, _) if months == 0 || days.abs() <= NEAR_DAYS && rng.one_in(3) => {
                Self::exactly(day, said)
            }
            (DateStyle::Absolute, _) if BARE_MONTHS.contains(&months.abs()) => Self::new(
                if months < 0 { "past_month" } else { "coming_month" },
                day,
                month_of(day),
            ),
            (DateStyle::Absolute, _) => Self::in_month(day),
        })
    }

    /// Some day of `within`, in words that can mean no day outside it.
    pub fn draw(within: Span, said: Day, rng: &mut SeededRng) -> Option<Self> {
        let length = (within.last - within.first).num_days();
        let style = DateStyle::draw(rng);
        let tries = (0..20).take_while(|_| length >= 0).filter_map(|_| {
            let back = if style == DateStyle::Implied { 0 } else { rng.within(0..=length) };
            Self::styled(within.last.plus(-back), said, style, rng)
        });
        tries.into_iter().find(|it| within.first <= it.span.first && it.span.last <= within.last)
    }

    pub fn style(self) -> DateStyle {
        match self.key {
            None => DateStyle::Implied,
            Some("day" | "near_day" | "month" | "past_month" | "coming_month" | "until") => {
                DateStyle::Absolute
            }
            Some(_) => DateStyle::Relative,
        }
    }

    pub fn words(self, bank: &Bank, rng: &mut SeededRng) -> Option<String> {
        let [day, month, year] = ["%-d", "%B", "%Y"].map(|part| self.day.format(part).to_string());
        let number = NUMBERS[self.number as usize];
        let slots = [("day", &*day), ("month", &month), ("year", &year), ("number", number)];
        Some(bank.say(rng, ("date", self.key?), None, &slots))
    }
}
