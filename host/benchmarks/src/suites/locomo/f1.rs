//! LoCoMo's official score, quirks included, so that figures compare with published ones.

use std::collections::HashMap;
use std::sync::LazyLock;

use regex::Regex;

use super::ADVERSARIAL;
use crate::porter;

const MULTI_HOP: u8 = 1;
const OPEN_DOMAIN: u8 = 3;
const REFUSALS: [&str; 2] = ["not mentioned", "no information available"];

pub(super) fn score(category: u8, gold: &str, answer: &str) -> f64 {
    match category {
        MULTI_HOP => {
            let given: Vec<Bag> = answer.split(',').map(Bag::of).collect();
            let best = |wanted: Bag| given.iter().map(|part| wanted.f1(part)).fold(0.0, f64::max);
            let scores: Vec<f64> = gold.split(',').map(Bag::of).map(best).collect();
            scores.iter().sum::<f64>() / scores.len() as f64
        }
        // What follows a semicolon is the reasoning behind the answer.
        OPEN_DOMAIN => Bag::of(gold.split(';').next().unwrap_or(gold)).f1(&Bag::of(answer)),
        ADVERSARIAL => {
            let answer = answer.to_lowercase();
            REFUSALS.iter().any(|refusal| answer.contains(refusal)).into()
        }
        _ => Bag::of(gold).f1(&Bag::of(answer)),
    }
}

pub(super) fn explain(category: u8, score: f64) -> String {
    match category {
        ADVERSARIAL if score > 0.0 => "refused, as it should".into(),
        ADVERSARIAL => "answered what the conversation does not say".into(),
        MULTI_HOP => format!("token F1 {score:.3}, averaged over the parts of the gold answer"),
        _ => format!("token F1 {score:.3}"),
    }
}

/// The stems of a text, with how often each occurs.
struct Bag {
    counts: HashMap<String, usize>,
    size: usize,
}

impl Bag {
    fn of(text: &str) -> Self {
        static STOP_WORDS: LazyLock<Regex> =
            LazyLock::new(|| Regex::new(r"\b(?:a|an|the|and)\b").expect("the pattern is valid"));
        let mut text = text.to_lowercase();
        text.retain(|character| !character.is_ascii_punctuation());
        let text = STOP_WORDS.replace_all(&text, " ");

        let mut bag = Self { counts: HashMap::new(), size: 0 };
        for word in text.split(is_space_to_python).filter(|word| !word.is_empty()) {
            *bag.counts.entry(porter::stem(word)).or_default() += 1;
            bag.size += 1;
        }
        bag
    }

    fn f1(&self, other: &Self) -> f64 {
        let shared: usize = (self.counts.iter())
            .filter_map(|(stem, count)| Some(*count.min(other.counts.get(stem)?)))
            .sum();
        if shared == 0 { 0.0 } else { 2.0 * shared as f64 / (self.size + other.size) as f64 }
    }
}

fn is_space_to_python(character: char) -> bool {
    character.is_whitespace() || ('\u{1c}'..='\u{1f}').contains(&character)
}
