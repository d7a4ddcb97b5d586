//! What a run would cost, from a small sample of it.
//!
//! The sample is made of ordinary runs on parts of the dataset, so its replies are recorded, and
//! the real run does not pay for them again.

mod projection;

use anyhow::{Context, Result, bail};
use longarc_benchmarks::{Dataset, Scenario, Scenarios};
use longarc_models::{RunBudget, Unavailable, Usage, recording};
use serde::Serialize;
use tempfile::TempDir;

use crate::folder::RECORDING;
use crate::plan::Plan;
use crate::{Counts, Execution, Run, RunFolder, Selection, Settings};
pub use projection::Range;
use projection::{Projection, Workload};

const CAP_CALLS: u64 = 2_000;
const CAP_TOKENS: u64 = 4_000_000;
const MAX_SCENARIOS: usize = 8;
const QUERIES_PER_SCENARIO: usize = 8;
/// No further scenario is sampled once the sample has this share of the whole run's tokens.
const ENOUGH: f64 = 0.03;
/// The starts of a history that stand in for it when the whole is too much for the cap.
const PREFIX_EVENTS: [usize; 3] = [16, 64, 256];

#[derive(Debug, Serialize)]
pub struct Estimate {
    pub calls: Range,
    pub tokens: Range,
    /// None without prices.
    pub cost: Option<Range>,
    pub whole: Counts,
    pub sample: Counts,
    /// Whether only the start of a history was run, which makes the figures a rougher guess.
    pub is_extrapolated: bool,
    /// What the sample paid to endpoints.
    pub spending: Usage,
}

/// The most that an estimate spends, where the run has this budget.
pub fn estimate_cap(budget: RunBudget) -> RunBudget {
    RunBudget {
        calls: Some(budget.calls.unwrap_or(CAP_CALLS).min(CAP_CALLS)),
        tokens: Some(budget.tokens.unwrap_or(CAP_TOKENS).min(CAP_TOKENS)),
        ..budget
    }
}

pub fn estimate(run: &Run<'_>) -> Result<Estimate> {
    let plan = || Plan::new(run.dataset, &run.settings.selection, run.settings.shard);
    let (first_pass, mut workloads) = (plan()?, Vec::new());
    let whole = first_pass.counts();
    for scenario in first_pass.into_scenarios(run.dataset)? {
        workloads.push(Workload::of(&scenario?.1));
    }
    let chosen = spread_over_sizes(&workloads);
    let mut scenarios = Vec::new();
    for (index, scenario) in plan()?.into_scenarios(run.dataset)?.enumerate() {
        let (_, scenario) = scenario?;
        scenarios.extend(chosen.iter().position(|&it| it == index).map(|turn| (turn, scenario)));
    }
    scenarios.sort_by_key(|(turn, _)| *turn);

    let mut sampler = Sampler::new(run, Projection::new(&workloads));
    let cap = estimate_cap(run.execution.endpoints.run_budget);
    for (_, scenario) in &scenarios {
        // The rest of the cap is for the starts of a history, should this be too much.
        let budget = if sampler.counts.queries == 0 { four_fifths(cap) } else { cap };
        let sample = with_fewer_queries(scenario.clone(), QUERIES_PER_SCENARIO);
        if !sampler.try_run(sample, budget)? || sampler.projection.sampled_share() >= ENOUGH {
            break;
        }
    }
    let is_extrapolated = sampler.counts.queries == 0;
    for events in PREFIX_EVENTS.into_iter().filter(|_| is_extrapolated) {
        let mut start = with_fewer_queries(scenarios[0].1.clone(), 1);
        let is_shorter = events < start.events.len();
        start.events.truncate(events);
        if !is_shorter || !sampler.try_run(start, cap)? {
            break;
        }
    }
    let Sampler { projection, counts: sample, spending, .. } = sampler;
    if sample.queries == 0 {
        let reason = "the estimate's cap was spent before one query was answered; raise any \
                      --run-budget flag, or repeat the command to carry on";
        bail!(Unavailable::over_budget(reason.to_owned()));
    }
    let has_prices = !run.execution.endpoints.prices.is_empty();
    Ok(Estimate {
        calls: projection.range(|usage| usage.calls as f64).whole_numbers(),
        tokens: projection.range(|usage| usage.tokens() as f64).whole_numbers(),
        cost: has_prices.then(|| projection.range(|usage| usage.cost.unwrap_or_default().into())),
        whole,
        sample,
        is_extrapolated,
        spending,
    })
}

