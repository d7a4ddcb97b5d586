//! Gives each query a throwaway copy of the adapter that has seen only the events before it.

use std::collections::BTreeMap;
use std::ops::Range;
use std::sync::atomic::Ordering;

use anyhow::{Context, Result};
use longarc_models::Caller;
use longarc_sandbox::{Cpu, Instance, ModelService, Outcome, Sandbox};
use longarc_suites::{Benchmark, Delivery, Question, Scenario};
use longarc_timeline::model::{ExportCall, ModelReply, ModelRequest};
use longarc_timeline::{Passage, Prediction, Query, Status};

use super::Schedule;
use super::permits::{Permit, Permits};
use crate::Isolation;

/// Up to these sizes, starting afresh costs less than a fork does.
const CHEAP_COMPONENT_BYTES: usize = 512 << 10;
const CHEAP_HISTORY_EVENTS: usize = 32;
const QUERIES_WORTH_A_TWIG: usize = 16;

/// What one query's copy of the adapter did.
pub(super) struct Reply {
    /// Among the scenario's questions.
    pub index: usize,
    /// Under the dataset's event ids, and with the reader's answer if there is a reader.
    pub outcome: Outcome,
    pub history_log: String,
    pub caller: Caller,
}

/// The queries that see the same number of events, by that number.
pub(super) type ByCutoff<T> = BTreeMap<usize, Vec<T>>;

/// Frees its core while it waits for a model.
#[derive(Clone)]
struct Attendant<'a> {
    caller: Caller,
    cores: &'a Permits,
}

impl ModelService for Attendant<'_> {
    fn serve(&mut self, call: ExportCall, request: ModelRequest) -> Result<ModelReply> {
        self.cores.lend(|| self.caller.serve(call, request))
    }
}

type Copy<'a, 'b> = Instance<'a, Attendant<'b>>;

pub(super) struct Isolator<'a> {
    schedule: &'a Schedule<'a>,
    sandbox: &'a Sandbox,
    scenario: &'a Scenario,
    delivery: Delivery<'a>,
}

impl<'a> Isolator<'a> {
    pub fn new(schedule: &'a Schedule<'a>, sandbox: &'a Sandbox, scenario: &'a Scenario) -> Self {
        let delivery = Delivery::new(scenario, schedule.run.settings.track);
        Self { schedule, sandbox, scenario, delivery }
    }

    /// Cutoffs go from early to late, so no process ever holds an event past its query's.
    pub fn ask_all(&self) -> Result<ByCutoff<Reply>> {
        let mut cutoffs = ByCutoff::new();
        for (index, question) in self.scenario.questions.iter().enumerate() {
            let visible = self.scenario.events_known_at(question.query.known_at).len();
            cutoffs.entry(visible).or_default().push(index);
        }
        if self.should_fork() { self.by_fork(cutoffs) } else { self.by_replay(cutoffs) }
    }

    fn should_fork(&self) -> bool {
        let run = self.schedule.run;
        match run.execution.isolation {
            Isolation::Replay => false,
            Isolation::Fork => true,
            Isolation::Auto => {
                let size = run.adapter.component().map_or(0, |component| component.bytes().len());
                let is_cheap = size <= CHEAP_COMPONENT_BYTES
                    && self.scenario.events.len() <= CHEAP_HISTORY_EVENTS
                    && !run.settings.models.grants_model();
                Sandbox::CAN_FORK && !is_cheap
            }
        }
    }

    fn by_replay(&self, cutoffs: ByCutoff<usize>) -> Result<ByCutoff<Reply>> {
        let is_short = self.scenario.events.len() <= CHEAP_HISTORY_EVENTS;
        let replay = |visible, index| {
            let core = self.schedule.cores.take();
            // Waking another CPU takes about as long as a short history does.
            let _cpu = is_short.then(|| self.schedule.cpus.claim());
            let mut instance = self.fresh_instance()?;
            self.ingest(&mut instance, 0..visible)?;
            instance.consolidate();
            self.ask(instance, index, core)
        };
        let at_cutoff = |(visible, indices): (usize, Vec<usize>)| {
            Ok((visible, self.schedule.spread(&indices, |&index, ()| replay(visible, index))?))
        };
        cutoffs.into_iter().map(at_cutoff).collect()
    }

