//! The limits that no flag changes, and what things cost in fuel.

use longarc_runtime::Limits;
use longarc_timeline::model::Phase;

const FUEL_PER_DELIVERED_BYTE: u64 = 1_000;
const CONSOLIDATE_FUEL_PER_DELIVERED_BYTE: u64 = 10_000;
/// Added to `--fuel` for instantiation, which copies data segments on some systems and maps them
/// on others. It is never reported.
pub(crate) const INSTANTIATION_FUEL: u64 = 1 << 30;
pub(crate) const GROWTH_FUEL: u8 = 255;
pub(crate) const HOST_CALL_FUEL: u64 = 1_000;
/// A model call crosses to the coordinator even when it is refused.
pub(crate) const MODEL_CALL_FUEL: u64 = 200_000;
pub(crate) const HOST_BYTE_FUEL: u64 = 4;

pub(crate) const TABLE_ELEMENT_BYTES: u64 = 8;
/// Python needs this much to reach its own `RecursionError`.
pub(crate) const WASM_STACK_BYTES: usize = 2 << 20;
/// Of the thread that runs Wasm. Running out of this would abort instead of trap.
pub(crate) const NATIVE_STACK_BYTES: usize = 3 * WASM_STACK_BYTES;
/// Each memory reserves over 4 GiB of address space, however small it is.
pub(crate) const MAX_MEMORIES: usize = 64;
pub(crate) const MAX_TABLES: usize = 1_000;
pub(crate) const MAX_CORE_INSTANCES: usize = 1_000;
pub(crate) const MAX_HANDLES: usize = 10_000;
/// The most that one call may copy out of the adapter.
pub(crate) const MAX_TRANSFER_BYTES: usize = 32 << 20;
pub(crate) const LOG_TAIL_BYTES: usize = 8 << 10;
pub(crate) const MAX_ERROR_BYTES: usize = 8 << 10;
pub(crate) const COMPILER_MEMORY_BYTES: u64 = 8 << 30;

/// The fuel for one call of an export.
pub(crate) fn fuel_for(limits: &Limits, phase: Phase, delivered_bytes: u64) -> u64 {
    let per_byte = match phase {
        Phase::Consolidate => CONSOLIDATE_FUEL_PER_DELIVERED_BYTE,
        _ => FUEL_PER_DELIVERED_BYTE,
    };
    limits.fuel.saturating_add(delivered_bytes.saturating_mul(per_byte))
}
