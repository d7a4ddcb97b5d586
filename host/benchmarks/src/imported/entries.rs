//! Finds the records about single questions, wherever they stand in a file.

use std::fmt::Display;
use std::path::Path;

use anyhow::{Error, Result, anyhow, ensure};
use longarc_timeline::{Extras, Passage, PermittedAction, Prediction, Status};
use serde::Deserialize;

use super::PredictionFiles;
use super::fields::{self, FieldNames};
use crate::Benchmark;
use crate::input::{
    self, Header, Kind, Label, MAX_RECORD_BYTES, Members, Node, Rows, Text, bare_name,
};
use crate::query_index::{ID_KEYS, QueryIndex};

const QUESTION_KEYS: &[&str] = &["question", "question_text", "query", "q"];
const SCENARIO_KEYS: &[&str] =
    &["scenario_id", "sample_id", "conversation_id", "conv_id", "chat_id"];
/// Where an object in a ranking has its id.
const ITEM_KEYS: &[&str] = &["corpus_id", "dia_id", "event_id", "turn_id", "id", "session_id"];

const HOW_TO_NAME: &str = "a record needs a `query_id`, a `question_id` or the `question` itself, or \
    say where it is with --field id=KEY or --field question=KEY";

/// What a file says about one question. Files can be far larger, so it keeps no more than it may need.
pub(super) struct Entry<'a> {
    pub place: Place<'a>,
    /// Its key, and its value.
    pub id: Option<(String, String)>,
    pub question: Option<String>,
    /// As it, or an object around it, names its scenario.
    pub scenario: Option<String>,
    pub keys: Vec<String>,
    /// The fields that may be the prediction or the gold.
    pub texts: Vec<(String, Value)>,
    /// The fields that may be a ranking.
    pub rankings: Vec<(String, Vec<String>)>,
    /// What only a line of our own `predictions.jsonl` can say.
    pub own: Option<(Status, Prediction)>,
    pub error: Option<String>,
    pub verdict: Option<OwnVerdict>,
}

pub(super) enum Value {
    Null,
    Text(String),
    /// An object or an array, with the first text in the array.
    Nested(String),
}

/// What the file says that a judge made of an answer.
#[derive(Debug, Deserialize)]
pub(super) struct OwnVerdict {
    pub pass: bool,
    pub reason: Option<Text>,
}

#[derive(Clone)]
pub(super) struct Place<'a> {
    pub file: &'a Path,
    /// Which of the file's records it is in.
    pub record: usize,
    pub path: String,
}

impl Place<'_> {
    /// Reads the file again, since working out a line for every entry would take long.
    pub fn error(&self, key: &str, problem: impl Display) -> Error {
        let path = format!("{}.{key}", self.path);
        match rows(self.file, &FieldNames::default()).ok().and_then(|mut it| it.nth(self.record)) {
            Some(Ok(record)) => record.error_at(path.trim_matches('.'), problem),
            _ => anyhow!("{}: {problem}", self.file.display()),
        }
    }
}

fn rows(file: &Path, names: &FieldNames) -> Result<Rows> {
    let chosen = [&names.id, &names.question].into_iter().flatten().map(String::as_str);
    let wanted: Vec<_> = chosen.chain([ID_KEYS, QUESTION_KEYS].concat()).map(bare_name).collect();
    let matches = &|cells: &[String]| {
        cells.len() > 1 && cells.iter().any(|cell| wanted.contains(&bare_name(cell)))
    };
    input::rows(file, &Header { matches, needs: "`question_id` or `question`" })
}

pub(super) fn find<'a>(
    files: &PredictionFiles<'a>,
    index: &QueryIndex,
    benchmark: Benchmark,
) -> Result<Vec<Entry<'a>>> {
    let reads_verdicts = benchmark.info().published.has_verdicts;
    let mut finder =
        Finder { names: files.fields, index, reads_verdicts, entries: Vec::new(), bytes: 0 };
    for file in files.paths {
        let before = finder.entries.len();
        for (number, record) in rows(file, files.fields)?.enumerate() {
            let place = Place { file, record: number, path: String::new() };
            finder.search(&Node::root(&record?)?, &place, None, None)?;
        }
        let first = Place { file, record: 0, path: String::new() };
        ensure!(
            finder.entries.len() > before,
            first.error("", format!("no record names a question; {HOW_TO_NAME}"))
        );
    }
    Ok(finder.entries)
}

struct Finder<'a, 'b> {
    names: &'b FieldNames,
    index: &'b QueryIndex,
    reads_verdicts: bool,
    entries: Vec<Entry<'a>>,
    /// Of the text that the entries keep.
    bytes: usize,
}

