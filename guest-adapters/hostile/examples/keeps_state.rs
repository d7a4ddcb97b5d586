//! Tries to carry something from one query to the next, in every kind of state that it has, and
//! answers with what it finds there.

use longarc::{Adapter, Event, Prediction, Query, Result};
use wasip2::cli::stdout::get_stdout;
use wasip2::clocks::monotonic_clock;
use wasip2::random::random::get_random_u64;

#[derive(Default)]
struct KeepsState {
    consolidations: u32,
    queries: Vec<String>,
}

impl Adapter for KeepsState {
    fn ingest_event(&mut self, event: Event) -> Result<()> {
        longarc::log!("{} {} {}", event.event_id, get_random_u64(), monotonic_clock::now());
        Ok(())
    }

    fn consolidate(&mut self) -> Result<()> {
        self.consolidations += 1;
        Ok(())
    }

    fn predict(&mut self, query: Query) -> Result<Prediction> {
        let grown_memory = vec![1_u8; 1 << 20].leak().as_ptr().addr();
        let handle = get_stdout().take_handle();
        let (random, clock) = (get_random_u64(), monotonic_clock::now());
        let answer =
            format!("{} consolidation, earlier queries {:?}", self.consolidations, self.queries);
        assert_ne!(query.text, hostile::CUE);
        self.queries.push(query.text);
        let state = format!("{grown_memory} {handle} {random} {clock}");
        Ok(Prediction::answer(answer).with_extra("state", state))
    }
}

longarc::export!(KeepsState);
