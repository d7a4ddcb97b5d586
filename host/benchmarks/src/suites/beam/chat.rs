//! A chat file: batches of messages, which the 10M tier groups into plans.

use std::path::Path;

use anyhow::Result;
use serde::Deserialize;
use serde_json::value::RawValue;

use crate::conversation::{ChatRole, Date, Session, Turn, TurnIds};
use crate::input::{self, Entries, Label, Record, Text};

/// What follows it names the part of the generator's plan that the questions were also made from.
const GENERATOR_MARKER: &str = "->->";

#[derive(Deserialize)]
struct Batch {
    time_anchor: Option<Date>,
    turns: Vec<Vec<Message>>,
}

#[derive(Deserialize)]
struct Message {
    id: Text,
    role: Label<ChatRole>,
    content: Text,
    time_anchor: Option<Date>,
}

pub(super) fn sessions(path: &Path) -> Result<Vec<Session>> {
    let mut chat = Chat::default();
    for record in input::records(path)?.sharing_one_limit() {
        let record = record?;
        let Entries::<&RawValue>(entries) = record.parse()?;
        let mut plans: Vec<(u32, &String, &RawValue)> = (entries.iter())
            .filter_map(|(key, &plan)| Some((key.strip_prefix("plan-")?.parse().ok()?, key, plan)))
            .collect();
        if plans.is_empty() {
            chat.add(record.parse()?, &record, "")?;
        }
        plans.sort_by_key(|&(number, ..)| number);
        for (_, key, plan) in plans {
            let batches: Option<Vec<Batch>> = record.parse_part(key, plan)?;
            for (index, batch) in batches.into_iter().flatten().enumerate() {
                chat.add(batch, &record, &format!("{key}[{index}]."))?;
            }
        }
    }
    Ok(chat.sessions)
}

/// Ids are integers, which some tools save as `7.0`.
pub(super) fn message_id(id: Text) -> String {
    id.whole_number::<u64>().map_or(id.0, |number| number.to_string())
}

#[derive(Default)]
struct Chat {
    sessions: Vec<Session>,
    ids: TurnIds,
}

impl Chat {
    /// `prefix` is the batch's path in `record`.
    fn add(&mut self, batch: Batch, record: &Record, prefix: &str) -> Result<()> {
        let anchor = batch.turns.iter().flatten().find_map(|message| message.time_anchor);
        let mut turns = Vec::new();
        for (group, messages) in batch.turns.into_iter().enumerate() {
            for (index, message) in messages.into_iter().enumerate() {
                let id = message_id(message.id);
                self.ids.claim(&id).map_err(|why| {
                    record.error_at(&format!("{prefix}turns[{group}][{index}].id"), why)
                })?;
                let Text(mut text) = message.content;
                if let Some(marker) = text.find(GENERATOR_MARKER) {
                    text.truncate(text[..marker].trim_end().len());
                }
                turns.push(Turn::chat(id, message.role, text));
            }
        }
        if turns.is_empty() {
            return Ok(());
        }
        let date = (anchor.or(batch.time_anchor).map(|date| date.0))
            .or(self.sessions.last().map(|previous| previous.date))
            .ok_or_else(|| {
                let problem = "the first message needs a `time_anchor`, such as \"March-15-2024\"";
                record.error_at(&format!("{prefix}turns"), problem)
            })?;
        self.sessions.push(Session { date, turns });
        Ok(())
    }
}