impl<'a> Finder<'a, '_> {
    /// `key` is the one that `node` stands under, if that is a query's id.
    fn search(
        &mut self,
        node: &Node,
        place: &Place<'a>,
        key: Option<&str>,
        scenario: Option<&str>,
    ) -> Result<()> {
        let place_of = |node: &Node| Place { path: node.path().to_owned(), ..place.clone() };
        match (node.kind(), key) {
            (Kind::Array, _) => {
                node.items()?.iter().try_for_each(|item| self.search(item, place, None, scenario))
            }
            (Kind::Object, _) => {
                let members = node.members()?;
                let own_scenario = scalar(&members, SCENARIO_KEYS)?.map(|(_, id)| id);
                let scenario = own_scenario.as_deref().or(scenario);
                if let Some(mut entry) = self.entry(node, &members, place_of(node), key)? {
                    entry.scenario = scenario.map(str::to_owned);
                    return self.add(entry, node);
                }
                let before = self.entries.len();
                for (key, inner) in &members.0 {
                    let id = Some(key.as_str()).filter(|key| self.index.with_id(key).is_some());
                    self.search(inner, place, id, scenario)?;
                }
                let is_listed = node.path().is_empty() || node.path().ends_with(']');
                let is_lost = is_listed
                    && self.entries.len() == before
                    && members.keys().into_iter().any(fields::may_be_answer);
                ensure!(!is_lost, node.error(format!("this names no question; {HOW_TO_NAME}")));
                Ok(())
            }
            (Kind::Scalar, Some(id)) => {
                let mut entry = Entry::new(place_of(node), Some((String::new(), id.into())), None);
                entry.texts.push((fields::ANSWER.into(), Value::Text(node.text()?)));
                self.add(entry, node)
            }
            _ => Ok(()),
        }
    }

    /// None unless the object is about one question.
    fn entry(
        &self,
        node: &Node,
        members: &Members,
        place: Place<'a>,
        id_above: Option<&str>,
    ) -> Result<Option<Entry<'a>>> {
        let field = |chosen: &Option<String>, usual| match chosen {
            Some(key) => node.at(key)?.map(|it| Ok((key.clone(), it.text()?))).transpose(),
            None => scalar(members, usual),
        };
        let id = field(&self.names.id, ID_KEYS)?.or(id_above.map(|id| (String::new(), id.into())));
        let question = field(&self.names.question, QUESTION_KEYS)?.map(|(_, text)| text);
        // Much else has an `id` or a `query`, such as the turns of a conversation.
        let is_named = id
            .as_ref()
            .is_some_and(|(key, id)| bare_name(key) != "id" || self.index.with_id(id).is_some())
            || question.as_ref().is_some_and(|text| !self.index.with_text(text).is_empty());
        let is_answered = members.keys().into_iter().any(fields::may_be_answer);
        if !(is_named || is_answered && (id.is_some() || question.is_some())) {
            return Ok(None);
        }

        let mut entry = Entry::new(place, id, question);
        for (key, value) in &members.0 {
            entry.keys.push(key.clone());
            if fields::may_be_answer(key) || fields::is_gold(key) {
                entry.texts.push((key.clone(), Value::of(value)?));
            }
        }
        if let Some(key) = self.names.answer.as_ref().filter(|key| entry.text(key).is_none()) {
            entry.texts.extend(
                node.at(key)?.map(|it| anyhow::Ok((key.clone(), Value::of(&it)?))).transpose()?,
            );
        }
        for key in fields::ranking_keys(self.names, &entry.keys) {
            let is_certain = self.names.citations.is_some() || key == fields::CITED;
            let found =
                if key.contains('.') { node.at(&key)? } else { members.filled(&[&key]).cloned() };
            match found.filter(|it| it.kind() != Kind::Null).map(|list| ranking(&list)) {
                Some(Err(error)) if is_certain => return Err(error),
                Some(Ok(ids)) => entry.rankings.push((key, ids)),
                _ => {}
            }
        }
        entry.error = scalar(members, &["error"])?.map(|(_, text)| text).filter(|it| it != "false");
        if entry.has_id_under("query_id") {
            entry.own = Some(own_fields(node, members)?);
        } else if self.reads_verdicts && !entry.has_id_under("question_id") {
            entry.verdict = members.filled(&["judge"]).map(Node::parse).transpose()?;
        }
        Ok(Some(entry))
    }

    fn add(&mut self, entry: Entry<'a>, node: &Node) -> Result<()> {
        let texts = entry.texts.iter().filter_map(|(_, value)| value.text());
        let ids = entry.rankings.iter().flat_map(|(_, ids)| ids).map(String::as_str);
        let own = entry.own.iter().flat_map(|(_, prediction)| prediction.texts());
        self.bytes += texts.chain(ids).chain(own).map(str::len).sum::<usize>();
        ensure!(
            self.bytes <= MAX_RECORD_BYTES,
            node.error(format!(
                "the predictions take more than {MAX_RECORD_BYTES} bytes (MAX_RECORD_BYTES); shorten them"
            ))
        );
        self.entries.push(entry);
        Ok(())
    }
}

