//! A record is one question with a history of its own.

use std::collections::HashSet;

use anyhow::Result;
use serde::Deserialize;

use super::{LongMemEvalGold, QuestionType};
use crate::Scenario;
use crate::conversation::{ChatRole, Date, History, Session, Turn, TurnIds};
use crate::input::{Label, Record, Text};

#[derive(Deserialize)]
struct Instance {
    question_id: Text,
    question_type: Label<QuestionType>,
    question: Text,
    answer: Text,
    question_date: Option<Date>,
    answer_session_ids: Option<Vec<Text>>,
    haystack_session_ids: Vec<Text>,
    haystack_dates: Vec<Date>,
    haystack_sessions: Vec<Vec<Message>>,
}

#[derive(Deserialize)]
struct Message {
    role: Label<ChatRole>,
    content: Text,
    has_answer: Option<bool>,
}

pub(super) fn scenario(record: &Record) -> Result<Scenario> {
    let instance: Instance = record.parse()?;
    let count = instance.haystack_sessions.len();
    for (key, length) in [
        ("haystack_session_ids", instance.haystack_session_ids.len()),
        ("haystack_dates", instance.haystack_dates.len()),
    ] {
        if length != count {
            let problem = format!("it has {length} entries for {count} sessions; each needs one");
            return Err(record.error_at(key, problem));
        }
    }

    let answer_sessions = instance.answer_session_ids.unwrap_or_default();
    let (mut names, mut ids) = (HashSet::new(), TurnIds::default());
    let (mut with_answer, mut in_answer_sessions) = (HashSet::new(), HashSet::new());
    let mut sessions = Vec::new();
    for (index, messages) in instance.haystack_sessions.into_iter().enumerate() {
        let session_id = &instance.haystack_session_ids[index];
        // The official files use some filler sessions twice in one history.
        let mut name = session_id.0.clone();
        if !messages.is_empty() && !names.insert(name.clone()) {
            name = format!("{name}#{}", sessions.len() + 1);
        }
        let is_answer_session = answer_sessions.contains(session_id);
        let mut turns = Vec::new();
        for (message, number) in messages.into_iter().zip(1..) {
            let id = format!("{name}_{number}");
            ids.claim(&id)
                .map_err(|why| record.error_at(&format!("haystack_session_ids[{index}]"), why))?;
            if message.has_answer == Some(true) {
                with_answer.insert(id.clone());
            }
            if is_answer_session && number == 1 {
                in_answer_sessions.insert(id.clone());
            }
            turns.push(Turn::chat(id, message.role, message.content.0));
        }
        if !turns.is_empty() {
            sessions.push(Session { date: instance.haystack_dates[index].0, turns });
        }
    }

    let Text(id) = instance.question_id;
    let mut history = History::new(id.clone(), sessions)
        .ok_or_else(|| record.error_at("haystack_sessions", "no session has any turns"))?;
    let gold = LongMemEvalGold {
        question_type: instance.question_type.0,
        abstention: id.contains("_abs"),
        answer: instance.answer.0,
        evidence: history.evidence(&with_answer),
        evidence_sessions: history.events_among(&in_answer_sessions).map(|e| e.session).collect(),
    };
    let as_of = instance.question_date.map_or(history.end(), |date| date.0);
    history.ask(id, instance.question_type.0.name(), instance.question.0, as_of, gold);
    Ok(history.finish())
}