    fn by_fork(&self, mut cutoffs: ByCutoff<usize>) -> Result<ByCutoff<Reply>> {
        let mut replies = ByCutoff::new();
        let Some((last_visible, last_indices)) = cutoffs.pop_last() else { return Ok(replies) };
        let mut trunk = self.fresh_instance()?;
        let mut delivered = 0;
        let mut advance = |trunk: &mut Copy, visible| {
            let _core = self.schedule.cores.take();
            self.ingest(trunk, std::mem::replace(&mut delivered, visible)..visible)?;
            trunk.settle().with_context(|| self.in_history())
        };
        for (visible, indices) in cutoffs {
            advance(&mut trunk, visible)?;
            replies.insert(visible, self.ask_branch(trunk.fork()?, &indices)?);
        }
        advance(&mut trunk, last_visible)?;
        replies.insert(last_visible, self.ask_branch(trunk, &last_indices)?);
        Ok(replies)
    }

    /// The last query needs no fork, since the branch is thrown away after it anyway.
    fn ask_branch(&self, mut branch: Copy, indices: &[usize]) -> Result<Vec<Reply>> {
        let Some((&last, others)) = indices.split_last() else { return Ok(Vec::new()) };
        let cores = &self.schedule.cores;
        branch.consolidate();
        if !others.is_empty() {
            let _core = cores.take();
            branch.settle().with_context(|| self.in_history())?;
        }
        let mut replies = self.ask_forks(&branch, others)?;
        self.schedule.check_in()?;
        replies.push(self.ask(branch, last, cores.take())?);
        Ok(replies)
    }

    /// With many queries, each lane takes a CPU and forks from a twig of the branch that stays there.
    fn ask_forks(&self, branch: &Copy, indices: &[usize]) -> Result<Vec<Reply>> {
        self.schedule.spread(indices, |&index, twig: &mut Option<(Copy, Cpu)>| {
            let core = self.schedule.cores.take();
            if twig.is_none()
                && indices.len() >= QUERIES_WORTH_A_TWIG
                && let Some(cpu) = self.schedule.cpus.claim()
            {
                *twig = Some((branch.fork_on(&cpu)?, cpu));
            }
            self.ask(twig.as_ref().map_or(branch, |(twig, _)| twig).fork()?, index, core)
        })
    }

    fn fresh_instance(&self) -> Result<Copy<'a, 'a>> {
        let caller = self.schedule.gateway.caller(&self.scenario.id);
        self.sandbox.instance(Attendant { caller, cores: &self.schedule.cores })
    }

    fn ingest(&self, instance: &mut Copy, positions: Range<usize>) -> Result<()> {
        let events = positions.map(|position| self.delivery.event(position));
        instance.ingest(events).with_context(|| self.in_history())
    }

    fn in_history(&self) -> String {
        format!("in scenario {}", self.scenario.id)
    }

    fn ask(&self, instance: Copy, index: usize, core: Permit) -> Result<Reply> {
        let run = self.schedule.run;
        let Question { id, query, .. } = &self.scenario.questions[index];
        let at_query = || format!("at query {id}");
        let mut query = self.delivery.query(query);
        if run.dataset.benchmark == Benchmark::LongArc {
            query.extras.push("rules", "longarc");
        }
        let has_reader = run.settings.models.has_reader();
        if has_reader {
            query.extras.push("reader", "true");
        }

        let (mut outcome, history_log, Attendant { caller, .. }) =
            instance.predict(query.clone()).with_context(at_query)?;
        drop(core);
        match &mut outcome.result {
            Ok(prediction) => {
                if has_reader {
                    let passages = self.passages(prediction, &query);
                    let read = caller.read(&query, &passages).with_context(at_query)?;
                    prediction.answer = read.answer;
                    prediction.abstained = read.abstained;
                    prediction.action_taken = read.action_taken;
                    prediction.extras.0.extend(read.extras.0);
                }
                self.delivery.restore_ids(prediction, &query);
            }
            Err(failure) if failure.status == Status::OutOfFuel => {
                self.schedule.out_of_fuel.fetch_add(1, Ordering::Relaxed);
            }
            Err(_) => {}
        }
        run.observer.answered(1);
        Ok(Reply { index, outcome, history_log, caller })
    }

    /// What the reader answers from: the adapter's context, or else the events that it cited.
    fn passages(&self, prediction: &Prediction, query: &Query) -> Vec<Passage> {
        if !prediction.context.is_empty() {
            return prediction.context.clone();
        }
        let as_passage = |id: &String| {
            let event = &self.scenario.events[self.delivery.position(id, query)?];
            let date = event.known_at.to_utc().format("%Y-%m-%d %H:%M");
            let text = format!("[{date}] {}: {}", event.speaker, event.text);
            Some(Passage { text, event_ids: vec![id.clone()] })
        };
        prediction.cited_event_ids.iter().filter_map(as_passage).collect()
    }
}
