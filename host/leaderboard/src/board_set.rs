//! The boards that the operator's files ask for, and how a run on each is set up.

use std::path::Path;
use std::time::Duration;

use anyhow::{Context, Result, ensure};
use longarc_benchmarks::judging::JUDGED;
use longarc_benchmarks::{Benchmark, Dataset, Track, input};
use longarc_common::download::Unobserved;
use longarc_models::config::Resolved;
use longarc_models::{Config, EndpointConfig};
use longarc_runs::{Execution, Settings as RunSettings};
use longarc_runtime::Timeouts;
use longarc_scoring::judge::JudgeSettings;

use crate::Board;
use crate::folder::Folder;
use crate::settings::Settings;

pub(crate) const MODELS_FILE: &str = "models.toml";

pub(crate) struct BoardSet {
    pub settings: Settings,
    pub open_boards: Vec<OpenBoard>,
}

/// A board that takes submissions.
pub(crate) struct OpenBoard {
    pub board: Board,
    pub track: Track,
    /// None for a board with a hidden split, whose data depends on the season.
    pub benchmark: Option<Dataset>,
    /// Holds only the models that this board uses.
    models: Config,
}

impl BoardSet {
    pub fn load(folder: &Folder) -> Result<Self> {
        let settings = Settings::load(folder)?;
        settings.private_phrasings()?;
        let path = folder.0.join(MODELS_FILE);
        let models = load_models(&path).with_context(|| path.display().to_string())?;

        let mut subjects = vec![
            ("structured", "Structured track".to_owned(), Track::Structured, None),
            ("text", "Text track".to_owned(), Track::Text, None),
        ];
        for (id, path) in &settings.benchmarks {
            let dataset = Dataset::open(path).with_context(|| format!("the benchmark {id}"))?;
            let title = dataset.benchmark.title();
            let title = if title.eq_ignore_ascii_case(id) { title } else { id };
            // A run folder is published, and the server's paths are nobody's business.
            let mut dataset = dataset;
            dataset.path = None;
            subjects.push((id, title.to_owned(), Track::Text, Some(dataset)));
        }
        let can_grant = models.granted().next().is_some();
        let mut open_boards = Vec::new();
        for (subject, title, track, benchmark) in subjects {
            open_boards.push(OpenBoard::new(
                subject,
                &title,
                track,
                &benchmark,
                models.clone().judges_only(),
            )?);
            if can_grant {
                open_boards.push(OpenBoard::new(
                    subject,
                    &title,
                    track,
                    &benchmark,
                    models.clone(),
                )?);
            }
        }
        Ok(Self { settings, open_boards })
    }

    pub fn open_board(&self, board: &str) -> Option<&OpenBoard> {
        self.open_boards.iter().find(|open_board| open_board.board.id == board)
    }

    /// Without any model.
    pub fn execution(&self) -> Execution {
        let default = Execution::default();
        let watchdog = Duration::from_secs(self.settings.watchdog_seconds);
        Execution {
            jobs: self.settings.jobs.unwrap_or(default.jobs),
            timeouts: Timeouts { watchdog, ..default.timeouts },
            ..default
        }
    }
}

fn load_models(path: &Path) -> Result<Config> {
    if !path.exists() {
        return Ok(Config::default());
    }
    let models = Config::parse(&input::read_text(path)?)?;
    ensure!(models.reader.is_none(), "entries answer for themselves here; remove the reader");
    ensure!(
        models.granted().next().is_none()
            || models.run_budget_tokens.is_some()
            || models.run_budget_calls.is_some()
            || models.run_budget_cost.is_some(),
        "submitters could spend without limit; set run_budget_tokens, run_budget_calls or \
         run_budget_cost"
    );
    // Once, so that every entry of a board gets the same weights.
    let models = models.with_local_models(&mut Unobserved)?;
    Config { recordings: vec![path.with_file_name("unused.sqlite")], ..models.clone() }
        .resolve()?;
    Ok(models)
}

impl OpenBoard {
    fn new(
        subject: &str,
        title: &str,
        track: Track,
        dataset: &Option<Dataset>,
        mut models: Config,
    ) -> Result<Self> {
        let benchmark =
            dataset.as_ref().map_or(Benchmark::with_hidden_split().0, |it| it.benchmark);
        if !benchmark.info().takes_judge {
            models.judges.clear();
        }
        let metric = if models.judges.is_empty() {
            benchmark.layout().headline_without_judge.with_context(|| {
                format!("the benchmark {subject} can be scored only by a judge; name one in {MODELS_FILE}")
            })?
        } else {
            JUDGED.key
        };
        let granted: Vec<_> = models.granted().map(|model| model.name.clone()).collect();
        let board = Board {
            id: Board::id_for(subject, !granted.is_empty()),
            title: if granted.is_empty() { title.into() } else { format!("{title} with a model") },
            has_hidden_split: dataset.is_none(),
            metric: metric.to_owned(),
            models: granted,
            judges: models.judges.iter().map(|judge| judge.name.clone()).collect(),
        };
        let open_board = Self { board, track, benchmark: dataset.clone(), models };
        open_board.judge().with_context(|| format!("the benchmark {subject}"))?;
        Ok(open_board)
    }

    /// Adds the board's models to `settings`. Their replies go to `replies`, which must be the
    /// run's own: through a shared recording, a hidden run could leave word for a public one.
    pub fn grant(
        &self,
        settings: RunSettings,
        replies: &Path,
    ) -> Result<(RunSettings, EndpointConfig)> {
        let config = Config { recordings: vec![replies.to_owned()], ..self.models.clone() };
        let Resolved { settings: models, judge_extras: extras, endpoints, .. } =
            config.resolve()?;
        let judge = self.judge()?.map(|judge| JudgeSettings { extras, ..judge });
        Ok((RunSettings { models, judge, ..settings }, endpoints))
    }

    fn judge(&self) -> Result<Option<JudgeSettings>> {
        let judged = self.benchmark.as_ref().filter(|_| !self.board.judges.is_empty());
        let judge = |data: &Dataset| {
            JudgeSettings::new(
                data.benchmark,
                self.board.judges.clone(),
                data.judge_prompt.as_deref(),
            )
        };
        judged.map(judge).transpose()
    }

    /// Whether a baseline has anything to go on here.
    pub fn suits(&self, baseline: &str) -> bool {
        match baseline {
            "full-context" => !self.models.models.is_empty(),
            "rag" => !self.models.models.is_empty() && !self.models.embedders.is_empty(),
            "hybrid" => {
                self.board.models.is_empty()
                    || self.models.granted().count() > self.models.models.len()
            }
            "sqlite" | "lww" => self.board.models.is_empty() && self.track == Track::Structured,
            _ => self.board.models.is_empty(),
        }
    }
}
