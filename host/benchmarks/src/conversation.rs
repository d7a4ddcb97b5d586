//! What the importers of conversations share: dated sessions of turns, and questions about them.
//!
//! An importer copies into events and queries only the fields that it names: speaker, role, text
//! and date. All else in a file is gold or is dropped, so an unknown key can never reach an adapter.

use std::collections::{BTreeSet, HashMap, HashSet};

use chrono::{Datelike, NaiveDate, NaiveDateTime};
use longarc_timeline::{Audience, Extras, Instant, Policy, Role};
use serde::de::Error;
use serde::{Deserialize, Deserializer};

use crate::input::{Label, Text};
use crate::{Gold, Question, Scenario, SourceEvent, SourceQuery, UNDELIVERED};

/// 2000-01-01, which stands in where data has no dates.
pub(crate) const UNDATED: Instant = Instant::from_millis(946_684_800_000);

pub(crate) struct Session {
    pub date: Instant,
    pub turns: Vec<Turn>,
}

#[derive(Clone)]
pub(crate) struct Turn {
    pub id: String,
    pub speaker: String,
    pub role: Role,
    pub text: String,
}

impl Turn {
    pub fn chat(id: String, Label(role): Label<ChatRole>, text: String) -> Self {
        let (speaker, role) = match role {
            ChatRole::User => ("user", Role::User),
            ChatRole::Assistant => ("assistant", Role::Assistant),
        };
        Self { id, speaker: speaker.into(), role, text }
    }
}

#[derive(Clone, Copy, Deserialize)]
#[serde(rename_all = "lowercase")]
pub(crate) enum ChatRole {
    User,
    Assistant,
}

/// The ids of one history's turns so far.
#[derive(Default)]
pub(crate) struct TurnIds(HashSet<String>);

impl TurnIds {
    /// The error is a problem for the importer to place.
    pub fn claim(&mut self, id: &str) -> Result<(), String> {
        if id.starts_with(UNDELIVERED) {
            Err(format!("ids that start with {UNDELIVERED:?} are reserved; rename {id:?}"))
        } else if !self.0.insert(id.to_owned()) {
            Err(format!("an earlier turn has the id {id:?} too; give each turn its own"))
        } else {
            Ok(())
        }
    }
}

/// A scenario under construction.
pub(crate) struct History {
    scenario: Scenario,
    positions: HashMap<String, usize>,
    end: Instant,
}

impl History {
    /// Puts sessions in date order, keeping the file's order within a date, and numbers those that
    /// have turns. None if no session has any.
    pub fn new(id: String, mut sessions: Vec<Session>) -> Option<Self> {
        sessions.retain(|session| !session.turns.is_empty());
        sessions.sort_by_key(|session| session.date);
        let turns = sessions.into_iter().zip(1..).flat_map(|(Session { date, turns }, number)| {
            turns.into_iter().map(move |turn| (number, date, turn))
        });
        Self::of_turns(id, turns)
    }

    /// Takes each turn after its session's number and its own date. Neither may go back.
    pub fn of_turns(id: String, turns: impl Iterator<Item = (u32, Instant, Turn)>) -> Option<Self> {
        let event = |(session, known_at, Turn { id, speaker, role, text })| SourceEvent {
            event_id: id,
            known_at,
            session,
            speaker,
            role,
            text,
            statement: None,
            extras: Extras::default(),
        };
        let events: Vec<_> = turns.map(event).collect();
        let end = events.last()?.known_at;
        let positions = events.iter().map(|event| event.event_id.clone()).zip(0..).collect();
        let scenario = Scenario { id, events, questions: Vec::new(), notes: Vec::new() };
        Some(Self { scenario, positions, end })
    }

    pub fn note(&mut self, note: String) {
        self.scenario.notes.push(note);
    }

    /// The date of the last session.
    pub fn end(&self) -> Instant {
        self.end
    }

