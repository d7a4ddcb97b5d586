//! Dates as people and spreadsheets write them. One without a zone is taken as UTC.

use std::sync::LazyLock;

use anyhow::{Error, Result, bail};
use chrono::{Month, NaiveDate, Weekday};
use longarc_timeline::Instant;
use regex::Regex;
use serde::{Deserialize, Serialize};

use crate::conversation::Date;
use crate::input::Node;

const MILLIS_PER_DAY: f64 = 86_400_000.0;
/// The number that Excel has for 1970-01-01.
const EXCEL_EPOCH: f64 = 25_569.0;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum DateOrder {
    DayFirst,
    MonthFirst,
}

impl DateOrder {
    pub fn name(self) -> &'static str {
        match self {
            Self::DayFirst => "day-first",
            Self::MonthFirst => "month-first",
        }
    }
}

/// What a date means in each [`DateOrder`].
#[derive(Clone, Copy)]
pub(super) struct WrittenDate([Instant; 2]);

impl From<Instant> for WrittenDate {
    fn from(moment: Instant) -> Self {
        Self([moment; 2])
    }
}

impl WrittenDate {
    pub fn meaning(self, order: DateOrder) -> Instant {
        self.0[order as usize]
    }
}

/// Reads the dates of one file. One such as 13/02/2024 settles the order for all of them.
pub(super) struct DateReader {
    /// With what says so.
    order: Option<(DateOrder, String)>,
    is_given: bool,
    first_ambiguous: Option<Error>,
}

impl DateReader {
    pub fn new(given: Option<DateOrder>) -> Self {
        let order = given.map(|order| (order, "--dates".to_owned()));
        Self { order, is_given: given.is_some(), first_ambiguous: None }
    }

    pub fn read(&mut self, node: &Node) -> Result<WrittenDate> {
        self.read_with_time(node, None)
    }

    pub fn read_with_time(&mut self, node: &Node, time: Option<String>) -> Result<WrittenDate> {
        let text = node.text()? + &time.map(|time| format!(" {time}")).unwrap_or_default();
        let (order, moment) = match meanings(text.trim()) {
            [None, None] => bail!(node.error(format!(
                "{text:?} is not a date; write it like 2024-02-29 or 2024-02-29 09:30"
            ))),
            [Some(day_first), Some(month_first)] => {
                if day_first != month_first && self.first_ambiguous.is_none() {
                    let [one, other] =
                        [day_first, month_first].map(|it| it.date().format("%-d %B %Y"));
                    self.first_ambiguous = Some(node.error(format!(
                        "{text:?} is ambiguous: it could be {one} or {other}; add --dates \
                         day-first or --dates month-first"
                    )));
                }
                return Ok(WrittenDate([day_first, month_first]));
            }
            [Some(moment), None] => (DateOrder::DayFirst, moment),
            [None, Some(moment)] => (DateOrder::MonthFirst, moment),
        };
        match self.order.get_or_insert_with(|| (order, format!("{text:?}"))) {
            (settled, _) if *settled == order => Ok(moment.into()),
            (settled, reason) => Err(node.error(format!(
                "{text:?} is {}, but {reason} is {}; write all dates one way",
                order.name(),
                settled.name()
            ))),
        }
    }

    /// The order of the dates that it has read in `file`.
    pub fn finish(self, file: &str, notes: &mut Vec<String>) -> Result<DateOrder> {
        match (self.order, self.first_ambiguous) {
            (None, Some(error)) => Err(error),
            (None, None) => Ok(DateOrder::DayFirst),
            (Some((order, reason)), ambiguous) => {
                if ambiguous.is_some() && !self.is_given {
                    notes.push(format!("Dates in {file} are {}, as {reason} shows.", order.name()));
                }
                Ok(order)
            }
        }
    }
}

/// By [`DateOrder`].
fn meanings(text: &str) -> [Option<Instant>; 2] {
    match from_number(text).or_else(|| Date::parse(text)) {
        Some(moment) => [Some(moment); 2],
        None => from_parts(text).unwrap_or_default(),
    }
}

/// 20240229, Excel's count of days, or Unix time in any of its units. Their ranges lie far apart.
fn from_number(text: &str) -> Option<Instant> {
    let is_plain = text.bytes().all(|byte| byte.is_ascii_digit() || b".,".contains(&byte));
    let number: f64 = text.replace(',', ".").parse().ok().filter(|_| is_plain)?;
    let millis = match number {
        20_000.0..80_000.0 => ((number - EXCEL_EPOCH) * MILLIS_PER_DAY / 1e3).round() * 1e3,
        1e7..1e8 => return NaiveDate::parse_from_str(text, "%Y%m%d").ok().map(Instant::from),
        1e8..1e10 => number * 1e3,
        1e11..1e13 => number,
        1e14..1e16 => number / 1e3,
        1e17..1e19 => number / 1e6,
        _ => return None,
    };
    Some(Instant::from_millis(millis.round() as i64))
}

