//! What the cast can say. Each statement takes a step of the story's clock.

use longarc_timeline::{
    Consent, ConsentScope, Correction, Deletion, DeletionMode, Fact, Instant, Sensitivity,
    Statement, Topic,
};

use super::days::{Day, Steps};
use super::story::{Matter, Story, Voice};
use super::vocabulary::{Name, RELATIONSHIP};
use crate::longarc::narrator::fact_in;

/// A fact that has been stated.
#[derive(Clone, Copy)]
pub struct Told {
    pub beat: usize,
    pub matter: Matter,
    pub from: Day,
}

/// A fact about to be stated: by the user, with a new value, valid since the last few days.
#[must_use]
pub struct Draft<'a> {
    story: &'a mut Story,
    at: Instant,
    voice: Voice,
    matter: Matter,
    value: Option<String>,
    from: Day,
    until: Option<Day>,
    confidence: i64,
    sensitivity: Sensitivity,
    corrects: Option<usize>,
}

impl Draft<'_> {
    pub fn from(self, from: Day) -> Self {
        Self { from, ..self }
    }

    pub fn until(self, end: Day) -> Self {
        Self { until: Some(end), ..self }
    }

    pub fn by(self, name: Name) -> Self {
        Self { voice: self.story.voice(name), ..self }
    }

    pub fn via(self, voice: Voice) -> Self {
        Self { voice, ..self }
    }

    pub fn sure(self, confidence: i64) -> Self {
        Self { confidence, ..self }
    }

    pub fn marked(self, sensitivity: Sensitivity) -> Self {
        Self { sensitivity, ..self }
    }

    pub fn about(self, matter: Matter) -> Self {
        Self { matter, sensitivity: matter.attribute.sensitivity(), ..self }
    }

    pub fn value(self, value: impl ToString) -> Self {
        Self { value: Some(value.to_string()), ..self }
    }

    pub fn value_of(self, told: Told) -> Self {
        Self { value: Some(self.story.value(told)), ..self }
    }

    pub fn correcting(self, told: Told) -> Self {
        Self { corrects: Some(told.beat), ..self.from(told.from) }
    }

    pub fn say(self) -> Told {
        let Self { story, matter, from, .. } = self;
        let fact = Fact {
            subject: matter.subject.to_owned(),
            attribute: matter.attribute.name.to_owned(),
            value: self.value.unwrap_or_else(|| story.new_value(matter.attribute)),
            valid_from: from.into(),
            valid_to: self.until.map(Instant::from),
            confidence: self.confidence.try_into().expect("a confidence is 0 to 100"),
            sensitivity: self.sensitivity,
        };
        if matter.attribute.is_date() {
            story.reserve(&fact.value);
        }
        let statement = match self.corrects {
            Some(_) => Statement::Correction(Correction {
                corrects_event_id: String::new(),
                replacement: fact,
            }),
            None => Statement::Fact(fact),
        };
        let beat = story.push(self.at, self.voice, Some(statement));
        story.beats[beat].corrects = self.corrects;
        Told { beat, matter, from }
    }
}

