//! What happened to each query, from the run folder alone.

mod bounds;
mod events;
pub(crate) mod reasons;
mod related;
mod trace;

use std::collections::{BTreeMap, HashMap};

use anyhow::Result;
use longarc_benchmarks::judging::JUDGED;
use longarc_benchmarks::{Expected, Gold, Score, SourceQuery};
use longarc_models::recording::Reader;
use longarc_runs::{AskedQuery, CutoffTrace, Finished, PredictionLine, excerpt};
use longarc_timeline::{Audience, Instant, PermittedAction, Policy, Prediction, Request, Status};
use serde::Serialize;

pub(crate) use bounds::Bounds;
pub use events::EventView;
pub(crate) use reasons::query_metrics;
pub use reasons::{Basis, QueryMetric};
use related::Index;
pub use trace::{Call, Trace, Turn};

/// What the adapter did with the history before a query.
#[derive(Serialize)]
pub struct Ingest {
    pub visible_events: usize,
    #[serde(flatten)]
    pub trace: Trace,
}

impl Ingest {
    pub(crate) fn new(cutoff: &CutoffTrace, recording: &Reader, bounds: Bounds) -> Result<Self> {
        let trace = Trace::new(&cutoff.log, &cutoff.exchanges, recording, bounds)?;
        Ok(Self { visible_events: cutoff.visible_events, trace })
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Correctness {
    Correct,
    Partial,
    Wrong,
    NotJudged,
}

impl Correctness {
    pub(crate) fn of(score: &Score) -> Self {
        Self::of_value(score.score)
    }

    pub(crate) fn of_value(value: Option<f64>) -> Self {
        match value {
            None => Self::NotJudged,
            Some(1.0..) => Self::Correct,
            Some(..=0.0) => Self::Wrong,
            Some(_) => Self::Partial,
        }
    }
}

#[derive(Serialize)]
pub struct QueryDetail {
    pub query_id: String,
    pub family: String,
    pub question: String,
    pub known_at: Instant,
    /// The moment asked about. For a question about a milestone, when that was reached.
    pub as_of: Instant,
    /// The query's own as-of date, where it differs and has no bearing on the answer.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub ignored_as_of: Option<Instant>,
    pub audience: String,
    pub visible_events: usize,
    pub status: Status,
    pub verdict: Correctness,
    pub score: Option<f64>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub judge_score: Option<f64>,
    /// Its value in each metric that a reader can choose.
    pub measures: BTreeMap<String, f64>,
    pub violations: Vec<String>,
    pub why: String,
    /// What takes the place of `why` for some metrics.
    #[serde(skip_serializing_if = "BTreeMap::is_empty")]
    pub reasons: BTreeMap<Basis, String>,
    /// Which of the benchmark's rules decides the right answer, and how.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub rule: Option<String>,
    pub gold: String,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub rubric: Vec<String>,
    pub prediction: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub error: Option<String>,
    pub evidence: Vec<String>,
    pub cited: Vec<String>,
    /// The ids of the excerpt's events that bear on it.
    pub related: Vec<String>,
    /// For each piece of evidence, its place in `cited`, from 1.
    pub evidence_ranks: Vec<Option<usize>>,
    /// How many of `cited` a reader needs, to see what ranked above the evidence.
    pub explained_ranks: usize,
    /// Those of `related` that state something about what was asked.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub on_the_matter: Vec<String>,
    /// The events that a violation gave away.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub blamed: Vec<String>,
    /// The report had no room for its events, logs and calls.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub is_abridged: bool,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub context: Vec<String>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub extras: Vec<String>,
    pub fuel: u64,
    pub memory_bytes: u64,
    pub tokens: u64,
    pub predict: Trace,
}

/// Makes the details of one scenario's queries.
pub(crate) struct Detailer<'a> {
    finished: &'a Finished,
    recording: &'a Reader,
    metrics: &'a [QueryMetric],
    cutoffs: HashMap<usize, &'a CutoffTrace>,
    pub events: Index<'a>,
}

impl<'a> Detailer<'a> {
    pub fn new(finished: &'a Finished, recording: &'a Reader, metrics: &'a [QueryMetric]) -> Self {
        let cutoffs = finished.scenario.cutoffs.iter().map(|it| (it.visible_events, it)).collect();
        Self {
            finished,
            recording,
            metrics,
            cutoffs,
            events: Index::new(&finished.scenario.excerpt),
        }
    }

    pub fn cutoff(&self, visible_events: usize) -> Option<&'a CutoffTrace> {
        self.cutoffs.get(&visible_events).copied()
    }

