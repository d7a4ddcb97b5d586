//! Draws values, and puts them in words.

use chrono::Datelike;

use super::calendar::Calendar;
use crate::longarc::SeededRng;
use crate::longarc::days::{Day, Steps, day};
use crate::longarc2::attributes::{Attribute, Values};
use crate::longarc2::bank::{Bank, spoken};
use crate::longarc2::statement::Value;

/// No birthday that is drawn falls near a query, so none is due unless a story makes it so.
pub fn draw(attribute: &Attribute, bank: &Bank, calendar: &Calendar, rng: &mut SeededRng) -> Value {
    match &attribute.values {
        Values::Listed | Values::People => Value::Named(listed(attribute.name, bank, rng)),
        Values::Money(steps, step) => Value::Pounds(rng.within(steps.clone()) * step),
        // This range is set aside for fiction.
        Values::PhoneNumbers => Value::Digits(format!("07700 900{:03}", rng.below(1000))),
        Values::Codes => Value::Digits(rng.within(10_000..=99_999).to_string()),
        Values::DaysOfTheYear => loop {
            let day = day(2001, 1, 1).plus(rng.within(0..=364));
            if !calendar.is_near_a_cutoff(day) {
                break yearly(day);
            }
        },
    }
}

pub fn listed(key: &str, bank: &Bank, rng: &mut SeededRng) -> String {
    let entries = bank.values(key);
    spoken(&entries[rng.below(entries.len())]).into()
}

pub fn yearly(day: Day) -> Value {
    Value::Yearly { month: day.month(), day: day.day() }
}

/// Whether a reader could take one for the other. Sums are often rounded.
pub fn resemble(one: &Value, other: &Value) -> bool {
    match (one, other) {
        (Value::Pounds(one), Value::Pounds(other)) => (one - other).abs() * 16 <= *one.max(other),
        _ => one == other,
    }
}

/// As gold has it.
pub fn written(value: &Value) -> String {
    match value {
        Value::Named(text) | Value::Digits(text) => text.clone(),
        Value::Pounds(sum @ ..1000) => format!("£{sum}"),
        Value::Pounds(sum) => format!("£{},{:03}", sum / 1000, sum % 1000),
        Value::Yearly { month, day: number } => {
            day(2000, *month, *number).format("%-d %B").to_string()
        }
    }
}

pub fn words(value: &Value, bank: &Bank, rng: &mut SeededRng) -> String {
    let text = written(value);
    match (value, text.split_once(' ')) {
        (Value::Yearly { .. }, Some((day, month))) => {
            bank.say(rng, ("date", "yearly"), None, &[("day", day), ("month", month)])
        }
        _ => text,
    }
}
