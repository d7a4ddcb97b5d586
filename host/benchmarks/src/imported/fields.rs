//! Chooses the fields that hold a file's predictions. `answer` is the gold in many layouts.

use anyhow::{Result, bail, ensure};
use longarc_timeline::{Prediction, Status};

use super::ImportedPrediction;
use super::entries::{Entry, Value};
use crate::export::exported_query_id;
use crate::input::bare_name;
use crate::query_index::IndexedQuery;

pub(super) const ANSWER: &str = "answer";
pub(super) const CITED: &str = "cited_event_ids";

/// These three lists have [`bare_name`]s.
const PREDICTION_NAMES: &[&str] =
    &["pred", "predicted", "response", "reply", "output", "completion", "generation"];
/// What may stand before `answer`, `response` or `output` in the name of a prediction.
const PREDICTION_WORDS: &[&str] =
    &["predicted", "pred", "generated", "model", "llm", "ai", "system", "agent", "final"];
const GOLD_WORDS: &[&str] = &[
    "gold",
    "groundtruth",
    "expect",
    "reference",
    "correctanswer",
    "trueanswer",
    "ideal",
    "target",
    "adversarial",
];
/// Best first. `evidence` and its like are gold, and so are never taken.
const RANKING_KEYS: &[&str] = &[
    CITED,
    "retrieval_results.ranked_items",
    "ranked_items",
    "ranked_ids",
    "retrieved_ids",
    "retrieved_turn_ids",
    "retrieved_dia_ids",
    "retrieved_session_ids",
    "retrieved_sessions",
    "retrieved",
    "citations",
];
/// LoCoMo's own runner adds this to its prediction's key for the turns that it retrieved.
const CONTEXT_SUFFIX: &str = "_context";
/// A line with none but these keys tells what was retrieved, and needs no answer.
const RETRIEVAL_KEYS: [&str; 4] = ["scenario_id", "query_id", CITED, "context"];
/// A field that equals the answer key so often is taken for it. Files have corrected keys, too.
const GOLD_SHARE: f64 = 0.8;

/// The keys that the user names with `--field`. A dot in one leads into an object.
#[derive(Clone, Debug, Default)]
pub struct FieldNames {
    pub id: Option<String>,
    pub question: Option<String>,
    pub answer: Option<String>,
    pub citations: Option<String>,
}

impl FieldNames {
    pub fn new(pairs: &[(String, String)]) -> Result<Self> {
        let mut names = Self::default();
        for (name, key) in pairs {
            let slot = match name.as_str() {
                "id" => &mut names.id,
                "question" => &mut names.question,
                "answer" => &mut names.answer,
                "citations" => &mut names.citations,
                _ => bail!("there is no --field {name}; choose answer, citations, id or question"),
            };
            ensure!(slot.replace(key.clone()).is_none(), "--field {name} is given twice; keep one");
        }
        Ok(names)
    }
}

fn is_prediction(key: &str) -> bool {
    let name = bare_name(key);
    let start = ["answer", "response", "output"].iter().find_map(|end| name.strip_suffix(end));
    PREDICTION_NAMES.contains(&name.as_str())
        || start.is_some_and(|start| PREDICTION_WORDS.contains(&start))
        || name.ends_with("prediction")
        || name.ends_with("hypothesis")
}

pub(super) fn is_gold(key: &str) -> bool {
    let name = bare_name(key);
    GOLD_WORDS.iter().any(|word| name.starts_with(word)) && !is_prediction(key)
}

pub(super) fn may_be_answer(key: &str) -> bool {
    is_prediction(key) || bare_name(key) == ANSWER
}

/// What an entry has as gold. Its `answer` counts only beside a field that is plainly a prediction.
pub(super) fn gold_texts<'a>(entry: &'a Entry) -> impl Iterator<Item = &'a str> {
    let has_prediction = entry.texts.iter().any(|(key, _)| is_prediction(key));
    let is_key = move |key: &str| is_gold(key) || has_prediction && bare_name(key) == ANSWER;
    entry.texts.iter().filter(move |(key, _)| is_key(key)).filter_map(|(_, value)| value.text())
}

