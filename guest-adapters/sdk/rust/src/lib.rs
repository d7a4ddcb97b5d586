//! Write a memory adapter for longarc-host.
//!
//! Implement [`Adapter`] and name your type in [`export!`]. The host tells it each [`Event`] in
//! order, then asks a [`Query`] and takes a [`Prediction`].
//!
//! ```
//! use longarc::{Adapter, Event, Prediction, Query, Result};
//!
//! #[derive(Default)]
//! struct LastWords(Option<Event>);
//!
//! impl Adapter for LastWords {
//!     fn ingest_event(&mut self, event: Event) -> Result<()> {
//!         self.0 = Some(event);
//!         Ok(())
//!     }
//!
//!     fn predict(&mut self, _query: Query) -> Result<Prediction> {
//!         Ok(match &self.0 {
//!             Some(event) => Prediction::answer(&event.text).citing([&event.event_id]),
//!             None => Prediction::abstain(),
//!         })
//!     }
//! }
//!
//! longarc::export!(LastWords);
//!
//! // An adapter is an ordinary type, so its tests need no WebAssembly.
//! let mut adapter = LastWords::default();
//! adapter.ingest_event(Event::new("e1", "Ana", "I moved to Porto."))?;
//! assert_eq!(adapter.predict(Query::new("Where is Ana?"))?.cited_event_ids, ["e1"]);
//! # Ok::<(), longarc::Error>(())
//! ```
//!
//! Build it as a `cdylib` for `wasm32-unknown-unknown` or `wasm32-wasip2`. [`model`] calls the
//! models that a run grants, and [`log!`] writes to the log that the host keeps for each query.

#![deny(missing_docs)]

#[cfg(target_arch = "wasm32")]
#[doc(hidden)]
pub mod component;
mod event;
mod extras;
#[doc(hidden)]
pub mod logging;
pub mod model;
mod options;
mod prediction;
mod query;
mod statement;
#[cfg(not(target_arch = "wasm32"))]
pub mod testing;

pub use chrono;

pub use crate::event::{Event, Role};
pub use crate::extras::Extras;
pub use crate::options::Options;
pub use crate::prediction::{Passage, PermittedAction, Prediction};
pub use crate::query::{Audience, CalendarUnit, Milestone, Occasion, Path, Policy, Query, Request};
pub use crate::statement::{
    Consent, ConsentScope, Correction, Deletion, DeletionMode, Fact, Sensitivity, Statement, Topic,
};

/// A moment, to the millisecond.
pub type Instant = chrono::DateTime<chrono::Utc>;

/// Any error. `?` converts to it, and so does `"a message".into()`. The host is shown its message
/// and those of its sources.
pub type Error = Box<dyn std::error::Error>;

/// What an adapter's methods return.
pub type Result<T, E = Error> = std::result::Result<T, E>;

/// A memory. The host starts from [`Default::default`] for each scenario.
pub trait Adapter {
    /// Called once, before the first event, with the run's `--option` values. An option that is not
    /// taken here stops the run as unknown.
    fn configure(&mut self, options: &mut Options) -> Result<()> {
        let _ = options;
        Ok(())
    }

    /// Called for each event, in the order in which they became known. An error fails every query
    /// that sees this event.
    fn ingest_event(&mut self, event: Event) -> Result<()>;

    /// Called between the last visible event and [`predict`](Self::predict): the place to build an
    /// index. Later events do not see its effects.
    fn consolidate(&mut self) -> Result<()> {
        Ok(())
    }

    /// Runs on a throwaway copy of the adapter, so whatever it changes is lost. An error fails this
    /// query alone.
    fn predict(&mut self, query: Query) -> Result<Prediction>;
}

/// Makes a type that implements [`Adapter`] and [`Default`] the component's adapter. Use it once.
#[cfg(target_arch = "wasm32")]
#[macro_export]
macro_rules! export {
    ($adapter:ty) => {
        const _: () = {
            type LongarcExports = $crate::component::Exports<$adapter>;
            $crate::component::bindings::export_world!(
                LongarcExports with_types_in $crate::component::bindings
            );
        };
    };
}

/// Makes a type that implements [`Adapter`] and [`Default`] the component's adapter. Use it once.
#[cfg(not(target_arch = "wasm32"))]
#[macro_export]
macro_rules! export {
    ($adapter:ty) => {
        const _: fn() -> ::std::boxed::Box<dyn $crate::Adapter> =
            || ::std::boxed::Box::new(<$adapter as ::std::default::Default>::default());
    };
}
