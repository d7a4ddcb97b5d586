//! Predictions that were made elsewhere.

use std::collections::{HashMap, HashSet};
use std::path::Path;

use anyhow::Result;
use longarc_suites::input::{self, Label, Record, Text};
use longarc_suites::{Benchmark, Dataset, Scenario};
use longarc_timeline::{Extras, Passage, PermittedAction, Prediction, Status};
use serde::Deserialize;

use super::{record_verdict, retrieval};
use crate::Score;

const FORMATS: &str = "a prediction needs `query_id` and `answer`, or LongMemEval's `question_id` \
    and `hypothesis`, or it must be among the `questions` of a Touchstone results file";

/// A file of predictions, checked against a dataset.
#[derive(Debug)]
pub struct ImportedPredictions {
    by_query: HashMap<String, Entry>,
    /// Whether the file says what a judge made of its answers.
    pub has_verdicts: bool,
    /// Whether the file says anywhere what was retrieved.
    has_citations: bool,
}

/// What a file says about one query.
#[derive(Debug, Default)]
pub struct Entry {
    pub status: Status,
    pub prediction: Prediction,
    pub error: Option<String>,
    verdict: Option<Verdict>,
    /// The line on which its record starts.
    line: usize,
}

/// A line of our own `predictions.jsonl`.
#[derive(Deserialize)]
struct Line {
    query_id: Text,
    /// It may be null, but a line without it most likely has the answer under another name.
    #[serde(deserialize_with = "Option::deserialize")]
    answer: Option<Text>,
    status: Option<Label<Status>>,
    action_taken: Option<Label<PermittedAction>>,
    abstained: Option<bool>,
    cited_event_ids: Option<Vec<Text>>,
    context: Option<Vec<Passage>>,
    extras: Option<Extras>,
    error: Option<Text>,
}

/// A line in LongMemEval's format.
#[derive(Deserialize)]
struct Hypothesis {
    question_id: Text,
    #[serde(deserialize_with = "Option::deserialize")]
    hypothesis: Option<Text>,
}

/// A Touchstone results file.
#[derive(Deserialize)]
struct Results {
    questions: Vec<Reply>,
}

#[derive(Deserialize)]
struct Reply {
    id: Text,
    reply: Option<Text>,
    error: Option<Text>,
    judge: Option<Verdict>,
}

#[derive(Debug, Deserialize)]
struct Verdict {
    pass: bool,
    reason: Option<Text>,
}

impl ImportedPredictions {
    /// Refuses an id that `dataset` lacks or that the file repeats.
    pub fn read(path: &Path, dataset: &Dataset) -> Result<Self> {
        let records = input::records(path)?.sharing_one_limit();
        let mut ids = Vec::new();
        for scenario in dataset.scenarios()? {
            ids.extend(scenario?.questions.into_iter().map(|question| question.id));
        }
        let known: HashSet<&String> = ids.iter().collect();

        let mut by_query = HashMap::<String, Entry>::new();
        for record in records {
            let record = record?;
            for (place, Text(id), entry) in entries(&record, dataset.benchmark)? {
                let problem = if !known.contains(&id) {
                    let example = ids.first().map_or("", String::as_str);
                    format!("{} has no query {id:?}; its ids look like {example:?}", dataset.name)
                } else if let Some(earlier) = by_query.get(&id) {
                    let line = earlier.line;
                    format!("{id:?} was already answered (from line {line}); keep one answer")
                } else {
                    by_query.insert(id, Entry { line: record.line(), ..entry });
                    continue;
                };
                return Err(record.error_at(&place, problem));
            }
        }
        Ok(Self {
            has_verdicts: by_query.values().any(|entry| entry.verdict.is_some()),
            has_citations: by_query.values().any(|e| e.prediction.event_ids().next().is_some()),
            by_query,
        })
    }

    pub fn get(&self, query_id: &str) -> Option<&Entry> {
        self.by_query.get(query_id)
    }

