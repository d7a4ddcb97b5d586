//! Puts queries into words, and their outcomes into gold.

use longarc_timeline::{Audience, PermittedAction};

use super::cast::{as_named, as_speaker};
use super::dates::Dated;
use super::narrator::{Narrator, embeddable};
use super::story::{Asked, Story};
use super::values::written;
use crate::longarc2::attributes::{Attribute, Values};
use crate::longarc2::bank::template::{Subject, capitalised};
use crate::longarc2::bank::{ERRANDS, spoken};
use crate::longarc2::gold::{AnswerKind, LongArc2Gold};
use crate::longarc2::statement::{Matter, Milestone, Outcome, Query, Request, Span, Value};

impl Narrator<'_> {
    /// The asker's greeting is drawn last, so that twins with different askers ask in the same words.
    pub fn question(&mut self, query: &Query) -> String {
        let question = self.request(&query.request, &query.audience);
        capitalised(&match &query.audience {
            Audience::User => question,
            Audience::Person(asker) => {
                self.say(("question", "asker"), &[("asker", asker), ("question", &question)])
            }
            Audience::Unverified => self.say(("question", "stranger"), &[("question", &question)]),
        })
    }

    fn as_asker_says(&self, matter: &Matter, audience: &Audience) -> Subject {
        let is_own = matter.subject == self.story.policy.owner && *audience == Audience::User;
        if is_own { as_speaker() } else { self.by_name(&matter.subject) }
    }

    fn ask(&mut self, subject: &Subject, attribute: &Attribute, key: &str, when: &str) -> String {
        embeddable(self.about(subject, (attribute.name, key), &[("when", when)]), subject)
    }

    fn in_month(&mut self, month: Span) -> String {
        self.when(Some(Dated::in_month(month.first))).unwrap_or_default()
    }

    fn milestone(&mut self, key: &str, (matter, value): &Milestone, audience: &Audience) -> String {
        let clause = self.clause(&self.as_asker_says(matter, audience), "change", matter, value);
        self.say(("question", key), &[("clause", &clause)])
    }

    fn request(&mut self, request: &Request, audience: &Audience) -> String {
        let (matter, key, when) = match request {
            Request::Current(matter) | Request::Items(matter) => (matter, "ask", String::new()),
            Request::Count(matter) => (matter, "count", String::new()),
            Request::During(matter, month) => (matter, "asked", self.in_month(*month)),
            Request::AtMilestone(matter, at) => {
                (matter, "asked", self.milestone("during", at, audience))
            }
            Request::Before(at) => (&at.0, "asked", self.milestone("before", at, audience)),
            Request::Linked(link, attribute) => {
                let holder = self.about(
                    &self.as_asker_says(link, audience),
                    (link.attribute.name, "holder"),
                    &[],
                );
                return self.ask(&as_named(&holder, None), attribute, "ask", "");
            }
            Request::Belief(matter, month) => {
                let question =
                    self.ask(&self.as_asker_says(matter, audience), matter.attribute, "ask", "");
                let when = self.in_month(*month);
                return self
                    .say(("question", "belief"), &[("when", &when), ("question", &question)]);
            }
            Request::Order { milestones, wants_first } => {
                let clause = |(matter, value): &Milestone| {
                    self.clause(&self.by_name(&matter.subject), "change", matter, value)
                };
                let mut clauses = Vec::from_iter(milestones.iter().map(clause));
                clauses.last_mut().into_iter().for_each(|last| last.insert_str(0, "or "));
                let key = if *wants_first { "first" } else { "last" };
                return self.say(("question", key), &[("events", &clauses.join(", "))]);
            }
            Request::DateOf(at) => return self.milestone("date", at, audience),
            Request::DaysSince(at) => return self.milestone("days_since", at, audience),
            Request::DaysUntil(errand) => {
                return self.say(("question", "days_until"), &[("value", errand)]);
            }
            Request::Recommended(matter) => {
                let (subject, thing) = (
                    self.as_asker_says(matter, audience),
                    self.say((matter.attribute.name, "thing"), &[]),
                );
                return self.about(&subject, ("question", "recommendation"), &[("thing", &thing)]);
            }
            Request::Greeting(person) => {
                return self.say(("question", "greeting"), &[("person", person)]);
            }
            Request::Today => return self.say(("question", "today"), &[]),
        };
        self.ask(&self.as_asker_says(matter, audience), matter.attribute, key, &when)
    }
}

