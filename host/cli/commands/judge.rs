use std::num::NonZeroUsize;
use std::path::PathBuf;

use anyhow::{Context, Result, bail};
use longarc_benchmarks::{Benchmark, Score};
use longarc_models::{Gateway, ModelSettings};
use longarc_runs::{RunFolder, judging};
use longarc_scoring::judge::{Calibration, JudgeSettings, Panel, ProbeResult};
use serde::Serialize;
use tempfile::TempDir;

use crate::commands::Exit;
use crate::data_flags::QuestionFlags;
use crate::model_flags::ModelFlags;
use crate::progress::Progress;
use crate::terminal::{self, percent, printable, thousands};
use crate::{interrupt, results};

const CALIBRATION_QUESTIONS: usize = 200;

#[derive(clap::Args)]
pub struct Args {
    /// A finished run's folder
    #[arg(required_unless_present = "data")]
    run: Option<PathBuf>,
    /// Try the judges on gold and on answers that are known to be wrong, instead of the run's
    #[arg(long)]
    calibrate: bool,
    /// Calibrate on this dataset's questions instead of a run's
    #[arg(long, value_name = "PATH", requires = "calibrate", conflicts_with = "run")]
    data: Option<PathBuf>,
    #[command(flatten)]
    questions: QuestionFlags,
    /// Calibrate on at most N questions, spread over the families [default: 200]
    #[arg(long, value_name = "N", requires = "calibrate")]
    limit: Option<NonZeroUsize>,
    /// Print JSON instead of the tables
    #[arg(long)]
    json: bool,
    /// Judging always carries on where it stopped, but those who know `run` will type this.
    #[arg(long = "resume", hide = true)]
    _resume: bool,
    #[command(flatten)]
    models: ModelFlags,
}

impl Args {
    pub fn execute(self) -> Result<Exit> {
        match (&self.run, &self.data) {
            (Some(run), _) if !self.calibrate => return self.judge(&RunFolder::open(run)?),
            (Some(run), _) => {
                let run = RunFolder::open(run)?;
                let dataset = &run.record.inputs.dataset;
                let questions: Vec<Score> = run.scores()?.collect::<Result<_>>()?;
                self.calibrate(dataset.benchmark, dataset.judge_prompt.as_deref(), &questions)?;
            }
            (None, Some(path)) => {
                let (dataset, mut questions) = (self.questions.open(path)?, Vec::new());
                for scenario in dataset.scenarios()? {
                    let scenario = scenario?;
                    questions.extend(scenario.questions.iter().map(|q| Score::blank(&scenario, q)));
                }
                self.calibrate(dataset.benchmark, dataset.judge_prompt.as_deref(), &questions)?;
            }
            (None, None) => bail!("give a run's folder"),
        }
        Ok(Exit::Success)
    }

    fn judge(&self, run: &RunFolder) -> Result<Exit> {
        let dataset = &run.record.inputs.dataset;
        let (settings, endpoints) =
            self.models.resolve_judges(dataset.benchmark, dataset.judge_prompt.as_deref())?;
        interrupt::exit_as_incomplete(&endpoints.shutdown)?;
        let progress =
            Progress::announcing(format!("Judging {}", results::title(&run.record.inputs)));
        let judged = judging::judge(run, &settings, endpoints, &progress);
        drop(progress);
        let judged = judged.inspect_err(|error| {
            if longarc_runs::is_resumable(error) {
                terminal::note("The judgement is incomplete. The same command carries on with it.");
            }
        })?;
        results::print(&judged, self.json)?;
        let path = printable(&judged.path.to_string_lossy());
        terminal::note(format_args!("The judged run is in {path}"));
        Ok(results::check_answered([&judged]))
    }

    fn calibrate(
        &self,
        benchmark: Benchmark,
        prompt: Option<&str>,
        questions: &[Score],
    ) -> Result<()> {
        #[derive(Serialize)]
        struct Report<'a> {
            judge: &'a JudgeSettings,
            #[serde(flatten)]
            calibration: &'a Calibration,
        }

        let (judge, endpoints) = &self.models.resolve_judges(benchmark, prompt)?;
        interrupt::exit_as_incomplete(&endpoints.shutdown)?;
        let count = self.limit.map_or(CALIBRATION_QUESTIONS, usize::from).min(questions.len());
        terminal::note(format_args!("Calibrating on {} questions", thousands(count as u64)));
        // No run is made, so only the per-user recording keeps the replies.
        let scratch = TempDir::new().context("cannot make a temporary folder; set TMPDIR")?;
        let recording = scratch.path().join("recording.sqlite");
        let gateway = Gateway::open(&ModelSettings::default(), endpoints, &recording)?;
        let calibration = &Panel::new(benchmark, judge, &gateway)?.calibrate(questions, count)?;
        if self.json {
            return terminal::print_json(&Report { judge, calibration });
        }
        let usage = results::model_use(calibration.usage);
        terminal::print(format_args!("{}\n\nModels: {usage}", table(judge, calibration)))
    }
}

fn table(judge: &JudgeSettings, calibration: &Calibration) -> String {
    let is_panel = judge.models.len() > 1;
    let row = |ProbeResult { probe, n, error_rate, error_rates }: &ProbeResult| {
        let rates = error_rates.iter().chain(is_panel.then_some(error_rate));
        let cells = [probe.mistake().to_owned(), thousands(*n as u64)].into_iter();
        cells.chain(rates.copied().map(percent)).collect()
    };
    let names = judge.models.iter().map(String::as_str).chain(is_panel.then_some("majority"));
    let headings: Vec<&str> = ["mistake", "n"].into_iter().chain(names).collect();
    terminal::table(&headings, &calibration.probes.iter().map(row).collect::<Vec<_>>(), 1)
}