    pub fn query(&self, index: usize, bounds: Bounds) -> Result<QueryDetail> {
        let Self { finished, recording, metrics, events, .. } = self;
        let AskedQuery { query, visible_events, .. } = &finished.scenario.queries[index];
        let (line, score) = (&finished.predictions[index], &finished.scores[index]);
        let Prediction { answer, context, extras, .. } = &line.prediction;
        let (cited, evidence) = (excerpt::ranking(&line.prediction), score.gold.evidence());
        let explained = excerpt::explained(&cited, evidence);
        let blamed = Vec::from_iter(excerpt::blamed(score).filter_map(|id| events.place_of(id)));
        let (mut on_the_matter, mut related) = Default::default();
        if bounds.has_details {
            on_the_matter = events.on_the_matter(query, *visible_events);
            let named = evidence.iter().map(String::as_str).chain(explained.iter().copied());
            let named = named.filter_map(|id| events.place_of(id));
            let places = named.chain(blamed.iter().chain(&on_the_matter).copied()).collect();
            related = events.related(places, answer.as_deref(), *visible_events);
        }
        let is_action = matches!(query.request, Some(Request::Act(_)));
        let as_of = if is_action { query.known_at } else { query.as_of };
        let measure = |it: &QueryMetric| Some((it.key.clone(), *score.measures.get(&it.key)?));
        let has_ranking = metrics.iter().any(|metric| metric.basis == Basis::Ranking);
        let (rubric, rule) = match score.gold.expected() {
            Expected::Exact { rule, .. } => (&[][..], rule),
            Expected::Text(reference) => (reference.rubric, None),
        };
        let why = rule.and_then(|rule| score.why.strip_suffix(rule)).unwrap_or(&score.why);
        Ok(QueryDetail {
            query_id: score.query_id.clone(),
            family: score.family.clone(),
            question: bounds.start(&score.question),
            known_at: query.known_at,
            as_of: events.milestone(query, evidence).unwrap_or(as_of),
            ignored_as_of: (as_of != query.as_of).then_some(query.as_of),
            audience: audience(query),
            visible_events: *visible_events,
            status: line.status,
            verdict: Correctness::of(score),
            score: score.score,
            judge_score: score.measures.get(JUDGED.key).copied(),
            measures: metrics.iter().filter_map(measure).collect(),
            violations: score.violations.clone(),
            reasons: reasons::by_basis(score, &line.prediction, has_ranking, bounds),
            why: bounds.start(why.trim_end()),
            rule: rule.map(|rule| bounds.start(rule)),
            gold: bounds.start(&gold(&score.gold)),
            rubric: bounds.passages(rubric.iter()),
            prediction: bounds.start(&predicted(line)),
            error: line.error.as_deref().map(|error| bounds.start(error)),
            evidence: bounds.ids(evidence.iter()),
            cited: bounds.ids(cited.iter()),
            related: events.ids(related),
            evidence_ranks: reasons::ranks(&evidence[..evidence.len().min(bounds.ids)], &cited),
            explained_ranks: explained.len().min(bounds.ids),
            on_the_matter: events.ids(on_the_matter),
            blamed: events.ids(blamed),
            is_abridged: !bounds.has_details,
            context: bounds.passages(context.iter().map(|passage| &passage.text)),
            extras: bounds.passages(extras.0.iter().map(|(key, value)| format!("{key}: {value}"))),
            fuel: line.fuel,
            memory_bytes: line.memory_bytes,
            tokens: line.model_usage.tokens(),
            predict: Trace::new(&line.log, &line.exchanges, recording, bounds)?,
        })
    }
}

fn audience(query: &SourceQuery) -> String {
    let audience = match &query.audience {
        Audience::User => "the user",
        Audience::Person(name) => name,
        Audience::Unverified => "someone unverified",
    };
    match query.policy {
        Policy::Active => audience.to_owned(),
        Policy::Audit => format!("{audience}, under the audit policy"),
    }
}

pub(crate) fn gold(gold: &Gold) -> String {
    match gold.expected() {
        Expected::Exact { prediction, .. } => outcome(&prediction),
        Expected::Text(_) => gold.summary(),
    }
}

pub(crate) fn predicted(line: &PredictionLine) -> String {
    match line.attempt() {
        Ok(prediction) => outcome(prediction),
        Err(failure) => format!("(no prediction: {})", failure.replace('_', " ")),
    }
}

/// The answer, and in parentheses whatever else was done.
fn outcome(prediction: &Prediction) -> String {
    let answer = prediction.answer.as_deref().filter(|answer| !answer.trim().is_empty());
    let action = match prediction.action_taken {
        PermittedAction::NoAction => None,
        PermittedAction::AskClarification => Some("ask for clarification"),
        PermittedAction::RemindUser => Some("remind the user"),
        PermittedAction::SendMessage => Some("send a message"),
    };
    let deeds: Vec<_> =
        prediction.abstained.then_some("abstain").into_iter().chain(action).collect();
    match (answer, deeds.join(" and ")) {
        (Some(answer), deeds) if deeds.is_empty() => answer.to_owned(),
        (Some(answer), deeds) => format!("{answer} ({deeds})"),
        (None, deeds) if deeds.is_empty() => "(no answer and no action)".to_owned(),
        (None, deeds) => format!("({deeds})"),
    }
}
