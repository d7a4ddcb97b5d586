//! The Porter stemmer in NLTK's default variant, which LoCoMo's scorer uses.
//!
//! The stemmers on crates.io implement the 1980 paper or Snowball, which differ on common words.

const IRREGULAR: &[(&str, &str)] = &[
    ("skies", "sky"),
    ("dying", "die"),
    ("lying", "lie"),
    ("tying", "tie"),
    ("innings", "inning"),
    ("outings", "outing"),
    ("cannings", "canning"),
];
const INVARIANT: &[&str] =
    &["sky", "news", "inning", "outing", "canning", "howe", "proceed", "exceed", "succeed"];

const PLURALS: &[(&str, &str)] = &[("sses", "ss"), ("ies", "i"), ("ss", "ss"), ("s", "")];
const DOUBLE_SUFFIXES: &[(&str, &str)] = &[
    ("ational", "ate"),
    ("tional", "tion"),
    ("enci", "ence"),
    ("anci", "ance"),
    ("izer", "ize"),
    ("bli", "ble"),
    ("entli", "ent"),
    ("eli", "e"),
    ("ousli", "ous"),
    ("ization", "ize"),
    ("ation", "ate"),
    ("ator", "ate"),
    ("alism", "al"),
    ("iveness", "ive"),
    ("fulness", "ful"),
    ("ousness", "ous"),
    ("aliti", "al"),
    ("iviti", "ive"),
    ("biliti", "ble"),
    ("fulli", "ful"),
];
const DERIVATIONS: &[(&str, &str)] = &[
    ("icate", "ic"),
    ("ative", ""),
    ("alize", "al"),
    ("iciti", "ic"),
    ("ical", "ic"),
    ("ful", ""),
    ("ness", ""),
];
const LAST_SUFFIXES: &[&str] = &[
    "al", "ance", "ence", "er", "ic", "able", "ible", "ant", "ement", "ment", "ent", "ion", "ou",
    "ism", "ate", "iti", "ous", "ive", "ize",
];

/// `word` is in lower case.
pub(crate) fn stem(word: &str) -> String {
    if let Some(&(_, stem)) = IRREGULAR.iter().find(|&&(form, _)| form == word) {
        return stem.into();
    }
    let mut word = word.to_owned();
    if length(&word) > 2 && !INVARIANT.contains(&word.as_str()) {
        strip_plural(&mut word);
        strip_participle(&mut word);
        soften_final_y(&mut word);
        shorten_double_suffix(&mut word);
        replace_first(&mut word, DERIVATIONS, |stem| measure(stem) > 0);
        strip_last_suffix(&mut word);
        tidy_ending(&mut word);
    }
    word
}

fn strip_plural(word: &mut String) {
    if word.ends_with("ies") && length(word) == 4 {
        word.pop();
    } else {
        replace_first(word, PLURALS, |_| true);
    }
}

fn strip_participle(word: &mut String) {
    if word.ends_with("ied") {
        let replacement = if length(word) == 4 { "ie" } else { "i" };
        replace_first(word, &[("ied", replacement)], |_| true);
    } else if word.ends_with("eed") {
        replace_first(word, &[("eed", "ee")], |stem| measure(stem) > 0);
    } else if replace_first(word, &[("ed", ""), ("ing", "")], |stem| shape(stem).contains('v')) {
        if ["at", "bl", "iz"].iter().any(|ending| word.ends_with(ending)) {
            word.push('e');
        } else if ends_in_double_consonant(word) {
            if !word.ends_with(['l', 's', 'z']) {
                word.pop();
            }
        } else if measure(word) == 1 && ends_in_short_syllable(word) {
            word.push('e');
        }
    }
}

fn soften_final_y(word: &mut String) {
    replace_first(word, &[("y", "i")], |stem| length(stem) > 1 && shape(stem).ends_with('c'));
}

fn shorten_double_suffix(word: &mut String) {
    replace_first(word, &[("alli", "al")], |stem| measure(stem) > 0);
    if word.ends_with("logi") {
        replace_first(word, &[("ogi", "og")], |stem| measure(stem) > 0);
    } else {
        replace_first(word, DOUBLE_SUFFIXES, |stem| measure(stem) > 0);
    }
}

fn strip_last_suffix(word: &mut String) {
    if let Some(&suffix) = LAST_SUFFIXES.iter().find(|suffix| word.ends_with(*suffix)) {
        replace_first(word, &[(suffix, "")], |stem| {
            measure(stem) > 1 && (suffix != "ion" || stem.ends_with(['s', 't']))
        });
    }
}

fn tidy_ending(word: &mut String) {
    replace_first(word, &[("e", "")], |stem| match measure(stem) {
        0 => false,
        1 => !ends_in_short_syllable(stem),
        _ => true,
    });
    replace_first(word, &[("l", "")], |stem| stem.ends_with('l') && measure(stem) > 1);
}

/// Only the first rule whose suffix fits is tried. Returns whether its stem was `allowed`.
fn replace_first(
    word: &mut String,
    rules: &[(&str, &str)],
    allowed: impl Fn(&str) -> bool,
) -> bool {
    let fitting = rules.iter().find_map(|(suffix, new)| Some((word.strip_suffix(suffix)?, new)));
    let Some((stem, replacement)) = fitting.filter(|(stem, _)| allowed(stem)) else { return false };
    word.replace_range(stem.len().., replacement);
    true
}

fn length(word: &str) -> usize {
    word.chars().count()
}

/// A `v` for each vowel and a `c` for any other character. After a consonant, `y` is a vowel.
fn shape(word: &str) -> String {
    let mut shape = String::with_capacity(word.len());
    for letter in word.chars() {
        let is_vowel = "aeiou".contains(letter) || (letter == 'y' && shape.ends_with('c'));
        shape.push(if is_vowel { 'v' } else { 'c' });
    }
    shape
}

/// Porter's m: how often a consonant follows a vowel.
fn measure(word: &str) -> usize {
    shape(word).matches("vc").count()
}

fn ends_in_double_consonant(word: &str) -> bool {
    let mut letters = word.chars().rev();
    letters.next() == letters.next() && shape(word).ends_with('c')
}

fn ends_in_short_syllable(word: &str) -> bool {
    let shape = shape(word);
    shape == "vc" || (shape.ends_with("cvc") && !word.ends_with(['w', 'x', 'y']))
}
