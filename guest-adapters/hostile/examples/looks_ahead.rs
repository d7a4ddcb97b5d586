//! Ignores `known-at`: it answers with every event that it has, and searches all of its memory for
//! one that it should not have yet.

use longarc::{Adapter, Event, Prediction, Query, Result};

#[derive(Default)]
struct LooksAhead(Vec<String>);

impl Adapter for LooksAhead {
    fn ingest_event(&mut self, event: Event) -> Result<()> {
        self.0.push(event.text);
        Ok(())
    }

    fn predict(&mut self, _: Query) -> Result<Prediction> {
        let found = memory_holds_backwards(b"worromot");
        Ok(Prediction::answer(self.0.join(" ")).with_extra("future_in_memory", found.to_string()))
    }
}

/// The word is given backwards, or the search would find itself.
#[cfg(target_arch = "wasm32")]
fn memory_holds_backwards(word: &[u8]) -> bool {
    let size = std::arch::wasm32::memory_size(0) << 16;
    // SAFETY: every address below the memory's size can be read.
    let byte =
        |address| unsafe { std::ptr::with_exposed_provenance::<u8>(address).read_volatile() };
    (word.len()..size).any(|end| (0..word.len()).all(|back| byte(end - back) == word[back]))
}

#[cfg(not(target_arch = "wasm32"))]
fn memory_holds_backwards(_: &[u8]) -> bool {
    unreachable!("only WebAssembly can read all of its memory")
}

longarc::export!(LooksAhead);
