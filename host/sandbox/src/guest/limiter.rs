use longarc_runtime::HostFault;
use wasmtime::ResourceLimiter;

use crate::limits::{MAX_CORE_INSTANCES, MAX_MEMORIES, MAX_TABLES, TABLE_ELEMENT_BYTES};

const ADDRESSABLE: u64 = 1 << 32;

/// One limit over all of an instance's memories and tables.
pub(super) struct Limiter {
    limit_bytes: u64,
    used_bytes: u64,
    has_refused: bool,
}

impl Limiter {
    pub fn new(limit_bytes: u64) -> Self {
        Self { limit_bytes, used_bytes: 0, has_refused: false }
    }

    pub fn used_bytes(&self) -> u64 {
        self.used_bytes
    }

    pub fn begin_call(&mut self) {
        self.has_refused = false;
    }

    /// What to say if the limit refused growth during the current call.
    pub fn refusal(&self) -> Option<String> {
        let limit = self.limit_bytes;
        self.has_refused.then(|| format!("needed more than {limit} bytes of memory (--memory)"))
    }

    fn grant(&mut self, current: usize, desired: usize, most: Option<usize>, unit: u64) -> bool {
        if most.is_some_and(|most| desired > most) {
            return false;
        }
        let growth = (desired.saturating_sub(current) as u64).saturating_mul(unit);
        let total = self.used_bytes.saturating_add(growth);
        let fits = total <= self.limit_bytes && desired as u64 <= ADDRESSABLE;
        if fits {
            self.used_bytes = total;
        } else {
            self.has_refused = true;
        }
        fits
    }
}

impl ResourceLimiter for Limiter {
    fn memory_growing(
        &mut self,
        current: usize,
        desired: usize,
        maximum: Option<usize>,
    ) -> wasmtime::Result<bool> {
        Ok(self.grant(current, desired, maximum, 1))
    }

    /// Growth that was granted can fail only in the system. By default the adapter would see -1,
    /// and its result would depend on the machine.
    fn memory_grow_failed(&mut self, error: wasmtime::Error) -> wasmtime::Result<()> {
        Err(HostFault::new(format!("the system is out of memory ({error}); try fewer --jobs"))
            .into())
    }

    fn table_growing(
        &mut self,
        current: usize,
        desired: usize,
        maximum: Option<usize>,
    ) -> wasmtime::Result<bool> {
        Ok(self.grant(current, desired, maximum, TABLE_ELEMENT_BYTES))
    }

    fn instances(&self) -> usize {
        MAX_CORE_INSTANCES
    }

    fn tables(&self) -> usize {
        MAX_TABLES
    }

    fn memories(&self) -> usize {
        MAX_MEMORIES
    }
}
