//! Predictions that were made elsewhere.

use std::collections::{HashMap, HashSet};
use std::path::Path;

use anyhow::Result;
use longarc_timeline::{Extras, Passage, PermittedAction, Prediction, Status};
use serde::Deserialize;

use crate::export::exported_query_id;
use crate::input::{self, Label, Record, Text};
use crate::judging::Grade;
use crate::{Benchmark, Dataset, Delivery, Question, Scenario, Score, Track};

/// A file in which a benchmark's own harness publishes results.
pub(crate) struct ResultsFormat {
    /// The key that tells such a file, and holds its predictions.
    pub key: &'static str,
    pub read: fn(&Record) -> Result<Vec<Located>>,
}

/// A prediction, after the JSON path and the value of its id.
pub(crate) type Located = (String, Text, ImportedPrediction);

/// A file of predictions, checked against a dataset.
#[derive(Debug)]
pub struct ImportedPredictions {
    by_query: HashMap<String, ImportedPrediction>,
    /// Whether the file says what a judge made of its answers.
    pub has_verdicts: bool,
    /// Whether the file says anywhere what was retrieved.
    has_citations: bool,
    /// The metrics that the file gives no ground for.
    groundless: HashSet<String>,
}

/// What a file says about one query.
#[derive(Debug, Default)]
pub struct ImportedPrediction {
    pub status: Status,
    pub prediction: Prediction,
    pub error: Option<String>,
    pub(crate) verdict: Option<OwnVerdict>,
    /// The line on which its record starts.
    pub(crate) line: usize,
}

/// A line of our own `predictions.jsonl`.
#[derive(Deserialize)]
struct Line {
    query_id: Text,
    answer: Option<Text>,
    status: Option<Label<Status>>,
    action_taken: Option<Label<PermittedAction>>,
    abstained: Option<bool>,
    cited_event_ids: Option<Vec<Text>>,
    context: Option<Vec<Recalled>>,
    extras: Option<Extras>,
    error: Option<Text>,
}

/// A line with none but these keys tells what was retrieved, and needs no answer.
const RETRIEVAL_KEYS: [&str; 4] = ["scenario_id", "query_id", "cited_event_ids", "context"];

#[derive(Deserialize)]
#[serde(untagged, expecting = "a string, or an object with `text` and perhaps `event_ids`")]
enum Recalled {
    Text(String),
    Passage { text: Option<String>, event_ids: Option<Vec<String>> },
}

impl From<Recalled> for Passage {
    fn from(recalled: Recalled) -> Self {
        match recalled {
            Recalled::Text(text) => Self { text, event_ids: Vec::new() },
            Recalled::Passage { text, event_ids } => {
                Self { text: text.unwrap_or_default(), event_ids: event_ids.unwrap_or_default() }
            }
        }
    }
}

/// A line in LongMemEval's format.
#[derive(Deserialize)]
struct Hypothesis {
    question_id: Text,
    #[serde(deserialize_with = "Option::deserialize")]
    hypothesis: Option<Text>,
}

/// What the file says that a judge made of an answer.
#[derive(Debug, Deserialize)]
pub(crate) struct OwnVerdict {
    pass: bool,
    reason: Option<Text>,
}

impl ImportedPredictions {
    /// Refuses an id that `dataset` lacks or that the file repeats. A line that names its query as
    /// [`crate::export`] does must name its events so too.
    pub fn read(path: &Path, dataset: &Dataset, for_reader: bool) -> Result<Self> {
        let records = input::records(path)?.sharing_one_limit();
        let mut ids = Vec::new();
        for scenario in dataset.scenarios()? {
            ids.extend(scenario?.questions.into_iter().map(|question| question.id));
        }
        let known: HashSet<&String> = ids.iter().collect();
        let exported: HashMap<_, _> = ids.iter().map(|id| (exported_query_id(id), id)).collect();

        let mut with_fresh_ids = HashSet::new();
        let mut by_query = HashMap::<String, ImportedPrediction>::new();
        for record in records {
            let record = record?;
            for (place, Text(mut id), entry) in entries(&record, dataset.benchmark, for_reader)? {
                if let Some(&own) = exported.get(&id).filter(|_| !known.contains(&id)) {
                    id.clone_from(own);
                    with_fresh_ids.insert(own);
                }
                let problem = if !known.contains(&id) {
                    let example = ids.first().map_or("", String::as_str);
                    format!("{} has no query {id:?}; its ids look like {example:?}", dataset.name)
                } else if let Some(earlier) = by_query.get(&id) {
                    let line = earlier.line;
                    format!("{id:?} was already answered (from line {line}); keep one answer")
                } else {
                    by_query.insert(id, ImportedPrediction { line: record.line(), ..entry });
                    continue;
                };
                return Err(record.error_at(&place, problem));
            }
        }
        if !with_fresh_ids.is_empty() {
            restore_ids(&mut by_query, &with_fresh_ids, dataset)?;
        }
        let has_citations = by_query.values().any(|it| it.prediction.event_ids().next().is_some());
        let of_retrieval = (dataset.benchmark.info().retrieval_metrics)().into_iter();
        Ok(Self {
            has_verdicts: by_query.values().any(|entry| entry.verdict.is_some()),
            has_citations,
            groundless: of_retrieval.map(|(key, _)| key).filter(|_| !has_citations).collect(),
            by_query,
        })
    }

