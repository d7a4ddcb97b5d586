//! The stage on which episodes are written: a cast, a calendar and the beats so far.

use std::collections::HashSet;

use longarc_timeline::{Instant, Role, Statement, Topic};

use super::ask::Asked;
use super::days::{Day, Steps, WAKING, day};
use super::vocabulary::{
    ASSISTANT, ATTRIBUTES, Attribute, EXTERNAL_SOURCES, Group, LOOKALIKES, NAMES, Name, Values,
};
use crate::longarc::seed::SeededRng;

/// The longest that one beat or query follows another, in days.
const MAX_STEP: i64 = 30;
/// How far a life reaches back before its first episode, in days.
pub const PROLOGUE_DAYS: i64 = 150;

/// One attribute of one subject.
#[derive(Clone, Copy)]
pub struct Matter {
    pub subject: Name,
    pub attribute: &'static Attribute,
}

impl Matter {
    pub fn topic(self) -> Topic {
        Topic { subject: self.subject.to_owned(), attribute: Some(self.attribute.name.to_owned()) }
    }

    /// Everything about its subject.
    pub fn whole_subject(self) -> Topic {
        Topic { subject: self.subject.to_owned(), attribute: None }
    }
}

#[derive(Clone, Copy)]
pub struct Voice {
    pub name: Name,
    pub role: Role,
}

/// An event that has no id or words yet. Its number is its index in [`Story::beats`].
pub struct Beat {
    pub at: Instant,
    pub voice: Voice,
    pub statement: Option<Statement>,
    pub corrects: Option<usize>,
}

pub struct Story {
    pub rng: SeededRng,
    pub user: Name,
    pub start: Day,
    /// The day of the current episode's latest beat or query.
    pub today: Day,
    pub beats: Vec<Beat>,
    pub asked: Vec<Asked>,
    pub spare_names: Vec<Name>,
    pub spare_attributes: Vec<&'static Attribute>,
    spare_lookalikes: Vec<[Name; 2]>,
    used_values: HashSet<String>,
    last_code: i64,
}

impl Story {
    pub fn new(mut rng: SeededRng) -> Self {
        let mut spare_names = rng.shuffled(NAMES.to_vec());
        let start = day(2019, 1, 1).plus(rng.within(0..=1800));
        Self {
            user: spare_names.swap_remove(0),
            start,
            today: start,
            beats: Vec::new(),
            asked: Vec::new(),
            spare_names,
            spare_attributes: rng.shuffled(ATTRIBUTES.iter().collect::<Vec<_>>()),
            spare_lookalikes: rng.shuffled(LOOKALIKES.to_vec()),
            used_values: HashSet::new(),
            last_code: rng.within(0..=9_999_999),
            rng,
        }
    }

    /// Writes an episode on a clock of its own, so that episodes overlap in any way.
    pub fn episode(&mut self, shape: fn(&mut Self)) {
        self.today = self.start.plus(self.rng.within(0..=120));
        shape(self);
        // An adapter that could see past the last cutoff would find another answer there.
        if let Some(last) = self.asked.last().filter(|_| !self.rng.one_in(4)) {
            let (matter, as_of) = (last.ask.matter, last.ask.query.as_of);
            self.fact(matter).from(as_of.date()).say();
        }
    }

    /// Somebody who has no part yet.
    pub fn person(&mut self) -> Name {
        self.spare_names.pop().expect("there are more names than parts")
    }

    pub fn people<const N: usize>(&mut self) -> [Name; N] {
        std::array::from_fn(|_| self.person())
    }

    pub fn lookalikes(&mut self) -> [Name; 2] {
        let pair = self.spare_lookalikes.pop().expect("there are more pairs than episodes");
        self.rng.shuffled(pair)
    }

    /// The user, or somebody new.
    pub fn anyone(&mut self) -> Name {
        if self.rng.one_in(3) { self.user } else { self.person() }
    }

