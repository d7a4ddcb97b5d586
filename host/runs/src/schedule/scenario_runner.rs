//! Gives each query a throwaway instance of the adapter that has seen only the events before it.
//!
//! This is the only code that drives an instance. It has a [`Delivery`], and no way to the scenario.

use anyhow::{Context, Result};
use longarc_benchmarks::{Cutoff, DeliveredQuery, Delivery};
use longarc_common::{Permit, Semaphore};
use longarc_models::{Caller, Gateway};
use longarc_runtime::{Instance, ModelService, Outcome, Runtime};
use longarc_timeline::model::{ExportCall, ModelReply, ModelRequest};
use longarc_timeline::{Event, Prediction};

use super::concurrency::Concurrency;
use crate::settings::Isolation;

/// Up to this many, ingesting a history again costs less than a fork does.
const CHEAP_HISTORY_EVENTS: usize = 32;

pub(super) struct ScenarioRunner<'a> {
    pub delivery: &'a Delivery<'a>,
    pub runtime: &'a dyn Runtime,
    pub gateway: &'a Gateway,
    pub concurrency: &'a Concurrency<'a>,
}

/// The answers to the queries that saw the same events.
pub(super) struct AtCutoff {
    pub visible_events: usize,
    pub answers: Vec<Answer>,
}

/// What one query's instance did.
pub(super) struct Answer {
    /// Among the scenario's questions.
    pub index: usize,
    /// Under the dataset's event ids, and with the reader's answer if there is a reader.
    pub outcome: Outcome,
    pub caller: Caller,
}

/// An instance and its view of the models, which are forked together.
struct Memory<'a> {
    instance: Box<dyn Instance + 'a>,
    models: PermitLendingCaller<'a>,
}

/// Lets another instance compute while this one waits for a model.
#[derive(Clone)]
struct PermitLendingCaller<'a> {
    caller: Caller,
    compute_permits: &'a Semaphore,
}

impl ModelService for PermitLendingCaller<'_> {
    fn serve(&self, call: ExportCall, request: ModelRequest) -> Result<ModelReply> {
        self.compute_permits.lend(|| self.caller.serve(call, request))
    }
}

impl Memory<'_> {
    fn ingest(&mut self, mut events: impl Iterator<Item = Event>) -> Result<()> {
        self.instance.ingest(&mut events, &self.models)
    }

    fn consolidate(&mut self) -> Result<()> {
        self.instance.consolidate(&self.models)
    }

    fn settle(&mut self) -> Result<()> {
        self.instance.settle(&self.models)
    }

    fn fork(&self) -> Result<Memory<'_>> {
        Ok(Memory { instance: self.instance.fork()?, models: self.models.clone() })
    }
}

impl<'a> ScenarioRunner<'a> {
    /// Cutoffs go from early to late, so no instance ever holds an event past its query's.
    pub fn ask_all(&self, isolation: Isolation) -> Result<Vec<AtCutoff>> {
        let cutoffs = self.delivery.cutoffs();
        if self.should_fork(isolation) { self.by_fork(&cutoffs) } else { self.by_replay(&cutoffs) }
    }

    fn should_fork(&self, isolation: Isolation) -> bool {
        let runtime = self.runtime.info();
        let is_replay_cheap = runtime.starts_cheaply
            && self.delivery.event_count() <= CHEAP_HISTORY_EVENTS
            && !self.gateway.settings().grants_model();
        match isolation {
            Isolation::Replay => false,
            Isolation::Fork => true,
            Isolation::Auto => runtime.can_fork && !is_replay_cheap,
        }
    }

    fn by_replay(&self, cutoffs: &[Cutoff]) -> Result<Vec<AtCutoff>> {
        let at_cutoff = |cutoff: &Cutoff| {
            let answers = self.concurrency.parallel_map(cutoff.queries(), |query| {
                let permit = self.concurrency.compute_permits.acquire();
                let mut memory = self.start()?;
                let ingested = memory.ingest(cutoff.events()).and_then(|()| memory.consolidate());
                ingested.with_context(|| self.in_scenario())?;
                self.ask(memory, query, permit)
            })?;
            Ok(AtCutoff { visible_events: cutoff.visible_events(), answers })
        };
        cutoffs.iter().map(at_cutoff).collect()
    }

