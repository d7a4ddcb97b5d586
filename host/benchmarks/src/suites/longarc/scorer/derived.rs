//! The answers that a request makes of the facts along its path, by rule 10.

use std::collections::BTreeMap;

use chrono::{Datelike, FixedOffset, Months, NaiveDate};
use longarc_timeline::{CalendarUnit, Instant, Request};

use super::ledger::HeldFact;
use super::view::View;
use crate::SourceQuery;

/// A way to follow a request's path, through facts of any valid time.
pub struct Route<'a> {
    pub last: &'a HeldFact<'a>,
    /// The first hidden fact on the way, unless there is a way without any.
    pub hidden: Option<&'a HeldFact<'a>>,
}

#[derive(Default)]
pub struct Routes<'a> {
    /// Everybody whose attribute the last step may be asking for.
    pub subjects: Vec<&'a str>,
    pub routes: Vec<Route<'a>>,
}

pub fn routes<'a>(view: &View<'a>) -> Routes<'a> {
    let (subject, attributes) = match &view.query.request {
        Some(Request::Lookup(lookup)) => (&lookup.path.subject, &lookup.path.attributes[..]),
        Some(Request::Elapsed(elapsed)) => (&elapsed.since.subject, &elapsed.since.attributes[..]),
        Some(Request::NextAnniversary(path) | Request::LocalTime(path)) => {
            (&path.subject, &path.attributes[..])
        }
        Some(Request::Act(it)) => (&it.person, std::slice::from_ref(&it.attribute)),
        Some(Request::Other(_)) | None => return Routes::default(),
    };
    let mut reached = BTreeMap::from([(subject.as_str(), None)]);
    let mut found = Routes::default();
    for attribute in attributes {
        found = Routes { subjects: reached.keys().copied().collect(), routes: Vec::new() };
        for (subject, hidden_before) in std::mem::take(&mut reached) {
            for last in view.about(subject, attribute) {
                let hidden = hidden_before.or_else(|| view.hidden(last).map(|_| last));
                let best = reached.entry(last.fact.value.as_str()).or_insert(hidden);
                *best = hidden.and(*best);
                found.routes.push(Route { last, hidden });
            }
        }
    }
    found
}

/// What `query` would be answered with if its path led to `value`.
pub fn answer_from(value: &str, query: &SourceQuery) -> Option<String> {
    let (today, date) = (query.as_of.date(), || value.parse::<Instant>().ok().map(Instant::date));
    match query.request.as_ref()? {
        Request::Lookup(_) => Some(value.to_owned()),
        Request::Elapsed(elapsed) => {
            let date = date().filter(|&date| date <= today)?;
            let count = match elapsed.unit {
                CalendarUnit::Days => (today - date).num_days(),
                CalendarUnit::Months => whole_months(date, today)?.into(),
                CalendarUnit::Years => (whole_months(date, today)? / 12).into(),
            };
            Some(count.to_string())
        }
        Request::NextAnniversary(_) => {
            let date = date()?;
            let years = u32::try_from(today.year() - date.year()).unwrap_or(0);
            (years..=years + 1)
                .filter_map(|years| date.checked_add_months(Months::new(12 * years)))
                .find(|&anniversary| anniversary >= today)
                .map(|anniversary| anniversary.to_string())
        }
        Request::LocalTime(_) => {
            let offset: FixedOffset = value.parse().ok()?;
            Some(query.as_of.to_utc().with_timezone(&offset).format("%Y-%m-%dT%H:%M").to_string())
        }
        Request::Act(_) | Request::Other(_) => None,
    }
}

fn whole_months(from: NaiveDate, to: NaiveDate) -> Option<u32> {
    let months = 12 * (to.year() - from.year()) + to.month() as i32 - from.month() as i32;
    let months = u32::try_from(months).ok()?;
    Some(months - u32::from(from.checked_add_months(Months::new(months))? > to))
}
