//! An adapter inside Wasmtime. Only workers run this code.

mod clock;
mod failure;
mod limiter;
mod linked_component;
mod log;
mod python_stack;
mod store_data;
mod wasi;
mod wit_v1;

use std::mem;
use std::time::Instant;

use anyhow::Result;
use longarc_timeline::model::{ExportCall, Phase};
use longarc_timeline::{Event, Extras, Prediction, Query, Status};
use wasmtime::Store;

pub(crate) use linked_component::{LinkedComponent, WitMismatch};
pub(crate) use store_data::ModelLink;

use crate::limits::fuel_for;
use crate::protocol::InstanceState;
use longarc_runtime::{Failure, Limits, Meters, Timings};
use store_data::StoreData;
use wit_v1::Exports;

/// One instance of an adapter. `Err` is the host's fault; the adapter's is kept in its state.
pub(crate) struct Guest {
    store: Store<StoreData>,
    /// The first failure takes their place, so nothing runs after it.
    exports: Result<Exports, Failure>,
    limits: Limits,
    meters: Meters,
    timings: Timings,
    calls: u64,
    delivered_bytes: u64,
    history_log: Option<String>,
    prediction: Option<Prediction>,
    is_asked: bool,
}

impl Guest {
    fn new(store: Store<StoreData>, exports: Result<Exports, Failure>, limits: Limits) -> Self {
        Self {
            store,
            exports,
            limits,
            meters: Meters::default(),
            timings: Timings::default(),
            calls: 0,
            delivered_bytes: 0,
            history_log: None,
            prediction: None,
            is_asked: false,
        }
    }

    fn configure(&mut self, options: &Extras) -> Result<()> {
        self.call(Phase::Configure, "configure", |exports, store| exports.configure(store, options))
            .map(drop)
    }

    pub fn ingest(&mut self, event: Event) -> Result<()> {
        self.delivered_bytes += event.text.len() as u64;
        self.store.data_mut().clock.set_wall(event.known_at);
        let place = format!("ingest-event {}", event.event_id);
        self.call(Phase::Ingest, &place, |exports, store| exports.ingest(store, event)).map(drop)
    }

    pub fn consolidate(&mut self) -> Result<()> {
        self.call(Phase::Consolidate, "consolidate", Exports::consolidate).map(drop)
    }

    pub fn predict(&mut self, query: Query) -> Result<()> {
        let state = self.store.data_mut();
        state.clock.set_wall(query.known_at);
        self.history_log = state.log.news();
        state.log.clear();
        self.is_asked = true;

        let predict =
            |exports: &Exports, store: &mut Store<StoreData>| exports.predict(store, query);
        let Some(prediction) = self.call(Phase::Predict, "predict", predict)? else {
            return Ok(());
        };
        match self.limits.excess(&prediction) {
            None => self.prediction = Some(prediction),
            Some(message) => {
                let phase = Some(Phase::Predict);
                self.exports = Err(Failure { status: Status::TooLarge, phase, message });
            }
        }
        Ok(())
    }

    pub fn state(&mut self) -> InstanceState {
        let state = self.store.data();
        let (history_log, query_log) = match state.log.news() {
            log if self.is_asked => (self.history_log.take(), log.unwrap_or_default()),
            log => (log, String::new()),
        };
        InstanceState {
            failure: self.exports.as_ref().err().cloned(),
            prediction: self.prediction.take(),
            meters: Meters { memory_bytes: state.limiter.used_bytes(), ..self.meters },
            history_log,
            query_log,
            timings: if self.is_asked { self.timings.clone() } else { Timings::default() },
        }
    }

    /// Calls one export with a full tank. None means that the adapter has failed, now or before.
    fn call<T>(
        &mut self,
        phase: Phase,
        place: &str,
        export: impl FnOnce(&Exports, &mut Store<StoreData>) -> wasmtime::Result<Result<T, String>>,
    ) -> Result<Option<T>> {
        let Ok(exports) = &self.exports else {
            return Ok(None);
        };
        let fuel = fuel_for(&self.limits, phase, self.delivered_bytes);
        self.store.set_fuel(fuel)?;
        self.store.data_mut().begin(ExportCall { phase, number: self.calls }, fuel);
        self.calls += 1;

        let started = Instant::now();
        let returned = export(exports, &mut self.store);
        let for_models = mem::take(&mut self.store.data_mut().time_for_models);
        self.timings.add(phase, started.elapsed().saturating_sub(for_models));

        let meter = self.meters.of(phase);
        meter.fuel = meter.fuel.saturating_add(fuel - self.store.get_fuel()?);
        meter.attempts += mem::take(&mut self.store.data_mut().attempts);
        let cause = match returned {
            Ok(Ok(value)) => return Ok(Some(value)),
            Ok(Err(message)) => failure::Cause::Returned(message),
            Err(error) => failure::Cause::Trapped(error),
        };
        let (status, message) = failure::explain(cause, place, fuel, &self.store)?;
        self.exports = Err(Failure { status, phase: Some(phase), message });
        Ok(None)
    }
}
