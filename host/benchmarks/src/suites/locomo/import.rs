//! A record is one conversation.

use std::collections::HashSet;
use std::sync::LazyLock;

use anyhow::{Result, ensure};
use longarc_timeline::Role;
use regex::Regex;
use serde::Deserialize;
use serde_json::value::RawValue;

use super::{ADVERSARIAL, LoCoMoGold};
use crate::Scenario;
use crate::conversation::{Date, History, Session, Turn, TurnIds};
use crate::input::{Entries, Record, Text};
use crate::text_scoring::REFUSAL;

/// The file has only the numbers 1 to 5. These names follow what the official code does with each,
/// not the order in which the paper lists them.
const CATEGORIES: [&str; 5] = ["multi-hop", "temporal", "open-domain", "single-hop", "adversarial"];

#[derive(Deserialize)]
struct Sample<'a> {
    sample_id: Text,
    #[serde(borrow)]
    conversation: Entries<&'a RawValue>,
    #[serde(borrow)]
    qa: Vec<Item<'a>>,
}

/// The first release has a file for each conversation, with the sessions beside the questions.
#[derive(Deserialize)]
struct FirstRelease<'a> {
    sample_id: Option<Text>,
    #[serde(borrow)]
    qa: Vec<Item<'a>>,
}

#[derive(Deserialize)]
struct Utterance {
    speaker: Text,
    dia_id: Text,
    text: Text,
    blip_caption: Option<Text>,
}

#[derive(Deserialize)]
struct Item<'a> {
    question: Text,
    category: Text,
    evidence: Option<Vec<Text>>,
    #[serde(borrow)]
    answer: Option<&'a RawValue>,
    adversarial_answer: Option<Text>,
}

pub(super) fn scenario(record: &Record) -> Result<Scenario> {
    let keys = record.keys()?;
    let has = |wanted| keys.iter().any(|key| key == wanted);
    let (id, sessions, qa) = if has("speaker_a") && !has("conversation") {
        let FirstRelease { sample_id, qa } = record.parse()?;
        let id = sample_id.map_or_else(|| record.file_stem(), |id| id.0);
        (id, sessions(record, "", &record.parse()?)?, qa)
    } else {
        let Sample { sample_id: Text(id), conversation, qa } = record.parse()?;
        (id, sessions(record, "conversation.", &conversation)?, qa)
    };
    let mut history = History::new(id.clone(), sessions)
        .ok_or_else(|| record.error_at("conversation", "no `session_<n>` has any turns"))?;

    for (index, item) in qa.into_iter().enumerate() {
        let Some(category @ 1..=5) = item.category.whole_number::<u8>() else {
            let problem = format!("{:?} is not a category; they run from 1 to 5", item.category.0);
            return Err(record.error_at(&format!("qa[{index}].category"), problem));
        };
        let (mut answers, distractor) = match item.answer {
            _ if category == ADVERSARIAL => (vec![REFUSAL.into()], item.adversarial_answer),
            Some(answer) => (answers(record, &format!("qa[{index}].answer"), answer)?, None),
            None => return Err(record.error_at(&format!("qa[{index}]"), "missing field `answer`")),
        };
        let gold = LoCoMoGold {
            category,
            answer: answers.remove(0),
            other_answers: answers,
            distractor: distractor.map(|text| text.0),
            evidence: history.evidence(&evidence_ids(&item.evidence.unwrap_or_default())),
        };
        let family = CATEGORIES[usize::from(category) - 1];
        history.ask(format!("{id}-q{index}"), family, item.question.0, history.end(), gold);
    }
    Ok(history.finish())
}

/// One answer, or a list of at least one.
fn answers(record: &Record, path: &str, json: &RawValue) -> Result<Vec<String>> {
    let answers: Vec<Text> = if json.get().starts_with('[') {
        record.parse_part(path, json)?
    } else {
        vec![record.parse_part(path, json)?]
    };
    ensure!(!answers.is_empty(), record.error_at(path, "the list needs at least one answer"));
    Ok(answers.into_iter().map(|answer| answer.0).collect())
}

/// `prefix` is the path of `conversation` in `record`.
fn sessions(
    record: &Record,
    prefix: &str,
    conversation: &Entries<&RawValue>,
) -> Result<Vec<Session>> {
    let mut numbered: Vec<(u32, &String, &RawValue)> = (conversation.0.iter())
        .filter_map(|(key, &turns)| Some((key.strip_prefix("session_")?.parse().ok()?, key, turns)))
        .collect();
    numbered.sort_by_key(|&(number, ..)| number);

    let mut ids = TurnIds::default();
    let mut sessions = Vec::new();
    for (_, key, turns) in numbered {
        let path = format!("{prefix}{key}");
        let utterances: Option<Vec<Utterance>> = record.parse_part(&path, turns)?;
        let Some(utterances) = utterances.filter(|all| !all.is_empty()) else { continue };
        let date = (conversation.0.get(&format!("{key}_date_time")))
            .ok_or_else(|| record.error_at(&path, format!("it needs a `{key}_date_time`")))?;
        let Date(date) = record.parse_part(&format!("{path}_date_time"), date)?;

        let mut turns = Vec::new();
        for (index, utterance) in utterances.into_iter().enumerate() {
            let Utterance { speaker: Text(speaker), dia_id: Text(id), text, blip_caption } =
                utterance;
            ids.claim(&id)
                .map_err(|why| record.error_at(&format!("{path}[{index}].dia_id"), why))?;
            let text = match blip_caption.filter(|caption| !caption.0.is_empty()) {
                Some(Text(caption)) => format!("{} [shares {caption}]", text.0),
                None => text.0,
            };
            turns.push(Turn { id, speaker, role: Role::Person, text });
        }
        sessions.push(Session { date, turns });
    }
    Ok(sessions)
}

/// The official file has a few entries with several ids in one string, a stray colon or a leading
/// zero. Each entry counts as it stands, and as the ids that can be read out of it.
fn evidence_ids(entries: &[Text]) -> HashSet<String> {
    static ID: LazyLock<Regex> =
        LazyLock::new(|| Regex::new("D:?0*([0-9]+):0*([0-9]+)").expect("the pattern is valid"));
    let mut ids = HashSet::new();
    for Text(entry) in entries {
        ids.insert(entry.clone());
        ids.extend(ID.captures_iter(entry).map(|id| format!("D{}:{}", &id[1], &id[2])));
    }
    ids
}
