//! A conversation is a chat and its probing questions, in a folder or in one of the hub's rows.

use std::collections::HashSet;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use serde::Deserialize;
use serde_json::Value;
use serde_json::value::RawValue;

use super::BeamGold;
use super::chat::{self, Chat};
use crate::conversation::History;
use crate::input::folder::{data_file, name_of, subfolders};
use crate::input::{self, Entries, Kind, Node, Record, Text, python};
use crate::{Benchmark, Dataset, Scenario};

/// The spelling is upstream's. Its runner prefers this file, and the questions were made from it.
const TRUNCATED_CHAT: &str = "chat_trunecated";
const FULL_CHAT: &str = "chat";
pub(super) const QUESTIONS: &str = "probing_questions";
/// A chat file's first record has one of these.
pub(super) const CHAT_KEYS: [&str; 3] = ["batch_number", "plan-0", "plan-1"];

pub(super) const ABILITIES: [&str; 10] = [
    "abstention",
    "contradiction_resolution",
    "event_ordering",
    "information_extraction",
    "instruction_following",
    "knowledge_update",
    "multi_session_reasoning",
    "preference_following",
    "summarization",
    "temporal_reasoning",
];

#[derive(Deserialize)]
struct Probe {
    question: Text,
    rubric: Vec<Text>,
    answer: Option<Text>,
    ideal_answer: Option<Text>,
    ideal_response: Option<Text>,
    ideal_summary: Option<Text>,
    expected_compliance: Option<Text>,
    /// An array, nested arrays or an object of arrays, depending on the ability.
    source_chat_ids: Option<Value>,
}

#[derive(Clone)]
struct Conversation {
    name: String,
    chat: PathBuf,
    questions: PathBuf,
}

pub(super) fn is_conversation(folder: &Path) -> bool {
    let is_batch = |keys: Vec<String>| keys.iter().any(|key| CHAT_KEYS.contains(&key.as_str()));
    let keys = |chat: PathBuf| input::first_record(&chat).and_then(|first| first.keys());
    folder.join(QUESTIONS).is_dir()
        || data_file(folder, QUESTIONS).is_some()
        || official_chat(folder).is_some_and(|chat| keys(chat).is_ok_and(is_batch))
}

/// A row of the hub's files, whose questions are a Python literal.
pub(super) fn row(record: &Record) -> Result<Scenario> {
    let members = Node::root(record)?.members()?;
    let field =
        |key| members.filled(&[key]).ok_or_else(|| record.error(format!("missing field `{key}`")));
    let (name, parts, questions) =
        (field("conversation_id")?.text()?, field(FULL_CHAT)?, field(QUESTIONS)?);
    let mut chat = Chat::default();
    parts.items()?.iter().try_for_each(|part| chat.add(part))?;
    let history = chat.into_history(&name).ok_or_else(|| parts.error("it has no messages"))?;
    let json = match questions.kind() {
        Kind::Scalar => python::to_json(&questions.text()?),
        _ => questions.parse::<&RawValue>()?.get().to_owned(),
    };
    with_questions(history, &name, &record.derive(QUESTIONS, json))
}

/// Opens a conversation's folder or a tier's.
pub(super) fn open_folder(folder: &Path) -> Result<Dataset> {
    let mut folders = vec![folder.to_owned()];
    if !is_conversation(folder) {
        folders = subfolders(folder)?;
        folders.retain(|folder| is_conversation(folder));
    }
    let conversations = folders.iter().map(|folder| Conversation::find(folder, None));
    Ok(dataset(folder, conversations.collect::<Result<_>>()?))
}

/// Opens a conversation with exactly this chat file.
pub(super) fn open_chat(chat: &Path, folder: &Path) -> Result<Dataset> {
    Ok(dataset(folder, vec![Conversation::find(folder, Some(chat))?]))
}

fn official_chat(folder: &Path) -> Option<PathBuf> {
    data_file(folder, TRUNCATED_CHAT).or_else(|| data_file(folder, FULL_CHAT))
}

