use std::borrow::Cow;
use std::fmt;
use std::str::FromStr;

use chrono::{DateTime, Datelike, NaiveDate, NaiveDateTime, NaiveTime, SecondsFormat, Utc};
use schemars::{JsonSchema, Schema, SchemaGenerator, json_schema};
use serde::{Deserialize, Deserializer, Serialize, Serializer, de};

/// A moment, to the millisecond. As text it is ISO 8601, in UTC unless it has an offset.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Instant(i64);

impl Instant {
    pub const fn from_millis(millis: i64) -> Self {
        Self(millis)
    }

    /// Milliseconds since 1970-01-01T00:00:00Z.
    pub const fn millis(self) -> i64 {
        self.0
    }

    /// Saturates some 260,000 years from now, where the calendar ends.
    pub fn to_utc(self) -> DateTime<Utc> {
        let end = if self.0 < 0 { DateTime::<Utc>::MIN_UTC } else { DateTime::<Utc>::MAX_UTC };
        DateTime::from_timestamp_millis(self.0).unwrap_or(end)
    }

    pub fn date(self) -> NaiveDate {
        self.to_utc().date_naive()
    }
}

impl From<NaiveDateTime> for Instant {
    fn from(utc: NaiveDateTime) -> Self {
        Self(utc.and_utc().timestamp_millis())
    }
}

impl From<NaiveDate> for Instant {
    fn from(date: NaiveDate) -> Self {
        date.and_time(NaiveTime::MIN).into()
    }
}

impl fmt::Display for Instant {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.pad(&self.to_utc().to_rfc3339_opts(SecondsFormat::AutoSi, true))
    }
}

#[derive(Debug)]
pub struct InvalidInstant(String);

impl fmt::Display for InvalidInstant {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(
            formatter,
            "{:?} is not a date; write it like 2024-02-29, 2024-02-29T09:30 (UTC) or \
             2024-02-29T09:30:00+05:45",
            self.0
        )
    }
}

impl std::error::Error for InvalidInstant {}

impl FromStr for Instant {
    type Err = InvalidInstant;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        let trimmed = text.trim();
        DateTime::parse_from_rfc3339(trimmed)
            .map(|moment| moment.naive_utc())
            .ok()
            .or_else(|| parse_typed_by_hand(trimmed))
            .map(Self::from)
            .ok_or_else(|| InvalidInstant(text.chars().take(60).collect()))
    }
}

/// Only year-first spellings: `01/02/2024` and `01-02-03` mean different days to different people.
fn parse_typed_by_hand(text: &str) -> Option<NaiveDateTime> {
    if !text.as_bytes().get(..4)?.iter().all(u8::is_ascii_digit) {
        return None;
    }
    let text = text.to_ascii_uppercase().replace('/', "-");
    let (date, rest) = NaiveDate::parse_and_remainder(&text, "%Y-%m-%d").ok()?;
    let rest = rest.trim_end_matches("UTC").trim_end_matches('Z').trim_end();
    if rest.is_empty() {
        return Some(date.and_time(NaiveTime::MIN));
    }
    let time = rest.strip_prefix(['T', ' '])?.trim_start();
    ["%H:%M:%S%.f", "%H:%M"]
        .into_iter()
        .find_map(|layout| {
            let local = NaiveTime::parse_from_str(time, layout).map(|time| date.and_time(time));
            let zoned = || {
                DateTime::parse_from_str(&format!("{date} {time}"), &format!("%F {layout} %#z"))
                    .map(|moment| moment.naive_utc())
            };
            local.or_else(|_| zoned()).ok()
        })
        .filter(|moment| moment.year() <= 9999)
}

impl Serialize for Instant {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        if serializer.is_human_readable() {
            serializer.collect_str(self)
        } else {
            serializer.serialize_i64(self.0)
        }
    }
}

impl<'de> Deserialize<'de> for Instant {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        struct Text;

        impl de::Visitor<'_> for Text {
            type Value = Instant;

            fn expecting(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
                formatter.write_str("a date in quotes, such as \"2024-02-29T09:30:00Z\"")
            }

            fn visit_str<E: de::Error>(self, text: &str) -> Result<Instant, E> {
                text.parse().map_err(E::custom)
            }
        }

        if deserializer.is_human_readable() {
            deserializer.deserialize_str(Text)
        } else {
            i64::deserialize(deserializer).map(Self)
        }
    }
}

impl JsonSchema for Instant {
    fn schema_name() -> Cow<'static, str> {
        "Instant".into()
    }

    fn json_schema(_: &mut SchemaGenerator) -> Schema {
        json_schema!({
            "description": "An ISO 8601 date, or date and time. UTC unless it has an offset.",
            "type": "string",
            "pattern": "^\\s*[0-9]{4}[-/][0-9]{1,2}[-/][0-9]{1,2}",
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn spellings_of_one_moment_agree() {
        for text in [
            "2024-02-29T09:30:00Z",
            "2024-02-29T09:30:00.000+00:00",
            "2024-02-29T09:30:00",
            "2024-02-29t09:30z",
            "2024-02-29 09:30",
            " 2024/2/29 9:30 UTC ",
            "2024-02-29T15:15:00+05:45",
            "2024-02-29T15:15+0545",
            "2024-02-29 10:30 +01",
            "2024-02-28T23:30-10:00",
        ] {
            assert_eq!(text.parse::<Instant>().unwrap().millis(), 1_709_199_000_000, "{text}");
        }
    }

    #[test]
    fn a_bare_date_is_midnight_utc() {
        assert_eq!("1969-12-31".parse::<Instant>().unwrap().to_string(), "1969-12-31T00:00:00Z");
    }

    #[test]
    fn ambiguous_or_impossible_dates_are_refused() {
        for text in ["01/02/2024", "01-02-03", "2023-02-29", "2024-02-29T25:00", "2024", "", "é1"]
        {
            assert!(text.parse::<Instant>().is_err(), "{text}");
        }
    }

    #[test]
    fn survives_both_encodings() {
        let moment = Instant::from_millis(-1);
        let json = serde_json::to_string(&moment).unwrap();
        assert_eq!(json, r#""1969-12-31T23:59:59.999Z""#);
        assert_eq!(serde_json::from_str::<Instant>(&json).unwrap(), moment);
        let bytes = postcard::to_stdvec(&moment).unwrap();
        assert_eq!(postcard::from_bytes::<Instant>(&bytes).unwrap(), moment);
    }
}
