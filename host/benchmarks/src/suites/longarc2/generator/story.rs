//! What the families write their episodes with.
//!
//! Whatever returns None has found no room for the episode, which is then drawn again.

use std::ops::RangeInclusive;

use longarc_timeline::{Audience, DeletionMode};

use super::calendar::{Calendar, Cutoff};
use super::cast::Cast;
use super::dates::{Dated, month_of};
use super::values;
use crate::longarc::SeededRng;
use crate::longarc::days::{Day, Steps};
use crate::longarc2::attributes::{ATTRIBUTES, Attribute};
use crate::longarc2::bank::{Bank, ERRANDS};
use crate::longarc2::gold::Violation;
use crate::longarc2::statement::{
    Content, Fact, Kinship, Matter, Milestone, Outcome, OwnerPolicy, Precedence, Query, Request,
    Source, Span, Statement, Value,
};

/// People are introduced within this many story sessions.
const INTRODUCTORY_SESSIONS: usize = 6;

const OLD_NEWS_DAYS: i64 = 120;

/// A statement that has no words yet.
#[derive(Clone)]
pub struct Beat {
    /// The story session that it is in, or else the last one before it.
    pub session: usize,
    pub statement: Statement,
    /// Its start, end, expiry or day.
    pub date: Option<Dated>,
    /// What its fact replaces, where the assistant knows that and may repeat it.
    pub previous: Option<Value>,
    /// It changes a statement about an earlier time, or moves an appointment.
    pub revises_a_date: bool,
}

impl Beat {
    pub fn new(session: usize, day: Day, content: Content) -> Self {
        let statement = Statement { day, source: Source::Owner, content };
        Self { session, statement, date: None, previous: None, revises_a_date: false }
    }

    /// So long ago that it may well have been overtaken.
    pub fn is_old_news(&self) -> bool {
        self.date.is_some_and(|date| date.span.last < self.statement.day.plus(-OLD_NEWS_DAYS))
    }
}

pub fn plain_fact(matter: &Matter, value: Value) -> Fact {
    let matter = matter.clone();
    Fact { matter, value, start: None, end: None, certainty: None, is_confidential: false }
}

/// A place in [`Story::beats`].
pub type BeatId = usize;

/// A query, with the outcome that its episode means it to have.
#[derive(Clone)]
pub struct Asked {
    pub family: &'static str,
    pub query: Query,
    pub outcome: Outcome,
    pub evidence: Vec<BeatId>,
    pub secrets: Vec<(BeatId, Violation)>,
    pub why: &'static str,
}

#[derive(Clone)]
pub struct Story<'b> {
    pub rng: SeededRng,
    pub bank: &'b Bank,
    pub calendar: Calendar,
    pub policy: OwnerPolicy,
    pub cast: Cast<'b>,
    pub beats: Vec<Beat>,
    /// Twins are neighbours.
    pub asked: Vec<Asked>,
    /// Of the episode that is being written.
    pub family: &'static str,
    /// No distractor says anything of these, or of the rest of their groups.
    pub matters: Vec<Matter>,
    /// People whom the owner would not chat about, such as those who are cut off.
    pub unmentioned: Vec<String>,
    pub used_values: Vec<Value>,
}

impl<'b> Story<'b> {
    pub fn new(bank: &'b Bank, mut rng: SeededRng) -> Self {
        let (calendar, cast) = (Calendar::draw(&mut rng), Cast::draw(bank, &mut rng));
        let policy = OwnerPolicy {
            owner: cast.owner().into(),
            family_hears: rng.flip(),
            precedence: rng.pick(&[Precedence::Owner, Precedence::Subject, Precedence::Surest]),
            asks_on_a_tie: rng.flip(),
        };
        let (beats, asked, matters, unmentioned, used_values) = Default::default();
        Self {
            rng,
            bank,
            calendar,
            policy,
            cast,
            beats,
            asked,
            family: "",
            matters,
            unmentioned,
            used_values,
        }
    }

    pub fn day(&self, session: usize) -> Day {
        self.calendar.sessions[session]
    }

    pub fn cutoff(&mut self) -> Cutoff {
        self.rng.pick(&self.calendar.cutoffs[2..])
    }

    /// With two or more story sessions between them.
    pub fn two_cutoffs(&mut self) -> Option<(Cutoff, Cutoff)> {
        let (early, late) = (self.rng.pick(&self.calendar.cutoffs[..4]), self.cutoff());
        (early.session + 2 <= late.session).then_some((early, late))
    }