pub(super) fn ranking_keys(names: &FieldNames, keys: &[String]) -> Vec<String> {
    if let Some(key) = &names.citations {
        return vec![key.clone()];
    }
    let of_predictions =
        keys.iter().filter(|key| key.strip_suffix(CONTEXT_SUFFIX).is_some_and(is_prediction));
    RANKING_KEYS.iter().map(|&key| key.to_owned()).chain(of_predictions.cloned()).collect()
}

type Matched<'a> = [(&'a Entry<'a>, &'a IndexedQuery)];

pub(super) struct Choice {
    /// None if the file only tells what was retrieved.
    answer: Option<String>,
    citations: Option<String>,
    citations_were_named: bool,
    /// Whether `answer` is there and holds the gold.
    has_gold_answer: bool,
    /// The layouts that the manual defines need no word of explanation.
    is_plain: bool,
}

impl Choice {
    pub fn make(matched: &Matched, names: &FieldNames) -> Result<Self> {
        let entries = || matched.iter().map(|(entry, _)| *entry);
        let mut keys: Vec<&str> = Vec::new();
        for (key, _) in entries().flat_map(|entry| &entry.texts) {
            if !keys.contains(&key.as_str()) {
                keys.push(key);
            }
        }
        let predictions: Vec<_> = keys.iter().copied().filter(|key| is_prediction(key)).collect();
        let answer = keys.iter().copied().find(|key| bare_name(key) == ANSWER);
        let is_own = entries().all(|it| it.own.is_some() || it.has_id_under(""));
        let is_bare = is_own && entries().all(|it| it.question.is_none()) && predictions.is_empty();
        // Beside a field that has the gold and is no copy of it, `answer` is a good prediction.
        let has_other_gold = predictions.is_empty()
            && keys
                .iter()
                .any(|key| is_gold(key) && equals_gold(matched, key) && stands_apart(matched, key));
        let has_gold_answer =
            answer.is_some_and(|key| equals_gold(matched, key)) && !is_bare && !has_other_gold;
        let has_ranking =
            |key: &&str| entries().any(|it| it.rankings.iter().any(|it| it.0 == *key));
        let first = &matched[0].0;
        let lacking = |key: &str| {
            first.place.error("", format!("no record has `{key}`; the keys are {:?}", first.keys))
        };

        let open = answer.filter(|_| !has_gold_answer).into_iter();
        let chosen = match (&names.answer, &open.chain(predictions.clone()).collect::<Vec<_>>()[..])
        {
            (Some(key), _)
                if is_gold(key)
                    || bare_name(key) == ANSWER && has_gold_answer && !predictions.is_empty() =>
            {
                bail!(
                    first
                        .place
                        .error("", format!("`{key}` holds the gold; name the prediction's field"))
                )
            }
            (Some(key), _) if entries().all(|entry| entry.text(key).is_none()) => {
                bail!(lacking(key))
            }
            (Some(key), _) => Some(key.as_str()),
            (None, []) => None,
            (None, [only]) => Some(*only),
            (None, [ANSWER, ..]) if is_own => Some(ANSWER),
            (None, several)
                if first.has_id_under("question_id") && several.contains(&"hypothesis") =>
            {
                Some("hypothesis")
            }
            (None, several) if first.verdict.is_some() && several.contains(&"reply") => {
                Some("reply")
            }
            (None, several) => bail!(first.place.error(
                "",
                format!(
                    "the prediction could be `{}`; say which, as with --field answer={}",
                    several.join("` or `"),
                    several[several.len() - 1]
                )
            )),
        };

        let beside = chosen.map(|key| format!("{key}{CONTEXT_SUFFIX}"));
        let usual = beside.as_deref().into_iter().chain(RANKING_KEYS.iter().copied());
        let citations = names.citations.as_deref().into_iter().chain(usual).find(has_ranking);
        if let Some(key) = names.citations.as_ref().filter(|_| citations.is_none()) {
            bail!(lacking(key));
        }
        let tells_anything =
            |it: &Entry| it.error.is_some() || it.own.is_some() && !has_gold_answer;
        if chosen.is_none() && citations.is_none() && !entries().all(tells_anything) {
            let gold = if has_gold_answer { "`answer` holds the gold, and " } else { "" };
            bail!(first.place.error("", format!(
                "{gold}no field looks like a prediction; name it with --field answer=KEY, from {:?}",
                first.keys
            )));
        }
        Ok(Self {
            is_plain: is_bare || chosen == Some("hypothesis") && keys.len() == 1,
            answer: chosen.map(str::to_owned),
            citations: citations.map(str::to_owned),
            citations_were_named: names.citations.is_some() || citations == Some(CITED),
            has_gold_answer,
        })
    }