    /// The last cutoff needs no fork, since the history is thrown away after it anyway.
    fn by_fork(&self, cutoffs: &[Cutoff]) -> Result<Vec<AtCutoff>> {
        let Some((last, earlier)) = cutoffs.split_last() else { return Ok(Vec::new()) };
        let advance = |history: &mut Memory, cutoff: &Cutoff| {
            let _permit = self.concurrency.compute_permits.acquire();
            let ingested = history.ingest(cutoff.new_events()).and_then(|()| history.settle());
            ingested.with_context(|| self.in_scenario())
        };
        let mut history = self.start()?;
        let mut answered = Vec::new();
        for cutoff in earlier {
            advance(&mut history, cutoff)?;
            answered.push(self.ask_forks(history.fork()?, cutoff)?);
        }
        advance(&mut history, last)?;
        answered.push(self.ask_forks(history, last)?);
        Ok(answered)
    }

    /// Likewise, the last query goes to `at_cutoff` itself.
    fn ask_forks(&self, mut at_cutoff: Memory, cutoff: &Cutoff) -> Result<AtCutoff> {
        let (last, others) = cutoff.queries().split_last().context("a cutoff has a query")?;
        let permits = &self.concurrency.compute_permits;
        let permit = permits.acquire();
        at_cutoff.consolidate().with_context(|| self.in_scenario())?;
        if !others.is_empty() {
            at_cutoff.settle().with_context(|| self.in_scenario())?;
        }
        drop(permit);
        let mut answers = self.concurrency.parallel_map(others, |query| {
            let permit = permits.acquire();
            self.ask(at_cutoff.fork()?, query, permit)
        })?;
        self.concurrency.ensure_running()?;
        answers.push(self.ask(at_cutoff, last, permits.acquire())?);
        Ok(AtCutoff { visible_events: cutoff.visible_events(), answers })
    }

    fn start(&self) -> Result<Memory<'a>> {
        let caller = self.gateway.caller(self.delivery.scenario_id());
        let compute_permits = &self.concurrency.compute_permits;
        let models = PermitLendingCaller { caller, compute_permits };
        Ok(Memory { instance: self.runtime.start()?, models })
    }

    fn in_scenario(&self) -> String {
        format!("in scenario {}", self.delivery.scenario_id())
    }

    fn ask(&self, memory: Memory, asked: &DeliveredQuery, permit: Permit) -> Result<Answer> {
        let Memory { instance, models } = memory;
        let at_query = || format!("at query {}", asked.id);
        let mut outcome = instance.predict(asked.query.clone(), &models).with_context(at_query)?;
        drop(permit);
        if let Ok(prediction) = &mut outcome.result {
            if self.gateway.settings().has_reader() {
                self.read(prediction, asked, &models.caller).with_context(at_query)?;
            }
            self.delivery.restore_ids(prediction, &asked.query);
        }
        self.concurrency.count_answer(asked.id, &outcome);
        Ok(Answer { index: asked.index, outcome, caller: models.caller })
    }

    /// The reader answers from the adapter's context, or else from the events that it cited.
    fn read(
        &self,
        prediction: &mut Prediction,
        DeliveredQuery { query, .. }: &DeliveredQuery,
        caller: &Caller,
    ) -> Result<()> {
        let read = if prediction.context.is_empty() {
            caller.read(query, &self.delivery.cited_passages(prediction, query))?
        } else {
            caller.read(query, &prediction.context)?
        };
        prediction.answer = read.answer;
        prediction.abstained = read.abstained;
        prediction.action_taken = read.action_taken;
        prediction.extras.0.extend(read.extras.0);
        Ok(())
    }
}
