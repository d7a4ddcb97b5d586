//! `consolidate` runs afresh at each cutoff, and mostly asks again what it asked at the one before.

use std::collections::HashSet;

use blake3::Hash;

use crate::{Caller, Tokens, Usage};

/// A request as it was answered: one reply for chat, and one for each text that was embedded.
#[derive(Clone)]
pub(crate) struct Served {
    pub model: String,
    /// By their hash in the recording.
    pub replies: Vec<(Hash, Option<Tokens>)>,
}

/// The sum, unless a reply had no count.
pub(crate) fn total(tokens: impl IntoIterator<Item = Option<Tokens>>) -> Option<Tokens> {
    tokens.into_iter().try_fold(Tokens::default(), |sum, tokens| Some(sum + tokens?))
}

/// What one scenario's `consolidate` has asked so far.
#[derive(Default)]
pub struct Repeats(HashSet<Hash>);

impl Repeats {
    /// The usage of the next cutoff's `consolidate`: first what is new, and then what is repeated.
    pub fn split(&mut self, caller: &Caller) -> [Usage; 2] {
        let requests = caller.consolidation();
        let [mut new, mut repeated] = [Usage::default(); 2];
        for Served { model, replies } in requests.iter() {
            let (old, fresh): (Vec<_>, Vec<_>) =
                replies.iter().partition(|it| self.0.contains(&it.0));
            let bill =
                |replies: &[&(Hash, _)]| caller.bill(model, total(replies.iter().map(|it| it.1)));
            match (fresh.is_empty(), old.is_empty()) {
                (true, _) => repeated += bill(&old),
                (false, true) => new += bill(&fresh),
                (false, false) => {
                    new += bill(&fresh);
                    repeated += Usage { calls: 0, unmetered_calls: 0, ..bill(&old) };
                }
            }
        }
        self.0.extend(requests.iter().flat_map(|served| &served.replies).map(|(id, _)| *id));
        [new, repeated]
    }
}
