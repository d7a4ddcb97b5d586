//! Histories as JSON Lines, one to a line.

use std::collections::HashSet;
use std::path::Path;

use anyhow::{Context, Result};
use serde::{Deserialize, Serialize};

use super::{LongArc2Gold, NAME, Tier};
use crate::input::{self, Record};
use crate::longarc::{self, Counts, check_version};
use crate::{
    Benchmark, Dataset, Question, Scenario, Source, SourceEvent, SourceQuery, UNDELIVERED,
};

const FORMAT: u32 = 1;

#[derive(Serialize, Deserialize)]
struct HistoryLine {
    format: u32,
    suite: String,
    tier: Tier,
    id: String,
    turns: Vec<SourceEvent>,
    questions: Vec<QuestionEntry>,
}

#[derive(Serialize, Deserialize)]
struct QuestionEntry {
    id: String,
    family: String,
    query: SourceQuery,
    gold: LongArc2Gold,
}

/// The file appears whole or not at all.
pub fn write_file(dataset: &Dataset, path: &Path) -> Result<Counts> {
    let tier = dataset.tier.context("only LongArc 2 can be written in its format")?;
    longarc::write_new_file(dataset, path, |Scenario { id, events: turns, questions, .. }| {
        let entry = |Question { id, family, query, gold }| {
            Ok(QuestionEntry { id, family, query, gold: <&LongArc2Gold>::try_from(&gold)?.clone() })
        };
        let questions = questions.into_iter().map(entry).collect::<Result<_>>()?;
        Ok(HistoryLine { format: FORMAT, suite: NAME.into(), tier, id, turns, questions })
    })
}

pub fn open(source: &Source) -> Result<Dataset> {
    let tier = parse(&input::first_record(source.path())?)?.tier;
    Ok(Dataset::of_records(Benchmark::LongArc2, source, scenario)?.of_tier(tier))
}

fn parse(record: &Record) -> Result<HistoryLine> {
    #[derive(Deserialize)]
    struct Versioned {
        format: u32,
    }

    let format = record.parse::<Versioned>()?.format;
    check_version(Some(format)).map_err(|why| record.error_at("format", why))?;
    record.parse()
}

fn scenario(record: &Record) -> Result<Scenario> {
    let HistoryLine { id, turns, questions, .. } = parse(record)?;
    let fault = |path: String, problem| {
        Err(record.error_at(&path, format!("{problem}; generate the file again")))
    };
    let mut ids = HashSet::new();
    for (place, turn) in turns.iter().enumerate() {
        if !ids.insert(&turn.event_id) || turn.event_id.starts_with(UNDELIVERED) {
            return fault(format!("turns[{place}].event_id"), "this id is taken");
        } else if place > 0 && turn.known_at < turns[place - 1].known_at {
            return fault(
                format!("turns[{place}].known_at"),
                "this is earlier than the turn above",
            );
        }
    }
    for (place, question) in questions.iter().enumerate() {
        if !question.gold.evidence.iter().all(|id| ids.contains(id)) {
            return fault(
                format!("questions[{place}].gold.evidence"),
                "this names a turn that is not there",
            );
        }
    }
    let question = |QuestionEntry { id, family, query, gold }| Question {
        id,
        family,
        query,
        gold: gold.into(),
    };
    let questions = questions.into_iter().map(question).collect();
    Ok(Scenario { id, events: turns, questions, notes: Vec::new() })
}
