//! How much of the evidence an adapter cites among its first turns, sessions or tokens.

use std::collections::{HashMap, HashSet};
use std::hash::Hash;

use longarc_models::prompt::estimate_tokens;
use longarc_timeline::{Prediction, Role};
use serde::{Deserialize, Serialize};

use crate::{Column, ColumnKind, Metric, Score, SourceEvent};

/// The host fixes K, or citing the whole history would be a perfect score.
const RANKS: [usize; 3] = [1, 5, 10];
const TOKEN_BUDGETS: [usize; 2] = [1000, 4000];
/// The start of a long turn is a quotation too. A shorter answer may begin a turn by chance.
const CUT_QUOTATION_BYTES: usize = 400;
const BY_TURN: &str = "evidence";
const BY_SESSION: &str = "session";
/// The share of answers that are more than a quotation of what was retrieved.
pub(crate) const OWN_ANSWERS: &str = "own_answer_rate";

pub(crate) const RECALL: Column = Column::quality("evidence_recall_at_10", "recall@10");
pub(crate) const ANY: Column = Column::quality("evidence_any_at_10", "any@10");
pub(crate) const ALL: Column = Column::quality("evidence_all_at_10", "all@10");
pub(crate) const RECALL_AT_1: Column = Column::quality("evidence_recall_at_1", "recall@1");
pub(crate) const RECALL_AT_5: Column = Column::quality("evidence_recall_at_5", "recall@5");
pub(crate) const FIRST_SESSION: Column = Column::quality("session_recall_at_1", "session recall@1");
pub(crate) const SESSION_RECALL: Column =
    Column::quality("session_recall_at_5", "session recall@5");
pub(crate) const SESSION_ANY: Column = Column::quality("session_any_at_5", "session any@5");
pub(crate) const SESSION_ALL: Column = Column::quality("session_all_at_5", "session all@5");
pub(crate) const WHOLE_BY_TURN: Column =
    Column::fault("evidence_whole_history_at_10", "10 turns are the whole history");
pub(crate) const WHOLE_BY_SESSION: Column =
    Column::fault("session_whole_history_at_5", "5 sessions are the whole history");

pub(crate) const COMPLETE: Column = Column {
    whole_run_heading: "complete evidence recall",
    ..Column::quality("complete_evidence_recall", "complete\nevidence").meaning("The share of queries that have all of their evidence in the first 4,096 tokens of the turns cited.")
};
const COMPLETE_WITHIN_TOKENS: usize = 4096;

/// A measure's name, the start of its meaning, and its value for some hits at K.
type Measure = (&'static str, &'static str, fn(&Hits, usize) -> f64);

const MEASURES: [Measure; 3] = [
    ("recall", "The share of the evidence that is", Hits::recall),
    ("any", "How often some of the evidence is", |hits, k| hits.any(k).into()),
    ("all", "How often all of the evidence is", |hits, k| hits.all(k).into()),
];
/// Whether K covers all that there is to choose from.
const WHOLE_HISTORY: &str = "whole_history";

/// Where a run cuts a ranking off, beside the places at which every run does.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Cutoffs {
    pub ranks: Vec<usize>,
    pub tokens: Vec<usize>,
}

impl Cutoffs {
    pub fn is_empty(&self) -> bool {
        self.ranks.is_empty() && self.tokens.is_empty()
    }

    pub(crate) fn ranks_beside(&self, usual: &[usize]) -> Vec<usize> {
        sorted_union(usual, &self.ranks)
    }

    fn token_budgets(&self) -> Vec<usize> {
        sorted_union(&TOKEN_BUDGETS, &self.tokens)
    }

    /// The figures that tables show for them.
    pub(crate) fn shown_keys(&self) -> Vec<String> {
        let at = |unit| self.ranks.iter().map(move |&k| key(unit, "recall", k));
        let within = self.token_budgets().into_iter().map(key_within);
        at(BY_TURN).chain(at(BY_SESSION)).chain(within).collect()
    }
}

fn sorted_union(some: &[usize], others: &[usize]) -> Vec<usize> {
    let mut all = [some, others].concat();
    all.sort_unstable();
    all.dedup();
    all
}

