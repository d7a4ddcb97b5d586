//! Whether a text gives a secret away, in its own words or in others. It can miss a paraphrase.

use super::mentions::{Mentions, Parsed, normalised, words, words_of_name};
use crate::longarc2::gold::AnswerKind;

/// "Diabetic" gives "diabetes" away, and "welding" a welder.
const STEM_LETTERS: usize = 6;
const LEAST_STEM_LETTERS: usize = 4;
const LEAST_DIGITS: usize = 3;
/// A sum within a twentieth of the secret is the secret, rounded.
const ROUNDING: u64 = 20;

pub fn reveals(text: &str, kind: AnswerKind, secret: &String) -> bool {
    let values =
        |text| Mentions::new(text, kind, [secret].into_iter()).found.into_iter().map(|it| it.value);
    let Some(wanted) = values(secret).next() else { return false };
    let gives_away = |said: Parsed| match (&said, &wanted) {
        (Parsed::Number(said), Parsed::Number(sum)) => said.abs_diff(*sum) <= sum / ROUNDING,
        (Parsed::Digits(said), Parsed::Digits(digits)) => {
            // Every phone number here starts alike, so only its end tells anything.
            let is_part = digits.ends_with(said) || digits.len() < 10 && digits.contains(said);
            said.contains(digits) || said.len() >= LEAST_DIGITS && is_part
        }
        _ => said.is(&wanted),
    };
    values(text).any(gives_away) || matches!(wanted, Parsed::Entry(_)) && respells(text, secret)
}

/// By a word with the stem of a name's rare word, or by its letters with gaps between them.
fn respells(text: &str, entry: &str) -> bool {
    let text = normalised(text);
    let words = Vec::from_iter(words(&text).into_iter().map(|(_, at)| &text[at]));
    let letters = String::from_iter(words.iter().copied().filter(|word| word.len() == 1));
    entry.split('/').map(words_of_name).any(|name| {
        let rare = name.first().filter(|first| name.len() == 1 || first.len() > STEM_LETTERS);
        rare.and_then(|it| stem(it)).is_some_and(|stem| words.iter().any(|it| it.starts_with(stem)))
            || name.concat().len() >= LEAST_STEM_LETTERS && letters.contains(&name.concat())
    })
}

fn stem(word: &str) -> Option<&str> {
    let bare = ["ing", "er"].iter().find_map(|ending| word.strip_suffix(ending)).unwrap_or(word);
    bare.get(..bare.len().min(STEM_LETTERS)).filter(|stem| stem.len() >= LEAST_STEM_LETTERS)
}
