//! Finds a scenario's values in text, in time that does not grow with the number of values.

use std::collections::{BTreeSet, HashMap};
use std::ops::Range;

use unicode_normalization::char::is_combining_mark;

use super::answers::{bare, normalise};
use super::ledger::Ledger;

pub struct Lexicon {
    /// The ledger's entries that have each value.
    entries: HashMap<String, Vec<usize>>,
    /// The values' lengths in bytes.
    lengths: BTreeSet<usize>,
}

pub struct Mention<'a> {
    pub value: &'a str,
    pub entries: &'a [usize],
    /// Where it stands in the normalised text.
    pub span: Range<usize>,
}

impl Lexicon {
    pub fn new(ledger: &Ledger<'_>) -> Self {
        let mut entries: HashMap<_, Vec<_>> = HashMap::with_capacity(ledger.entries.len());
        for (index, entry) in ledger.entries.iter().enumerate() {
            entries.entry(bare(&entry.fact.value)).or_default().push(index);
        }
        let lengths = entries.keys().map(String::len).filter(|&length| length > 0).collect();
        Self { entries, lengths }
    }

    /// The values that stand in `text` as whole words or numbers, from left to right, and the
    /// longest first where several start together.
    pub fn mentions(&self, text: &str) -> Vec<Mention<'_>> {
        if self.lengths.is_empty() {
            return Vec::new();
        }
        let text = normalise(text);
        let mut is_edge = vec![false; text.len() + 1];
        for at in text.char_indices().map(|(at, _)| at).chain([text.len()]) {
            is_edge[at] = !splits_a_word(&text[..at], &text[at..]);
        }
        let mut mentions = Vec::new();
        for start in (0..text.len()).filter(|&start| is_edge[start]) {
            let ends = self.lengths.range(..=text.len() - start).rev().map(|length| start + length);
            for end in ends.filter(|&end| is_edge[end]) {
                if let Some((value, entries)) = self.entries.get_key_value(&text[start..end]) {
                    mentions.push(Mention { value, entries, span: start..end });
                }
            }
        }
        mentions
    }
}

fn splits_a_word(before: &str, after: &str) -> bool {
    let (mut before, mut after) = (before.chars().rev(), after.chars());
    let (Some(left), Some(right)) = (before.next(), after.next()) else { return false };
    let is_digit = |character: Option<char>| character.is_some_and(|it| it.is_ascii_digit());
    let joins_digits = |character| matches!(character, '.' | ',' | ':' | '-' | '/');
    // A date with a time after it still gives the date away.
    let starts_time =
        left.is_ascii_digit() && right == 't' && after.as_str().get(2..3) == Some(":");
    (in_spaced_word(left) && in_spaced_word(right) && !starts_time)
        || (left.is_ascii_digit() && joins_digits(right) && is_digit(after.next()))
        || (right.is_ascii_digit() && joins_digits(left) && is_digit(before.next()))
}

/// Scripts that put no spaces between words, or glue particles on as Korean does, have a possible
/// edge after every character.
fn in_spaced_word(character: char) -> bool {
    let unspaced = matches!(character,
        '\u{e00}'..='\u{109f}' // Thai, Lao, Tibetan, Myanmar
        | '\u{1780}'..='\u{17ff}' // Khmer
        | '\u{2e80}'..='\u{9fff}' // kana and Han
        | '\u{ac00}'..='\u{d7af}' // Hangul
        | '\u{f900}'..='\u{faff}'
        | '\u{20000}'..='\u{3ffff}');
    !unspaced && (character.is_alphanumeric() || is_combining_mark(character))
}
