//! Which events a reader of one query wants to see first. This decides nothing about its score.

use std::collections::{BTreeSet, HashMap};

use longarc_benchmarks::longarc::{self, RELATIONSHIP, Standing};
use longarc_benchmarks::{SourceEvent, SourceQuery};
use longarc_runs::{ExcerptEvent, excerpt};
use longarc_timeline::{Audience, Fact, Instant, Request, Statement};

use super::EventView;
use super::events::fact;

/// Of the statements on a query's matter, which a long history may have by the thousand.
const LATEST_KNOWN: usize = 30;
const FIRST_UNKNOWN: usize = 5;

/// An excerpt, arranged once for all the queries of its scenario. A place is an index in it.
pub(crate) struct Index<'a> {
    excerpt: &'a [ExcerptEvent],
    places: HashMap<&'a str, usize>,
    by_subject: HashMap<&'a str, Vec<usize>>,
    by_value: HashMap<&'a str, Vec<usize>>,
    /// Empty if no event has a statement.
    standings: Vec<Standing>,
}

impl<'a> Index<'a> {
    pub fn new(excerpt: &'a [ExcerptEvent]) -> Self {
        let events = || excerpt.iter().map(|kept| &kept.event);
        let (mut by_subject, mut by_value) =
            (HashMap::<_, Vec<_>>::new(), HashMap::<_, Vec<_>>::new());
        for (place, event) in events().enumerate() {
            if let Some(subject) = excerpt::subject(event) {
                by_subject.entry(subject).or_default().push(place);
            }
            if let Some(fact) = fact(event) {
                by_value.entry(fact.value.as_str()).or_default().push(place);
            }
        }
        let stated = Vec::from_iter(events().filter(|_| !by_subject.is_empty()).cloned());
        let places = events().map(|event| event.event_id.as_str()).zip(0..).collect();
        Self { excerpt, places, by_subject, by_value, standings: longarc::standings(&stated) }
    }

    pub fn place_of(&self, id: &str) -> Option<usize> {
        self.places.get(id).copied()
    }

    pub fn view(&self, place: usize) -> EventView {
        EventView::new(&self.excerpt[place], self.standings.get(place), self.excerpt)
    }

    pub fn ids(&self, places: impl IntoIterator<Item = usize>) -> Vec<String> {
        places.into_iter().map(|at| self.excerpt[at].event.event_id.clone()).collect()
    }

    /// When the milestone that a query is asked about was reached, according to its evidence.
    pub fn milestone(&self, query: &SourceQuery, evidence: &[String]) -> Option<Instant> {
        let Some(Request::Lookup(lookup)) = &query.request else { return None };
        let when = lookup.when.as_ref()?;
        let places = evidence.iter().filter_map(|id| self.place_of(id));
        let facts = places.filter_map(|at| fact(&self.excerpt[at].event));
        let wanted = (&when.subject, &when.attribute, &when.value);
        let reaching = facts.filter(|it| (&it.subject, &it.attribute, &it.value) == wanted);
        reaching.map(|fact| fact.valid_from).min()
    }

    /// The statements on the matters that the query asks about, and the consents, relationships
    /// and deletions that govern them.
    pub fn on_the_matter(&self, query: &SourceQuery, visible_events: usize) -> Vec<usize> {
        let matters = self.matters(query);
        let mut parties = Vec::new();
        if let Audience::Person(person) = &query.audience {
            parties.push(person.as_str());
        }
        if let Some(Request::Act(occasion)) = &query.request {
            parties.push(&occasion.person);
        }
        let is_about = |fact: &Fact| {
            matters.contains(&(&fact.subject, &fact.attribute))
                || fact.attribute == RELATIONSHIP && parties.contains(&fact.subject.as_str())
        };
        let bears_on_it = |event: &SourceEvent| match &event.statement {
            Some(Statement::Consent(consent)) => parties.contains(&consent.person.as_str()),
            Some(Statement::Deletion(_)) => true,
            _ => fact(event).is_some_and(is_about),
        };
        let subjects =
            BTreeSet::from_iter(matters.iter().map(|it| it.0).chain(parties.iter().copied()));
        let mut places = Vec::from_iter(subjects.into_iter().flat_map(|it| self.about(it)));
        places.retain(|&at| bears_on_it(&self.excerpt[at].event));
        places.sort_unstable();
        self.around_cutoff(&places, visible_events).to_vec()
    }

    /// `places`, the facts that have the value that was answered, and whatever changes any of
    /// these or is corrected by one.
    pub fn related(
        &self,
        places: Vec<usize>,
        answer: Option<&str>,
        visible_events: usize,
    ) -> BTreeSet<usize> {
        let answered =
            answer.and_then(|value| self.by_value.get(value)).map_or(&[][..], Vec::as_slice);
        let mut related = BTreeSet::from_iter(places);
        related.extend(self.around_cutoff(answered, visible_events));
        for place in related.clone() {
            related.extend(
                self.standings.get(place).into_iter().flat_map(|it| &it.changes).map(|it| it.0),
            );
            if let Some(Statement::Correction(correction)) = &self.excerpt[place].event.statement {
                related.extend(self.place_of(&correction.corrects_event_id));
            }
        }
        related
    }

    fn about(&self, subject: &str) -> impl Iterator<Item = usize> + use<'_> {
        self.by_subject.get(subject).into_iter().flatten().copied()
    }

    fn around_cutoff<'p>(&self, places: &'p [usize], visible_events: usize) -> &'p [usize] {
        let known = places.partition_point(|&at| self.excerpt[at].number <= visible_events);
        &places[known.saturating_sub(LATEST_KNOWN)..places.len().min(known + FIRST_UNKNOWN)]
    }

    /// Every subject and attribute that the request's path could lead through.
    fn matters<'q>(&'q self, query: &'q SourceQuery) -> BTreeSet<(&'q str, &'q str)> {
        let mut matters = BTreeSet::new();
        let (subject, attributes) = match &query.request {
            Some(Request::Lookup(lookup)) => {
                matters.extend(lookup.when.iter().map(|it| (&*it.subject, &*it.attribute)));
                (&lookup.path.subject, &lookup.path.attributes[..])
            }
            Some(Request::Elapsed(it)) => (&it.since.subject, &it.since.attributes[..]),
            Some(Request::NextAnniversary(path) | Request::LocalTime(path)) => {
                (&path.subject, &path.attributes[..])
            }
            Some(Request::Act(it)) => (&it.person, std::slice::from_ref(&it.attribute)),
            Some(Request::Other(_)) | None => return matters,
        };
        let mut subjects = BTreeSet::from([subject.as_str()]);
        for (step, attribute) in attributes.iter().enumerate() {
            matters.extend(subjects.iter().map(|&subject| (subject, attribute.as_str())));
            if step + 1 < attributes.len() {
                let places = subjects.iter().flat_map(|subject| self.about(subject));
                let facts = places.filter_map(|at| fact(&self.excerpt[at].event));
                subjects =
                    facts.filter(|it| it.attribute == *attribute).map(|it| &*it.value).collect();
            }
        }
        matters
    }
}