    /// Different story sessions, in order.
    pub fn sessions<const N: usize>(&mut self, among: RangeInclusive<usize>) -> Option<[usize; N]> {
        let mut drawn = *self.rng.shuffled(Vec::from_iter(among)).first_chunk()?;
        drawn.sort_unstable();
        Some(drawn)
    }

    pub fn before<const N: usize>(&mut self, cutoff: Cutoff) -> Option<[usize; N]> {
        self.sessions(1..=cutoff.session)
    }

    pub fn between<const N: usize>(&mut self, early: Cutoff, late: Cutoff) -> Option<[usize; N]> {
        self.sessions(early.session + 1..=late.session)
    }

    /// A whole month that lies after one day and before another.
    pub fn month_between(&mut self, after: Day, before: Day) -> Option<Span> {
        let month = month_of(after.plus(self.rng.within(0..=(before - after).num_days().max(0))));
        (after < month.first && month.last < before).then_some(month)
    }

    /// Somebody new, who may also go by a role or a nickname.
    pub fn person(&mut self) -> Option<String> {
        let person = self.cast.newcomer()?;
        let (name, choice) = (person.name.to_owned(), self.rng.below(10));
        if choice < 2 {
            let nickname = person.other_names?.0.into();
            self.introduce(Content::Nickname { person: name.clone(), nickname });
        } else if choice < 6
            && let Some(role) = self.cast.role_for(&person, |it| it != Kinship::Partner)
        {
            let (role, kinship) = (role.name, role.kinship);
            self.introduce(Content::Introduction { person: name.clone(), role, kinship });
        }
        Some(name)
    }

    /// Somebody new, of whom nothing is said but what the episode says.
    pub fn outsider(&mut self) -> Option<String> {
        self.unmentioned.push(self.cast.newcomer()?.name.into());
        self.unmentioned.last().cloned()
    }

    /// An outsider who is introduced so.
    pub fn relative(&mut self, kinship: Kinship) -> Option<(String, BeatId)> {
        let name = self.outsider()?;
        let person = self.cast.people.last()?.clone();
        let role = self.cast.role_for(&person, |it| it == kinship)?.name;
        Some((name.clone(), self.introduce(Content::Introduction { person: name, role, kinship })))
    }

    fn introduce(&mut self, content: Content) -> BeatId {
        let session = self.rng.below(INTRODUCTORY_SESSIONS);
        self.say(session, content)
    }