impl<'a> Entry<'a> {
    fn new(place: Place<'a>, id: Option<(String, String)>, question: Option<String>) -> Self {
        let (keys, texts, rankings) = Default::default();
        let (scenario, own, error, verdict) = Default::default();
        Self { place, id, question, scenario, keys, texts, rankings, own, error, verdict }
    }

    pub fn has_id_under(&self, wanted: &str) -> bool {
        self.id.as_ref().is_some_and(|(key, _)| key == wanted)
    }

    pub fn text(&self, wanted: &str) -> Option<&Value> {
        let wanted = bare_name(wanted);
        self.texts.iter().find(|(key, _)| bare_name(key) == wanted).map(|(_, value)| value)
    }
}

impl Value {
    fn of(node: &Node) -> Result<Self> {
        Ok(match node.kind() {
            Kind::Null => Self::Null,
            Kind::Scalar => Self::Text(node.text()?),
            Kind::Object => Self::Nested(String::new()),
            Kind::Array => Self::Nested(
                node.items()?.first().and_then(|it| it.text().ok()).unwrap_or_default(),
            ),
        })
    }

    pub fn text(&self) -> Option<&str> {
        match self {
            Self::Null => None,
            Self::Text(text) | Self::Nested(text) => Some(text),
        }
    }
}

/// The first of `names` that has a string or a number, with its key as the file spells it.
fn scalar(members: &Members, names: &[&str]) -> Result<Option<(String, String)>> {
    let found = members.all_filled(names).find(|(_, node)| node.kind() == Kind::Scalar);
    found.map(|(key, node)| Ok((key.clone(), node.text()?))).transpose()
}

/// In a table, the list is the text of one cell.
fn ranking(list: &Node) -> Result<Vec<String>> {
    if list.kind() == Kind::Scalar {
        let ids: Vec<Text> = serde_json::from_str(&input::python::to_json(&list.text()?))
            .map_err(|_| list.error("expected a list of ids, such as [\"D1:3\"]"))?;
        return Ok(ids.into_iter().map(|id| id.0).collect());
    }
    let id_of = |item: &Node| match item.kind() {
        Kind::Object => (item.members()?.text(ITEM_KEYS)?)
            .ok_or_else(|| item.error("it needs an `id` of a turn or a session")),
        _ => item.text(),
    };
    list.items()?.iter().map(id_of).collect()
}

#[derive(Deserialize)]
struct OwnLine {
    action_taken: Option<Label<PermittedAction>>,
    abstained: Option<bool>,
    extras: Option<Extras>,
}

#[derive(Deserialize)]
#[serde(untagged, expecting = "a string, or an object with `text` and perhaps `event_ids`")]
enum Recalled {
    Text(String),
    Passage { text: Option<String>, event_ids: Option<Vec<String>> },
}

fn own_fields(node: &Node, members: &Members) -> Result<(Status, Prediction)> {
    let OwnLine { action_taken, abstained, extras } = node.parse()?;
    let status = match members.text(&["status"])?.map(|it| it.to_lowercase()).as_deref() {
        None | Some("success" | "completed") => Status::Ok,
        Some("failed") => Status::Error,
        Some(_) => members.filled(&["status"]).map_or(Ok(Label::default()), Node::parse)?.0,
    };
    let passage = |item: &Node| {
        Ok(match item.parse()? {
            Recalled::Text(text) => Passage { text, event_ids: Vec::new() },
            Recalled::Passage { text, event_ids } => {
                Passage { text: text.unwrap_or_default(), event_ids: event_ids.unwrap_or_default() }
            }
        })
    };
    let context = members.filled(&["context"]).map_or(Ok(Vec::new()), Node::one_or_many)?;
    let prediction = Prediction {
        action_taken: action_taken.unwrap_or_default().0,
        abstained: abstained.unwrap_or_default(),
        context: context.iter().map(passage).collect::<Result<_>>()?,
        extras: extras.unwrap_or_default(),
        ..Prediction::default()
    };
    Ok((status, prediction))
}
