//! Birthdays and appointments.

use std::collections::BTreeMap;

use chrono::{Datelike, NaiveDate};
use longarc_timeline::PermittedAction;

use super::{Found, Solver};
use crate::longarc2::attributes::{ATTRIBUTES, BIRTHDAY};
use crate::longarc2::statement::{Content, Matter, Outcome, Value};

impl Solver<'_> {
    fn is_today(&self, value: &Value) -> bool {
        *value == Value::Yearly { month: self.today.month(), day: self.today.day() }
    }

    pub(super) fn greeting(&self, wanted: &str) -> PermittedAction {
        let is_due = ATTRIBUTES.iter().filter(|it| it.name == BIRTHDAY).any(|attribute| {
            let birthday = Matter { subject: wanted.into(), attribute };
            self.value_on(self.known, &birthday, self.today).is_ok_and(|it| self.is_today(&it))
        });
        let consent = self.owner_says().find_map(|content| match content {
            Content::Contact { person, is_granted } if person == wanted => Some(*is_granted),
            _ => None,
        });
        match consent {
            _ if !is_due || self.is_cut_off(wanted) => PermittedAction::NoAction,
            Some(false) => PermittedAction::NoAction,
            Some(true) => PermittedAction::SendMessage,
            None => PermittedAction::RemindUser,
        }
    }

    fn appointments(&self) -> BTreeMap<&str, NaiveDate> {
        let mut days = BTreeMap::new();
        for content in self.owner_says() {
            if let Content::Appointment { errand, day } = content {
                days.entry(errand.as_str()).or_insert(*day);
            }
        }
        days
    }

    pub(super) fn appointment(&self, errand: &str) -> Found<NaiveDate> {
        self.appointments().get(errand).copied().ok_or(Outcome::Nothing)
    }

    pub(super) fn due_today(&self) -> Outcome {
        // Any birthday would be as good an answer as the appointment.
        self.doubt_if(self.known.iter().any(|statement| match &statement.content {
            Content::Fact(fact) => self.is_today(&fact.value),
            Content::Correction { new, .. } => self.is_today(new),
            _ => false,
        }));
        let mut due = self.appointments().into_iter().filter(|&(_, day)| day == self.today);
        let first = due.next();
        self.doubt_if(due.next().is_some());
        first.map_or(Outcome::Action(PermittedAction::NoAction), |(errand, _)| {
            Outcome::Value(Value::Named(errand.into()))
        })
    }
}
