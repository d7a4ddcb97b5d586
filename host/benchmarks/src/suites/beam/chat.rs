//! A chat: batches of messages, which the 10M tier groups into plans.

use std::collections::HashSet;
use std::sync::LazyLock;

use anyhow::Result;
use longarc_timeline::Instant;
use regex::Regex;
use serde::{Deserialize, Deserializer};

use super::dates::in_file_order;
use crate::conversation::{ChatRole, Date, History, Session, Turn, TurnIds};
use crate::input::{Kind, Label, Node, Text};

/// What follows it names the part of the generator's plan that the questions were also made from.
const GENERATOR_MARKER: &str = "->->";

#[derive(Deserialize)]
struct Batch {
    #[serde(default, deserialize_with = "date_or_blank")]
    time_anchor: Option<Instant>,
    turns: Vec<Vec<Message>>,
}

#[derive(Deserialize)]
struct Message {
    id: Text,
    role: Label<ChatRole>,
    content: Text,
    #[serde(default, deserialize_with = "date_or_blank")]
    time_anchor: Option<Instant>,
}

fn date_or_blank<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Option<Instant>, D::Error> {
    let text = Option::<Text>::deserialize(deserializer)?.filter(|text| !text.0.trim().is_empty());
    text.map(|Text(text)| Date::read(&text)).transpose()
}

/// Ids are integers, which some tools save as `7.0`.
pub(super) fn message_id(id: Text) -> String {
    id.whole_number::<u64>().map_or(id.0, |number| number.to_string())
}

#[derive(Default)]
pub(super) struct Chat {
    batches: Vec<Vec<Turn>>,
    dates: Vec<Option<Instant>>,
    first_ids: HashSet<String>,
    ids: TurnIds,
    repeated_ids: usize,
}

impl Chat {
    /// Takes a batch, an object of plans, or the hub's batch, which is a list of messages.
    pub fn add(&mut self, part: &Node) -> Result<()> {
        if part.kind() == Kind::Array {
            return self.add_batch(Batch { time_anchor: None, turns: vec![part.parse()?] }, part);
        }
        let members = part.members()?;
        let mut plans: Vec<(u32, &Node)> = (members.0.iter())
            .filter_map(|(key, plan)| Some((key.strip_prefix("plan-")?.parse().ok()?, plan)))
            .collect();
        if plans.is_empty() {
            return self.add_batch(part.parse()?, part);
        }
        plans.sort_by_key(|&(number, _)| number);
        for (_, plan) in plans.into_iter().filter(|(_, plan)| plan.kind() != Kind::Null) {
            plan.items()?.iter().try_for_each(|batch| self.add(batch))?;
        }
        Ok(())
    }

    fn add_batch(&mut self, batch: Batch, place: &Node) -> Result<()> {
        let anchor = batch.turns.iter().flatten().find_map(|message| message.time_anchor);
        let mut turns = Vec::new();
        for Message { id, role, content: Text(text), .. } in batch.turns.into_iter().flatten() {
            let mut id = message_id(id);
            if !self.first_ids.insert(id.clone()) {
                id = format!("{id}#{}", self.batches.len() + 1);
                self.repeated_ids += 1;
            }
            self.ids.claim(&id).map_err(|why| place.error(why))?;
            turns.push(Turn::chat(id, role, without_marker(text, role.0)));
        }
        if !turns.is_empty() {
            self.batches.push(turns);
            self.dates.push(anchor.or(batch.time_anchor));
        }
        Ok(())
    }

    /// None if it has no messages.
    pub fn into_history(self, name: &str) -> Option<History> {
        let dates = in_file_order(&self.dates);
        let undated = self.dates.iter().filter(|date| date.is_none()).count();
        let moved = self
            .dates
            .iter()
            .zip(&dates)
            .filter(|(own, date)| own.is_some_and(|own| own != **date));
        let findings = [
            (undated, "batches that have no date, and take a neighbour's"),
            (
                moved.count(),
                "batches dated out of order, which keep their place and take a neighbour's date",
            ),
            (self.repeated_ids, "messages that repeat an id, by which evidence means the first"),
        ];
        let sessions = dates.iter().zip(self.batches).map(|(&date, turns)| Session { date, turns });
        let mut history = History::new(name.to_owned(), sessions.collect())?;
        for (count, what) in findings.into_iter().filter(|(count, _)| *count > 0) {
            history.note(format!("Conversation {name} has {what}: {count}."));
        }
        Some(history)
    }
}

/// The rest of the marker's line is the generator's, and so is all that follows in a user's message.
/// An assistant that echoes the marker may go on to its answer.
fn without_marker(mut text: String, role: ChatRole) -> String {
    static MARKER: LazyLock<Regex> = LazyLock::new(|| {
        let at_start = r"^\s*->->[ \t]*[0-9]+(?:[ \t]*,[ \t]*(?:[0-9]+|N/A))*\)?";
        Regex::new(&format!(r"{at_start}|\s*->->.*")).expect("the pattern is valid")
    });
    let Some(marker) = text.find(GENERATOR_MARKER) else { return text };
    let before = text[..marker].trim_end().len();
    let kept = MARKER.replace_all(&text, "");
    if matches!(role, ChatRole::Assistant) && kept.trim_end().len() > before {
        return kept.trim().to_owned();
    }
    text.truncate(before);
    text
}
