//! The boards that the operator's files ask for, and how a run on each is set up.

use std::num::NonZeroUsize;
use std::path::Path;
use std::time::Duration;

use anyhow::{Context, Result, ensure};
use longarc_benchmarks::judging::JUDGED;
use longarc_benchmarks::longarc2::{self, Tier};
use longarc_benchmarks::{BuiltinSuite, Dataset, Track, input};
use longarc_common::download::Unobserved;
use longarc_models::config::Resolved;
use longarc_models::{Config, EndpointConfig};
use longarc_runs::{Execution, Settings as RunSettings};
use longarc_runtime::Timeouts;
use longarc_scoring::judge::JudgeSettings;

use crate::Board;
use crate::folder::Folder;
use crate::settings::{SETTINGS_FILE, Settings};

pub(crate) const MODELS_FILE: &str = "models.toml";
/// About as many turns as the 4,096 tokens of `complete_evidence_recall` hold.
const LONGARC_2_TOP_K: &str = "top-k=150";

/// What a board asks, whichever models it has.
struct Subject {
    id: String,
    title: String,
    track: Track,
    data: Data,
}

enum Data {
    /// LongArc, or a tier of LongArc 2.
    Generated(Option<Tier>),
    Public(Dataset),
}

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
        settings.private_bank()?;
        let path = folder.0.join(MODELS_FILE);
        let models = load_models(&path).with_context(|| path.display().to_string())?;

        let longarc = |id: &str, title: &str, track| Subject {
            id: id.into(),
            title: title.into(),
            track,
            data: Data::Generated(None),
        };
        let mut subjects = vec![
            longarc("structured", "Structured track", Track::Structured),
            longarc("text", "Text track", Track::Text),
        ];
        for (id, path) in &settings.benchmarks {
            let mut dataset = Dataset::open(path).with_context(|| format!("the benchmark {id}"))?;
            let title = dataset.benchmark.title();
            let title = if title.eq_ignore_ascii_case(id) { title } else { id };
            // A run folder is published, and the server's paths are nobody's business.
            dataset.path = None;
            subjects
                .push(Subject { data: Data::Public(dataset), ..longarc(id, title, Track::Text) });
        }
        for tier in Tier::ALL.into_iter().filter(|tier| settings.tiers.contains(tier)) {
            let (id, title) =
                (format!("{}-{tier}", longarc2::NAME), format!("LongArc 2, tier {tier}"));
            subjects.push(Subject {
                data: Data::Generated(Some(tier)),
                ..longarc(&id, &title, Track::Text)
            });
        }

        let mut open_boards = Vec::<OpenBoard>::new();
        for subject in &subjects {
            let variants = [
                Some(models.clone().judges_only()),
                models.granted().next().map(|_| Config { reader: None, ..models.clone() }),
                models
                    .reader
                    .as_ref()
                    .filter(|_| subject.track == Track::Text)
                    .map(|_| models.clone()),
            ];
            for models in variants.into_iter().flatten() {
                let new = OpenBoard::new(subject, models)?;
                let id = &new.board.id;
                ensure!(
                    open_boards.iter().all(|other| other.board.id != *id),
                    "two boards would be called {id}; rename the benchmark in {SETTINGS_FILE}"
                );
                open_boards.push(new);
            }
        }
        Ok(Self { settings, open_boards })
    }

    pub fn open_board(&self, board: &str) -> Option<&OpenBoard> {
        self.open_boards.iter().find(|open_board| open_board.board.id == board)
    }

    pub fn jobs(&self) -> NonZeroUsize {
        self.settings.jobs.unwrap_or(Execution::default().jobs)
    }

    /// Without any model, and with an even share of the jobs.
    pub fn execution(&self, entries_under_way: usize) -> Execution {
        let default = Execution::default();
        let watchdog = Duration::from_secs(self.settings.watchdog_seconds);
        Execution {
            jobs: NonZeroUsize::new(self.jobs().get() / entries_under_way.max(1))
                .unwrap_or(NonZeroUsize::MIN),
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
    ensure!(
        models.granted().chain(&models.reader).next().is_none()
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
    fn new(subject: &Subject, mut models: Config) -> Result<Self> {
        let Subject { id, title, track, data } = subject;
        let (benchmark, tier) = match data {
            Data::Generated(tier) => (BuiltinSuite::of_tier(*tier).benchmark(), *tier),
            Data::Public(dataset) => (dataset.benchmark, None),
        };
        if !benchmark.info().takes_judge {
            models.judges.clear();
        }
        let metric = match benchmark.layout().headline_without_judge {
            _ if !models.judges.is_empty() => JUDGED.key,
            // Nothing here could put an answer into words.
            _ if tier.is_some() && models.models.is_empty() && models.reader.is_none() => {
                longarc2::COMPLETE_EVIDENCE_RECALL
            }
            metric => metric.with_context(|| {
                format!(
                    "the benchmark {id} can be scored only by a judge; name one in {MODELS_FILE}"
                )
            })?,
        };
        let granted: Vec<_> = models.granted().map(|model| model.name.clone()).collect();
        let (id, title) = match (&models.reader, granted.is_empty()) {
            (Some(_), _) => (format!("{id}-reader"), format!("{title} with a reader")),
            (None, false) => (Board::id_for(id, true), format!("{title} with a model")),
            (None, true) => (id.clone(), title.clone()),
        };
        let board = Board {
            id,
            title,
            has_hidden_split: matches!(data, Data::Generated(_)),
            metric: metric.to_owned(),
            models: granted,
            judges: models.judges.iter().map(|judge| judge.name.clone()).collect(),
            reader: models.reader.as_ref().map(|reader| reader.name.clone()),
            tier,
        };
        let benchmark = match data {
            Data::Public(dataset) => Some(dataset.clone()),
            Data::Generated(_) => None,
        };
        let open_board = Self { board, track: *track, benchmark, models };
        open_board.judge().with_context(|| format!("the benchmark {}", subject.id))?;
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

    /// The options with which a baseline enters. None if it has nothing to go on here.
    pub fn baseline_options(&self, baseline: &str) -> Option<Vec<String>> {
        let Config { models: chat, embedders, rerankers, reader, .. } = &self.models;
        let (is_plain, can_answer) =
            (!self.board.uses_models(), !chat.is_empty() || reader.is_some());
        let suits = match baseline {
            "full-context" => !chat.is_empty() && reader.is_none(),
            "rag" => can_answer && !embedders.is_empty(),
            "hybrid" => {
                is_plain || reader.is_some() || !embedders.is_empty() || !rerankers.is_empty()
            }
            "sqlite" | "lww" => is_plain && self.track == Track::Structured,
            _ => is_plain || reader.is_some(),
        };
        let fills_budget = self.board.tier.is_some() && baseline != "full-context";
        suits.then(|| Vec::from_iter(fills_budget.then(|| LONGARC_2_TOP_K.into())))
    }
}
