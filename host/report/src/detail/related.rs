//! Which events a reader of one query wants to see first. This decides nothing about its score.

use std::collections::{BTreeSet, HashMap};

use longarc_benchmarks::longarc::RELATIONSHIP;
use longarc_benchmarks::{SourceEvent, SourceQuery};
use longarc_runs::ExcerptEvent;
use longarc_timeline::{Audience, Fact, Instant, Prediction, Request, Statement};

use super::events::fact;

/// A retriever may cite hundreds of events.
const CITATIONS_SHOWN: usize = 5;

/// An excerpt, arranged once for all the queries of its scenario.
pub(crate) struct Index<'a> {
    excerpt: &'a [ExcerptEvent],
    places: HashMap<&'a str, usize>,
    /// The places of the events that have a statement.
    stated: Vec<usize>,
    facts: Vec<&'a Fact>,
}

impl<'a> Index<'a> {
    pub fn new(excerpt: &'a [ExcerptEvent]) -> Self {
        let events = || excerpt.iter().map(|kept| &kept.event);
        Self {
            excerpt,
            places: events().map(|event| event.event_id.as_str()).zip(0..).collect(),
            stated: (0..excerpt.len())
                .filter(|&at| excerpt[at].event.statement.is_some())
                .collect(),
            facts: events().filter_map(fact).collect(),
        }
    }

    /// When the milestone that a query is asked about was reached, according to its evidence.
    pub fn milestone(&self, query: &SourceQuery, evidence: &[String]) -> Option<Instant> {
        let Some(Request::Lookup(lookup)) = &query.request else { return None };
        let when = lookup.when.as_ref()?;
        let places = evidence.iter().filter_map(|id| self.places.get(id.as_str()));
        let facts = places.filter_map(|&at| fact(&self.excerpt[at].event));
        let wanted = (&when.subject, &when.attribute, &when.value);
        let reaching = facts.filter(|it| (&it.subject, &it.attribute, &it.value) == wanted);
        reaching.map(|fact| fact.valid_from).min()
    }

    /// The evidence and the first citations, the statements on the matters that the query asks
    /// about or with the value that was answered, and the consents, relationships and deletions
    /// that govern them.
    pub fn related(
        &self,
        query: &SourceQuery,
        evidence: &[String],
        prediction: &Prediction,
    ) -> Vec<String> {
        let matters = matters(query, &self.facts);
        let is_party = |name: &str| {
            matches!(&query.audience, Audience::Person(person) if person == name)
                || matches!(&query.request, Some(Request::Act(occasion)) if occasion.person == name)
        };
        let is_about = |fact: &Fact| {
            matters.contains(&(fact.subject.as_str(), fact.attribute.as_str()))
                || (fact.attribute == RELATIONSHIP && is_party(&fact.subject))
                || prediction.answer.as_ref() == Some(&fact.value)
        };
        let bears_on_it = |event: &SourceEvent| match &event.statement {
            Some(Statement::Consent(consent)) => is_party(&consent.person),
            Some(Statement::Deletion(deletion)) => {
                let subject = &deletion.topic.subject;
                is_party(subject) || matters.iter().any(|(asked, _)| asked == subject)
            }
            _ => fact(event).is_some_and(is_about),
        };
        let cited = prediction.event_ids().take(CITATIONS_SHOWN);
        let named = evidence.iter().map(String::as_str).chain(cited);
        let stated = self.stated.iter().filter(|&&at| bears_on_it(&self.excerpt[at].event));
        let places: BTreeSet<_> =
            named.filter_map(|id| self.places.get(id)).chain(stated).collect();
        places.into_iter().map(|&at| self.excerpt[at].event.event_id.clone()).collect()
    }
}

/// Every subject and attribute that the request's path could lead through.
fn matters<'a>(query: &'a SourceQuery, facts: &[&'a Fact]) -> Vec<(&'a str, &'a str)> {
    let mut matters = Vec::new();
    let (subject, attributes) = match &query.request {
        Some(Request::Lookup(lookup)) => {
            matters.extend(lookup.when.iter().map(|it| (&*it.subject, &*it.attribute)));
            (&lookup.path.subject, &lookup.path.attributes[..])
        }
        Some(Request::Elapsed(elapsed)) => (&elapsed.since.subject, &elapsed.since.attributes[..]),
        Some(Request::NextAnniversary(path) | Request::LocalTime(path)) => {
            (&path.subject, &path.attributes[..])
        }
        Some(Request::Act(it)) => (&it.person, std::slice::from_ref(&it.attribute)),
        Some(Request::Other(_)) | None => return matters,
    };
    let mut subjects = vec![subject.as_str()];
    for attribute in attributes {
        matters.extend(subjects.iter().map(|&subject| (subject, attribute.as_str())));
        let next = facts.iter().filter(|it| it.attribute == *attribute);
        let next = next.filter(|fact| subjects.contains(&fact.subject.as_str()));
        subjects = next.map(|fact| fact.value.as_str()).collect();
    }
    matters
}
