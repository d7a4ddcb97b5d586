//! A worker's life: load the adapter, give up every privilege, then serve requests.
//!
//! It has one thread and must keep to that, or its forks would hang.

use std::io;
use std::panic::{self, AssertUnwindSafe};
use std::path::Path;
use std::sync::Arc;
use std::time::{Duration, Instant};

use anyhow::{Context, Result, anyhow, bail};
use longarc_runtime::Setup;
use longarc_timeline::model::{ExportCall, ModelReply, ModelRequest};
use parking_lot::Mutex;

use crate::channel::Channel;
use crate::guest::{Guest, LinkedComponent, ModelLink, WitMismatch};
use crate::platform;
use crate::protocol::{Assignment, InstanceState, Request, Response, Step};
use crate::role::Role;

const PROGRESS_INTERVAL: Duration = Duration::from_millis(100);
/// For the worker's own heap and the adapter's data, beside the adapter's memory limit.
const MEMORY_HEADROOM_BYTES: u64 = 2 << 30;

/// The channel to the coordinator, which a fork swaps for its own.
struct Connection(Mutex<Channel>);

impl Connection {
    fn send(&self, response: &Response) -> io::Result<()> {
        self.0.lock().send(response)
    }
}

impl ModelLink for Connection {
    fn ask(&self, call: ExportCall, request: ModelRequest) -> Result<ModelReply> {
        self.send(&Response::Model(call, request))?;
        match self.0.lock().receive(usize::MAX)? {
            Request::Model(reply) => Ok(reply),
            _ => bail!("expected a model's reply"),
        }
    }
}

pub(super) fn serve(channel: Channel) -> Result<()> {
    let connection = Arc::new(Connection(Mutex::new(channel)));
    let ended =
        panic::catch_unwind(AssertUnwindSafe(|| work(&connection))).unwrap_or_else(|panic| {
            let message = panic.downcast_ref::<String>().map(String::as_str);
            Err(anyhow!("panic: {}", message.or(panic.downcast_ref().copied()).unwrap_or_default()))
        });
    if let Err(error) = ended {
        connection.send(&match error.downcast::<WitMismatch>() {
            Ok(WitMismatch(reason)) => Response::WitMismatch(reason),
            Err(error) => Response::Fault(format!("{error:#}")),
        })?;
    }
    Ok(())
}

/// Ends by exiting: a fork has no need to take its copy of the adapter apart.
fn work(connection: &Arc<Connection>) -> Result<()> {
    platform::detach()?;
    let Assignment { artifact, setup } = connection.0.lock().receive(usize::MAX)?;
    // Unless it finds a runtime, wasmtime-wasi starts one with threads at the first print.
    let runtime = tokio::runtime::Builder::new_current_thread().build()?;
    let _entered = runtime.enter();
    let component = LinkedComponent::load(Path::new(&artifact))?;
    let memory = setup.limits.memory_bytes.saturating_add(MEMORY_HEADROOM_BYTES);
    let confinement = platform::confine(Role::Worker, memory)?;
    connection.send(&Response::Ready(confinement))?;

    let mut worker = Worker { connection, component, setup, guest: None };
    loop {
        let received = connection.0.lock().receive_with_channel();
        match received {
            Ok((Request::Run(steps), _)) => {
                connection.send(&Response::Done(Box::new(worker.run(steps)?)))?;
            }
            Ok((Request::Fork, Some(channel))) => fork(connection, channel)?,
            Ok((Request::Probe(probe), _)) => {
                connection.send(&Response::ProbeRefused(platform::is_refused(probe)))?;
            }
            Ok(_) => bail!("a request came out of turn"),
            Err(error) if error.kind() == io::ErrorKind::UnexpectedEof => platform::exit(0),
            Err(error) => return Err(error.into()),
        }
    }
}

struct Worker<'a> {
    connection: &'a Arc<Connection>,
    component: LinkedComponent,
    setup: Setup,
    guest: Option<Guest>,
}

impl Worker<'_> {
    fn run(&mut self, steps: Vec<Step>) -> Result<InstanceState> {
        let mut last_heard = Instant::now();
        for step in steps {
            match step {
                Step::Start => {
                    self.guest = None;
                    self.guest = Some(self.component.start(&self.setup, self.connection.clone())?);
                }
                Step::Ingest(event) => self.guest()?.ingest(event)?,
                Step::Consolidate => self.guest()?.consolidate()?,
                Step::Predict(query) => self.guest()?.predict(query)?,
            }
            if last_heard.elapsed() > PROGRESS_INTERVAL {
                self.connection.send(&Response::Progress)?;
                last_heard = Instant::now();
            }
        }
        Ok(self.guest()?.state())
    }

    fn guest(&mut self) -> Result<&mut Guest> {
        self.guest.as_mut().context("no instance has been started")
    }
}

/// Returns in both processes. The copy has closed its parent's channel by then, so nothing that is
/// sent to the parent later can reach it.
fn fork(connection: &Connection, channel: Channel) -> Result<()> {
    match platform::fork() {
        Ok(true) => *connection.0.lock() = channel,
        Ok(false) => {}
        Err(error) => {
            channel.send(&Response::Fault(format!("cannot fork ({error}); try fewer --jobs")))?
        }
    }
    Ok(())
}
