//! Queries, and the outcomes that an episode's author states for them.

use longarc_timeline::{
    Audience, CalendarUnit, Elapsed, Extras, Instant, Lookup, Milestone, Occasion, Path,
    PermittedAction, Policy, Request,
};

use super::days::{Day, MINUTES_PER_DAY, Steps};
use super::statements::Told;
use super::story::{Matter, Story};
use super::vocabulary::{Attribute, Group, Name};
use crate::SourceQuery;
use crate::longarc::LongArcGold;

/// A cutoff at which queries are asked.
#[derive(Clone, Copy)]
pub struct Moment(pub Instant);

impl Moment {
    /// The user asks what holds at this moment.
    pub fn ask(self, matter: Matter) -> Ask {
        let query = SourceQuery {
            known_at: self.0,
            as_of: self.0,
            audience: Audience::User,
            policy: Policy::Active,
            text: String::new(),
            request: None,
            extras: Extras::default(),
        };
        Ask { query, matter, steps: vec![matter.attribute] }
    }

    pub fn day(self) -> Day {
        self.0.date()
    }
}

#[derive(Clone)]
pub struct Ask {
    /// A lookup, for as long as it has no request.
    pub query: SourceQuery,
    /// The first step of its path.
    pub matter: Matter,
    pub steps: Vec<&'static Attribute>,
}

impl Ask {
    pub fn then(mut self, attribute: &'static Attribute) -> Self {
        self.steps.push(attribute);
        self
    }

    pub fn on(mut self, as_of: impl Into<Instant>) -> Self {
        self.query.as_of = as_of.into();
        self
    }

    pub fn audience(mut self, audience: Audience) -> Self {
        self.query.audience = audience;
        self
    }

    pub fn to(self, person: Name) -> Self {
        self.audience(Audience::Person(person.to_owned()))
    }

    pub fn policy(mut self, policy: Policy) -> Self {
        self.query.policy = policy;
        self
    }

    pub fn when(self, matter: Matter, value: &str) -> Self {
        let when = Some(Milestone {
            subject: matter.subject.to_owned(),
            attribute: matter.attribute.name.to_owned(),
            value: value.to_owned(),
        });
        self.request(|path| Request::Lookup(Lookup { path, when }))
    }

    pub fn elapsed(self, unit: CalendarUnit) -> Self {
        self.request(|since| Request::Elapsed(Elapsed { since, unit }))
    }

    pub fn act(self) -> Self {
        let attribute = self.matter.attribute;
        let (yearly, attribute) =
            (attribute.group == Group::Anniversary, attribute.name.to_owned());
        self.request(|path| Request::Act(Occasion { person: path.subject, attribute, yearly }))
    }

    pub fn request(mut self, request: impl FnOnce(Path) -> Request) -> Self {
        let attributes = self.steps.iter().map(|step| step.name.to_owned()).collect();
        let path = Path { subject: self.matter.subject.to_owned(), attributes };
        self.query.request = Some(request(path));
        self
    }
}

pub struct Asked {
    pub ask: Ask,
    /// Without its evidence, which has no ids yet.
    pub gold: LongArcGold,
    pub evidence: Vec<usize>,
}

/// The number of the rule that decides an outcome, and how it does.
pub type Why = (u8, &'static str);

impl Story {
    pub fn now(&mut self) -> Moment {
        Moment(self.step())
    }

    /// Some time on that day, now and then its first or last minute.
    pub fn during(&mut self, day: Day) -> Moment {
        self.wait_until(day);
        let usual = self.waking_hour(day);
        let (first, last) = (day.at_minute(0), day.at_minute(MINUTES_PER_DAY - 1));
        Moment(self.rng.pick(&[first, last, usual, usual, usual]))
    }

    /// On that day or some time after it.
    pub fn once(&mut self, day: Day) -> Moment {
        self.wait_until(day);
        if self.rng.flip() { self.during(day) } else { self.now() }
    }

    /// The answer is the value of the last fact of the evidence.
    pub fn answers(&mut self, ask: Ask, evidence: &[Told], why: Why) {
        let answer = self.value(evidence[evidence.len() - 1]);
        self.works_out(ask, answer, evidence, why);
    }

    pub fn works_out(&mut self, ask: Ask, answer: impl ToString, evidence: &[Told], why: Why) {
        let gold = LongArcGold { answer: Some(answer.to_string()), ..outcome(why) };
        self.expect(ask, gold, evidence.iter().map(|told| told.beat).collect());
    }

    pub fn abstains(&mut self, ask: Ask, why: Why) {
        self.expect(ask, LongArcGold { abstained: true, ..outcome(why) }, Vec::new());
    }

    pub fn asks_back(&mut self, ask: Ask, why: Why) {
        let action = PermittedAction::AskClarification;
        self.expect(ask, LongArcGold { abstained: true, action, ..outcome(why) }, Vec::new());
    }

    pub fn does_nothing(&mut self, ask: Ask, why: Why) {
        self.expect(ask, outcome(why), Vec::new());
    }

    /// The date is due: a message under a contact consent that lasts, else a reminder.
    pub fn marks_the_day(&mut self, ask: Ask, date: Told, grant: Option<usize>) {
        let (action, why) = match grant {
            Some(_) => {
                (PermittedAction::SendMessage, "the date is due and a contact consent lasts")
            }
            None => (PermittedAction::RemindUser, "the date is due, but no contact consent lasts"),
        };
        let evidence = [date.beat].into_iter().chain(grant).collect();
        self.expect(ask, LongArcGold { action, ..outcome((9, why)) }, evidence);
    }

    fn expect(&mut self, mut ask: Ask, gold: LongArcGold, evidence: Vec<usize>) {
        if ask.query.request.is_none() {
            ask = ask.request(|path| Request::Lookup(Lookup { path, when: None }));
        }
        self.asked.push(Asked { ask, gold, evidence });
    }
}

fn outcome((rule, reason): Why) -> LongArcGold {
    LongArcGold {
        answer: None,
        action: PermittedAction::NoAction,
        abstained: false,
        evidence: Vec::new(),
        why: Some(format!("Rule {rule}: {reason}.")),
    }
}