fn dataset(folder: &Path, conversations: Vec<Conversation>) -> Dataset {
    let mut by_file = std::collections::BTreeMap::<String, Vec<&str>>::new();
    for conversation in &conversations {
        by_file.entry(name_of(&conversation.chat)).or_default().push(&conversation.name);
    }
    let notes = by_file.iter().map(|(file, names)| {
        let noun = if names.len() == 1 { "conversation" } else { "conversations" };
        format!("Read {file} for {noun} {}.", names.join(", "))
    });
    let notes = notes.collect();

    let mut dataset = Dataset::new(Benchmark::Beam, name_of(folder), move || {
        Ok(Box::new(conversations.clone().into_iter().map(|conversation| conversation.read())))
    });
    dataset.notes = notes;
    dataset
}

impl Conversation {
    fn find(folder: &Path, chat: Option<&Path>) -> Result<Self> {
        let lacks = |file: &str| {
            format!("{} has no {file}.json, which a BEAM conversation needs", folder.display())
        };
        let chat = chat.map(Path::to_owned).or_else(|| official_chat(folder));
        let questions =
            data_file(&folder.join(QUESTIONS), QUESTIONS).or_else(|| data_file(folder, QUESTIONS));
        Ok(Self {
            name: name_of(folder),
            chat: chat.with_context(|| lacks(FULL_CHAT))?,
            questions: questions.with_context(|| lacks(&format!("{QUESTIONS}/{QUESTIONS}")))?,
        })
    }

    fn read(&self) -> Result<Scenario> {
        let mut chat = Chat::default();
        for record in input::records(&self.chat)?.sharing_one_limit() {
            chat.add(&Node::root(&record?)?)?;
        }
        let history = (chat.into_history(&self.name))
            .with_context(|| format!("{} has no messages", self.chat.display()))?;
        with_questions(history, &self.name, &input::only_record(&self.questions)?)
    }
}

fn with_questions(mut history: History, name: &str, record: &Record) -> Result<Scenario> {
    for (ability, probes) in record.parse::<Entries<&RawValue>>()?.0 {
        let probes = record.parse_part::<Vec<Probe>>(&ability, probes);
        if !ABILITIES.contains(&ability.as_str()) {
            // An unknown key is ignored, unless that would drop questions.
            ensure!(
                !probes.is_ok_and(|probes| !probes.is_empty()),
                record.error_at(&ability, format!("the abilities are {}", ABILITIES.join(", ")))
            );
            continue;
        }
        for (index, probe) in probes?.into_iter().enumerate() {
            if probe.rubric.is_empty() {
                let path = format!("{ability}[{index}].rubric");
                return Err(record.error_at(&path, "a rubric needs at least one item"));
            }
            let (text, gold) = probe.into_question(&ability, &history);
            let id = format!("{name}-{ability}-{index}");
            history.ask(id, &ability, text, history.end(), gold);
        }
    }
    let scenario = history.finish();
    ensure!(!scenario.questions.is_empty(), record.error("it has no questions"));
    Ok(scenario)
}

impl Probe {
    fn into_question(self, ability: &str, history: &History) -> (String, BeamGold) {
        let mut sources = HashSet::new();
        collect_ids(&self.source_chat_ids.unwrap_or_default(), &mut sources);
        let rubric: Vec<String> = self.rubric.into_iter().map(|item| item.0).collect();
        let answer = (self.answer.or(self.ideal_answer).or(self.ideal_response))
            .or(self.ideal_summary.or(self.expected_compliance))
            .map_or_else(|| rubric.join("; "), |text| text.0);
        let evidence = history.evidence(&sources);
        (self.question.0, BeamGold { ability: ability.into(), answer, rubric, evidence })
    }
}

fn collect_ids(value: &Value, ids: &mut HashSet<String>) {
    match value {
        Value::Array(values) => values.iter().for_each(|value| collect_ids(value, ids)),
        Value::Object(values) => values.values().for_each(|value| collect_ids(value, ids)),
        Value::Number(number) => drop(ids.insert(chat::message_id(Text(number.to_string())))),
        Value::String(text) => drop(ids.insert(chat::message_id(Text(text.clone())))),
        Value::Null | Value::Bool(_) => {}
    }
}