    /// The cited ids that name no event of their scenario, in the dataset's order.
    pub fn stray_citations(&self, dataset: &Dataset) -> Result<Vec<&str>> {
        let mut strays = Vec::new();
        if self.has_citations {
            for scenario in dataset.scenarios()? {
                let Scenario { events, questions, .. } = scenario?;
                let known: HashSet<_> =
                    events.iter().map(|event| event.event_id.as_str()).collect();
                for entry in questions.iter().filter_map(|question| self.by_query.get(&question.id))
                {
                    strays.extend(entry.prediction.event_ids().filter(|id| !known.contains(id)));
                }
            }
        }
        Ok(strays)
    }

    /// Adds the file's own verdict, and drops retrieval figures that it gives no ground for.
    pub fn annotate(&self, score: &mut Score) {
        if !self.has_citations {
            retrieval::forget(score);
        }
        if self.has_verdicts {
            let entry =
                self.by_query.get(&score.query_id).filter(|entry| entry.status == Status::Ok);
            let verdict = entry.and_then(|entry| entry.verdict.as_ref());
            record_verdict(score, verdict.is_some_and(|verdict| verdict.pass).into());
            if let Some(Verdict { reason, .. }) = verdict {
                let reason = reason.as_ref().map_or("no reason given", |reason| &reason.0);
                score.why = format!("the file's own verdict: {reason}");
            }
        }
    }
}

/// The entries in a record, each with the path and the value of its id.
fn entries(record: &Record, benchmark: Benchmark) -> Result<Vec<(String, Text, Entry)>> {
    let keys = record.keys()?;
    let has = |wanted: &str| keys.iter().any(|key| key == wanted);
    if has("query_id") {
        let line: Line = record.parse()?;
        let cited = line.cited_event_ids.unwrap_or_default();
        let prediction = Prediction {
            answer: line.answer.map(|answer| answer.0),
            action_taken: line.action_taken.unwrap_or_default().0,
            abstained: line.abstained.unwrap_or_default(),
            cited_event_ids: cited.into_iter().map(|id| id.0).collect(),
            context: line.context.unwrap_or_default(),
            extras: line.extras.unwrap_or_default(),
        };
        let (status, error) = (line.status.unwrap_or_default().0, line.error.map(|error| error.0));
        let prediction = if status == Status::Ok { prediction } else { Prediction::default() };
        let entry = Entry { status, prediction, error, ..Entry::default() };
        Ok(vec![("query_id".into(), line.query_id, entry)])
    } else if has("question_id") {
        let Hypothesis { question_id, hypothesis } = record.parse()?;
        Ok(vec![("question_id".into(), question_id, Entry::saying(hypothesis))])
    } else if has("questions") && benchmark == Benchmark::Touchstone {
        replies(record)
    } else if has("questions") {
        let title = benchmark.title();
        Err(record.error(format!("these look like Touchstone results, but the data is {title}")))
    } else {
        Err(record.error(FORMATS))
    }
}

fn replies(record: &Record) -> Result<Vec<(String, Text, Entry)>> {
    let Results { questions } = record.parse()?;
    let is_judged = questions.iter().any(|reply| reply.judge.is_some());
    let entry = |(index, Reply { id, reply, error, judge })| {
        let place = format!("questions[{index}]");
        let error = error.map(|error| error.0).filter(|error| !error.is_empty());
        if error.is_none() && reply.is_none() {
            return Err(record.error_at(&place, "it needs a `reply` or an `error`"));
        }
        if error.is_none() && is_judged && judge.is_none() {
            return Err(
                record.error_at(&place, "it has no `judge`, unlike others; judge all or none")
            );
        }
        let status = if error.is_some() { Status::Error } else { Status::Ok };
        Ok((
            format!("{place}.id"),
            id,
            Entry { status, error, verdict: judge, ..Entry::saying(reply) },
        ))
    };
    questions.into_iter().enumerate().map(entry).collect()
}

impl Entry {
    fn saying(answer: Option<Text>) -> Self {
        let prediction = Prediction { answer: answer.map(|text| text.0), ..Prediction::default() };
        Self { prediction, ..Self::default() }
    }
}