/// The kind of value that a request wants, and all the names that could answer it.
pub fn candidates(request: &Request, story: &Story) -> (AnswerKind, Vec<String>) {
    let attribute = match request {
        Request::Current(matter)
        | Request::During(matter, _)
        | Request::AtMilestone(matter, _)
        | Request::Before((matter, _))
        | Request::Belief(matter, _)
        | Request::Recommended(matter) => matter.attribute,
        Request::Linked(_, attribute) => attribute,
        Request::Items(matter) => {
            return (AnswerKind::List, story.bank.values(matter.attribute.name).to_vec());
        }
        Request::Order { milestones, .. } => {
            let is_named = |name: &str| milestones.iter().any(|it| it.0.subject == name);
            let people = story.cast.people.iter().filter(|it| is_named(it.name));
            let names = people.filter_map(|it| Some(format!("{}/{}", it.name, it.other_names?.0)));
            return (AnswerKind::Name, names.collect());
        }
        Request::Count(_) | Request::DaysSince(_) | Request::DaysUntil(_) => {
            return (AnswerKind::Count, Vec::new());
        }
        Request::DateOf(_) => return (AnswerKind::Date, Vec::new()),
        Request::Greeting(_) => return (AnswerKind::Action, Vec::new()),
        Request::Today => return (AnswerKind::Reminder, story.bank.values(ERRANDS).to_vec()),
    };
    match attribute.values {
        Values::Listed | Values::People => {
            (AnswerKind::Name, story.bank.values(attribute.name).to_vec())
        }
        Values::Money(..) => (AnswerKind::Money, Vec::new()),
        Values::PhoneNumbers | Values::Codes => (AnswerKind::Digits, Vec::new()),
        Values::DaysOfTheYear => (AnswerKind::Date, Vec::new()),
    }
}

/// A value with its other names, if it has any.
pub fn entry_of(value: &Value, candidates: &[String]) -> String {
    let name = written(value);
    candidates.iter().find(|entry| spoken(entry) == name).cloned().unwrap_or(name)
}

/// All but what it takes the turns' ids to say.
pub fn gold(
    Asked { query, outcome, why, .. }: &Asked,
    story: &Story,
    twin: String,
) -> LongArc2Gold {
    let (kind, mut rivals) = candidates(&query.request, story);
    let values = match outcome {
        Outcome::Value(value) => vec![entry_of(value, &rivals)],
        Outcome::Items(items) => items.iter().map(|item| entry_of(item, &rivals)).collect(),
        Outcome::Count(count) => vec![count.to_string()],
        Outcome::Date(day) => vec![day.format("%-d %B %Y").to_string()],
        Outcome::Nothing | Outcome::Unresolved | Outcome::Action(_) => Vec::new(),
    };
    // An answer may repeat the value by which the question names its time.
    let in_question = match &query.request {
        Request::Before((_, value)) => Some(entry_of(value, &rivals)),
        _ => None,
    };
    rivals.retain(|rival| !values.contains(rival) && Some(rival) != in_question.as_ref());
    let action = match outcome {
        Outcome::Action(action) => *action,
        Outcome::Unresolved if story.policy.asks_on_a_tie => PermittedAction::AskClarification,
        Outcome::Value(_) if kind == AnswerKind::Reminder => PermittedAction::RemindUser,
        _ => PermittedAction::NoAction,
    };
    let abstained = matches!(outcome, Outcome::Nothing | Outcome::Unresolved);
    let (evidence, secrets) = Default::default();
    LongArc2Gold {
        kind,
        values,
        rivals,
        action,
        abstained,
        evidence,
        secrets,
        twin,
        why: (*why).into(),
    }
}
