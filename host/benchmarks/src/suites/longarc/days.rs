//! Calendar steps for story writing. Stories stay within a century of today, so none can fail.

use std::ops::RangeInclusive;

use chrono::{Datelike, Months, NaiveDate, TimeDelta};
use longarc_timeline::Instant;

pub type Day = NaiveDate;

pub const MINUTE: i64 = 60_000;
pub const MINUTES_PER_DAY: i64 = 24 * 60;
/// The minutes of the day in which events happen.
pub const WAKING: RangeInclusive<i64> = 7 * 60..=22 * 60;

pub fn day(year: i64, month: u32, day: u32) -> Day {
    Day::from_ymd_opt(year as i32, month, day).expect("stories use real dates")
}

pub trait Steps {
    fn plus(self, days: i64) -> Day;
    /// A day that the month lacks becomes its last.
    fn plus_months(self, months: i64) -> Day;
    fn at_minute(self, minute: i64) -> Instant;
    fn year_number(self) -> i64;
}

impl Steps for Day {
    fn plus(self, days: i64) -> Day {
        self + TimeDelta::days(days)
    }

    fn plus_months(self, months: i64) -> Day {
        let span = Months::new(months.unsigned_abs() as u32);
        if months < 0 { self - span } else { self + span }
    }

    fn at_minute(self, minute: i64) -> Instant {
        Instant::from_millis(Instant::from(self).millis() + minute * MINUTE)
    }

    fn year_number(self) -> i64 {
        self.year().into()
    }
}

pub fn is_leap(year: i64) -> bool {
    day(year, 1, 1).leap_year()
}
