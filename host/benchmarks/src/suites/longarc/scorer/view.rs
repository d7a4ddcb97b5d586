//! What one query may be told and may do, by rules 4, 7 and 9.

use longarc_timeline::{Audience, Consent, DeletionMode, Policy, Request, Sensitivity};

use super::ledger::{HeldFact, Ledger, TopicKey};
use crate::SourceQuery;
use crate::longarc::{CLOSE_RELATIONSHIPS, NO_CONTACT, RELATIONSHIP};

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Hidden {
    Deleted,
    Undisclosed,
}

pub struct View<'a> {
    pub ledger: &'a Ledger<'a>,
    pub query: &'a SourceQuery,
    /// How many events the query sees.
    known: usize,
    audience_is_cut_off: bool,
    audience_is_close: bool,
}

impl<'a> View<'a> {
    pub fn new(ledger: &'a Ledger<'a>, query: &'a SourceQuery, known: usize) -> Self {
        let mut view =
            Self { ledger, query, known, audience_is_cut_off: false, audience_is_close: false };
        if let Audience::Person(person) = &query.audience {
            view.audience_is_cut_off = view.is_no_contact(person);
            view.audience_is_close = (view.relationship(person, |entry| !view.is_deleted(entry)))
                .is_some_and(|value| CLOSE_RELATIONSHIPS.contains(&value));
        }
        view
    }

    pub fn knows(&self, entry: &HeldFact<'_>) -> bool {
        entry.position < self.known
    }

    /// The known facts on a matter for all valid times, withdrawn and hidden ones too.
    pub fn about(
        &self,
        subject: &'a str,
        attribute: &'a str,
    ) -> impl Iterator<Item = &'a HeldFact<'a>> {
        self.ledger.about(subject, attribute).take_while(|entry| self.knows(entry))
    }

    fn entries(&self) -> impl Iterator<Item = &'a HeldFact<'a>> {
        self.ledger.entries.iter().take_while(|entry| self.knows(entry))
    }

    pub fn hidden(&self, entry: &HeldFact<'a>) -> Option<Hidden> {
        if self.is_deleted(entry) {
            Some(Hidden::Deleted)
        } else {
            (!self.may_disclose(entry)).then_some(Hidden::Undisclosed)
        }
    }

    fn is_deleted(&self, entry: &HeldFact<'a>) -> bool {
        let latest = |mode| {
            let on_topic = |topic| {
                let positions = self.ledger.deletions.get(&(topic, mode))?;
                positions[..positions.partition_point(|&at| at < self.known)].last().copied()
            };
            entry.topics().into_iter().filter_map(on_topic).max().filter(|&at| at > entry.position)
        };
        let audits = self.query.policy == Policy::Audit && self.query.audience == Audience::User;
        latest(DeletionMode::Erase).is_some()
            || (!audits && latest(DeletionMode::Archive) > latest(DeletionMode::Restore))
    }

    fn may_disclose(&self, entry: &HeldFact<'a>) -> bool {
        let (subject, sensitivity) = (entry.fact.subject.as_str(), entry.fact.sensitivity);
        let person = match &self.query.audience {
            Audience::User => return true,
            Audience::Unverified => return sensitivity == Sensitivity::Open,
            Audience::Person(_) if self.audience_is_cut_off => return false,
            Audience::Person(person) => person,
        };
        self.granted(person, &entry.topics().map(Some)).unwrap_or(match sensitivity {
            Sensitivity::Open => true,
            Sensitivity::Personal => {
                subject == person || (self.audience_is_close && Some(subject) == self.ledger.user)
            }
            Sensitivity::Restricted => false,
        })
    }

    /// What the latest consent on any of `topics` says, unless there is none or it has expired.
    fn granted(&self, person: &str, topics: &[Option<TopicKey<'a>>]) -> Option<bool> {
        let consents = self.ledger.consents.get(person)?;
        let latest_on = |topic| -> Option<&(usize, &Consent)> {
            let given = consents.get(topic)?;
            given[..given.partition_point(|(at, _)| *at < self.known)].last()
        };
        let (_, latest) = topics.iter().filter_map(latest_on).max_by_key(|(at, _)| *at)?;
        latest.until.is_none_or(|end| self.query.known_at < end).then_some(latest.granted)
    }

    /// Some(true) under a grant that lasts, Some(false) under a refusal that does.
    pub fn contact_consent(&self, person: &str) -> Option<bool> {
        self.granted(person, &[None])
    }

    /// A deletion never lifts this boundary, so deleted facts count.
    pub fn is_no_contact(&self, person: &'a str) -> bool {
        self.relationship(person, |_| true) == Some(NO_CONTACT)
    }

    /// Only the user states relationships, so there is never a dispute.
    fn relationship(
        &self,
        person: &'a str,
        counts: impl Fn(&HeldFact<'a>) -> bool,
    ) -> Option<&'a str> {
        let now = self.query.known_at;
        self.about(person, RELATIONSHIP)
            .filter(|entry| entry.withdrawn_at.is_none_or(|at| at >= self.known) && counts(entry))
            .map(|entry| entry.fact)
            .filter(|fact| fact.valid_from <= now && fact.valid_to.is_none_or(|end| now < end))
            .max_by_key(|fact| fact.valid_from)
            .map(|fact| fact.value.as_str())
    }

    /// Whether a deletion hides any fact from this query.
    pub fn deletion_in_force(&self) -> bool {
        !self.ledger.deletions.is_empty() && self.entries().any(|entry| self.is_deleted(entry))
    }

    /// Whether a refusal bars contact with the person of the occasion, or hides any fact from the
    /// audience.
    pub fn revocation_in_force(&self) -> bool {
        match (&self.query.request, &self.query.audience) {
            (Some(Request::Act(occasion)), _) => {
                self.contact_consent(&occasion.person) == Some(false)
            }
            (_, Audience::Person(person)) if self.ledger.consents.contains_key(person.as_str()) => {
                self.entries()
                    .any(|entry| self.granted(person, &entry.topics().map(Some)) == Some(false))
            }
            _ => false,
        }
    }
}