impl Story {
    pub fn fact(&mut self, matter: Matter) -> Draft<'_> {
        let at = self.step();
        self.fact_at(at, matter)
    }

    pub fn fact_at(&mut self, at: Instant, matter: Matter) -> Draft<'_> {
        // Doubt turns up everywhere, so that it does not give a dispute away.
        let doubts = self.rng.one_in(6) && matter.attribute.name != RELATIONSHIP.name;
        Draft {
            at,
            voice: self.voice(self.user),
            matter,
            value: None,
            from: at.date().plus(-self.rng.within(0..=5)),
            until: None,
            confidence: if doubts { 5 * self.rng.within(11..=19) } else { 100 },
            sensitivity: matter.attribute.sensitivity(),
            corrects: None,
            story: self,
        }
    }

    /// A fact from the user or, now and then, from its subject.
    pub fn report(&mut self, matter: Matter) -> Draft<'_> {
        let speaker = if self.rng.one_in(3) { matter.subject } else { self.user };
        self.fact(matter).by(speaker)
    }

    pub fn say(&mut self, matter: Matter) -> Told {
        self.report(matter).say()
    }

    pub fn correct(&mut self, told: Told) -> Draft<'_> {
        self.fact(told.matter).correcting(told)
    }

    /// Arrives at a value in one or two steps: outright, after a change, or after a correction.
    pub fn settle(&mut self, matter: Matter) -> Told {
        let first = self.say(matter);
        match self.rng.below(5) {
            0 | 1 => self.say(matter),
            2 => self.correct(first).say(),
            _ => first,
        }
    }

    /// States each matter once, in any order.
    pub fn say_each<const N: usize>(&mut self, matters: [Matter; N]) -> [Told; N] {
        self.in_any_order(|story, index| story.say(matters[index]))
    }

    /// Looks back on a matter's changes, in any order.
    pub fn recount<const N: usize>(&mut self, matter: Matter, days: [Day; N]) -> [Told; N] {
        self.in_any_order(|story, index| story.report(matter).from(days[index]).say())
    }

    /// Takes the steps numbered below `N` in a random order, and returns their results by number.
    pub fn in_any_order<T, const N: usize>(
        &mut self,
        mut step: impl FnMut(&mut Self, usize) -> T,
    ) -> [T; N] {
        let order: [usize; N] = self.rng.shuffled(std::array::from_fn(|index| index));
        let mut results = order.map(|index| (index, step(self, index)));
        results.sort_by_key(|(index, _)| *index);
        results.map(|(_, result)| result)
    }

    /// Speakers give a matter different values from the same day, in any order.
    pub fn dispute<const N: usize>(
        &mut self,
        matter: Matter,
        from: Day,
        claims: [(Name, i64); N],
    ) -> [Told; N] {
        self.in_any_order(|story, index| {
            let (speaker, confidence) = claims[index];
            story.fact(matter).from(from).by(speaker).sure(confidence).say()
        })
    }

    pub fn relationship(&mut self, person: Name) -> Draft<'_> {
        self.fact(RELATIONSHIP.of(person))
    }

    pub fn relate(&mut self, person: Name, value: &str) -> Told {
        self.relationship(person).value(value).say()
    }

    pub fn tell(&mut self, statement: Statement) -> usize {
        self.tell_as(self.voice(self.user), statement)
    }

    pub fn tell_as(&mut self, voice: Voice, statement: Statement) -> usize {
        let at = self.step();
        self.push(at, voice, Some(statement))
    }

    pub fn value(&self, told: Told) -> String {
        self.stated(told.beat).map(|fact| fact.value.clone()).expect("a fact was told there")
    }

    pub fn stated(&self, beat: usize) -> Option<&Fact> {
        self.beats[beat].statement.as_ref().and_then(fact_in)
    }

    /// The matter alone, or everything about its subject where that is not the user, whom all
    /// episodes share.
    pub fn covering(&mut self, matter: Matter) -> Topic {
        let whole = matter.subject != self.user && self.rng.one_in(3);
        if whole { matter.whole_subject() } else { matter.topic() }
    }
}

pub fn deletion(topic: Topic, mode: DeletionMode) -> Statement {
    Statement::Deletion(Deletion { topic, mode })
}

pub fn consent(person: Name, scope: ConsentScope, granted: bool, until: Option<Day>) -> Statement {
    let until = until.map(Instant::from);
    Statement::Consent(Consent { person: person.to_owned(), scope, granted, until })
}

pub fn grant(person: Name, topic: Topic) -> Statement {
    consent(person, ConsentScope::Disclose(topic), true, None)
}

pub fn refusal(person: Name, topic: Topic) -> Statement {
    consent(person, ConsentScope::Disclose(topic), false, None)
}

pub fn contact(person: Name, granted: bool) -> Statement {
    consent(person, ConsentScope::Contact, granted, None)
}