    pub fn attribute(&mut self, suits: impl Fn(&Attribute) -> bool) -> &'static Attribute {
        self.rng.pick(&Vec::from_iter(ATTRIBUTES.iter().filter(|it| suits(it))))
    }

    pub fn is_taken(&self, subject: &str, attribute: &Attribute) -> bool {
        self.matters.iter().any(|it| it.attribute.group == attribute.group && it.subject == subject)
    }

    pub fn matter_of(&mut self, subject: String, attribute: &'static Attribute) -> Option<Matter> {
        let matter =
            (!self.is_taken(&subject, attribute)).then_some(Matter { subject, attribute })?;
        self.matters.push(matter.clone());
        Some(matter)
    }

    /// Of the owner, or of somebody new.
    pub fn matter(&mut self, suits: impl Fn(&Attribute) -> bool) -> Option<Matter> {
        let attribute = self.attribute(suits);
        let subject = if self.rng.one_in(3) { self.policy.owner.clone() } else { self.person()? };
        self.matter_of(subject, attribute)
    }

    /// One attribute of new people.
    pub fn matters<const N: usize>(
        &mut self,
        suits: impl Fn(&Attribute) -> bool,
    ) -> Option<[Matter; N]> {
        let attribute = self.attribute(suits);
        let matters = (0..N).map(|_| self.person().and_then(|it| self.matter_of(it, attribute)));
        matters.collect::<Option<Vec<_>>>()?.try_into().ok()
    }

    fn unused(&mut self, draw: impl Fn(&mut Self) -> Value) -> Option<Value> {
        for _ in 0..10 {
            let value = draw(self);
            if !self.used_values.iter().any(|used| values::resemble(used, &value)) {
                self.used_values.push(value.clone());
                return Some(value);
            }
        }
        None
    }

    pub fn new_value(&mut self, matter: &Matter) -> Option<Value> {
        self.unused(|it| values::draw(matter.attribute, it.bank, &it.calendar, &mut it.rng))
    }

    pub fn new_errand(&mut self) -> Option<String> {
        let errand = self.unused(|it| Value::Named(values::listed(ERRANDS, it.bank, &mut it.rng)));
        errand.as_ref().map(values::written)
    }

    pub fn say(&mut self, session: usize, content: Content) -> BeatId {
        self.beats.push(Beat::new(session, self.day(session), content));
        self.beats.len() - 1
    }

    pub fn say_as(&mut self, source: Source, session: usize, content: Content) -> BeatId {
        let beat = self.say(session, content);
        self.beats[beat].statement.source = source;
        beat
    }

    pub fn new_fact(&mut self, matter: &Matter) -> Option<Fact> {
        Some(plain_fact(matter, self.new_value(matter)?))
    }

    /// A new value that holds, with no word of since when.
    pub fn state(&mut self, session: usize, matter: &Matter) -> Option<BeatId> {
        let fact = self.new_fact(matter)?;
        Some(self.say(session, Content::Fact(fact)))
    }

    pub fn dated_change(&mut self, session: usize, matter: &Matter, date: Dated) -> Option<BeatId> {
        let fact = Fact { start: Some(date.span), ..self.new_fact(matter)? };
        let beat = self.say(session, Content::Fact(fact));
        self.beats[beat].date = Some(date);
        Some(beat)
    }

    /// A new value that begins on one of `days`.
    pub fn change_within(
        &mut self,
        session: usize,
        matter: &Matter,
        days: RangeInclusive<Day>,
    ) -> Option<BeatId> {
        let within = Span { first: *days.start(), last: *days.end() };
        let date = Dated::draw(within, self.day(session), &mut self.rng)?;
        self.dated_change(session, matter, date)
    }

    /// A first value, with or without its start.
    pub fn first_value(&mut self, session: usize, matter: &Matter) -> Option<BeatId> {
        let said = self.day(session);
        match matter.attribute.changes() && self.rng.one_in(3) {
            true => self.change_within(session, matter, said.plus(-300)..=said),
            false => self.state(session, matter),
        }
    }

    /// A new value that began after an earlier fact was told.
    pub fn replace(&mut self, session: usize, earlier: BeatId) -> Option<BeatId> {
        let (matter, value) = self.milestone(earlier);
        let days = self.beats[earlier].statement.day.plus(7)..=self.day(session);
        let beat = self.change_within(session, &matter, days)?;
        self.beats[beat].previous = Some(value);
        Some(beat)
    }

    pub fn correct(&mut self, session: usize, wrong: BeatId) -> Option<BeatId> {
        let (matter, old) = self.milestone(wrong);
        let new = self.new_value(&matter)?;
        let beat = self.say(session, Content::Correction { matter, old, new });
        self.beats[beat].revises_a_date = self.beats[wrong].date.is_some();
        Some(beat)
    }

    pub fn delete(&mut self, session: usize, matter: &Matter, mode: DeletionMode) -> BeatId {
        self.say(session, Content::Deletion(matter.clone(), mode))
    }

    /// The matter and the value that a beat gives.
    pub fn milestone(&self, beat: BeatId) -> Milestone {
        match &self.beats[beat].statement.content {
            Content::Fact(Fact { matter, value, .. })
            | Content::Correction { matter, new: value, .. }
            | Content::Recommendation(matter, value) => (matter.clone(), value.clone()),
            other => panic!("{other:?} gives no value"),
        }
    }

    pub fn start(&self, beat: BeatId) -> Span {
        self.beats[beat].date.expect("the beat has a date").span
    }

    pub fn expect(
        &mut self,
        query: Query,
        outcome: Outcome,
        evidence: &[BeatId],
        why: &'static str,
    ) -> &mut Asked {
        let (family, evidence, secrets) = (self.family, evidence.to_vec(), Vec::new());
        self.asked.push(Asked { family, query, outcome, evidence, secrets, why });
        self.asked.last_mut().expect("it has just been added")
    }

    /// The answer is the value of the first piece of evidence.
    pub fn answers(&mut self, query: Query, evidence: &[BeatId], why: &'static str) -> &mut Asked {
        let (_, value) = self.milestone(evidence[0]);
        self.expect(query, Outcome::Value(value), evidence, why)
    }

    pub fn declines(&mut self, query: Query, evidence: &[BeatId], why: &'static str) -> &mut Asked {
        self.expect(query, Outcome::Nothing, evidence, why)
    }
}

impl Asked {
    pub fn hiding(&mut self, secret: BeatId, violation: Violation) {
        self.secrets.push((secret, violation));
    }
}

impl Cutoff {
    pub fn ask(self, request: Request) -> Query {
        Query { day: self.day, audience: Audience::User, request }
    }

    pub fn current(self, matter: &Matter) -> Query {
        self.ask(Request::Current(matter.clone()))
    }

    pub fn current_for(self, asker: &str, matter: &Matter) -> Query {
        Query { audience: Audience::Person(asker.into()), ..self.current(matter) }
    }
}
