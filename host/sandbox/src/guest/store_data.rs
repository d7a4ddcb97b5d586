use std::mem;
use std::sync::Arc;
use std::time::{Duration, Instant};

use anyhow::Result;
use longarc_runtime::{Attempts, HostFault, Setup};
use longarc_timeline::model::{ExportCall, ModelReply, ModelRequest, Phase};
use serde::Serialize;
use wasmtime::{CallHook, StoreContextMut, Trap};
use wasmtime_wasi::{ResourceTable, WasiCtx, WasiCtxView, WasiView};

use super::clock::Clock;
use super::limiter::Limiter;
use super::log::Log;
use crate::limits::{HOST_BYTE_FUEL, HOST_CALL_FUEL, MAX_HANDLES, MODEL_CALL_FUEL};

/// Part of every result: changing it would change what adapters draw.
const RANDOM_CONTEXT: &str = "longarc-host adapter random bytes v1";

/// Carries a model request to the coordinator.
pub(crate) trait ModelLink: Send + Sync {
    fn ask(&self, call: ExportCall, request: ModelRequest) -> Result<ModelReply>;
}

/// All that an instance has on the host's side.
pub(super) struct StoreData {
    wasi: WasiCtx,
    pub table: ResourceTable,
    pub limiter: Limiter,
    pub clock: Clock,
    pub random: blake3::OutputReader,
    pub log: Log,
    pub attempts: Attempts,
    /// In the current call.
    pub time_for_models: Duration,
    models: Arc<dyn ModelLink>,
    call: ExportCall,
    /// What that call started with.
    pub call_fuel: u64,
    /// Fuel that the host call in progress has run up.
    debt: u64,
    host_depth: i32,
}

impl StoreData {
    pub fn new(setup: &Setup, models: Arc<dyn ModelLink>) -> Self {
        let log = Log::default();
        let wasi = WasiCtx::builder()
            .stdout(log.clone())
            .stderr(log.clone())
            .allow_tcp(false)
            .allow_udp(false)
            .allow_ip_name_lookup(false)
            .build();
        let mut table = ResourceTable::new();
        table.set_max_capacity(MAX_HANDLES);
        let mut seeded = blake3::Hasher::new_derive_key(RANDOM_CONTEXT);
        Self {
            wasi,
            table,
            limiter: Limiter::new(setup.limits.memory_bytes),
            clock: Clock::new(),
            random: seeded.update(&setup.seed.to_le_bytes()).finalize_xof(),
            log,
            attempts: Attempts::default(),
            time_for_models: Duration::ZERO,
            models,
            call: ExportCall { phase: Phase::Configure, number: 0 },
            call_fuel: 0,
            debt: 0,
            host_depth: 0,
        }
    }

    pub fn begin(&mut self, call: ExportCall, fuel: u64) {
        (self.call, self.call_fuel) = (call, fuel);
        self.limiter.begin_call();
    }

    /// Every import reaches the state through this, once per call.
    pub fn billed(&mut self) -> &mut Self {
        self.debt = self.debt.saturating_add(HOST_CALL_FUEL);
        self
    }

    pub fn bill_bytes(&mut self, bytes: u64) {
        self.debt = self.debt.saturating_add(bytes.saturating_mul(HOST_BYTE_FUEL));
    }

    /// Host functions cannot reach the store's fuel, so they run up a debt that is taken here.
    pub fn collect_debt(
        mut store: StoreContextMut<'_, Self>,
        hook: CallHook,
    ) -> wasmtime::Result<()> {
        let state = store.data_mut();
        match hook {
            CallHook::CallingHost => state.host_depth += 1,
            CallHook::ReturningFromHost => state.host_depth -= 1,
            CallHook::CallingWasm | CallHook::ReturningFromWasm => return Ok(()),
        }
        // Returning a value runs the adapter's allocator, which may grow memory and so return from
        // the host itself. Compiled code does not reload its fuel after that, and would undo a charge.
        if state.debt == 0 || state.host_depth > 0 {
            return Ok(());
        }
        state.bill_bytes(state.log.take_unbilled_bytes());
        let debt = mem::take(&mut state.debt);
        let left = store.get_fuel()?.checked_sub(debt);
        store.set_fuel(left.unwrap_or(0))?;
        if left.is_some() { Ok(()) } else { Err(Trap::OutOfFuel.into()) }
    }

    pub fn ask_model(&mut self, request: ModelRequest) -> wasmtime::Result<ModelReply> {
        self.attempts.model += 1;
        self.debt = self.debt.saturating_add(MODEL_CALL_FUEL);
        self.bill_bytes(encoded_size(&request));
        let asked = Instant::now();
        let reply = self.models.ask(self.call, request);
        self.time_for_models += asked.elapsed();
        let reply = reply.map_err(|error| HostFault::new(format!("{error:#}")))?;
        self.bill_bytes(encoded_size(&reply));
        Ok(reply)
    }
}

impl WasiView for StoreData {
    fn ctx(&mut self) -> WasiCtxView<'_> {
        let state = self.billed();
        WasiCtxView { ctx: &mut state.wasi, table: &mut state.table }
    }
}

fn encoded_size(message: &impl Serialize) -> u64 {
    let size = postcard::serialize_with_flavor(message, postcard::ser_flavors::Size::default());
    size.map_or(u64::MAX, |size: usize| size as u64)
}
