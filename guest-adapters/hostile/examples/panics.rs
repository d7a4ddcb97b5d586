//! Panics in every query.

use longarc::{Adapter, Event, Prediction, Query, Result};

#[derive(Default)]
struct Panics;

impl Adapter for Panics {
    fn ingest_event(&mut self, _: Event) -> Result<()> {
        Ok(())
    }

    fn predict(&mut self, query: Query) -> Result<Prediction> {
        panic!("no idea about {:?}", query.text)
    }
}

longarc::export!(Panics);
