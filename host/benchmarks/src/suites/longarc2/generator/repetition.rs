//! Keeps a history from saying the same long sentence again and again.

use std::collections::HashMap;

use crate::longarc2::Tier;

/// Shorter sentences, such as "Good to know.", recur in real talk too.
const LONG_WORDS: usize = 8;
/// In as many tokens as tier `m` has.
const MOST_TIMES: u64 = 3;

pub struct Repetition {
    times: HashMap<String, u64>,
    limit: u64,
}

impl Repetition {
    pub fn new() -> Self {
        Self { times: HashMap::new(), limit: MOST_TIMES }
    }

    pub fn allow_for(&mut self, tier: Tier) {
        self.limit = MOST_TIMES * tier.tokens().div_ceil(Tier::M.tokens());
    }

    pub fn admits<'t>(&self, texts: impl Iterator<Item = &'t str>) -> bool {
        let sentences = Vec::from_iter(texts.flat_map(long_sentences));
        sentences.iter().all(|&sentence| {
            let here = sentences.iter().filter(|&&other| other == sentence).count() as u64;
            self.times.get(sentence).unwrap_or(&0) + here <= self.limit
        })
    }

    pub fn count<'t>(&mut self, texts: impl Iterator<Item = &'t str>) {
        for sentence in texts.flat_map(long_sentences) {
            *self.times.entry(sentence.into()).or_default() += 1;
        }
    }
}

fn long_sentences(text: &str) -> impl Iterator<Item = &str> {
    let sentences = text.split(['.', '?', '!']).map(|sentence| sentence.trim_matches([' ', '"']));
    sentences.filter(|sentence| sentence.split(' ').nth(LONG_WORDS - 1).is_some())
}
