//! The official rule for which option a response chooses.

use std::collections::BTreeSet;
use std::sync::LazyLock;

use regex::Regex;

const FINAL_ANSWER: &str = "<final_answer>";

/// What follows the last tag has one try, and the whole response another. Either may be right.
pub(super) fn chosen_options(response: &str) -> Vec<String> {
    let last_part = response.rsplit(FINAL_ANSWER).next().unwrap_or(response);
    [last_part, response].into_iter().filter_map(only_option).collect()
}

/// Bare letters count only where none is in parentheses. So the article "a" can be a choice.
fn only_option(text: &str) -> Option<String> {
    static FORMS: LazyLock<[Regex; 2]> = LazyLock::new(|| {
        [r"\(([a-d])\)", r"\b([a-d])\b"].map(|form| Regex::new(form).expect("the pattern is valid"))
    });
    let text = text.to_lowercase();
    let options = |form: &Regex| -> BTreeSet<String> {
        form.captures_iter(&text).map(|letter| format!("({})", &letter[1])).collect()
    };
    let mut named = FORMS.iter().map(options).find(|named| !named.is_empty())?;
    named.pop_first().filter(|_| named.is_empty())
}