    pub fn guessed_citations(&self) -> bool {
        self.citations.is_some() && !self.citations_were_named
    }

    pub fn answer_note(&self) -> Option<String> {
        let taken = match &self.answer {
            _ if self.is_plain => return None,
            Some(key) if bare_name(key) == ANSWER && self.has_gold_answer => {
                return Some(format!(
                    "Predictions were taken from `{key}`, as asked, though it equals the gold."
                ));
            }
            Some(key) => format!("Predictions were taken from `{key}`"),
            None => "The file has no answers".to_owned(),
        };
        Some(taken + if self.has_gold_answer { "; `answer` holds the gold." } else { "." })
    }

    pub fn citations_note(&self, were_used: bool) -> Option<String> {
        let key = self.citations.as_ref().filter(|key| *key != CITED)?;
        Some(if were_used {
            format!("Citations were taken from `{key}`.")
        } else {
            format!("`{key}` names no turn or session, so there are no retrieval figures.")
        })
    }

    /// None if the entry was never answered.
    pub fn prediction(
        &self,
        entry: Entry,
        query_id: &str,
        for_reader: bool,
    ) -> Result<Option<ImportedPrediction>> {
        let key = self.answer.as_deref().unwrap_or(ANSWER);
        let value = self.answer.as_ref().and_then(|key| entry.text(key));
        let has_answer = value.is_some();
        let answer = match value {
            Some(Value::Nested(_)) => {
                let problem =
                    format!("expected a string; name one inside with --field answer={key}.KEY");
                return Err(entry.place.error(key, problem));
            }
            _ => value.and_then(Value::text).map(str::to_owned),
        };
        let cited = entry.rankings.iter().find(|(key, _)| Some(key) == self.citations.as_ref());
        let is_recall = entry.keys.iter().any(|key| key == CITED || key == "context")
            && (for_reader || entry.keys.iter().all(|key| RETRIEVAL_KEYS.contains(&key.as_str())));
        if self.is_plain
            && !has_answer
            && !is_recall
            && self.citations.as_ref().is_none_or(|it| it == CITED)
        {
            // It most likely has the answer under another name.
            let problem =
                format!("missing field `{key}`; add it, or name another with --field answer=KEY");
            return Err(entry.place.error("", problem));
        }
        if !has_answer && cited.is_none() && !is_recall && entry.error.is_none() {
            return Ok(None);
        }
        let cited_event_ids = cited.map(|(_, ids)| ids.clone()).unwrap_or_default();
        let has_failed =
            entry.error.is_some() && !(entry.has_id_under("question_id") && answer.is_some());
        let failure = if has_failed { Status::Error } else { Status::Ok };
        let (status, own) = entry.own.unwrap_or((failure, Prediction::default()));
        let prediction = Prediction { answer, cited_event_ids, ..own };
        Ok(Some(ImportedPrediction {
            status,
            prediction: if status == Status::Ok { prediction } else { Prediction::default() },
            error: entry.error,
            verdict: entry.verdict,
            is_exported: entry.id.is_some_and(|(_, id)| id == exported_query_id(query_id)),
        }))
    }
}

fn equals_gold(matched: &Matched, key: &str) -> bool {
    let given = matched.iter().filter_map(|(entry, query)| {
        let text = entry.text(key)?.text().filter(|text| !text.trim().is_empty())?;
        Some(query.is_in_key(text))
    });
    let (equal, all) =
        given.fold((0, 0), |(equal, all), is_equal| (equal + u32::from(is_equal), all + 1));
    all > 0 && f64::from(equal) >= GOLD_SHARE * f64::from(all)
}

/// Whether every `answer` has `key` beside it, and some differ from it.
fn stands_apart(matched: &Matched, key: &str) -> bool {
    let both = matched.iter().filter_map(|(entry, _)| {
        Some((entry.text(ANSWER)?.text(), entry.text(key).and_then(Value::text)))
    });
    both.clone().all(|(_, gold)| gold.is_some())
        && both.into_iter().any(|(answer, gold)| answer != gold)
}
