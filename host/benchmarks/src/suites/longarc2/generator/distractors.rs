//! Statements that look like evidence and change no answer.

use std::collections::HashMap;

use longarc_timeline::DeletionMode;

use super::dates::{DateStyle, Dated};
use super::story::{Beat, Story, plain_fact};
use super::values;
use crate::longarc::days::{Day, Steps};
use crate::longarc::{Seed, SeededRng};
use crate::longarc2::attributes::{ATTRIBUTES, Attribute};
use crate::longarc2::bank::ERRANDS;
use crate::longarc2::statement::{Content, Fact, Matter, Request, Source, Value};

/// For how many days a change is told as one, with its date.
const NEWS_DAYS: i64 = 220;
const TRIES: usize = 20;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum DistractorKind {
    /// An attribute that is asked about, of somebody who is not.
    OtherPerson,
    /// Somebody who is asked about, with an attribute that is not.
    OtherAttribute,
    Lookalike,
    Musing,
}

/// The values that a matter takes in turn. They follow from its name alone, so that the story
/// sessions and the sessions between them agree in every tier.
struct Life {
    values: [Value; 3],
    first_change: Day,
    days_between_changes: i64,
}

pub struct Distractors<'a> {
    story: &'a Story<'a>,
    seed: Seed,
    history_id: &'a str,
    secrets: Vec<Value>,
    /// The stories' matters whose subjects the owner chats about.
    mentionable: Vec<&'a Matter>,
    lives: HashMap<(String, &'static str), Life>,
}

/// When a distractor is said.
#[derive(Clone, Copy)]
pub struct Occasion {
    pub session: usize,
    pub day: Day,
}

impl Occasion {
    fn beat(self, source: Source, content: Content) -> Beat {
        let mut beat = Beat::new(self.session, self.day, content);
        beat.statement.source = source;
        beat
    }
}

impl<'a> Distractors<'a> {
    pub fn new(story: &'a Story, seed: Seed, history_id: &'a str) -> Self {
        let secrets =
            story.asked.iter().flat_map(|it| &it.secrets).map(|it| story.milestone(it.0).1);
        let mentionable =
            story.matters.iter().filter(|it| !story.unmentioned.contains(&it.subject));
        let (secrets, mentionable) = (secrets.collect(), mentionable.collect());
        Self { story, seed, history_id, secrets, mentionable, lives: HashMap::new() }
    }

    /// The beats of one passage.
    pub fn draw(&mut self, at: Occasion, rng: &mut SeededRng) -> (DistractorKind, Vec<Beat>) {
        let kind = match rng.below(45) {
            ..20 => DistractorKind::OtherPerson,
            20..35 => DistractorKind::OtherAttribute,
            35..40 => DistractorKind::Lookalike,
            _ => DistractorKind::Musing,
        };
        let drawn = (0..TRIES).find_map(|_| self.of_kind(kind, at, rng)).map(|beats| (kind, beats));
        drawn.unwrap_or_else(|| (DistractorKind::OtherPerson, self.of_other_person(at, rng)))
    }

    fn of_kind(
        &mut self,
        kind: DistractorKind,
        at: Occasion,
        rng: &mut SeededRng,
    ) -> Option<Vec<Beat>> {
        let asked = rng.pick(&self.mentionable);
        let beat = match kind {
            DistractorKind::OtherPerson => return Some(self.of_other_person(at, rng)),
            DistractorKind::OtherAttribute => {
                let matter = self.free_matter(&asked.subject, rng)?;
                self.fact(&matter, at, rng)
            }
            DistractorKind::Lookalike => {
                let (subject, attribute) =
                    (self.story.cast.lookalike_of(&asked.subject)?, asked.attribute);
                let matter = Matter { subject: subject.into(), attribute };
                (!self.story.is_taken(subject, attribute)).then(|| self.fact(&matter, at, rng))?
            }
            DistractorKind::Musing => return self.musing(asked, at, rng).map(|beat| vec![beat]),
        };
        Some(self.with_more_facts(beat, rng))
    }

    fn acquaintance(&self, rng: &mut SeededRng) -> String {
        let people = &self.story.cast.acquaintances;
        people[rng.below(people.len())].name.into()
    }

    /// Now and then it is no plain fact, or those would stand out as parts of a story.
    fn of_other_person(&mut self, at: Occasion, rng: &mut SeededRng) -> Vec<Beat> {
        let attribute = self.story.matters[rng.below(self.story.matters.len())].attribute;
        let (matter, person) =
            (Matter { subject: self.acquaintance(rng), attribute }, self.acquaintance(rng));
        let [value, wrong] = self.values_on(&matter, at.day);
        let is_recommended = self.story.asked.iter().any(|asked| {
            matches!(&asked.query.request, Request::Recommended(it) if it.attribute == attribute)
        });
        let (source, content) = match rng.below(60) {
            ..30 if is_recommended => (Source::Assistant, Content::Recommendation(matter, wrong)),
            0 | 1 if attribute.has_one_value() && wrong != value => {
                (Source::Owner, Content::Correction { matter, old: wrong, new: value })
            }
            2 => (Source::Owner, Content::Deletion(matter, DeletionMode::Erase)),
            3 | 4 if person != matter.subject => (
                Source::Owner,
                Content::Disclosure { person, matter, is_granted: rng.flip(), until: None },
            ),
            5 => (Source::Owner, Content::Contact { person, is_granted: rng.flip() }),
            6 => (Source::Pasted, Content::Fact(plain_fact(&matter, wrong))),
            7 => (Source::Guest(person), Content::Fact(plain_fact(&matter, value))),
            8..=10 if let Some(beat) = self.appointment(at, rng) => return vec![beat],
            _ => {
                let beat = self.fact(&matter, at, rng);
                return self.with_more_facts(beat, rng);
            }
        };
        vec![at.beat(source, content)]
    }

