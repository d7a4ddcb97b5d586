//! A table of questions, and beside it a file of the chats that they share.

use std::collections::HashMap;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail, ensure};
use longarc_timeline::{Instant, Role};
use serde::Deserialize;

use super::PersonaMemGold;
use crate::conversation::{History, Turn, UNDATED};
use crate::input::folder::{data_files, files_ending, name_of, parent_of, stem_of};
use crate::input::{self, Entries, Header, Label, Node, Record, Text, python};
use crate::{Benchmark, Dataset, Scenario, Source};

const QUESTIONS: &str = "questions";
const CONTEXTS: &str = "shared_contexts";
const INSTRUCTION: &str =
    "Which of these replies suits the user best? Give only its letter, in parentheses.";
const HEADER: Header = Header {
    matches: &|names| names.iter().any(|name| name == "shared_context_id"),
    needs: "`shared_context_id`",
};

#[derive(Deserialize)]
struct Row {
    question_id: Text,
    question_type: Text,
    user_question_or_message: Text,
    correct_answer: Text,
    shared_context_id: Text,
    end_index_in_shared_context: Text,
}

#[derive(Deserialize)]
struct Message {
    role: Label<Speaker>,
    content: Text,
}

#[derive(Clone, Copy, PartialEq, Deserialize)]
#[serde(rename_all = "lowercase")]
enum Speaker {
    /// It opens each session with the user's persona.
    System,
    User,
    Assistant,
}

pub(super) fn is_context_file(path: &Path) -> bool {
    name_of(path).starts_with(CONTEXTS)
}

pub(super) fn context_files(folder: &Path) -> Result<Vec<PathBuf>> {
    let mut files = data_files(folder)?;
    files.retain(|file| is_context_file(file));
    Ok(files)
}

/// The two files have the same size in their names, as `questions_32k` and `shared_contexts_32k`.
pub(super) fn open(source: &Source) -> Result<Dataset> {
    let (questions, contexts) = match *source {
        Source::File { path, .. } if is_context_file(path) => {
            (questions_for(path)?, path.to_owned())
        }
        Source::File { path, .. } => (path.to_owned(), contexts_for(path)?),
        Source::Folder(folder) => match &context_files(folder)?[..] {
            [only] => (questions_for(only)?, only.clone()),
            _ => bail!("{} has several sizes; give one {QUESTIONS} file", folder.display()),
        },
    };
    Ok(Dataset::new(Benchmark::PersonaMem, name_of(&questions), move || {
        Ok(Box::new(scenarios(&questions, &contexts)?))
    }))
}

fn questions_for(contexts: &Path) -> Result<PathBuf> {
    let stem = stem_of(contexts).replacen(CONTEXTS, QUESTIONS, 1);
    let files =
        files_ending(&parent_of(contexts), &[".csv", ".tsv", ".parquet", ".jsonl", ".xlsx"])?;
    (files.into_iter().find(|file| stem_of(file) == stem)).with_context(|| {
        format!("{} has no {stem}.csv beside it; put it there", contexts.display())
    })
}

fn contexts_for(questions: &Path) -> Result<PathBuf> {
    let stem = stem_of(questions).replacen(QUESTIONS, CONTEXTS, 1);
    let files = context_files(&parent_of(questions))?;
    let only = files.first().filter(|_| files.len() == 1);
    files.iter().find(|file| stem_of(file) == stem).or(only).cloned().with_context(|| {
        format!(
            "{} has no {CONTEXTS} file of its size beside it; put it there",
            questions.display()
        )
    })
}

fn scenarios(
    questions: &Path,
    contexts: &Path,
) -> Result<impl Iterator<Item = Result<Scenario>> + use<>> {
    let mut waiting = HashMap::<String, Vec<(Row, Record)>>::new();
    for record in input::rows(questions, &HEADER)? {
        let record = record?;
        let row: Row = record.parse()?;
        waiting.entry(row.shared_context_id.0.clone()).or_default().push((row, record));
    }
    let (name, mut records) = (name_of(contexts), input::records(contexts)?);
    let mut ready = Vec::new().into_iter();
    let mut next = move || loop {
        if let Some((id, messages)) = ready.next() {
            match waiting.remove(&id) {
                Some(rows) => return scenario(id, messages, rows).map(Some),
                None => continue,
            }
        }
        let Some(record) = records.next().transpose()? else {
            let lacking = std::mem::take(&mut waiting).into_iter().min_by(|a, b| a.0.cmp(&b.0));
            let Some((id, rows)) = lacking else { return Ok(None) };
            bail!(
                rows[0]
                    .1
                    .error(format!("{name} has no context {id:?}; use the file of the same size"))
            );
        };
        ready = Vec::from_iter(record.parse::<Entries<Vec<Message>>>()?.0).into_iter();
    };
    Ok(std::iter::from_fn(move || next().transpose()))
}

/// The data has no dates. Turns are a second apart, so that a question can be asked between two.
fn moment(turn: usize) -> Instant {
    Instant::from_millis(UNDATED.millis() + 1000 * turn as i64)
}

fn scenario(id: String, messages: Vec<Message>, rows: Vec<(Row, Record)>) -> Result<Scenario> {
    let (count, mut session) = (messages.len(), 0);
    let turns =
        messages.into_iter().zip(1..).map(|(Message { role: Label(who), content }, number)| {
            session += u32::from(who == Speaker::System || number == 1);
            let (speaker, role) = match who {
                Speaker::System => ("system", Role::External),
                Speaker::User => ("user", Role::User),
                Speaker::Assistant => ("assistant", Role::Assistant),
            };
            let turn = Turn {
                id: (number - 1).to_string(),
                speaker: speaker.into(),
                role,
                text: content.0,
            };
            (session, moment(number), turn)
        });
    let mut history = History::of_turns(id, turns)
        .ok_or_else(|| rows[0].1.error_at("shared_context_id", "that context has no turns"))?;

    for (row, record) in rows {
        // The official code slices a Python list with it.
        let seen = match row.end_index_in_shared_context.whole_number::<isize>() {
            Some(end @ 0..) => end.unsigned_abs().min(count),
            Some(from_the_end) => count.saturating_sub(from_the_end.unsigned_abs()),
            None => {
                bail!(record.error_at("end_index_in_shared_context", "expected a whole number"))
            }
        };
        let letter = row.correct_answer.0.to_lowercase().replace(['(', ')', ' '], "");
        ensure!(
            ["a", "b", "c", "d"].contains(&letter.as_str()),
            record.error_at("correct_answer", "expected one of (a), (b), (c) and (d)")
        );
        let (question, options) = (row.user_question_or_message.0, options(&record)?.join("\n"));
        let text = format!("{}\n\n{INSTRUCTION}\n{options}", question.trim());
        let gold = PersonaMemGold { answer: format!("({letter})") };
        let asked = moment(seen);
        history.ask_at(row.question_id.0, &row.question_type.0, text, (asked, asked), gold);
    }
    Ok(history.finish())
}

/// The official cells are JSON in some rows and Python literals in others.
fn options(record: &Record) -> Result<Vec<String>> {
    let cell = Node::root(record)?.at("all_options")?;
    let cell = cell.ok_or_else(|| record.error("missing field `all_options`"))?;
    let in_text = || serde_json::from_str(&python::to_json(&cell.text().ok()?)).ok();
    (in_text().or_else(|| cell.parse().ok()))
        .ok_or_else(|| cell.error("expected a list of texts, as JSON or as Python prints one"))
}
