use std::path::PathBuf;

use anyhow::{Context, Result};
use longarc_benchmarks::Dataset;
use longarc_benchmarks::longarc::Counts;
use longarc_report::wording::counted;

use crate::commands::Exit;
use crate::data_flags::QuestionFlags;
use crate::terminal;

#[derive(clap::Args)]
pub struct Args {
    /// A file or folder of any supported benchmark, or your own chats
    path: PathBuf,
    #[command(flatten)]
    questions: QuestionFlags,
}

impl Args {
    pub fn execute(self) -> Result<Exit> {
        let name = self.path.display();
        // A path that cannot be read is bad usage, not a verdict on any content.
        let readable = if self.path.is_dir() {
            self.path.read_dir().map(drop)
        } else {
            std::fs::File::open(&self.path).map(drop)
        };
        readable.with_context(|| format!("cannot open {name}; check the path"))?;

        match self.count() {
            Ok((dataset, counts)) => {
                dataset.notes.iter().for_each(|note| terminal::note(terminal::printable(note)));
                let (title, counts) = (dataset.benchmark.title(), describe(counts));
                terminal::print(terminal::printable(&format!(
                    "{name} is valid {title} data: {counts}"
                )))?;
                Ok(Exit::Success)
            }
            Err(error) => {
                terminal::error(&error);
                Ok(Exit::Refused)
            }
        }
    }

    /// The dataset comes with the notes of all of its scenarios.
    fn count(&self) -> Result<(Dataset, Counts)> {
        let mut dataset = self.questions.open(&self.path)?;
        let mut counts = Counts::default();
        for scenario in dataset.scenarios()? {
            let mut scenario = scenario?;
            counts.add(&scenario);
            dataset.notes.append(&mut scenario.notes);
        }
        Ok((dataset, counts))
    }
}

pub fn describe(counts: Counts) -> String {
    format!(
        "{}, {} and {}",
        counted(counts.scenarios, "scenario", "scenarios"),
        counted(counts.events, "event", "events"),
        counted(counts.queries, "query", "queries")
    )
}
