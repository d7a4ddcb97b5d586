//! Joins an [`Adapter`] to the generated bindings. Only [`export!`](crate::export) may use it.

mod convert;
pub(crate) mod model;

use std::cell::RefCell;
use std::marker::PhantomData;

use self::bindings::exports::longarc::adapter::{lifecycle, memory};
use self::bindings::longarc::adapter::types as wit;
use crate::{Adapter, Error, Options, Result};

pub mod bindings {
    wit_bindgen::generate!({
        path: "wit",
        world: "full",
        pub_export_macro: true,
        export_macro_name: "export_world",
    });
}

thread_local! {
    static ADAPTER: RefCell<Option<Box<dyn Adapter>>> = const { RefCell::new(None) };
}

pub struct Exports<A>(PhantomData<A>);

impl<A: Adapter + Default + 'static> Exports<A> {
    fn call<T>(method: impl FnOnce(&mut dyn Adapter) -> Result<T>) -> Result<T, String> {
        ADAPTER.with_borrow_mut(|slot| {
            let adapter = slot.get_or_insert_with(|| {
                std::panic::set_hook(Box::new(|panic| crate::log!("{panic}")));
                Box::new(A::default())
            });
            method(adapter.as_mut()).map_err(describe)
        })
    }
}

impl<A: Adapter + Default + 'static> memory::Guest for Exports<A> {
    fn ingest_event(event: wit::Event) -> Result<(), String> {
        Self::call(|adapter| adapter.ingest_event(convert::event(event)))
    }

    fn predict(query: wit::Query) -> Result<wit::Prediction, String> {
        Self::call(|adapter| adapter.predict(convert::query(query))).map(convert::prediction)
    }
}

impl<A: Adapter + Default + 'static> lifecycle::Guest for Exports<A> {
    fn configure(options: wit::Extras) -> Result<(), String> {
        Self::call(|adapter| {
            let mut options = Options::from_iter(options);
            adapter.configure(&mut options)?;
            options.finish()
        })
    }

    fn consolidate() -> Result<(), String> {
        Self::call(|adapter| adapter.consolidate())
    }
}

fn describe(error: Error) -> String {
    let chain = std::iter::successors(Some(&*error), |error| error.source());
    chain.map(ToString::to_string).collect::<Vec<_>>().join(": ")
}
