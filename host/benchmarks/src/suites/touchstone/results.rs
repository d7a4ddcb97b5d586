//! The results files of Touchstone's own runner.

use anyhow::Result;
use longarc_timeline::Status;
use serde::Deserialize;

use crate::imported::{ImportedPrediction, Located, OwnVerdict, ResultsFormat};
use crate::input::{Record, Text};

pub(super) const FORMAT: ResultsFormat = ResultsFormat { key: "questions", read: replies };

#[derive(Deserialize)]
struct Results {
    questions: Vec<Reply>,
}

#[derive(Deserialize)]
struct Reply {
    id: Text,
    reply: Option<Text>,
    error: Option<Text>,
    judge: Option<OwnVerdict>,
}

fn replies(record: &Record) -> Result<Vec<Located>> {
    let Results { questions } = record.parse()?;
    let is_judged = questions.iter().any(|reply| reply.judge.is_some());
    let entry = |(index, Reply { id, reply, error, judge })| {
        let place = format!("questions[{index}]");
        let error = error.map(|error| error.0).filter(|error| !error.is_empty());
        if error.is_none() && reply.is_none() {
            return Err(record.error_at(&place, "it needs a `reply` or an `error`"));
        }
        if error.is_none() && is_judged && judge.is_none() {
            return Err(
                record.error_at(&place, "it has no `judge`, unlike others; judge all or none")
            );
        }
        let status = if error.is_some() { Status::Error } else { Status::Ok };
        let prediction = ImportedPrediction {
            status,
            error,
            verdict: judge,
            ..ImportedPrediction::saying(reply)
        };
        Ok((format!("{place}.id"), id, prediction))
    };
    questions.into_iter().enumerate().map(entry).collect()
}
