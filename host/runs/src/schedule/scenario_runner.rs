//! Gives each query an instance of the adapter that has seen only the events before it.
//!
//! This is the only code that drives an instance. It has a [`Delivery`], and no way to the scenario.

use anyhow::{Context, Result};
use longarc_benchmarks::{Cutoff, DeliveredQuery, Delivery};
use longarc_common::{Permit, Semaphore};
use longarc_models::{Caller, Gateway};
use longarc_runtime::{Failure, Instance, ModelService, Outcome, Runtime};
use longarc_timeline::model::{ExportCall, ModelReply, ModelRequest, Phase};
use longarc_timeline::{Event, Status};

use super::concurrency::Concurrency;
use super::reading::read;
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

/// A dataset's order of questions often gives their kind away.
fn shuffled<'a, 'b>(queries: &'a [DeliveredQuery<'b>], seed: u64) -> Vec<&'a DeliveredQuery<'b>> {
    let mut queries: Vec<_> = queries.iter().collect();
    queries.sort_by_cached_key(|query| {
        *blake3::hash(format!("{seed} {}", query.id).as_bytes()).as_bytes()
    });
    queries
}

/// An instance that failed to ingest stays, so that it fails every later query too.
fn ends_instance(outcome: &Outcome) -> bool {
    matches!(
        outcome.result,
        Err(Failure { phase: Some(Phase::Consolidate), .. }
            | Failure { phase: Some(Phase::Predict), status: Status::Trap, .. })
    )
}

impl<'a> ScenarioRunner<'a> {
    /// Cutoffs go from early to late, so no instance ever holds an event past its query's.
    pub fn ask_all(&self, isolation: Isolation, seed: u64) -> Result<Vec<AtCutoff>> {
        let (cutoffs, runtime) = (self.delivery.cutoffs(), self.runtime.info());
        let is_replay_cheap = runtime.starts_cheaply
            && self.delivery.event_count() <= CHEAP_HISTORY_EVENTS
            && !self.gateway.settings().grants_model();
        match isolation {
            Isolation::Auto if runtime.can_share => self.by_sharing(&cutoffs, seed),
            Isolation::Auto if runtime.can_fork && !is_replay_cheap => self.by_fork(&cutoffs),
            Isolation::Auto | Isolation::Replay => self.by_replay(&cutoffs),
            Isolation::Fork => self.by_fork(&cutoffs),
            Isolation::Shared => self.by_sharing(&cutoffs, seed),
        }
    }

    /// One instance answers every query. If a query or `consolidate` ends it, another takes its place.
    fn by_sharing(&self, cutoffs: &[Cutoff], seed: u64) -> Result<Vec<AtCutoff>> {
        let mut history: Option<Memory> = None;
        let mut answered = Vec::new();
        for cutoff in cutoffs {
            let (mut answers, mut consolidated) = (Vec::new(), None);
            for asked in shuffled(cutoff.queries(), seed) {
                self.concurrency.ensure_running()?;
                let permit = self.concurrency.compute_permits.acquire();
                let (mut memory, models) = match (history.take(), consolidated.take()) {
                    (Some(memory), Some(models)) => (memory, models),
                    (earlier, _) => {
                        self.catch_up(earlier, cutoff).with_context(|| self.in_scenario())?
                    }
                };
                let for_query = PermitLendingCaller::clone(&models);
                let outcome = memory.instance.predict(asked.query.clone(), &for_query);
                drop(permit);
                let answer = self.complete(outcome, asked, for_query.caller)?;
                if !ends_instance(&answer.outcome) {
                    (history, consolidated) = (Some(memory), Some(models));
                }
                answers.push(answer);
            }
            answered.push(AtCutoff { visible_events: cutoff.visible_events(), answers });
        }
        Ok(answered)
    }

    /// Brings `earlier`, or else a new instance, to `cutoff`. Its view of the models is forked for
    /// `consolidate`, as in the sandbox, so that the two runtimes share recordings.
    fn catch_up(
        &self,
        earlier: Option<Memory<'a>>,
        cutoff: &Cutoff,
    ) -> Result<(Memory<'a>, PermitLendingCaller<'a>)> {
        let memory = match earlier {
            Some(mut memory) => memory.ingest(cutoff.new_events()).map(|()| memory),
            None => self.start().and_then(|mut new| new.ingest(cutoff.events()).map(|()| new)),
        };
        let mut memory = memory?;
        let models = memory.models.clone();
        memory.instance.consolidate(&models)?;
        Ok((memory, models))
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
        let Memory { mut instance, models } = memory;
        let outcome = instance.predict(asked.query.clone(), &models);
        drop((instance, permit));
        self.complete(outcome, asked, models.caller)
    }

    fn complete(
        &self,
        outcome: Result<Outcome>,
        asked: &DeliveredQuery,
        caller: Caller,
    ) -> Result<Answer> {
        let at_query = || format!("at query {}", asked.id);
        let mut outcome = outcome.with_context(at_query)?;
        if let Ok(prediction) = &mut outcome.result {
            if self.gateway.settings().has_reader() {
                let recalled = self.delivery.recalled(prediction, &asked.query);
                read(prediction, &asked.query, &recalled, &caller).with_context(at_query)?;
            }
            self.delivery.restore_ids(prediction, &asked.query);
        }
        self.concurrency.count_answer(asked.id, &outcome);
        Ok(Answer { index: asked.index, outcome, caller })
    }
}
