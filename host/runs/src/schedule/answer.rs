//! Takes one scenario from its questions to its scores.

use anyhow::{Context, Result};
use longarc_benchmarks::{Cutoff, Delivery, Expected, Question, Scenario};
use longarc_models::Repeats;
use longarc_runtime::Timings;
use longarc_timeline::Status;
use longarc_timeline::model::Phase;

use super::Scheduler;
use super::reading::read;
use super::scenario_runner::{Answer, AtCutoff, ScenarioRunner};
use crate::excerpt::excerpt;
use crate::run::Run;
use crate::{
    AskedQuery, CutoffTrace, Finished, PredictionLine, PredictionSource, ScenarioLine, Spent,
};

/// An adapter may call a model for every event. The recording has them all.
const EXCHANGES_PER_CUTOFF: usize = 20;

#[derive(Default)]
struct Answers {
    predictions: Vec<PredictionLine>,
    cutoffs: Vec<CutoffTrace>,
    spent: Spent,
    timings: Timings,
}

impl Scheduler<'_> {
    pub(super) fn answer(&self, position: usize, scenario: &Scenario) -> Result<Finished> {
        let Self { run: Run { dataset, settings, execution, .. }, gateway, concurrency, .. } = self;
        let is_imported = matches!(self.run.adapter.source, PredictionSource::Imported(_));
        let Answers { mut predictions, cutoffs, spent, timings } = match self.runtime {
            Some(runtime) => {
                let has_reader = settings.models.has_reader();
                let delivery =
                    &Delivery::new(scenario, dataset.benchmark, settings.track, has_reader);
                let runner = ScenarioRunner { delivery, runtime, gateway, concurrency };
                collect(runner.ask_all(execution.isolation, settings.seed)?)
            }
            None if settings.models.has_reader() && is_imported => self.read_all(scenario)?,
            None => {
                self.run.observer.answered(scenario.questions.len() as u64);
                let lines = scenario.questions.iter().map(|question| self.look_up(question));
                Answers { predictions: lines.collect(), ..Answers::default() }
            }
        };
        for (line, question) in predictions.iter_mut().zip(&scenario.questions) {
            line.query_id.clone_from(&question.id);
            line.scenario_id.clone_from(&scenario.id);
        }

        let attempts: Vec<_> = predictions.iter().map(PredictionLine::attempt).collect();
        let mut scores = dataset.benchmark.suite().score(scenario, &attempts, &settings.cutoffs)?;
        for score in &mut scores {
            if let PredictionSource::Imported(imported) = &self.run.adapter.source {
                imported.annotate(score);
            }
            if let Some(errata) = &settings.errata {
                errata.annotate(dataset.benchmark, score);
            }
        }

        let asked = |question: &Question| AskedQuery {
            query_id: question.id.clone(),
            visible_events: scenario.events_known_at(question.query.known_at).len(),
            query: question.query.clone(),
        };
        let line = ScenarioLine {
            scenario_id: scenario.id.clone(),
            position,
            events: scenario.events.len() as u64,
            spent,
            cutoffs,
            queries: scenario.questions.iter().map(asked).collect(),
            excerpt: excerpt(scenario, &predictions, &scores),
        };
        let recorded_replies = gateway.count_uses(&scenario.id)?;
        Ok(Finished { scenario: line, predictions, scores, timings, recorded_replies })
    }

    /// Answers from what a file says was recalled.
    fn read_all(&self, scenario: &Scenario) -> Result<Answers> {
        let Run { dataset, settings, observer, .. } = self.run;
        let delivery = Delivery::new(scenario, dataset.benchmark, settings.track, true);
        let cutoffs = delivery.cutoffs();
        let mut queries: Vec<_> = cutoffs.iter().flat_map(Cutoff::queries).collect();
        queries.sort_unstable_by_key(|asked| asked.index);
        let predictions = self.concurrency.parallel_map(&queries, |asked| {
            let mut line = self.look_up(&scenario.questions[asked.index]);
            if line.status == Status::Ok {
                let (caller, query) = (self.gateway.caller(&scenario.id), &asked.query);
                let recalled =
                    scenario.recalled(dataset.benchmark, &line.prediction, query.known_at);
                read(&mut line.prediction, query, &recalled, &caller)
                    .with_context(|| format!("at query {}", asked.id))?;
                line.model_usage = caller.usage(Phase::Predict);
                line.exchanges = caller.exchanges(Phase::Predict);
            }
            observer.answered(1);
            Ok(line)
        })?;
        let mut spent = Spent::default();
        predictions.iter().for_each(|line| spent.model_usage.query += line.model_usage);
        Ok(Answers { predictions, spent, ..Answers::default() })
    }

    /// The prediction of a source that needs no runtime.
    fn look_up(&self, question: &Question) -> PredictionLine {
        let found = match (&self.run.adapter.source, question.gold.expected()) {
            (PredictionSource::Imported(imported), _) => {
                imported.get(&question.id).map(|it| PredictionLine {
                    status: it.status,
                    prediction: it.prediction.clone(),
                    error: it.error.clone(),
                    ..PredictionLine::default()
                })
            }
            (PredictionSource::Oracle, Expected::Exact { prediction, .. }) => {
                Some(PredictionLine { prediction, ..PredictionLine::default() })
            }
            _ => None,
        };
        found.unwrap_or_else(|| PredictionLine {
            status: Status::Error,
            error: Some("no prediction was given".to_owned()),
            ..PredictionLine::default()
        })
    }
}

