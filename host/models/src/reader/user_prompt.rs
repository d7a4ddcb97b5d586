//! A prompt from `--reader-prompt`, with its slots as papers spell them.

use std::sync::LazyLock;

use anyhow::{Result, ensure};
use regex::{Captures, Regex};

/// In the order in which bare `{}` stand for them, as in LongMemEval's prompt.
const SLOTS: [&str; 3] = ["context", "date", "question"];

static SLOT: LazyLock<Regex> = LazyLock::new(|| {
    let names = concat!(
        "(?:(?<context>context|memories|history)|(?<date>date|current_date|question_date)",
        "|(?<question>question|query))",
    );
    Regex::new(&format!(r"\{{\{{? ?{names} ?\}}\}}?|\{{\}}")).expect("the pattern is valid")
});

/// What each match of `SLOT` stands for. Bare braces count only in a prompt without named slots.
fn slots(prompt: &str) -> Vec<Option<usize>> {
    let place = |found: Captures<'_>| SLOTS.iter().position(|slot| found.name(slot).is_some());
    let named: Vec<_> = SLOT.captures_iter(prompt).map(place).collect();
    if named == [None; SLOTS.len()] { (0..SLOTS.len()).map(Some).collect() } else { named }
}

pub(crate) fn check(prompt: &str) -> Result<()> {
    let has = |name| slots(prompt).into_iter().flatten().any(|place| SLOTS[place] == name);
    ensure!(
        has("context") && has("question"),
        "the reader's prompt lacks a slot; mark the places with {{context}} and {{question}}"
    );
    Ok(())
}

/// In one pass, so that a slot's name inside a passage stays text.
pub(super) fn fill(prompt: &str, context: &str, date: &str, question: &str) -> String {
    let (mut slots, values) = (slots(prompt).into_iter(), [context, date, question]);
    let value =
        |found: &Captures<'_>| slots.next().flatten().map_or(&found[0], |at| values[at]).to_owned();
    SLOT.replace_all(prompt, value).into_owned()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn fills_named_or_bare_slots_once() {
        for (prompt, filled) in [
            ("{question} {{ memories }} {} {other}", "Q {question} {} {other}"),
            ("{} on {}: {}", "{question} on D: Q"),
        ] {
            check(prompt).unwrap();
            assert_eq!(fill(prompt, "{question}", "D", "Q"), filled);
        }
        assert!(["", "{context}", "{} {}"].iter().all(|prompt| check(prompt).is_err()));
    }
}
