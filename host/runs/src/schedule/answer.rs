//! Takes one scenario from its questions to its scores.

use anyhow::Result;
use longarc_scoring::score_scenario;
use longarc_suites::{Gold, Question, Scenario};
use longarc_timeline::Status;
use longarc_timeline::model::Phase;

use super::Schedule;
use super::isolate::{ByCutoff, Isolator, Reply};
use crate::excerpt::excerpt;
use crate::{Adapter, AskedQuery, Cutoff, Finished, PredictionLine, ScenarioLine, Spent};

/// An adapter may call a model for every event. The recording has them all.
const EXCHANGES_PER_CUTOFF: usize = 20;

#[derive(Default)]
struct Answers {
    predictions: Vec<PredictionLine>,
    cutoffs: Vec<Cutoff>,
    spent: Spent,
}

impl Schedule<'_> {
    pub(super) fn answer(&self, position: usize, scenario: &Scenario) -> Result<Finished> {
        let Answers { mut predictions, cutoffs, spent } = match self.sandbox {
            Some(sandbox) => collect(Isolator::new(self, sandbox, scenario).ask_all()?),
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
        let mut scores = score_scenario(self.run.dataset.benchmark, scenario, &attempts);
        for score in &mut scores {
            if let Some(errata) = &self.run.settings.errata {
                errata.annotate(score);
            }
            if let Adapter::Elsewhere(elsewhere) = self.run.adapter {
                (elsewhere.amend)(score);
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
            excerpt: excerpt(scenario, &predictions),
        };
        Ok(Finished { scenario: line, predictions, scores })
    }

    /// The prediction of an "adapter" that is not a component.
    fn look_up(&self, question: &Question) -> PredictionLine {
        let found = match (self.run.adapter, &question.gold) {
            (Adapter::Elsewhere(elsewhere), _) => elsewhere.predictions.get(&question.id).cloned(),
            (Adapter::Oracle, Gold::LongArc(gold)) => {
                Some(PredictionLine { prediction: gold.prediction(), ..PredictionLine::default() })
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

/// Every copy's meters include the history behind it, which must count only once.
fn collect(replies: ByCutoff<Reply>) -> Answers {
    let mut answers = Answers::default();
    if let Some(latest) = replies.values().flatten().next_back() {
        answers.spent += spent_on(Phase::Ingest, latest);
    }
    let mut lines = Vec::new();
    for (visible_events, replies) in replies {
        if let Some(any) = replies.first() {
            answers.spent += spent_on(Phase::Consolidate, any);
            let mut exchanges = any.caller.exchanges(Phase::Ingest);
            exchanges.extend(any.caller.exchanges(Phase::Consolidate));
            exchanges.drain(..exchanges.len().saturating_sub(EXCHANGES_PER_CUTOFF));
            answers.cutoffs.push(Cutoff {
                visible_events,
                log: any.history_log.clone(),
                exchanges,
            });
        }
        for reply in replies {
            answers.spent += spent_on(Phase::Predict, &reply);
            lines.push((reply.index, prediction_line(reply)));
        }
    }
    lines.sort_unstable_by_key(|(index, _)| *index);
    answers.predictions.extend(lines.into_iter().map(|(_, line)| line));
    answers
}

fn spent_on(phase: Phase, reply: &Reply) -> Spent {
    let meters = &reply.outcome.meters;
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
    *usage = reply.caller.usage(phase);
    spent.attempts = meter.attempts;
    spent
}

fn prediction_line(Reply { outcome, caller, .. }: Reply) -> PredictionLine {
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