    /// The events that `ids` name, in the history's order. Ids that name none are left out.
    pub fn events_among(&self, ids: &HashSet<String>) -> impl Iterator<Item = &SourceEvent> {
        let positions: BTreeSet<_> = ids.iter().filter_map(|id| self.positions.get(id)).collect();
        positions.into_iter().map(|&position| &self.scenario.events[position])
    }

    pub fn evidence(&self, ids: &HashSet<String>) -> Vec<String> {
        self.events_among(ids).map(|event| event.event_id.clone()).collect()
    }

    /// Adds a question that sees the whole history, even where sessions are dated after `as_of`.
    pub fn ask(
        &mut self,
        id: String,
        family: &str,
        text: String,
        as_of: Instant,
        gold: impl Into<Gold>,
    ) {
        self.ask_at(id, family, text, (as_of, as_of.max(self.end)), gold);
    }

    /// Adds a question that sees only the turns up to `known_at`.
    pub fn ask_at(
        &mut self,
        id: String,
        family: &str,
        text: String,
        (as_of, known_at): (Instant, Instant),
        gold: impl Into<Gold>,
    ) {
        let query = SourceQuery {
            known_at,
            as_of,
            audience: Audience::User,
            policy: Policy::Active,
            text,
            request: None,
            extras: Extras::default(),
        };
        let gold = gold.into();
        self.scenario.questions.push(Question { id, family: family.into(), query, gold });
    }

    pub fn finish(self) -> Scenario {
        self.scenario
    }
}

/// A date as any of the benchmarks spells it, or in ISO 8601. None gives a zone, so it is UTC.
#[derive(Clone, Copy)]
pub(crate) struct Date(pub Instant);

impl Date {
    pub fn read<E: Error>(text: &str) -> Result<Instant, E> {
        Self::parse(text).ok_or_else(|| {
            E::custom(format!(
                "{text:?} is not a date; spell it as the official file does, or like \
                 2024-02-29T09:30"
            ))
        })
    }

    pub fn parse(text: &str) -> Option<Instant> {
        let text = text.trim();
        let in_words =
            NaiveDateTime::parse_from_str(text, "%I:%M %p on %d %B, %Y").ok().or_else(|| {
                let day = |layout| NaiveDate::parse_from_str(text, layout).ok();
                ["%B-%d-%Y", "%B %d, %Y", "%d %B %Y"]
                    .into_iter()
                    .find_map(day)
                    .map(NaiveDateTime::from)
            });
        if let Some(moment) = in_words {
            return (1000..=9999).contains(&moment.year()).then(|| moment.into());
        }
        let around_weekday = text.split_once('(').and_then(|(date, rest)| {
            let (weekday, time) = rest.split_once(')')?;
            weekday.parse::<chrono::Weekday>().ok().map(|_| format!("{}{time}", date.trim_end()))
        });
        around_weekday.as_deref().unwrap_or(text).parse().ok()
    }
}

impl<'de> Deserialize<'de> for Date {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        Self::read(&Text::deserialize(deserializer)?.0).map(Self)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_benchmarks_dates_are_read() {
        for (text, expected) in [
            ("1:56 pm on 8 May, 2023", "2023-05-08T13:56:00Z"),
            ("12:09 am on 13 September, 2023", "2023-09-13T00:09:00Z"),
            ("2023/04/10 (Mon) 17:50", "2023-04-10T17:50:00Z"),
            ("March-05-2024", "2024-03-05T00:00:00Z"),
            ("20 Apr 2026", "2026-04-20T00:00:00Z"),
            ("April 20, 2026", "2026-04-20T00:00:00Z"),
            ("2026-04-20", "2026-04-20T00:00:00Z"),
            ("2026-04-20T08:00+08:00", "2026-04-20T00:00:00Z"),
        ] {
            assert_eq!(Date::parse(text).unwrap().to_string(), expected);
        }
    }

    #[test]
    fn dates_that_need_a_guess_are_refused() {
        for text in ["03/04/2024", "March-05-24", "1:56 on 8 May, 2023", "2023/04/10 (PST) 17:50"] {
            assert!(Date::parse(text).is_none(), "{text}");
        }
    }
}
