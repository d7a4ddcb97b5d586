//! Reads the user's questions from a table or from JSON.

use std::collections::{BTreeSet, HashMap, HashSet};
use std::path::Path;

use anyhow::{Error, Result, anyhow, ensure};
use longarc_timeline::Instant;

use super::answers::NO_ANSWER;
use super::chats::{CONVERSATION_KEYS, has_any};
use super::dates::{DateOrder, DateReader};
use crate::input::folder::name_of;
use crate::input::{self, Header, Kind, Members, Node, Record};

const QUESTION_KEYS: &[&str] = &["question", "questions", "query", "q"];
const ANSWER_KEYS: &[&str] = &[
    "answer",
    "answers",
    "expected_answer",
    "gold_answer",
    "correct_answer",
    "expected",
    "gold",
    "ground_truth",
    "a",
];
const ID_KEYS: &[&str] = &["id", "question_id", "query_id"];
const DATE_KEYS: &[&str] = &[
    "ask_at",
    "asked_at",
    "ask_date",
    "date_asked",
    "question_date",
    "as_of",
    "date",
    "timestamp",
];
const CATEGORY_KEYS: &[&str] = &["category", "question_type", "type", "family"];
const EVIDENCE_KEYS: &[&str] = &["evidence", "evidence_ids"];
const ALL_KEYS: [&[&str]; 7] = [
    QUESTION_KEYS,
    ANSWER_KEYS,
    ID_KEYS,
    CONVERSATION_KEYS,
    DATE_KEYS,
    CATEGORY_KEYS,
    EVIDENCE_KEYS,
];
/// What a spreadsheet has in place of a formula that failed.
const FORMULA_ERRORS: [&str; 7] =
    ["#N/A", "#REF!", "#VALUE!", "#DIV/0!", "#NAME?", "#NUM!", "#NULL!"];
const NO_CATEGORY: &str = "general";

pub(super) struct Asked {
    /// Its file and its row or line.
    place: String,
    pub id: String,
    pub text: String,
    /// At least one.
    pub answers: Vec<String>,
    pub conversation: Option<String>,
    pub date: Option<Instant>,
    pub category: String,
    /// Each may name several turns.
    pub evidence: Vec<String>,
}

impl Asked {
    pub fn error(&self, problem: String) -> Error {
        anyhow!("{}: {problem}", self.place)
    }
}

pub(super) fn read(
    path: &Path,
    order: Option<DateOrder>,
    notes: &mut Vec<String>,
) -> Result<Vec<Asked>> {
    let matches = &|names: &[String]| has_any(names, QUESTION_KEYS) && has_any(names, ANSWER_KEYS);
    let (mut dates, mut written_dates) = (DateReader::new(order), Vec::new());
    let (mut all, mut ids, mut keys) = (Vec::new(), HashSet::new(), BTreeSet::new());
    let mut categories = HashMap::new();
    for record in input::rows(path, &Header { matches, needs: "`question` and `answer`" })? {
        let record = record?;
        let members = Node::root(&record)?.members()?;
        let mut asked = question(&record, &members, all.len() + 1)?;
        let id = &asked.id;
        ensure!(
            ids.insert(id.clone()),
            record.error(format!("an earlier question has the id {id:?}; rename one"))
        );
        asked.category =
            categories.entry(asked.category.to_lowercase()).or_insert(asked.category).clone();
        written_dates.push(members.filled(DATE_KEYS).map(|it| dates.read(it)).transpose()?);
        keys.extend(members.keys().into_iter().map(str::to_owned));
        all.push(asked);
    }
    let name = name_of(path);
    let order = dates.finish(&name, notes)?;
    for (asked, date) in all.iter_mut().zip(written_dates) {
        asked.date = date.map(|date| date.meaning(order));
    }
    notes.push(columns_note(&name, keys));
    Ok(all)
}

fn question(record: &Record, members: &Members, number: usize) -> Result<Asked> {
    let text = (members.text(QUESTION_KEYS)?)
        .ok_or_else(|| record.error("it has no `question`; fill that in, or remove it"))?;
    let answers = texts(members.filled(ANSWER_KEYS))?;
    ensure!(
        !answers.is_empty(),
        record.error(format!(
            "it has no `answer`; fill that in, or write {NO_ANSWER:?} if the chats do not tell"
        ))
    );
    if let Some(failed) =
        answers.iter().chain([&text]).find(|it| FORMULA_ERRORS.contains(&it.as_str()))
    {
        return Err(record.error(format!("a formula gives {failed}; mend it")));
    }
    Ok(Asked {
        place: record.place(),
        id: members.text(ID_KEYS)?.unwrap_or_else(|| format!("q{number}")),
        text,
        answers,
        conversation: members.text(CONVERSATION_KEYS)?,
        date: None,
        category: members.text(CATEGORY_KEYS)?.unwrap_or(NO_CATEGORY.into()),
        evidence: texts(members.filled(EVIDENCE_KEYS))?,
    })
}

/// One text, or a list, which in a table is written in one cell.
fn texts(field: Option<&Node>) -> Result<Vec<String>> {
    let Some(field) = field else { return Ok(Vec::new()) };
    let items = field.one_or_many()?.into_iter().filter(|it| it.kind() != Kind::Null);
    let mut texts = items.map(|item| item.text()).collect::<Result<Vec<_>>>()?;
    if let [cell] = &texts[..]
        && let Ok(list) = serde_json::from_str::<Vec<input::Text>>(&input::python::to_json(cell))
    {
        texts = list.into_iter().map(|item| item.0).collect();
    }
    Ok(texts.iter().map(|text| text.trim().to_owned()).filter(|text| !text.is_empty()).collect())
}

/// A misspelt column would otherwise be ignored in silence.
fn columns_note(file: &str, keys: BTreeSet<String>) -> String {
    let first_of = |names: &&[&str]| {
        names
            .iter()
            .find_map(|name| keys.iter().find(|key| has_any(std::slice::from_ref(key), &[name])))
    };
    let used: Vec<&str> = ALL_KEYS.iter().filter_map(first_of).map(String::as_str).collect();
    let others: Vec<&str> =
        keys.iter().map(String::as_str).filter(|key| !used.contains(key)).collect();
    let ignored =
        if others.is_empty() { String::new() } else { format!(" Ignored: {}.", others.join(", ")) };
    format!("Read from {file}: {}.{ignored}", used.join(", "))
}
