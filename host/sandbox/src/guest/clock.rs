//! Virtual time: both clocks, and the waits that move the monotonic one.

use std::collections::HashMap;

use longarc_timeline::Instant;
use wasmtime::component::Resource;
use wasmtime_wasi::p2::bindings::clocks::{monotonic_clock, wall_clock};
use wasmtime_wasi::p2::bindings::sync::io::poll;
use wasmtime_wasi::p2::{DynPollable, Pollable, subscribe};

use super::store_data::StoreData;

/// Go's runtime aborts if the monotonic clock reads zero.
const START_NANOS: u64 = 1_000_000_000;
/// Each reading moves time on, so that a loop that watches the clock ends.
const TICK_NANOS: u64 = 10_000;
const NANOS_PER_MILLI: u32 = 1_000_000;

pub(super) struct Clock {
    wall_millis: u64,
    monotonic_nanos: u64,
    /// By pollable. Those of streams are not here, and are always ready.
    deadlines: HashMap<u32, u64>,
}

impl Clock {
    pub fn new() -> Self {
        Self { wall_millis: 0, monotonic_nanos: START_NANOS, deadlines: HashMap::new() }
    }

    /// WASI has no time before 1970.
    pub fn set_wall(&mut self, now: Instant) {
        self.wall_millis = u64::try_from(now.millis()).unwrap_or(0);
    }

    fn tick(&mut self) -> u64 {
        self.monotonic_nanos = self.monotonic_nanos.saturating_add(TICK_NANOS);
        self.monotonic_nanos
    }

    fn deadline(&self, pollable: &Resource<DynPollable>) -> u64 {
        self.deadlines.get(&pollable.rep()).copied().unwrap_or(0)
    }
}

impl StoreData {
    fn sleep_until(&mut self, deadline: u64) {
        if deadline > self.clock.monotonic_nanos {
            self.attempts.sleep += 1;
            self.clock.monotonic_nanos = deadline;
        }
    }
}

impl wall_clock::Host for StoreData {
    fn now(&mut self) -> wasmtime::Result<wall_clock::Datetime> {
        self.attempts.clock += 1;
        let millis = self.clock.wall_millis;
        let nanoseconds = (millis % 1000) as u32 * NANOS_PER_MILLI;
        Ok(wall_clock::Datetime { seconds: millis / 1000, nanoseconds })
    }

    fn resolution(&mut self) -> wasmtime::Result<wall_clock::Datetime> {
        Ok(wall_clock::Datetime { seconds: 0, nanoseconds: NANOS_PER_MILLI })
    }
}

struct Timer;

#[wasmtime_wasi::async_trait]
impl Pollable for Timer {
    async fn ready(&mut self) {}
}

impl monotonic_clock::Host for StoreData {
    fn now(&mut self) -> wasmtime::Result<u64> {
        self.attempts.clock += 1;
        Ok(self.clock.tick())
    }

    fn resolution(&mut self) -> wasmtime::Result<u64> {
        Ok(TICK_NANOS)
    }

    fn subscribe_instant(&mut self, deadline: u64) -> wasmtime::Result<Resource<DynPollable>> {
        let timer = self.table.push(Timer)?;
        let pollable = subscribe(&mut self.table, timer)?;
        self.clock.deadlines.insert(pollable.rep(), deadline);
        Ok(pollable)
    }

    fn subscribe_duration(&mut self, nanos: u64) -> wasmtime::Result<Resource<DynPollable>> {
        self.subscribe_instant(self.clock.monotonic_nanos.saturating_add(nanos))
    }
}

/// Time moves when the adapter waits, not when it sets a timer, so timers fire in their order.
impl poll::Host for StoreData {
    fn poll(&mut self, pollables: Vec<Resource<DynPollable>>) -> wasmtime::Result<Vec<u32>> {
        // Lifting a handle is far more work than copying its four bytes.
        self.bill_bytes(64 * pollables.len() as u64);
        let deadlines: Vec<_> = pollables.iter().map(|each| self.clock.deadline(each)).collect();
        let Some(&first) = deadlines.iter().min() else {
            wasmtime::bail!("polled an empty list, which would wait for ever");
        };
        self.sleep_until(first);
        let now = self.clock.tick();
        Ok((0..).zip(deadlines).filter(|&(_, due)| due <= now).map(|(index, _)| index).collect())
    }
}

impl poll::HostPollable for StoreData {
    fn ready(&mut self, pollable: Resource<DynPollable>) -> wasmtime::Result<bool> {
        Ok(self.clock.deadline(&pollable) <= self.clock.tick())
    }

    fn block(&mut self, pollable: Resource<DynPollable>) -> wasmtime::Result<()> {
        self.sleep_until(self.clock.deadline(&pollable));
        Ok(())
    }

    fn drop(&mut self, pollable: Resource<DynPollable>) -> wasmtime::Result<()> {
        self.clock.deadlines.remove(&pollable.rep());
        poll::HostPollable::drop(&mut self.table, pollable)
    }
}
