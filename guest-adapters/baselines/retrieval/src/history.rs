use longarc::Event;

use crate::{Index, Turn};

/// Every turn in order, indexed by speaker and text.
#[derive(Default)]
pub struct History {
    turns: Vec<Turn>,
    index: Index,
}

impl History {
    pub fn push(&mut self, event: Event) {
        self.index.add(&[&event.speaker, &event.text]);
        self.turns.push(event.into());
    }

    pub fn turns(&self) -> &[Turn] {
        &self.turns
    }

    /// The positions of the turns that match best, best first.
    pub fn search(&self, text: &str, count: usize) -> Vec<usize> {
        self.index.search(text, count)
    }

    pub fn at(&self, positions: &[usize]) -> Vec<&Turn> {
        positions.iter().map(|&position| &self.turns[position]).collect()
    }
}