    /// Whether a reader would have anything to read.
    pub fn has_recalled(&self) -> bool {
        let mut passages = self.by_query.values().flat_map(|entry| &entry.prediction.context);
        self.has_citations || passages.any(|passage| !passage.text.is_empty())
    }

    pub fn get(&self, query_id: &str) -> Option<&ImportedPrediction> {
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
        score.measures.retain(|key, _| !self.groundless.contains(key));
        if self.has_verdicts {
            let entry =
                self.by_query.get(&score.query_id).filter(|entry| entry.status == Status::Ok);
            let verdict = entry.and_then(|entry| entry.verdict.as_ref());
            let why = verdict.map(|OwnVerdict { reason, .. }| {
                let reason = reason.as_ref().map_or("no reason given", |reason| &reason.0);
                format!("the file's own verdict: {reason}")
            });
            let passed = verdict.is_some_and(|verdict| verdict.pass);
            Grade { score: passed.into(), measures: Vec::new(), why }.settle(score);
        }
    }
}

fn restore_ids(
    by_query: &mut HashMap<String, ImportedPrediction>,
    with_fresh_ids: &HashSet<&String>,
    dataset: &Dataset,
) -> Result<()> {
    for scenario in dataset.scenarios()? {
        let scenario = scenario?;
        let delivery = Delivery::new(&scenario, dataset.benchmark, Track::Text, false);
        for Question { id, query, .. } in &scenario.questions {
            if let Some(entry) = by_query.get_mut(id).filter(|_| with_fresh_ids.contains(id)) {
                delivery.restore_ids(&mut entry.prediction, &delivery.query(query));
            }
        }
    }
    Ok(())
}

fn entries(record: &Record, benchmark: Benchmark, for_reader: bool) -> Result<Vec<Located>> {
    let keys = record.keys()?;
    let has = |wanted: &str| keys.iter().any(|key| key == wanted);
    if has("query_id") {
        let line: Line = record.parse()?;
        let is_retrieval = (has("context") || has("cited_event_ids"))
            && (for_reader || keys.iter().all(|key| RETRIEVAL_KEYS.contains(&key.as_str())));
        // It most likely has the answer under another name.
        if !has("answer") && !is_retrieval {
            return Err(record.error("missing field `answer`"));
        }
        let cited = line.cited_event_ids.unwrap_or_default();
        let prediction = Prediction {
            answer: line.answer.map(|answer| answer.0),
            action_taken: line.action_taken.unwrap_or_default().0,
            abstained: line.abstained.unwrap_or_default(),
            cited_event_ids: cited.into_iter().map(|id| id.0).collect(),
            context: line.context.into_iter().flatten().map(Passage::from).collect(),
            extras: line.extras.unwrap_or_default(),
        };
        let (status, error) = (line.status.unwrap_or_default().0, line.error.map(|error| error.0));
        let prediction = if status == Status::Ok { prediction } else { Prediction::default() };
        let entry =
            ImportedPrediction { status, prediction, error, ..ImportedPrediction::default() };
        Ok(vec![("query_id".into(), line.query_id, entry)])
    } else if has("question_id") {
        let Hypothesis { question_id, hypothesis } = record.parse()?;
        Ok(vec![("question_id".into(), question_id, ImportedPrediction::saying(hypothesis))])
    } else if let Some(format) = benchmark.info().results_format.as_ref().filter(|it| has(it.key)) {
        (format.read)(record)
    } else if let Some((other, _)) = results_formats().find(|(_, format)| has(format.key)) {
        let title = benchmark.title();
        Err(record.error(format!("these look like {other} results, but the data is {title}")))
    } else {
        let files = results_formats().map(|(title, ResultsFormat { key, .. })| {
            format!(", or it must be among the `{key}` of a {title} results file")
        });
        Err(record.error(format!(
            "a prediction needs `query_id` and `answer`, or LongMemEval's `question_id` and \
             `hypothesis`{}",
            files.collect::<String>()
        )))
    }
}

/// Each with the title of its benchmark.
fn results_formats() -> impl Iterator<Item = (&'static str, &'static ResultsFormat)> {
    Benchmark::ALL.iter().filter_map(|it| Some((it.title(), it.info().results_format.as_ref()?)))
}

impl ImportedPrediction {
    pub(crate) fn saying(answer: Option<Text>) -> Self {
        let prediction = Prediction { answer: answer.map(|text| text.0), ..Prediction::default() };
        Self { prediction, ..Self::default() }
    }
}
