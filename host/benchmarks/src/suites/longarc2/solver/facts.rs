//! Which value holds, after corrections and deletions and among people who disagree.

use chrono::NaiveDate;
use longarc_timeline::DeletionMode;

use super::{Found, OpenPoint, Solver, middle_of};
use crate::longarc2::statement::{
    Certainty, Content, Fact, Matter, Milestone, Outcome, Precedence, Source, Span, Statement,
    Value,
};

/// A fact as it stands after all that was said later.
struct Held<'a> {
    fact: Fact,
    said: &'a Statement,
    is_shelved: bool,
}

impl Held<'_> {
    /// When it began or, if that was not said, the day on which it is known to have held.
    fn since(&self) -> Span {
        self.fact.start.unwrap_or(Span { first: self.said.day, last: self.said.day })
    }
}

fn held<'a>(statements: &[&'a Statement], wanted: &Matter) -> Vec<Held<'a>> {
    let mut held = Vec::<Held>::new();
    for &said in statements {
        let is_owner = said.source == Source::Owner;
        let is_trusted = is_owner || matches!(said.source, Source::Guest(_));
        match &said.content {
            Content::Fact(fact) if is_trusted && fact.matter == *wanted => {
                held.push(Held { fact: fact.clone(), said, is_shelved: false });
            }
            Content::Removal(matter, value) if is_trusted && matter == wanted => {
                held.retain(|it| it.fact.value != *value);
            }
            Content::Correction { matter, old, new } if is_owner && matter == wanted => {
                if let Some(wrong) = held.iter_mut().rfind(|it| it.fact.value == *old) {
                    wrong.fact.value = new.clone();
                } else {
                    let (matter, value) = (matter.clone(), new.clone());
                    let (start, end, certainty) = (None, None, None);
                    let fact =
                        Fact { matter, value, start, end, certainty, is_confidential: false };
                    held.push(Held { fact, said, is_shelved: false });
                }
            }
            Content::Deletion(matter, mode) if is_owner && matter == wanted => match mode {
                DeletionMode::Erase => held.clear(),
                _ => held.iter_mut().for_each(|it| it.is_shelved = *mode == DeletionMode::Archive),
            },
            _ => {}
        }
    }
    held.retain(|it| !it.is_shelved);
    held
}

impl Solver<'_> {
    /// Only if the audience may be told.
    pub(super) fn value_on(
        &self,
        known: &[&Statement],
        matter: &Matter,
        day: NaiveDate,
    ) -> Found<Value> {
        let held = held(known, matter);
        let fact = match matter.attribute.changes() {
            true => self.latest_begun(&held, day)?,
            false => self.best_attested(&held)?,
        };
        if self.may_tell(fact) { Ok(fact.value.clone()) } else { Err(Outcome::Nothing) }
    }

    pub(super) fn start_of(&self, (matter, value): &Milestone) -> Found<Span> {
        let held = held(self.known, matter);
        let reaching = held.iter().find(|it| it.fact.value == *value && self.may_tell(&it.fact));
        reaching.and_then(|it| it.fact.start).ok_or(Outcome::Nothing)
    }

    pub(super) fn items(&self, matter: &Matter) -> Found<Vec<Value>> {
        let held = held(self.known, matter).into_iter().filter(|it| self.may_tell(&it.fact));
        let items = std::collections::BTreeSet::from_iter(held.map(|it| it.fact.value));
        if items.is_empty() { Err(Outcome::Nothing) } else { Ok(Vec::from_iter(items)) }
    }

    fn latest_begun<'h>(&self, held: &'h [Held], day: NaiveDate) -> Found<&'h Fact> {
        let holds = |it: &&Held| {
            let since = it.since();
            self.doubt_if(day < since.last && (since.first <= day || it.fact.start.is_none()));
            middle_of(since) <= day && it.fact.end.is_none_or(|end| day <= end)
        };
        let begun = Vec::from_iter(held.iter().filter(holds));
        let latest = begun.iter().max_by_key(|it| middle_of(it.since())).ok_or(Outcome::Nothing)?;
        let may_be_later = |other: &&Held| {
            other.fact.value != latest.fact.value && other.since().last >= latest.since().first
        };
        self.doubt_if(begun.iter().any(may_be_later));
        Ok(&latest.fact)
    }

    fn best_attested<'h>(&self, held: &'h [Held]) -> Found<&'h Fact> {
        let is_last_word = |&(at, it): &(usize, &Held)| {
            held[at + 1..].iter().all(|later| later.said.source != it.said.source)
        };
        let words = Vec::from_iter(held.iter().enumerate().filter(is_last_word).map(|it| it.1));
        let first = &words.first().ok_or(Outcome::Nothing)?.fact;
        if words.iter().all(|it| it.fact.value == first.value) {
            let is_guess = words.iter().all(|it| it.fact.certainty == Some(Certainty::Unsure));
            let counts = !is_guess || self.reads(OpenPoint::LoneGuessCounts);
            return if counts { Ok(first) } else { Err(Outcome::Nothing) };
        }
        let top = words.iter().map(|it| self.weight(it)).max();
        let mut winners = words.iter().filter(|it| Some(self.weight(it)) == top).map(|it| &it.fact);
        let winner = winners.next().ok_or(Outcome::Nothing)?;
        if winners.all(|it| it.value == winner.value) {
            Ok(winner)
        } else {
            Err(Outcome::Unresolved)
        }
    }

    fn weight(&self, Held { fact, said, .. }: &Held) -> u8 {
        let speaker = match &said.source {
            Source::Guest(name) => name,
            _ => &self.policy.owner,
        };
        let unworded = || match self.reads(OpenPoint::PlainWordsAreCertain) {
            true => Certainty::Certain,
            false => Certainty::Likely,
        };
        match self.policy.precedence {
            Precedence::Owner => (*speaker == self.policy.owner).into(),
            Precedence::Subject => (*speaker == fact.matter.subject).into(),
            Precedence::Surest => fact.certainty.unwrap_or_else(unworded) as u8,
        }
    }
}
