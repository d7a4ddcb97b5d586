use std::path::{Path, PathBuf};
use std::sync::Arc;

use anyhow::Result;

use crate::custom::QuestionFile;
use crate::input::folder::{data_files, name_of};
use crate::input::{self, Record};
use crate::longarc2::Tier;
use crate::{Benchmark, Scenario, Source, custom, detect};

const MAX_SCENARIO_NOTES: usize = 5;

pub type Scenarios = Box<dyn Iterator<Item = Result<Scenario>> + Send>;

/// A source of scenarios that can be read many times, one scenario in memory at a time.
#[derive(Clone)]
pub struct Dataset {
    pub benchmark: Benchmark,
    pub name: String,
    /// None for data that is built in or generated on the spot.
    pub path: Option<PathBuf>,
    /// The user's own questions, where `path` has only chats.
    pub questions: Option<QuestionFile>,
    /// What a reader of the scores should know about this data.
    pub notes: Vec<String>,
    /// The official judge's prompt, where it comes with the data.
    pub judge_prompt: Option<String>,
    /// Only for data that tells the same stories at several lengths.
    pub tier: Option<Tier>,
    read: Arc<dyn Fn() -> Result<Scenarios> + Send + Sync>,
}

impl Dataset {
    pub fn new(
        benchmark: Benchmark,
        name: impl Into<String>,
        read: impl Fn() -> Result<Scenarios> + Send + Sync + 'static,
    ) -> Self {
        Self {
            benchmark,
            name: name.into(),
            path: None,
            questions: None,
            notes: Vec::new(),
            judge_prompt: None,
            tier: None,
            read: Arc::new(read),
        }
    }

    pub(crate) fn of_tier(self, tier: Tier) -> Self {
        Self { tier: Some(tier), ..self }
    }

    /// A scenario for each record of a file, or of each data file in a folder.
    pub(crate) fn of_records(
        benchmark: Benchmark,
        source: &Source,
        import: fn(&Record) -> Result<Scenario>,
    ) -> Result<Self> {
        let files = match *source {
            Source::File { path, .. } => vec![path.to_owned()],
            Source::Folder(folder) => data_files(folder)?,
        };
        let of_file = move |file: PathBuf| -> Scenarios {
            match input::rows(&file, &detect::KNOWN_HEADER) {
                Ok(records) => Box::new(records.map(move |record| import(&record?))),
                Err(error) => Box::new(std::iter::once(Err(error))),
            }
        };
        let read = move || Ok(Box::new(files.clone().into_iter().flat_map(of_file)) as _);
        Ok(Self::new(benchmark, name_of(source.path()), read))
    }

    /// Opens a file or a folder in any supported format. Only its start is read, so a fault further
    /// on comes up among its scenarios.
    pub fn open(path: &Path) -> Result<Self> {
        Ok(Self { path: Some(path.to_owned()), ..detect::open(path)? })
    }

    /// Its own notes, and then those of its first scenarios that have any.
    pub fn notes_with(&self, mut of_scenarios: Vec<String>) -> Vec<String> {
        let others = of_scenarios.len().saturating_sub(MAX_SCENARIO_NOTES);
        of_scenarios.truncate(MAX_SCENARIO_NOTES);
        let rest = format!("There are {others} more such notes; `dataset validate` lists them.");
        [self.notes.clone(), of_scenarios, Vec::from_iter((others > 0).then_some(rest))].concat()
    }

    /// With a file of questions, or an order of dates, `path` has the user's own chats.
    pub fn open_with(path: &Path, questions: &QuestionFile) -> Result<Self> {
        if *questions == QuestionFile::default() {
            Self::open(path)
        } else {
            custom::open(path, questions)
        }
    }

    /// Starts again from the first scenario.
    pub fn scenarios(&self) -> Result<Scenarios> {
        (self.read)()
    }
}
