//! Finds the turns that a question gives as its evidence, by id or by a quotation.

use std::cell::OnceCell;
use std::collections::{HashMap, HashSet};

use anyhow::Result;
use longarc_timeline::Instant;
use unicode_normalization::UnicodeNormalization;

use super::histories::{ChatTurn, name_key};
use super::questions::Asked;

/// A text is split at the next of these only if it names no turn as a whole.
const SEPARATORS: [&[char]; 3] = [&['\n', ';', '|'], &[','], &[' ']];
/// A shorter text is more likely a mistyped id than a quotation.
const SHORTEST_QUOTATION: usize = 4;

pub(super) struct TurnFinder<'a> {
    turns: Vec<&'a ChatTurn<'a>>,
    by_name: HashMap<String, Vec<usize>>,
    texts: OnceCell<Vec<String>>,
}

impl<'a> TurnFinder<'a> {
    pub fn new(turns: Vec<&'a ChatTurn<'a>>) -> Self {
        let mut by_name = HashMap::<String, Vec<usize>>::new();
        for (place, turn) in turns.iter().enumerate() {
            for name in HashSet::<String>::from_iter(turn.other_names.iter().map(|it| name_key(it)))
            {
                by_name.entry(name).or_default().push(place);
            }
        }
        Self { turns, by_name, texts: OnceCell::new() }
    }

    /// The ids of events, each of which the question sees at `date`.
    pub fn evidence(&self, question: &Asked, date: Instant) -> Result<HashSet<String>> {
        let mut ids = HashSet::new();
        for text in &question.evidence {
            (self.collect(text, &SEPARATORS, date, &mut ids))
                .map_err(|problem| question.error(format!("evidence: {problem}")))?;
        }
        Ok(ids)
    }

    fn collect(
        &self,
        text: &str,
        separators: &[&[char]],
        date: Instant,
        ids: &mut HashSet<String>,
    ) -> Result<(), String> {
        let found =
            self.by_name.get(&name_key(text)).cloned().unwrap_or_else(|| self.quoting(text));
        let (seen, later): (Vec<_>, Vec<_>) =
            found.iter().map(|&place| self.turns[place]).partition(|turn| turn.date <= date);
        let parts =
            |at: &[char]| Vec::from_iter(text.split(at).map(str::trim).filter(|it| !it.is_empty()));
        let is_name = |part: &&str| self.by_name.contains_key(&name_key(part));
        match (&seen[..], later.first(), separators) {
            ([turn], ..) => drop(ids.insert(turn.event_id.clone())),
            ([one, other, ..], ..) => {
                let (one, other) = (&one.event_id, &other.event_id);
                return Err(format!(
                    "{text:?} could be turn {one:?} or {other:?}; give one of those ids"
                ));
            }
            ([], Some(turn), _) => {
                return Err(format!(
                    "{text:?} is from {}, after the question's date, {date}; ask later",
                    turn.date
                ));
            }
            // The single words of a wrong quotation must not pass for quotations.
            ([], None, [first, rest @ ..])
                if !rest.is_empty() || parts(first).iter().all(is_name) =>
            {
                return parts(first)
                    .iter()
                    .try_for_each(|part| self.collect(part, rest, date, ids));
            }
            ([], None, _) => {
                return Err(format!(
                    "no turn has the id or the words {text:?}; ids look like {:?}, and `dataset show` lists them",
                    self.turns[0].event_id
                ));
            }
        }
        Ok(())
    }

    fn quoting(&self, quotation: &str) -> Vec<usize> {
        let wanted = comparable(quotation);
        if wanted.len() < SHORTEST_QUOTATION || !wanted.contains(char::is_alphabetic) {
            return Vec::new();
        }
        let texts = self
            .texts
            .get_or_init(|| self.turns.iter().map(|it| comparable(&it.message.text)).collect());
        let wanted = memchr::memmem::Finder::new(&wanted);
        (0..texts.len()).filter(|&place| wanted.find(texts[place].as_bytes()).is_some()).collect()
    }
}

/// Without case and punctuation, which change when a text is copied.
fn comparable(text: &str) -> String {
    let text = text.nfkc().collect::<String>().to_lowercase();
    Vec::from_iter(text.split(|it: char| !it.is_alphanumeric()).filter(|word| !word.is_empty()))
        .join(" ")
}