/// The shortest history first, since it is the cheapest, and then ever finer steps up to the longest.
fn spread_over_sizes(workloads: &[Workload]) -> Vec<usize> {
    let mut by_size: Vec<usize> = (0..workloads.len()).collect();
    by_size.sort_by(|&a, &b| workloads[a].history_bytes.total_cmp(&workloads[b].history_bytes));
    let mut chosen: Vec<usize> = Vec::new();
    for eighths in [0, 8, 4, 2, 6, 1, 7, 3, 5] {
        let index = by_size.get(by_size.len().saturating_sub(1) * eighths / 8);
        chosen.extend(index.copied().filter(|index| !chosen.contains(index)));
    }
    chosen.truncate(MAX_SCENARIOS);
    chosen
}

/// At even steps through the families, which a judge may treat differently.
fn with_fewer_queries(mut scenario: Scenario, most: usize) -> Scenario {
    let mut questions = scenario.questions;
    questions.sort_by(|a, b| a.family.cmp(&b.family));
    let count = most.min(questions.len());
    let middle_of_step =
        |step: usize| questions[(2 * step + 1) * questions.len() / (2 * count)].clone();
    scenario.questions = (0..count).map(middle_of_step).collect();
    scenario
}

fn four_fifths(RunBudget { calls, tokens, cost }: RunBudget) -> RunBudget {
    let [calls, tokens] = [calls, tokens].map(|limit| limit.map(|limit| limit - limit / 5));
    RunBudget { calls, tokens, cost: cost.map(|cost| (0.8 * f64::from(cost)).into()) }
}

struct Sampler<'a> {
    run: &'a Run<'a>,
    projection: Projection,
    counts: Counts,
    spending: Usage,
}

impl<'a> Sampler<'a> {
    fn new(run: &'a Run<'a>, projection: Projection) -> Self {
        Self { run, projection, counts: Counts::default(), spending: Usage::default() }
    }

    /// Returns whether `budget` was enough.
    fn try_run(&mut self, scenario: Scenario, budget: RunBudget) -> Result<bool> {
        let (whole, workload) = (self.run.dataset, Workload::of(&scenario));
        let read = move || Ok(Box::new(std::iter::once(Ok(scenario.clone()))) as Scenarios);
        let dataset = &Dataset::new(whole.benchmark, &whole.name, read);
        let settings =
            &Settings { selection: Selection::default(), shard: None, ..self.run.settings.clone() };
        let mut execution = Execution::clone(self.run.execution);
        (execution.endpoints.run_budget, execution.endpoints.spent_elsewhere) =
            (budget, self.spending);

        let folder = TempDir::new().context("cannot make a temporary folder; set TMPDIR")?;
        let finished = Run { dataset, settings, execution: &execution, ..*self.run }
            .execute(folder.path(), false);
        self.spending += recording::spending(&folder.path().join(RECORDING))?.unwrap_or_default();
        match finished {
            Ok(finished) => self.add(&finished, workload).map(|()| true),
            Err(error)
                if error.downcast_ref().is_some_and(|it: &Unavailable| it.is_over_budget) =>
            {
                Ok(false)
            }
            Err(error) => Err(error),
        }
    }

    fn add(&mut self, run: &RunFolder, workload: Workload) -> Result<()> {
        let Counts { scenarios, events, queries, failed } = run.record.counts;
        if let Some((model, reason)) = run.record.rejections.first_key_value() {
            bail!(
                "model {model:?} rejected every request of the sample ({reason}); mend that first"
            );
        }
        let lines: Vec<_> = run.predictions()?.collect::<Result<_>>()?;
        if let Some(error) = lines[0].error.as_ref().filter(|_| failed == queries) {
            bail!("every query of the sample failed ({error}); mend that first");
        }
        self.counts.scenarios += scenarios;
        self.counts.events += events;
        self.counts.queries += queries;
        self.counts.failed += failed;
        let by_query = lines.iter().map(|line| line.model_usage);
        self.projection.add(workload, run.record.spent.model_usage, by_query);
        Ok(())
    }
}
