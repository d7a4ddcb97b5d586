//! Returns an error for the second event.

use longarc::{Adapter, Event, Prediction, Query, Result};

#[derive(Default)]
struct FailsToIngest;

impl Adapter for FailsToIngest {
    fn ingest_event(&mut self, event: Event) -> Result<()> {
        longarc::log!("reading {}", event.event_id);
        if event.event_id == "e2" { Err("indigestible".into()) } else { Ok(()) }
    }

    fn predict(&mut self, _: Query) -> Result<Prediction> {
        Ok(Prediction::answer("1"))
    }
}

longarc::export!(FailsToIngest);
