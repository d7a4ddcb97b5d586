use std::path::PathBuf;

use anyhow::{Result, ensure};
use longarc_runs::RunFolder;
use serde::Serialize;

use crate::commands::Exit;
use crate::terminal;

#[derive(clap::Args)]
pub struct Args {
    /// The folder of a finished run on a public benchmark
    run: PathBuf,
}

/// A line of the file that LongMemEval's official judge reads.
#[derive(Serialize)]
struct Hypothesis<'a> {
    question_id: &'a str,
    hypothesis: &'a str,
}

impl Args {
    pub fn execute(self) -> Result<Exit> {
        let run = RunFolder::open(&self.run)?;
        let benchmark = run.record.inputs.dataset.benchmark;
        ensure!(
            !benchmark.info().has_oracle,
            "{} also scores actions and citations, which a hypothesis cannot hold; use the run's \
             predictions.jsonl",
            benchmark.title()
        );
        for finished in run.scenarios()? {
            let finished = finished?;
            for (line, score) in finished.predictions.iter().zip(&finished.scores) {
                // The official judge would leave a question without a line out of the denominator.
                let hypothesis = match (line.attempt(), score.gold.reference()) {
                    (Ok(prediction), Some(reference)) => reference.response(prediction),
                    _ => "",
                };
                let json =
                    serde_json::to_string(&Hypothesis { question_id: &line.query_id, hypothesis })?;
                terminal::print(in_ascii(&json))?;
            }
        }
        Ok(Exit::Success)
    }
}

/// Escapes as Python does. The output is then safe in a terminal, and is read the same whatever
/// encoding the official script's platform assumes.
fn in_ascii(json: &str) -> String {
    let escaped = |unit: u16| match u8::try_from(unit) {
        Ok(byte @ b' '..=b'~') => char::from(byte).to_string(),
        _ => format!("\\u{unit:04x}"),
    };
    json.encode_utf16().map(escaped).collect()
}
