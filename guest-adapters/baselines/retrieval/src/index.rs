use std::collections::HashMap;
use std::hash::{BuildHasherDefault, Hasher};

use foldhash::fast::FixedState;

use crate::tokens::{Term, Tokenizer};

const K1: f32 = 1.2;
const B: f32 = 0.75;

/// An inverted index that ranks by BM25, with Lucene's idf. Documents are numbered from 0.
#[derive(Default)]
pub struct Index {
    postings: Postings,
    lengths: Vec<u32>,
    total_length: u64,
    tokenizer: Tokenizer,
}

struct Posting {
    document: u32,
    count: u32,
}

#[derive(Default)]
struct Postings {
    short: HashMap<u128, Vec<Posting>, BuildHasherDefault<WordHasher>>,
    long: HashMap<Box<[u8]>, Vec<Posting>, FixedState>,
}

/// Multiplies 64-bit words, which WebAssembly can do. Library hashers take it for a 32-bit CPU.
#[derive(Default)]
struct WordHasher(u64);

impl Hasher for WordHasher {
    fn write(&mut self, bytes: &[u8]) {
        bytes.iter().for_each(|&byte| self.write_u64(byte.into()));
    }

    fn write_u64(&mut self, word: u64) {
        self.0 = (self.finish() ^ word).wrapping_mul(0x9e37_79b9_7f4a_7c15);
    }

    fn write_u128(&mut self, words: u128) {
        self.write_u64((words >> 64) as u64);
        self.write_u64(words as u64);
    }

    fn finish(&self) -> u64 {
        self.0 ^ self.0 >> 32
    }
}

impl Postings {
    fn of(&self, term: Term) -> Option<&Vec<Posting>> {
        match term {
            Term::Short(word) => self.short.get(&word),
            Term::Long(bytes) => self.long.get(bytes),
        }
    }

    #[inline(always)]
    fn add(&mut self, term: Term, document: u32) {
        let count = |postings: &mut Vec<Posting>| match postings.last_mut() {
            Some(last) if last.document == document => last.count += 1,
            _ => postings.push(Posting { document, count: 1 }),
        };
        match term {
            Term::Short(word) => count(self.short.entry(word).or_default()),
            Term::Long(bytes) => count(self.long.entry(bytes.into()).or_default()),
        }
    }
}

impl Index {
    /// Adds one document, made of several texts.
    pub fn add(&mut self, texts: &[&str]) {
        let document = self.lengths.len() as u32;
        let mut length = 0;
        for text in texts {
            self.tokenizer.split(
                text,
                #[inline(always)]
                |term| {
                    length += 1;
                    self.postings.add(term, document);
                },
            );
        }
        self.lengths.push(length);
        self.total_length += u64::from(length);
    }

    /// The best of the documents that share a term with `text`, best first.
    pub fn search(&self, text: &str, count: usize) -> Vec<usize> {
        let matches = self.scores(text).into_iter().enumerate().filter(|&(_, score)| score > 0.0);
        best_first(matches, count)
    }

    /// The score of every document.
    pub fn scores(&self, text: &str) -> Vec<f32> {
        let documents = self.lengths.len() as f32;
        let length_weight = K1 * B * documents / self.total_length as f32;
        let mut scores = vec![0.0; self.lengths.len()];
        Tokenizer::default().split(text, |term| {
            let Some(postings) = self.postings.of(term) else { return };
            let containing = postings.len() as f32;
            let weight = ((documents - containing + 0.5) / (containing + 0.5)).ln_1p() * (K1 + 1.0);
            for posting in postings {
                let (document, count) = (posting.document as usize, posting.count as f32);
                let damping = K1 * (1.0 - B) + length_weight * self.lengths[document] as f32;
                scores[document] += weight * count / (count + damping);
            }
        });
        scores
    }
}

/// The `count` positions with the highest scores. Of two with one score, the first given wins.
pub fn best_first(scored: impl IntoIterator<Item = (usize, f32)>, count: usize) -> Vec<usize> {
    let mut best: Vec<(usize, f32)> = Vec::new();
    for (position, score) in scored {
        if best.len() < count || best.last().is_some_and(|&(_, worst)| score > worst) {
            best.insert(best.partition_point(|&(_, other)| other >= score), (position, score));
            best.truncate(count);
        }
    }
    best.into_iter().map(|(position, _)| position).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    fn index(documents: &[&str]) -> Index {
        let mut index = Index::default();
        documents.iter().for_each(|document| index.add(&[document]));
        index
    }

    #[test]
    fn scores_follow_the_formula() {
        // idf = ln(1 + 1.5 / 1.5); the document has 3 terms, against a mean of 2.
        let expected = 2f32.ln() * 2.0 * 2.2 / (2.0 + 1.2 * (0.25 + 0.75 * 1.5));
        let scores = index(&["tea tea time", "coffee"]).scores("Tea?");
        assert!((scores[0] - expected).abs() < 1e-6, "{scores:?} against {expected}");
        assert_eq!(scores[1], 0.0);
    }

    #[test]
    fn rare_terms_count_most_and_ties_go_to_the_earlier_document() {
        let index = index(&["the dog", "the cat", "a heron", "the cat", "no match"]);
        assert_eq!(index.search("the heron", 10), [2, 0, 1, 3]);
        assert_eq!(index.search("the cat", 2), [1, 3]);
    }

    #[test]
    fn a_chinese_word_outranks_its_scattered_characters() {
        assert_eq!(index(&["绿色的茶杯", "我爱喝绿茶", "今天下雨了"]).search("绿茶", 10), [1, 0]);
    }

    #[test]
    fn nothing_is_found_in_nothing() {
        assert!(index(&[]).search("tea", 10).is_empty());
        assert!(index(&["", "?"]).search("tea", 10).is_empty());
    }
}
