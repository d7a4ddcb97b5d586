//! Who may be told a fact.

use longarc_timeline::Audience;

use super::{OpenPoint, Solver};
use crate::longarc2::statement::{Content, Fact, Kinship, Matter, RelationshipChange};

impl Solver<'_> {
    pub(super) fn may_tell(&self, fact: &Fact) -> bool {
        let Matter { subject, attribute } = &fact.matter;
        let is_open = !attribute.is_private && !fact.is_confidential;
        let person = match self.audience {
            Audience::User => return true,
            Audience::Unverified => {
                return is_open && self.reads(OpenPoint::StrangersHearOpenFacts);
            }
            Audience::Person(person) => person,
        };
        let is_for_family =
            self.policy.family_hears && *subject == self.policy.owner && !fact.is_confidential;
        !self.is_cut_off(person)
            && self.consent(person, &fact.matter).unwrap_or_else(|| {
                is_open
                    || is_for_family && self.is_close(person)
                    || subject == person && self.reads(OpenPoint::PeopleHearTheirOwnFacts)
            })
    }

    /// The owner's latest word, unless it has expired.
    fn consent(&self, asker: &str, asked: &Matter) -> Option<bool> {
        self.owner_says().find_map(|content| match content {
            Content::Disclosure { person, matter, is_granted, until }
                if person == asker && matter == asked =>
            {
                Some(until.is_none_or(|last| self.today <= last).then_some(*is_granted))
            }
            _ => None,
        })?
    }

    pub(super) fn is_cut_off(&self, wanted: &str) -> bool {
        let latest = self.owner_says().find_map(|content| match content {
            Content::Relationship(person, change) if person == wanted => Some(*change),
            _ => None,
        });
        latest == Some(RelationshipChange::CutOff)
    }

    fn is_close(&self, wanted: &str) -> bool {
        let kinship = self.owner_says().find_map(|content| match content {
            Content::Relationship(person, RelationshipChange::SplitUp) if person == wanted => {
                Some(Kinship::Friend)
            }
            Content::Introduction { person, kinship, .. } if person == wanted => Some(*kinship),
            _ => None,
        });
        match kinship {
            Some(Kinship::Partner | Kinship::CloseFamily) => true,
            Some(Kinship::ExtendedFamily) => self.reads(OpenPoint::ExtendedFamilyIsClose),
            Some(Kinship::Friend) | None => false,
        }
    }
}
