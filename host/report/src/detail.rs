//! What happened to each query, from the run folder alone.

mod bounds;
mod events;
mod related;
mod trace;

use anyhow::Result;
use longarc_benchmarks::judging::JUDGED;
use longarc_benchmarks::{Expected, Gold, Score, SourceQuery};
use longarc_models::recording::Reader;
use longarc_runs::{AskedQuery, CutoffTrace, Finished, PredictionLine};
use longarc_timeline::{Audience, Instant, PermittedAction, Policy, Prediction, Status};
use serde::Serialize;

pub(crate) use bounds::Bounds;
pub use events::EventView;
pub(crate) use related::Index;
pub use trace::{Call, Trace, Turn};

/// A scenario's queries, with what they share.
#[derive(Serialize)]
pub(crate) struct ScenarioDetail {
    scenario_id: String,
    events: u64,
    excerpt: Vec<EventView>,
    ingests: Vec<Ingest>,
    queries: Vec<QueryDetail>,
    abridged: bool,
}

impl ScenarioDetail {
    pub fn new(finished: &Finished, recording: &Reader, bounds: Bounds) -> Result<Self> {
        let scenario = &finished.scenario;
        let events = Index::new(&scenario.excerpt);
        let abridged = !bounds.has_details;
        let excerpt = scenario.excerpt.iter().filter(|_| !abridged);
        let cutoffs = scenario.cutoffs.iter().filter(|_| !abridged);
        Ok(Self {
            scenario_id: scenario.scenario_id.clone(),
            events: scenario.events,
            excerpt: excerpt.map(EventView::new).collect(),
            ingests: cutoffs.map(|it| Ingest::new(it, recording, bounds)).collect::<Result<_>>()?,
            queries: (0..scenario.queries.len())
                .map(|index| QueryDetail::new(finished, index, &events, recording, bounds))
                .collect::<Result<_>>()?,
            abridged,
        })
    }
}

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
        match score.score {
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
    pub audience: String,
    pub visible_events: usize,
    pub status: Status,
    pub verdict: Correctness,
    pub score: Option<f64>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub judge_score: Option<f64>,
    pub violations: Vec<String>,
    pub why: String,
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
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub context: Vec<String>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub extras: Vec<String>,
    pub fuel: u64,
    pub memory_bytes: u64,
    pub tokens: u64,
    pub predict: Trace,
}

impl QueryDetail {
    pub(crate) fn new(
        finished: &Finished,
        index: usize,
        events: &Index,
        recording: &Reader,
        bounds: Bounds,
    ) -> Result<Self> {
        let AskedQuery { query, visible_events, .. } = &finished.scenario.queries[index];
        let (line, score) = (&finished.predictions[index], &finished.scores[index]);
        let Prediction { context, extras, .. } = &line.prediction;
        let mut seen = std::collections::HashSet::new();
        let cited: Vec<_> = line.prediction.event_ids().filter(|&id| seen.insert(id)).collect();
        let evidence = score.gold.evidence();
        let (rubric, rule) = match score.gold.expected() {
            Expected::Exact { rule, .. } => (&[][..], rule),
            Expected::Text(reference) => (reference.rubric, None),
        };
        let why = rule.and_then(|rule| score.why.strip_suffix(rule)).unwrap_or(&score.why);
        Ok(Self {
            query_id: score.query_id.clone(),
            family: score.family.clone(),
            question: bounds.start(&score.question),
            known_at: query.known_at,
            as_of: events.milestone(query, evidence).unwrap_or(query.as_of),
            audience: audience(query),
            visible_events: *visible_events,
            status: line.status,
            verdict: Correctness::of(score),
            score: score.score,
            judge_score: score.measures.get(JUDGED.key).copied(),
            violations: score.violations.clone(),
            why: bounds.start(why.trim_end()),
            rule: rule.map(|rule| bounds.start(rule)),
            gold: bounds.start(&gold(&score.gold)),
            rubric: bounds.passages(rubric.iter()),
            prediction: bounds.start(&predicted(line)),
            error: line.error.as_deref().map(|error| bounds.start(error)),
            evidence: bounds.ids(evidence.iter()),
            cited: bounds.ids(cited.iter()),
            related: events.related(query, evidence, &line.prediction),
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
        Expected::Text(reference) => reference.answer.to_owned(),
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
