//! Compares a response with the answer word by word, in any script.

use std::collections::HashMap;
use std::sync::LazyLock;

use chrono::NaiveTime;
use regex::Regex;
use unicode_normalization::UnicodeNormalization;
use unicode_segmentation::UnicodeSegmentation;

use super::CustomGold;
use crate::conversation::Date;
use crate::porter;
use crate::text_scoring::REFUSAL;

const ARTICLES: [&str; 3] = ["a", "an", "the"];
/// What a user writes for the answer to a question that the chats do not answer.
pub(super) const NO_ANSWER: &str = "not mentioned";
/// Excel makes a date of "7 May 2023", and keeps no trace of the spelling.
const DATE_SPELLINGS: [&str; 5] = ["%F", "%-d %B %Y", "%B %-d %Y", "%-d %b %Y", "%b %-d %Y"];

pub(super) fn means_no_answer(answer: &str) -> bool {
    [NO_ANSWER, REFUSAL].iter().any(|it| words(it, true) == words(answer, true))
}

/// Token F1, and whether the response has the answer's words in a row. Each takes the best answer.
pub(super) fn compare(gold: &CustomGold, response: &str) -> (f64, bool) {
    if gold.is_unanswerable || response == REFUSAL {
        let is_right = gold.is_unanswerable && response.to_lowercase().contains(NO_ANSWER);
        return (is_right.into(), is_right);
    }
    let given = [true, false].map(|with_articles| words(response, with_articles));
    let against = |answer: String| match [true, false].map(|it| words(&answer, it)) {
        // An answer such as "+" has no words, and one such as "A" has none but an article.
        [all, _] if all.is_empty() => {
            (f64::from(response.trim() == answer), response.contains(&answer))
        }
        [all, few] if few.is_empty() => (f1(&all, &given[0]), contains(&all, &given[0])),
        [_, few] => (f1(&few, &given[1]), contains(&few, &given[1])),
    };
    let results = gold.reference().accepted_answers().flat_map(spellings).map(against);
    results.fold((0.0, false), |best, next| (best.0.max(next.0), best.1 || next.1))
}

fn spellings(answer: &str) -> Vec<String> {
    let day = Date::parse(answer).map(|it| it.to_utc()).filter(|it| it.time() == NaiveTime::MIN);
    let of_day = day.iter().flat_map(|day| DATE_SPELLINGS.map(|it| day.format(it).to_string()));
    of_day.chain([answer.to_owned()]).collect()
}

/// Stems in lower case. Each Chinese character is a word.
fn words(text: &str, with_articles: bool) -> Vec<String> {
    let text = text.nfkc().collect::<String>().to_lowercase().replace('’', "'");
    let words = text.unicode_words().filter(|word| with_articles || !ARTICLES.contains(word));
    let stem = |word: &str| porter::stem(word.strip_suffix("'s").unwrap_or(word));
    words.map(|word| number(word).unwrap_or_else(|| stem(word))).collect()
}

/// Makes `1,200.50` the same as `1200.5`, and `7th` as `07`.
fn number(word: &str) -> Option<String> {
    static NUMBER: LazyLock<Regex> = LazyLock::new(|| {
        Regex::new(r"^0*([0-9]+(?:,[0-9]{3})*)(?:\.([0-9]*?)0*)?(?:st|nd|rd|th)?$")
            .expect("the pattern is valid")
    });
    let parts = NUMBER.captures(word)?;
    Some(format!("{}.{}", parts[1].replace(',', ""), parts.get(2).map_or("", |it| it.as_str())))
}

fn f1(wanted: &[String], given: &[String]) -> f64 {
    let mut missing = HashMap::<&str, usize>::new();
    wanted.iter().for_each(|word| *missing.entry(word).or_default() += 1);
    let is_shared = |word: &&String| {
        let count = missing.get_mut(word.as_str()).filter(|count| **count > 0);
        count.map(|count| *count -= 1).is_some()
    };
    2.0 * given.iter().filter(is_shared).count() as f64 / (wanted.len() + given.len()) as f64
}

fn contains(wanted: &[String], given: &[String]) -> bool {
    given.windows(wanted.len()).any(|window| window == wanted)
}
