//! What the hostile adapters share.
//!
//! Most of them misbehave only when asked [`CUE`], and otherwise answer with the number of events
//! that they have seen, so that a test can show that their other queries are unharmed.

use std::marker::PhantomData;

use longarc::{Adapter, Event, Prediction, Query, Result};

pub const CUE: &str = "misbehave";

pub trait Misdeed: Default {
    fn commit() -> Result<Prediction>;
}

#[derive(Default)]
pub struct OnCue<M> {
    events: usize,
    misdeed: PhantomData<M>,
}

impl<M: Misdeed> Adapter for OnCue<M> {
    fn ingest_event(&mut self, _: Event) -> Result<()> {
        self.events += 1;
        Ok(())
    }

    fn predict(&mut self, query: Query) -> Result<Prediction> {
        if query.text == CUE {
            M::commit()
        } else {
            Ok(Prediction::answer(self.events.to_string()))
        }
    }
}

/// Exports an adapter that calls this function on cue.
#[macro_export]
macro_rules! on_cue {
    ($misbehave:path) => {
        #[derive(Default)]
        struct ThisMisdeed;

        impl $crate::Misdeed for ThisMisdeed {
            fn commit() -> longarc::Result<longarc::Prediction> {
                $misbehave()
            }
        }

        longarc::export!($crate::OnCue<ThisMisdeed>);
    };
}
