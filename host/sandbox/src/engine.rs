use anyhow::Result;
use wasmtime::{Config, Engine, OperatorCost, Strategy, WasmBacktraceDetails, WasmFeatures};

use crate::limits::{GROWTH_FUEL, WASM_STACK_BYTES};

/// Fuel figures compare only within one engine version.
pub const ENGINE_VERSION: &str = "wasmtime 48.0.11";

/// An allow-list, so that neither an upgrade nor another crate's cargo features can widen it.
/// Threads and relaxed SIMD are not deterministic; the rest is surface that no guest needs.
const FEATURES: WasmFeatures = WasmFeatures::WASM2
    .difference(WasmFeatures::GC_TYPES)
    .union(WasmFeatures::COMPONENT_MODEL)
    .union(WasmFeatures::EXTENDED_CONST)
    .union(WasmFeatures::MULTI_MEMORY)
    .union(WasmFeatures::TAIL_CALL);

pub(crate) fn engine() -> Result<Engine> {
    let mut cost = OperatorCost::new();
    cost.MemoryGrow = GROWTH_FUEL;
    cost.TableGrow = GROWTH_FUEL;

    let mut config = Config::new();
    config
        .strategy(Strategy::Cranelift)
        .wasm_features(WasmFeatures::all(), false)
        .wasm_features(FEATURES, true)
        .cranelift_nan_canonicalization(true)
        .consume_fuel(true)
        .operator_cost(cost)
        .max_wasm_stack(WASM_STACK_BYTES)
        .async_stack_size(2 * WASM_STACK_BYTES)
        .wasm_backtrace_details(WasmBacktraceDetails::Disable)
        // It gives access to the memory of an adapter that ran out of fuel. Nothing is copied.
        .coredump_on_trap(true)
        // Mach ports do not survive a fork.
        .macos_use_mach_ports(false);
    #[cfg(unix)]
    config.native_unwind_info(false);
    Ok(Engine::new(&config)?)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_reported_version_is_the_pinned_one() {
        let version = ENGINE_VERSION.trim_start_matches("wasmtime ");
        let pin = format!("wasmtime = {{ version = \"={version}\"");
        assert!(include_str!("../../../Cargo.toml").contains(&pin));
    }

    #[test]
    fn features_off_the_list_are_refused() {
        let engine = engine().unwrap();
        let accepts = |module: &str| {
            let bytes = wat::parse_str(format!("(module {module})")).unwrap();
            wasmtime::Module::validate(&engine, &bytes).is_ok()
        };
        assert!(accepts("(memory 1) (memory 1) (func (result v128) v128.const i64x2 0 0)"));
        for module in [
            "(memory 1 1 shared)",
            "(memory i64 1)",
            "(type (struct))",
            "(tag)",
            "(table 1 externref)",
            "(func (param v128) (result v128) local.get 0 i32x4.relaxed_trunc_f32x4_s)",
        ] {
            assert!(!accepts(module), "{module}");
        }
    }
}