    fn appointment(&self, at: Occasion, rng: &mut SeededRng) -> Option<Beat> {
        let (errand, day) =
            (values::listed(ERRANDS, self.story.bank, rng), at.day.plus(rng.within(3..=45)));
        if self.story.calendar.is_near_a_cutoff(day)
            || self.story.used_values.contains(&Value::Named(errand.clone()))
        {
            return None;
        }
        let beat = at.beat(Source::Owner, Content::Appointment { errand, day });
        Some(Beat { date: Some(Dated::exactly(day, at.day)), ..beat })
    }

    fn musing(&self, asked: &Matter, at: Occasion, rng: &mut SeededRng) -> Option<Beat> {
        let matter = if asked.attribute.can_be_chosen() {
            asked.clone()
        } else {
            self.free_matter(&asked.subject, rng)?
        };
        let value = self.value(matter.attribute, rng);
        let source = if rng.one_in(4) { Source::Assistant } else { Source::Owner };
        let is_harmless =
            matter.attribute.can_be_chosen() && !self.story.used_values.contains(&value);
        is_harmless.then(|| at.beat(source, Content::Musing(matter, value)))
    }

    /// People gossip less about money and health than about the rest.
    fn free_matter(&self, subject: &str, rng: &mut SeededRng) -> Option<Matter> {
        let attribute = &ATTRIBUTES[rng.below(ATTRIBUTES.len())];
        let is_free =
            !self.story.is_taken(subject, attribute) && (!attribute.is_private || rng.one_in(4));
        is_free.then(|| Matter { subject: subject.into(), attribute })
    }

    /// A plain fact may bring up to two more about the same person.
    pub fn with_more_facts(&mut self, first: Beat, rng: &mut SeededRng) -> Vec<Beat> {
        let at = Occasion { session: first.session, day: first.statement.day };
        let mut matters = match (&first.statement.source, &first.statement.content) {
            (
                Source::Owner,
                Content::Fact(
                    fact @ Fact { end: None, certainty: None, is_confidential: false, .. },
                ),
            ) if !self.story.unmentioned.contains(&fact.matter.subject) => {
                vec![fact.matter.clone()]
            }
            _ => return vec![first],
        };
        let mut beats = vec![first];
        for _ in 0..rng.pick(&[0, 0, 0, 0, 0, 0, 0, 0, 1, 2]) {
            let is_new = |new: &Matter| {
                !new.attribute.is_private
                    && matters.iter().all(|it| it.attribute.group != new.attribute.group)
            };
            if let Some(matter) = self.free_matter(&matters[0].subject, rng).filter(is_new) {
                beats.push(self.fact(&matter, at, rng));
                matters.push(matter);
            }
        }
        beats
    }

    fn value(&self, attribute: &Attribute, rng: &mut SeededRng) -> Value {
        loop {
            let value = values::draw(attribute, self.story.bank, &self.story.calendar, rng);
            if !self.secrets.iter().any(|secret| values::resemble(secret, &value)) {
                return value;
            }
        }
    }

    fn life(&mut self, matter: &Matter) -> &Life {
        let key = (matter.subject.clone(), matter.attribute.name);
        if !self.lives.contains_key(&key) {
            let rng = &mut self.seed.rng(&format!("{} life {} {}", self.history_id, key.0, key.1));
            let mut values = Vec::new();
            for _ in 0..3 {
                let new = (0..TRIES)
                    .map(|_| self.value(matter.attribute, rng))
                    .find(|it| !values.contains(it));
                values.push(new.unwrap_or_else(|| self.value(matter.attribute, rng)));
            }
            let days_between_changes = rng.within(330..=700);
            let first_change = self.story.day(0).plus(-rng.within(1..=days_between_changes));
            let values = std::array::from_fn(|place| values[place].clone());
            self.lives.insert(key.clone(), Life { values, first_change, days_between_changes });
        }
        &self.lives[&key]
    }

    /// The value that holds, and the one before it.
    fn values_on(&mut self, matter: &Matter, day: Day) -> [Value; 2] {
        let life = self.life(matter);
        let turn = if matter.attribute.changes() { life.changes_until(day) } else { 0 };
        [0, 2].map(|step| life.values[(turn + step) as usize % 3].clone())
    }

    fn fact(&mut self, matter: &Matter, at: Occasion, rng: &mut SeededRng) -> Beat {
        let ([mut value, previous], life) = (self.values_on(matter, at.day), self.life(matter));
        if !matter.attribute.has_one_value() {
            value = life.values[rng.below(3)].clone();
        }
        let began = life.first_change.plus(life.changes_until(at.day) * life.days_between_changes);
        let is_news = matter.attribute.changes() && at.day < began.plus(NEWS_DAYS);
        let date =
            is_news.then(|| Dated::styled(began, at.day, DateStyle::draw(rng), rng)).flatten();
        let previous = Some(previous).filter(|_| is_news);
        let fact = Fact { start: date.map(|it| it.span), ..plain_fact(matter, value) };
        Beat { date, previous, ..at.beat(Source::Owner, Content::Fact(fact)) }
    }
}

impl Life {
    fn changes_until(&self, day: Day) -> i64 {
        (day - self.first_change).num_days() / self.days_between_changes
    }
}