/// Every instance's meters include the history behind it, which must count only once.
fn collect(cutoffs: Vec<AtCutoff>) -> Answers {
    let mut all = Answers::default();
    if let Some(latest) = cutoffs.last().and_then(|cutoff| cutoff.answers.last()) {
        all.spent += spent_on(Phase::Ingest, latest);
        all.timings.ingest += &latest.outcome.timings.ingest;
    }
    let (mut lines, mut repeats) = (Vec::new(), Repeats::default());
    for AtCutoff { visible_events, answers } in cutoffs {
        if let Some(any) = answers.first() {
            let mut spent = spent_on(Phase::Consolidate, any);
            [spent.model_usage.ingest, spent.model_usage.repeated] = repeats.split(&any.caller);
            all.spent += spent;
            let mut exchanges = any.caller.exchanges(Phase::Ingest);
            exchanges.extend(any.caller.exchanges(Phase::Consolidate));
            exchanges.drain(..exchanges.len().saturating_sub(EXCHANGES_PER_CUTOFF));
            let log = any.outcome.history_log.clone();
            all.cutoffs.push(CutoffTrace { visible_events, log, exchanges });
        }
        for answer in answers {
            all.spent += spent_on(Phase::Predict, &answer);
            all.timings.predict += &answer.outcome.timings.predict;
            lines.push((answer.index, prediction_line(answer)));
        }
    }
    lines.sort_unstable_by_key(|(index, _)| *index);
    all.predictions.extend(lines.into_iter().map(|(_, line)| line));
    all
}

fn spent_on(phase: Phase, answer: &Answer) -> Spent {
    let meters = &answer.outcome.meters;
    let mut spent = Spent { peak_memory_bytes: meters.memory_bytes, ..Spent::default() };
    let Spent { fuel, model_usage, .. } = &mut spent;
    let (meter, fuel, usage) = match phase {
        Phase::Configure | Phase::Ingest => {
            (meters.ingest, &mut fuel.ingest, &mut model_usage.ingest)
        }
        Phase::Consolidate => (meters.consolidate, &mut fuel.consolidate, &mut model_usage.ingest),
        Phase::Predict => (meters.predict, &mut fuel.predict, &mut model_usage.query),
    };
    *fuel = meter.fuel;
    *usage = answer.caller.usage(phase);
    spent.attempts = meter.attempts;
    spent
}

fn prediction_line(Answer { outcome, caller, .. }: Answer) -> PredictionLine {
    let line = PredictionLine {
        fuel: outcome.meters.predict.fuel,
        memory_bytes: outcome.meters.memory_bytes,
        model_usage: caller.usage(Phase::Predict),
        exchanges: caller.exchanges(Phase::Predict),
        log: outcome.log,
        ..PredictionLine::default()
    };
    match outcome.result {
        Ok(prediction) => PredictionLine { prediction, ..line },
        Err(failure) => {
            PredictionLine { status: failure.status, error: Some(failure.message), ..line }
        }
    }
}