fn key(unit: &str, measure: &str, k: usize) -> String {
    format!("{unit}_{measure}_at_{k}")
}

fn key_within(tokens: usize) -> String {
    format!("{BY_TURN}_recall_within_{tokens}_tokens")
}

/// Whether a metric counts turns one by one, so that a ranking of sessions gives no ground for it.
pub(crate) fn counts_turns(key: &str) -> bool {
    key.contains("_turn_") || key.starts_with(BY_TURN) && key.contains("_at_")
}

pub(crate) fn is_of_ranking(key: &str) -> bool {
    key.contains("_at_") || key.contains("_within_") || key == COMPLETE.key
}

/// The metrics that [`Ranking::measure`] records.
pub(crate) fn metrics(cutoffs: &Cutoffs) -> Vec<Metric> {
    let quality =
        |key, heading, meaning| Metric { key, heading, kind: ColumnKind::Quality, meaning };
    let meaning = "The share of answers that are more than a quotation of what was retrieved.";
    let mut metrics =
        vec![quality(OWN_ANSWERS.into(), "answers in its own words".into(), meaning.into())];
    for k in cutoffs.ranks_beside(&RANKS) {
        for (unit, prefix, noun) in [(BY_TURN, "", "turn"), (BY_SESSION, "session ", "session")] {
            let first = if k == 1 { format!("first {noun}") } else { format!("first {k} {noun}s") };
            metrics.extend(MEASURES.map(|(name, meaning, _)| {
                quality(
                    key(unit, name, k),
                    format!("{prefix}{name}@{k}"),
                    format!("{meaning} in the {first} cited."),
                )
            }));
            metrics.push(Metric {
                key: key(unit, WHOLE_HISTORY, k),
                heading: format!("{k} {noun}s are the whole history"),
                kind: ColumnKind::Fault,
                meaning: "For these questions, citing everything would score perfectly.".into(),
            });
        }
    }
    metrics.extend(cutoffs.token_budgets().into_iter().map(|tokens| {
        let meaning = format!(
            "The share of the evidence that is in the first {tokens} tokens of the turns cited."
        );
        quality(key_within(tokens), format!("recall within {tokens} tokens"), meaning)
    }));
    metrics
}

/// For a suite that has no evidence to rank.
pub(crate) fn no_metrics(_: &Cutoffs) -> Vec<Metric> {
    Vec::new()
}

/// A scenario's turns and sessions.
pub(crate) struct Corpus<'a> {
    events: HashMap<&'a str, &'a SourceEvent>,
    sessions: usize,
    pub cutoffs: &'a Cutoffs,
}

/// An id that names no event still takes up a rank, among sessions too.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) enum Place<'a> {
    Session(u32),
    Nowhere(&'a str),
}

/// What a prediction cites, best first and each item once.
pub(crate) struct Ranking<'a> {
    pub corpus: &'a Corpus<'a>,
    pub turns: Vec<&'a str>,
    pub sessions: Vec<Place<'a>>,
    prediction: Option<&'a Prediction>,
}

impl<'a> Corpus<'a> {
    pub fn new(events: &'a [SourceEvent], cutoffs: &'a Cutoffs) -> Self {
        Self {
            events: events.iter().map(|event| (event.event_id.as_str(), event)).collect(),
            sessions: events.chunk_by(|a, b| a.session == b.session).count(),
            cutoffs,
        }
    }

    pub fn ranking<'b>(&'b self, prediction: Option<&'b Prediction>) -> Ranking<'b> {
        let turns = distinct(prediction.into_iter().flat_map(Prediction::event_ids));
        Ranking { corpus: self, sessions: self.sessions_of(&turns), turns, prediction }
    }

    pub fn sessions_of<'id>(&self, ids: &[&'id str]) -> Vec<Place<'id>> {
        distinct(ids.iter().map(|id| self.session_of(id)))
    }

    pub fn session_of<'id>(&self, id: &'id str) -> Place<'id> {
        self.events.get(id).map_or(Place::Nowhere(id), |event| Place::Session(event.session))
    }

    fn text_of(&self, id: &str) -> &str {
        self.events.get(id).map_or("", |event| &event.text)
    }

    pub fn role_of(&self, id: &str) -> Option<Role> {
        self.events.get(id).map(|event| event.role)
    }
}

