//! Version 1 of the WIT. A later version gets a module beside this one, which then never changes.

mod model;
mod openai;
mod rerank;
mod types;

use longarc_timeline::{Event, Extras, Prediction, Query};
use wasmtime::component::{HasSelf, Instance, InstancePre, Linker};
use wasmtime::{Store, StoreContextMut};

use super::store_data::StoreData;
use generated::exports::longarc::adapter::{lifecycle, memory};

mod generated {
    wasmtime::component::bindgen!({
        path: "../../wit",
        world: "full",
        imports: { default: trappable },
    });
}

pub(super) fn add_to_linker(linker: &mut Linker<StoreData>) -> wasmtime::Result<()> {
    use generated::longarc::adapter::{model, openai, rerank, types};
    types::add_to_linker::<_, HasSelf<_>>(linker, StoreData::billed)?;
    model::add_to_linker::<_, HasSelf<_>>(linker, StoreData::billed)?;
    openai::add_to_linker::<_, HasSelf<_>>(linker, StoreData::billed)?;
    rerank::add_to_linker::<_, HasSelf<_>>(linker, StoreData::billed)?;
    // Generated bindings cannot reach the store's fuel.
    linker.instance("longarc:adapter/fuel@1.0.0")?.func_wrap("used", fuel_used)
}

fn fuel_used(mut store: StoreContextMut<'_, StoreData>, (): ()) -> wasmtime::Result<(u64,)> {
    let left = store.get_fuel()?;
    Ok((store.data_mut().billed().call_fuel.saturating_sub(left),))
}

pub(super) struct ExportIndices {
    memory: memory::GuestIndices,
    lifecycle: Option<lifecycle::GuestIndices>,
}

impl ExportIndices {
    pub fn find(linked: &InstancePre<StoreData>) -> wasmtime::Result<Self> {
        let lifecycle =
            linked.component().get_export_index(None, "longarc:adapter/lifecycle@1.0.0");
        Ok(Self {
            memory: memory::GuestIndices::new(linked)?,
            lifecycle: lifecycle.map(|_| lifecycle::GuestIndices::new(linked)).transpose()?,
        })
    }

    pub fn load(
        &self,
        store: &mut Store<StoreData>,
        instance: &Instance,
    ) -> wasmtime::Result<Exports> {
        let lifecycle = self.lifecycle.as_ref().map(|indices| indices.load(&mut *store, instance));
        Ok(Exports {
            lifecycle: lifecycle.transpose()?,
            memory: self.memory.load(store, instance)?,
        })
    }
}

/// A trap outside, and the adapter's own error inside.
type Returned<T> = wasmtime::Result<Result<T, String>>;

pub(super) struct Exports {
    memory: memory::Guest,
    /// None for the `minimal` world.
    lifecycle: Option<lifecycle::Guest>,
}

impl Exports {
    pub fn configure(&self, store: &mut Store<StoreData>, options: &Extras) -> Returned<()> {
        self.lifecycle.as_ref().map_or(Ok(Ok(())), |guest| guest.call_configure(store, &options.0))
    }

    pub fn ingest(&self, store: &mut Store<StoreData>, event: Event) -> Returned<()> {
        self.memory.call_ingest_event(store, &event.into())
    }

    pub fn consolidate(&self, store: &mut Store<StoreData>) -> Returned<()> {
        self.lifecycle.as_ref().map_or(Ok(Ok(())), |guest| guest.call_consolidate(store))
    }

    pub fn predict(&self, store: &mut Store<StoreData>, query: Query) -> Returned<Prediction> {
        Ok(self.memory.call_predict(store, &query.into())?.map(Prediction::from))
    }
}
