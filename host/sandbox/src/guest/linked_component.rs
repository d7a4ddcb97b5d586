use std::fmt;
use std::path::Path;
use std::sync::Arc;

use anyhow::Result;
use longarc_runtime::{Failure, Setup};
use wasmtime::Store;
use wasmtime::component::{Component, InstancePre, Linker};

use super::failure::{self, Cause};
use super::store_data::{ModelLink, StoreData};
use super::wit_v1::{self, ExportIndices};
use super::{Guest, wasi};
use crate::engine::engine;
use crate::limits::{INSTANTIATION_FUEL, MAX_HANDLES, MAX_TRANSFER_BYTES};

/// The component's imports or exports have other types than the WIT gives them.
#[derive(Debug)]
pub(crate) struct WitMismatch(pub String);

impl WitMismatch {
    fn because(error: wasmtime::Error) -> Self {
        Self(format!("{error:#}").replace('\n', " "))
    }
}

impl fmt::Display for WitMismatch {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str(&self.0)
    }
}

impl std::error::Error for WitMismatch {}

/// A compiled and linked adapter, ready to be instantiated many times.
pub(crate) struct LinkedComponent {
    linked: InstancePre<StoreData>,
    indices: ExportIndices,
}

impl LinkedComponent {
    /// Runs none of the component's code.
    pub fn load(artifact: &Path) -> Result<Self> {
        let engine = engine()?;
        #[allow(unsafe_code, reason = "Wasmtime cannot check native code")]
        // SAFETY: our own compiler made the file, the cache has checked its hash, and files in the
        // cache are never rewritten.
        let component = unsafe { Component::deserialize_file(&engine, artifact) }?;
        // This may open descriptors, which a confined worker cannot.
        component.initialize_copy_on_write_image()?;

        let mut linker = Linker::new(&engine);
        wasi::add_to_linker(&mut linker)?;
        wit_v1::add_to_linker(&mut linker)?;
        let linked = linker.instantiate_pre(&component).map_err(WitMismatch::because)?;
        let indices = ExportIndices::find(&linked).map_err(WitMismatch::because)?;
        Ok(Self { linked, indices })
    }

    pub fn start(&self, setup: &Setup, models: Arc<dyn ModelLink>) -> Result<Guest> {
        let mut store = Store::new(self.linked.engine(), StoreData::new(setup, models));
        store.limiter(|state| &mut state.limiter);
        store.call_hook(StoreData::collect_debt);
        store.set_hostcall_fuel(MAX_TRANSFER_BYTES);
        store.set_max_component_handles(MAX_HANDLES);
        let fuel = setup.limits.fuel.saturating_add(INSTANTIATION_FUEL);
        store.set_fuel(fuel)?;

        let exports = match self.linked.instantiate(&mut store) {
            Ok(instance) => {
                Ok(self.indices.load(&mut store, &instance).map_err(WitMismatch::because)?)
            }
            Err(error) => {
                let (status, message) =
                    failure::explain(Cause::Trapped(error), "start-up", fuel, &store)?;
                Err(Failure { status, phase: None, message })
            }
        };
        let mut guest = Guest::new(store, exports, setup.limits);
        guest.configure(&setup.options)?;
        Ok(guest)
    }
}