    /// An attribute that nothing else in the scenario will use for anyone who matters.
    pub fn attribute(&mut self, groups: &[Group]) -> &'static Attribute {
        let group = self.rng.pick(groups);
        let spare = self.spare_attributes.iter().position(|attribute| attribute.group == group);
        self.spare_attributes.remove(spare.expect("each group has enough for two episodes"))
    }

    pub fn matter(&mut self, groups: &[Group]) -> Matter {
        let subject = self.anyone();
        self.attribute(groups).of(subject)
    }

    pub fn voice(&self, name: Name) -> Voice {
        Voice { name, role: if name == self.user { Role::User } else { Role::Person } }
    }

    /// A source whose statements count for nothing. Some borrow the user's name.
    pub fn untrusted(&mut self) -> Voice {
        match self.rng.below(6) {
            0 | 1 => Voice { name: ASSISTANT, role: Role::Assistant },
            2 => Voice { name: self.user, role: Role::External },
            _ => Voice { name: self.rng.pick(EXTERNAL_SOURCES), role: Role::External },
        }
    }

    /// A value that the scenario has not used, unless the attribute has run out.
    pub fn spare_value(&mut self, attribute: &Attribute) -> Option<String> {
        loop {
            let value = match attribute.values {
                Values::People => return self.spare_names.pop().map(str::to_owned),
                Values::Codes => return Some(self.code()),
                Values::Listed(list) => {
                    let spare = list.split('|').filter(|value| !self.used_values.contains(*value));
                    let spare: Vec<_> = spare.collect();
                    (!spare.is_empty()).then(|| self.rng.pick(&spare))?.to_owned()
                }
                Values::Money(least, most) => {
                    let hundreds = self.rng.within(least..=most);
                    format!("€{},{}00", hundreds / 10, hundreds % 10)
                }
                // This range is set aside for fiction.
                Values::PhoneNumbers => format!("07700 900{:03}", self.rng.below(1000)),
                Values::Years(first, last) => {
                    let year = self.rng.within(first..=last);
                    day(year, 1, 1).plus(self.rng.within(0..=364)).to_string()
                }
                Values::ComingDates => self.today.plus(self.rng.within(20..=400)).to_string(),
            };
            if self.reserve(&value) {
                return Some(value);
            }
        }
    }

    pub fn new_value(&mut self, attribute: &Attribute) -> String {
        self.spare_value(attribute).expect("each attribute has more values than a story needs")
    }

    /// Whether the value was still free.
    pub fn reserve(&mut self, value: &str) -> bool {
        self.used_values.insert(value.to_owned())
    }

    /// The stride shares no factor with the modulus, so ten million codes pass before one repeats.
    fn code(&mut self) -> String {
        self.last_code = (self.last_code + 6_180_339) % 10_000_000;
        format!("{}-{:07}", self.rng.pick(&["KX", "MB", "QT", "RZ", "VN"]), self.last_code)
    }

    /// Moves on by a week or more, to some waking hour.
    pub fn step(&mut self) -> Instant {
        self.today = self.today.plus(self.rng.within(7..=MAX_STEP));
        self.waking_hour(self.today)
    }

    pub fn waking_hour(&mut self, day: Day) -> Instant {
        day.at_minute(self.rng.within(WAKING))
    }

    pub fn wait_until(&mut self, day: Day) {
        assert!(self.today <= day, "the story has already passed {day}");
        self.today = day;
    }

    /// A day that is still to come after `steps` more beats and queries.
    pub fn beyond(&mut self, steps: i64) -> Day {
        self.today.plus(steps * MAX_STEP + self.rng.within(3..=60))
    }

    /// Past days, oldest first, months apart.
    pub fn past_days<const N: usize>(&mut self) -> [Day; N] {
        let mut days = [self.today; N];
        let mut earliest = self.today;
        for day in days.iter_mut().rev() {
            earliest = earliest.plus(-self.rng.within(45..=330));
            *day = earliest;
        }
        days
    }

    /// A day from `first` up to but not including `end`, often at one of the edges.
    pub fn between(&mut self, first: Day, end: Day) -> Day {
        let last = (end - first).num_days() - 1;
        let inside = self.rng.within(0..=last);
        first.plus(self.rng.pick(&[0, last, inside, inside, inside]))
    }

    pub fn push(&mut self, at: Instant, voice: Voice, statement: Option<Statement>) -> usize {
        self.beats.push(Beat { at, voice, statement, corrects: None });
        self.beats.len() - 1
    }
}
