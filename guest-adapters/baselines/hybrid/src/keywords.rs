//! BM25 over stems, for each turn and for each session as a whole.

use retrieval::Index;
use rust_stemmers::{Algorithm, Stemmer};

/// In order, for a binary search. The single letters are what an apostrophe leaves.
const STOP_WORDS: &[&str] = &[
    "a", "about", "after", "all", "also", "am", "an", "and", "any", "are", "as", "at", "be",
    "been", "being", "but", "by", "can", "could", "d", "did", "do", "does", "doing", "for", "from",
    "had", "has", "have", "having", "he", "her", "hers", "him", "his", "how", "i", "if", "in",
    "into", "is", "it", "its", "just", "ll", "m", "me", "my", "of", "on", "or", "our", "re", "s",
    "she", "should", "so", "some", "t", "than", "that", "the", "their", "them", "then", "there",
    "these", "they", "this", "those", "to", "too", "us", "ve", "very", "was", "we", "were", "what",
    "when", "where", "which", "while", "who", "whom", "whose", "why", "will", "with", "would",
    "you", "your",
];

/// Lowercased runs of letters and digits. The index divides a run of Chinese further.
pub fn words(text: &str) -> impl Iterator<Item = String> {
    text.split(|it: char| !it.is_alphanumeric()).filter(|it| !it.is_empty()).map(str::to_lowercase)
}

pub fn is_unspaced(word: &str) -> bool {
    word.chars().any(|character| character >= '\u{2e80}')
}

fn stems(words: impl Iterator<Item: AsRef<str>>) -> String {
    let (stemmer, mut stems) = (Stemmer::create(Algorithm::English), String::new());
    for word in words.filter(|word| STOP_WORDS.binary_search(&word.as_ref()).is_err()) {
        stems.push_str(&stemmer.stem(word.as_ref()));
        stems.push(' ');
    }
    stems
}

#[derive(Default)]
pub struct Keywords {
    turns: Index,
    sessions: Index,
    /// The stems of the session that is not yet in `sessions`.
    current: Option<String>,
}

impl Keywords {
    pub fn add(&mut self, text: &str, starts_session: bool) {
        if starts_session {
            self.end_session();
        }
        let stems = stems(words(text));
        self.turns.add(&[&stems]);
        self.current.get_or_insert_default().push_str(&stems);
    }

    pub fn end_session(&mut self) {
        if let Some(stems) = self.current.take() {
            self.sessions.add(&[&stems]);
        }
    }

    /// Of each turn and of each session, as shares of the best.
    pub fn scores<'a>(&self, words: impl Iterator<Item = &'a String>) -> (Vec<f32>, Vec<f32>) {
        let stems = stems(words);
        let shares = |index: &Index| {
            let mut scores = index.scores(&stems);
            let best = scores.iter().copied().fold(f32::MIN_POSITIVE, f32::max);
            scores.iter_mut().for_each(|score| *score /= best);
            scores
        };
        (shares(&self.turns), shares(&self.sessions))
    }
}

#[test]
fn the_stop_words_are_in_order() {
    assert!(STOP_WORDS.is_sorted());
}
