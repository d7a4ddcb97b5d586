//! A worker's life: load the adapter, give up every privilege, then follow orders.
//!
//! It has one thread and must keep to that, or its forks would hang.

use std::io;
use std::panic::{self, AssertUnwindSafe};
use std::path::Path;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::{Duration, Instant};

use anyhow::{Context, Result, anyhow, bail, ensure};
use longarc_timeline::model::{ExportCall, ModelReply, ModelRequest};

use crate::channel::Channel;
use crate::child::Role;
use crate::guest::{Guest, ModelLink, Program, Unfit};
use crate::protocol::{Assignment, Order, Report, Standing, Step};
use crate::{Setup, allocator, platform};

const PROGRESS_INTERVAL: Duration = Duration::from_millis(100);
/// For the worker's own heap and the adapter's data, beside the adapter's memory limit.
const MEMORY_HEADROOM_BYTES: u64 = 2 << 30;

/// The line to the coordinator.
struct Line {
    /// A fork swaps it for its own.
    channel: Mutex<Channel>,
    /// The next order, if it came while a model's reply was awaited.
    early: Mutex<Option<Order>>,
}

impl Line {
    fn channel(&self) -> MutexGuard<'_, Channel> {
        self.channel.lock().unwrap_or_else(PoisonError::into_inner)
    }

    fn early(&self) -> MutexGuard<'_, Option<Order>> {
        self.early.lock().unwrap_or_else(PoisonError::into_inner)
    }

    fn next_order(&self) -> io::Result<(Order, Option<Channel>)> {
        match self.early().take() {
            Some(order) => Ok((order, None)),
            None => self.channel().receive_with_channel(),
        }
    }
}

impl ModelLink for Line {
    fn ask(&self, call: ExportCall, request: ModelRequest) -> Result<ModelReply> {
        let channel = self.channel();
        channel.send(&Report::Model(call, request))?;
        loop {
            match channel.receive(usize::MAX)? {
                Order::Model(reply) => return Ok(reply),
                next => ensure!(self.early().replace(next).is_none(), "expected a model's reply"),
            }
        }
    }
}

pub(super) fn serve(channel: Channel) -> Result<()> {
    let line = Arc::new(Line { channel: Mutex::new(channel), early: Mutex::default() });
    let ended = panic::catch_unwind(AssertUnwindSafe(|| work(&line))).unwrap_or_else(|panic| {
        let message = panic.downcast_ref::<String>().map(String::as_str);
        Err(anyhow!("panic: {}", message.or(panic.downcast_ref().copied()).unwrap_or_default()))
    });
    if let Err(error) = ended {
        line.channel().send(&match error.downcast::<Unfit>() {
            Ok(Unfit(reason)) => Report::Unfit(reason),
            Err(error) => Report::Fault(format!("{error:#}")),
        })?;
    }
    Ok(())
}

/// Ends by exiting, which frees everything faster than dropping would.
fn work(line: &Arc<Line>) -> Result<()> {
    platform::detach()?;
    #[cfg(target_os = "linux")]
    platform::move_relocations_to_file();
    let Assignment { artifact, setup } = line.channel().receive(usize::MAX)?;
    // Unless it finds a runtime, wasmtime-wasi starts one with threads at the first print.
    let runtime = tokio::runtime::Builder::new_current_thread().build()?;
    let _entered = runtime.enter();
    let program = Program::load(Path::new(&artifact))?;
    let memory = setup.limits.memory_bytes.saturating_add(MEMORY_HEADROOM_BYTES);
    let confinement = platform::confine(Role::Worker, memory)?;
    line.channel().send(&Report::Ready(confinement))?;

    let mut worker = Worker { line, program, setup, guest: None };
    let mut is_fork = false;
    loop {
        match line.next_order() {
            Ok((Order::Run(steps), _)) => {
                let is_last = is_fork && matches!(steps.last(), Some(Step::Predict(_)));
                let standing = worker.run(steps)?;
                let report = Report::Done(Box::new(standing));
                line.channel().send(&report)?;
                if is_last {
                    platform::exit(0);
                }
            }
            Ok((Order::Fork, Some(channel))) => is_fork |= fork(line, channel)?,
            Ok((Order::KeepTo(cpu), _)) => {
                platform::keep_to(None, &[cpu]);
                allocator::shed_free_pages();
            }
            Ok((Order::Probe(probe), _)) => {
                line.channel().send(&Report::ProbeRefused(platform::is_refused(probe)))?;
            }
            Ok(_) => bail!("an order came out of turn"),
            Err(error) if error.kind() == io::ErrorKind::UnexpectedEof => platform::exit(0),
            Err(error) => return Err(error.into()),
        }
    }
}

struct Worker<'a> {
    line: &'a Arc<Line>,
    program: Program,
    setup: Setup,
    guest: Option<Guest>,
}

impl Worker<'_> {
    fn run(&mut self, steps: Vec<Step>) -> Result<Standing> {
        // Even reading the clock costs a fresh fork several page faults.
        let mut last_heard = (steps.len() > 1).then(Instant::now);
        for step in steps {
            match step {
                Step::Start => {
                    self.guest = None;
                    self.guest = Some(self.program.start(&self.setup, self.line.clone())?);
                }
                Step::Ingest(event) => self.guest()?.ingest(event)?,
                Step::Consolidate => self.guest()?.consolidate()?,
                Step::Predict(query) => self.guest()?.predict(query)?,
            }
            if last_heard.is_some_and(|heard| heard.elapsed() > PROGRESS_INTERVAL) {
                self.line.channel().send(&Report::Progress)?;
                last_heard = Some(Instant::now());
            }
        }
        Ok(self.guest()?.standing())
    }

    fn guest(&mut self) -> Result<&mut Guest> {
        self.guest.as_mut().context("no instance has been started")
    }
}

/// Returns in both processes, with true in the copy. That has closed its parent's channel by then,
/// so nothing that is sent to the parent later can reach it.
fn fork(line: &Line, channel: Channel) -> Result<bool> {
    match platform::fork() {
        Ok(true) => {
            allocator::open_block();
            *line.channel() = channel;
            return Ok(true);
        }
        Ok(false) => {}
        Err(error) => {
            channel.send(&Report::Fault(format!("cannot fork ({error}); try fewer --jobs")))?
        }
    }
    Ok(false)
}