impl Ranking<'_> {
    /// The sessions that count are those of the `evidence`.
    pub fn measure(&self, score: &mut Score, evidence: &[String]) {
        let evidence: Vec<&str> = evidence.iter().map(String::as_str).collect();
        self.measure_with_sessions(score, &evidence, &self.corpus.sessions_of(&evidence));
    }

    pub fn measure_with_sessions(&self, score: &mut Score, evidence: &[&str], sessions: &[Place]) {
        let Corpus { events, cutoffs, .. } = self.corpus;
        let (by_turn, ranks) = (Hits::new(&self.turns, evidence), cutoffs.ranks_beside(&RANKS));
        by_turn.record(score, BY_TURN, &ranks, events.len());
        Hits::new(&self.sessions, sessions).record(score, BY_SESSION, &ranks, self.corpus.sessions);
        for budget in cutoffs.token_budgets().into_iter().filter(|_| by_turn.wanted > 0) {
            score.measure(key_within(budget), by_turn.recall(self.turns_within(budget)));
        }
        score.measure(OWN_ANSWERS, self.has_own_answer());
    }

    pub fn measure_completeness(&self, score: &mut Score, evidence: &[String]) {
        let within = &self.turns[..self.turns_within(COMPLETE_WITHIN_TOKENS)];
        if !evidence.is_empty() {
            score.measure(COMPLETE.key, evidence.iter().all(|id| within.contains(&id.as_str())));
        }
    }

    /// A turn costs its text in the dataset. A passage's own text would let a short one claim any
    /// number of turns.
    fn turns_within(&self, budget: usize) -> usize {
        let mut spent = 0;
        let fits = |id: &&&str| {
            spent += estimate_tokens(self.corpus.text_of(id));
            spent <= budget as u64
        };
        self.turns.iter().take_while(fits).count()
    }

    fn has_own_answer(&self) -> bool {
        let Some(prediction) = self.prediction.filter(|it| !it.abstained) else { return false };
        let answer = prediction.answer.as_deref().unwrap_or_default().trim();
        let turns = self.turns.iter().map(|id| self.corpus.text_of(id));
        let mut recalled = turns.chain(prediction.context.iter().map(|it| it.text.as_str()));
        let is_quoted = |text: &str| {
            text.trim() == answer
                || answer.len() >= CUT_QUOTATION_BYTES && text.trim().starts_with(answer)
        };
        !answer.is_empty() && !recalled.any(is_quoted)
    }
}

fn distinct<T: Copy + Eq + Hash>(items: impl Iterator<Item = T>) -> Vec<T> {
    let mut seen = HashSet::new();
    items.filter(|&item| seen.insert(item)).collect()
}

/// Where the gold items stand in a ranking.
pub(crate) struct Hits {
    /// Ascending, from 1.
    ranks: Vec<usize>,
    pub wanted: usize,
}

impl Hits {
    /// Neither list repeats an item.
    pub fn new<T: Eq + Hash>(ranking: &[T], gold: &[T]) -> Self {
        let gold: HashSet<&T> = gold.iter().collect();
        let ranks =
            (1..).zip(ranking).filter_map(|(rank, item)| gold.contains(item).then_some(rank));
        Self { ranks: ranks.collect(), wanted: gold.len() }
    }

    pub fn within(&self, k: usize) -> &[usize] {
        &self.ranks[..self.ranks.partition_point(|&rank| rank <= k)]
    }

    pub fn any(&self, k: usize) -> bool {
        !self.within(k).is_empty()
    }

    pub fn all(&self, k: usize) -> bool {
        self.within(k).len() == self.wanted
    }

    fn recall(&self, k: usize) -> f64 {
        self.within(k).len() as f64 / self.wanted as f64
    }

    /// `candidates` is how many turns or sessions there are to choose from.
    fn record(&self, score: &mut Score, unit: &str, ranks: &[usize], candidates: usize) {
        for &k in ranks.iter().filter(|_| self.wanted > 0) {
            for (name, _, value) in MEASURES {
                score.measure(key(unit, name, k), value(self, k));
            }
            score.measure(key(unit, WHOLE_HISTORY, k), candidates <= k);
        }
    }
}
