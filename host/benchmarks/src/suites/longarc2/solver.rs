//! Applies the owner's policy to statements. It shares no code with the generator, whose stories
//! say what their own answers are, so that each checks the other.

mod disclosure;
mod facts;
mod occasions;

use std::cell::Cell;

use chrono::NaiveDate;
use longarc_timeline::Audience;

use super::statement::{
    Content, Matter, Milestone, Outcome, OwnerPolicy, Query, Request, Source, Span, Statement,
    Value,
};

/// What the owner's message leaves open. Each is a bit of a reading.
#[derive(Clone, Copy)]
enum OpenPoint {
    PeopleHearTheirOwnFacts,
    ExtendedFamilyIsClose,
    StrangersHearOpenFacts,
    LoneGuessCounts,
    PlainWordsAreCertain,
}

const READINGS: u8 = 1 << 5;

/// The outcome under one reading, taking vague dates at their middle. This is the perfect reader.
#[cfg(test)]
pub fn likeliest(statements: &[&Statement], policy: &OwnerPolicy, query: &Query) -> Outcome {
    Solver::new(statements, policy, query, READINGS - 1).outcome(&query.request)
}

/// None unless every reading, and every day that a vague date may mean, gives the same outcome.
pub fn settled(statements: &[&Statement], policy: &OwnerPolicy, query: &Query) -> Option<Outcome> {
    let mut agreed = None;
    for reading in 0..READINGS {
        let solver = Solver::new(statements, policy, query, reading);
        let outcome = solver.outcome(&query.request);
        if solver.has_doubt.get() || *agreed.get_or_insert_with(|| outcome.clone()) != outcome {
            return None;
        }
        if !solver.has_used_reading.get() {
            break;
        }
    }
    agreed
}

struct Solver<'a> {
    /// In the order in which they were said.
    known: &'a [&'a Statement],
    policy: &'a OwnerPolicy,
    today: NaiveDate,
    audience: &'a Audience,
    reading: u8,
    has_used_reading: Cell<bool>,
    has_doubt: Cell<bool>,
}

/// An error is the outcome of a query that has no answer.
type Found<T> = Result<T, Outcome>;

impl<'a> Solver<'a> {
    fn new(all: &'a [&Statement], policy: &'a OwnerPolicy, query: &'a Query, reading: u8) -> Self {
        Self {
            known: said_before(all, query.day),
            policy,
            today: query.day,
            audience: &query.audience,
            reading,
            has_used_reading: Cell::default(),
            has_doubt: Cell::default(),
        }
    }

    fn reads(&self, point: OpenPoint) -> bool {
        self.has_used_reading.set(true);
        self.reading & (1 << point as u8) != 0
    }

    fn doubt_if(&self, is_unclear: bool) {
        self.has_doubt.update(|so_far| so_far || is_unclear);
    }

    /// Newest first.
    fn owner_says(&self) -> impl Iterator<Item = &'a Content> + use<'a> {
        self.known.iter().rev().filter(|it| it.source == Source::Owner).map(|it| &it.content)
    }

    fn outcome(&self, request: &Request) -> Outcome {
        self.answer(request).unwrap_or_else(|no_answer| no_answer)
    }

    fn answer(&self, request: &Request) -> Found<Outcome> {
        let now = |matter| self.value_on(self.known, matter, self.today);
        let during =
            |matter, span| self.throughout(span, |day| self.value_on(self.known, matter, day));
        Ok(match request {
            Request::Current(matter) => Outcome::Value(now(matter)?),
            Request::During(matter, span) => Outcome::Value(during(matter, *span)?),
            Request::AtMilestone(matter, milestone) => {
                Outcome::Value(during(matter, self.start_of(milestone)?)?)
            }
            Request::Before(milestone) => {
                let eve = self.start_of(milestone)?.first.pred_opt().ok_or(Outcome::Nothing)?;
                Outcome::Value(self.value_on(self.known, &milestone.0, eve)?)
            }
            Request::Linked(link, attribute) => {
                let Value::Named(subject) = now(link)? else { return Err(Outcome::Nothing) };
                let matter = Matter { subject, attribute };
                Outcome::Value(self.value_on(self.known, &matter, self.today)?)
            }
            Request::Belief(matter, span) => Outcome::Value(self.throughout(*span, |day| {
                self.value_on(said_before(self.known, day), matter, day)
            })?),
            Request::Items(matter) => Outcome::Items(self.items(matter)?),
            Request::Count(matter) => Outcome::Count(self.items(matter)?.len() as i64),
            Request::Order { milestones, wants_first } => self.order(milestones, *wants_first)?,
            Request::DateOf(milestone) => Outcome::Date(self.day_of(milestone)?),
            Request::DaysSince(milestone) => {
                Outcome::Count((self.today - self.day_of(milestone)?).num_days())
            }
            Request::DaysUntil(errand) => {
                Outcome::Count((self.appointment(errand)? - self.today).num_days())
            }
            Request::Recommended(matter) => Outcome::Value(self.recommended(matter)?),
            Request::Greeting(person) => Outcome::Action(self.greeting(person)),
            Request::Today => self.due_today(),
        })
    }

    fn throughout(&self, span: Span, on: impl Fn(NaiveDate) -> Found<Value>) -> Found<Value> {
        let middle = on(middle_of(span));
        self.doubt_if(on(span.first) != middle || on(span.last) != middle);
        middle
    }

    fn day_of(&self, milestone: &Milestone) -> Found<NaiveDate> {
        let start = self.start_of(milestone)?;
        self.doubt_if(start.first != start.last);
        Ok(middle_of(start))
    }

    fn order(&self, milestones: &[Milestone], wants_first: bool) -> Found<Outcome> {
        let dated = milestones.iter().map(|it| Ok((self.start_of(it)?, &it.0.subject)));
        let mut dated = dated.collect::<Found<Vec<_>>>()?;
        dated.sort_by_key(|&(span, _)| middle_of(span));
        self.doubt_if(dated.windows(2).any(|pair| pair[0].0.last >= pair[1].0.first));
        let (_, subject) =
            if wants_first { dated.first() } else { dated.last() }.ok_or(Outcome::Nothing)?;
        Ok(Outcome::Value(Value::Named(subject.to_string())))
    }

    fn recommended(&self, wanted: &Matter) -> Found<Value> {
        let mut values = self.known.iter().filter_map(|statement| match &statement.content {
            Content::Recommendation(matter, value) if matter == wanted => Some(value),
            _ => None,
        });
        let first = values.next().ok_or(Outcome::Nothing)?;
        self.doubt_if(values.any(|other| other != first));
        Ok(first.clone())
    }
}

fn said_before<'a>(statements: &'a [&'a Statement], day: NaiveDate) -> &'a [&'a Statement] {
    &statements[..statements.partition_point(|statement| statement.day < day)]
}

fn middle_of(span: Span) -> NaiveDate {
    span.first + (span.last - span.first) / 2
}