fn from_parts(text: &str) -> Option<[Option<Instant>; 2]> {
    static TIME: LazyLock<Regex> = LazyLock::new(|| {
        Regex::new(r"(?i)[\s,T]+(?:at\s)?([0-9]{1,2})(:[0-9:.]+)\s*(?:([ap])\.?m\.?)?\s*(.*)$")
            .expect("the pattern is valid")
    });
    let (day, time) = match TIME.captures(text) {
        None => (text, String::new()),
        Some(time) => {
            let hour: u32 = time[1].parse().ok()?;
            let hour = match time.get(3).map(|half| half.as_str().eq_ignore_ascii_case("p")) {
                Some(is_after_noon) => hour % 12 + 12 * u32::from(is_after_noon),
                None => hour,
            };
            let zone = time[4].replace("GMT", "");
            (&text[..time.get(0)?.start()], format!(" {hour}{} {zone}", &time[2]))
        }
    };
    let parts = day.split(|it: char| !it.is_alphanumeric() || "年月日".contains(it));
    let parts = parts.filter(|part| !["", "of"].contains(part) && part.parse::<Weekday>().is_err());
    let [first, second, third] = Vec::from_iter(parts)[..] else { return None };

    let moment = |year: &str, month: &str, day: &str| {
        let year = match (year.len(), year.parse::<i32>().ok()?) {
            (4, year) => year,
            // Excel's rule.
            (2, year) => year + if year < 30 { 2000 } else { 1900 },
            _ => return None,
        };
        let named = || Some(month.get(..3)?.parse::<Month>().ok()?.number_from_month());
        let day =
            ["st", "nd", "rd", "th"].iter().find_map(|it| day.strip_suffix(it)).unwrap_or(day);
        let date =
            NaiveDate::from_ymd_opt(year, month.parse().ok().or_else(named)?, day.parse().ok()?)?;
        format!("{date}{time}").parse().ok()
    };
    let is_word = |part: &str| part.starts_with(char::is_alphabetic);
    Some(if is_word(first) {
        [moment(third, first, second); 2]
    } else if first.len() == 4 && first.parse::<u32>().is_ok() {
        [moment(first, second, third); 2]
    } else if is_word(second) || day.contains('.') {
        [moment(third, second, first); 2]
    } else if third.len() == 2 && day.contains('-') {
        // 24-02-13 may begin with its year.
        return None;
    } else {
        [moment(third, second, first), moment(third, first, second)]
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    fn read(text: &str) -> [String; 2] {
        meanings(text)
            .map(|it| it.map_or("none".into(), |it| it.to_utc().format("%F %R").to_string()))
    }

    #[test]
    fn spellings_of_one_day_agree() {
        for text in [
            "2024-03-05",
            "20240305",
            "45356",
            "5.3.2024",
            "05.03.24",
            "5-Mar-24",
            "2024.03.05",
            "March 5th, 2024",
            "Tuesday, 5th of March 2024",
            "2024年3月5日",
            "1709596800",
            "1709596800000",
            "1709596800000000000",
        ] {
            assert_eq!(read(text), ["2024-03-05 00:00"; 2], "{text}");
        }
    }

    #[test]
    fn spellings_of_one_time_agree() {
        for text in [
            "45356.604166667",
            "45356,604166667",
            "1709649000.25",
            "Mar 5, 2024 at 2:30 PM",
            "Tue, 05 Mar 2024 15:30:00 +0100",
            "Tue, 05 Mar 2024 14:30:00 GMT",
            "5.3.2024, 14:30",
            "2024-03-05 2:30:00\u{202f}p.m.",
            "2024-03-05 14:30:00.000 +00:00",
        ] {
            assert_eq!(read(text), ["2024-03-05 14:30"; 2], "{text}");
        }
    }

    #[test]
    fn a_date_that_needs_an_order_has_both_meanings() {
        assert_eq!(read("5/3/24 12:10 AM"), ["2024-03-05 00:10", "2024-05-03 00:10"]);
        assert_eq!(read("13-03-2024"), ["2024-03-13 00:00", "none"]);
        for text in ["24-03-13", "2024", "5 March", "31/31/2024", "5.3.2024 14:30 PST", "soon", "3"]
        {
            assert_eq!(read(text), ["none"; 2], "{text}");
        }
    }
}
