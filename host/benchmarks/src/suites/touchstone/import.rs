use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail};
use longarc_timeline::Instant;
use serde::Deserialize;

use super::TouchstoneGold;
use crate::conversation::{ChatRole, Date, History, Session, Turn};
use crate::input::folder::{data_file, data_files, name_of};
use crate::input::{self, Label, Text};
use crate::{Benchmark, Dataset, Scenario};

/// 2026-05-27, the "today" of the official runner. The data files do not state it.
const TODAY: Instant = Instant::from_millis(1_779_840_000_000);
const NAME: &str = "touchstone";
const QUESTIONS: &str = "questions";
const JUDGE_PROMPT: &str = "judge_prompt.txt";

#[derive(Deserialize)]
struct Fixture {
    sessions: Vec<Day>,
}

#[derive(Deserialize)]
struct Day {
    date: Date,
    turns: Vec<Message>,
}

#[derive(Deserialize)]
struct Message {
    role: Label<ChatRole>,
    content: Text,
}

#[derive(Deserialize)]
struct Item {
    id: Text,
    dim: Text,
    q: Text,
    expect: Text,
}

/// The histories in a folder.
pub(super) fn fixtures(folder: &Path) -> Result<Vec<PathBuf>> {
    let mut files = data_files(folder)?;
    files.retain(|file| name_of(file).starts_with("fixture"));
    Ok(files)
}

/// Takes from `folder` whichever of the two files is not given.
pub(super) fn open(
    folder: &Path,
    fixture: Option<&Path>,
    questions: Option<&Path>,
) -> Result<Dataset> {
    let place = folder.display();
    let fixture = match (fixture, &fixtures(folder)?[..]) {
        (Some(fixture), _) => fixture.to_owned(),
        (None, [only]) => only.clone(),
        (None, []) => bail!("{place} has no fixture*.json; put Touchstone's history there"),
        (None, _) => bail!("{place} has several fixture files; give the path of one"),
    };
    let questions = (questions.map(Path::to_owned).or_else(|| data_file(folder, QUESTIONS)))
        .with_context(|| format!("{place} has no {QUESTIONS}.json; put Touchstone's there"))?;

    let mut dataset = Dataset::new(Benchmark::Touchstone, NAME, move || {
        Ok(Box::new(std::iter::once(scenario(&fixture, &questions))))
    });
    let prompt = folder.join(JUDGE_PROMPT);
    dataset.judge_prompt = prompt.exists().then(|| input::read_text(&prompt)).transpose()?;
    Ok(dataset)
}

fn scenario(fixture: &Path, questions: &Path) -> Result<Scenario> {
    let record = input::only_record(fixture)?;
    let days = record.parse::<Fixture>()?.sessions.into_iter().filter(|day| !day.turns.is_empty());
    let sessions = days.zip(1..).map(|(day, session)| {
        let turns = day.turns.into_iter().zip(1..).map(|(message, turn)| {
            Turn::chat(format!("S{session}:{turn}"), message.role, message.content.0)
        });
        Session { date: day.date.0, turns: turns.collect() }
    });
    let mut history = History::new(NAME.into(), sessions.collect())
        .ok_or_else(|| record.error_at("sessions", "no session has any turns"))?;

    for item in input::read_all::<Item>(questions)? {
        let dimension = item.dim.0.trim();
        let gold = TouchstoneGold { dimension: dimension.into(), answer: item.expect.0 };
        history.ask(item.id.0, dimension, item.q.0, TODAY.max(history.end()), gold);
    }
    Ok(history.finish())
}
