//! Finds the values of one kind that a text mentions.

use std::ops::Range;
use std::sync::LazyLock;

use chrono::Month;
use regex::{Captures, Regex};
use text2num::{Language, replace_numbers_in_text};
use unicode_normalization::UnicodeNormalization;
use unicode_normalization::char::is_combining_mark;

use crate::longarc2::gold::AnswerKind;

/// In a shorter name, one letter makes another word.
const SLIP_FROM_LETTERS: usize = 6;

/// A text in one case and with no accents or markup, and where it mentions what.
pub struct Mentions {
    pub text: String,
    /// In order, and never overlapping.
    pub found: Vec<Mention>,
}

pub struct Mention {
    pub at: Range<usize>,
    pub value: Parsed,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Parsed {
    /// The entry of a list, with all its names.
    Entry(String),
    Number(u64),
    Digits(String),
    Date {
        year: Option<u32>,
        month: u32,
        day: u32,
    },
}

impl Parsed {
    /// A date need not give its year.
    pub fn is(&self, other: &Self) -> bool {
        match (self, other) {
            (
                Self::Date { year, month, day },
                Self::Date { year: other_year, month: m, day: d },
            ) => {
                (month, day) == (m, d)
                    && year.zip(*other_year).is_none_or(|(one, other)| one == other)
            }
            _ => self == other,
        }
    }
}

pub fn pattern(source: &str) -> Regex {
    Regex::new(source).expect("the pattern is valid")
}

pub fn normalised(text: &str) -> String {
    let plain = text.nfkd().filter(|&it| !is_combining_mark(it) && !"*_`".contains(it));
    let plain = plain.flat_map(char::to_lowercase).map(|character| match character {
        '‘' | '’' | 'ʼ' => '\'',
        '“' | '”' => '"',
        '\u{2010}'..='\u{2012}' => '-',
        '\n' => ';',
        space if space.is_whitespace() => ' ',
        other => other,
    });
    plain.collect::<String>().replace('&', " and ").replace("don't forget", "remember")
}

impl Mentions {
    /// `entries` are the names to look for, in kinds that have names.
    pub fn new<'e>(
        text: &str,
        kind: AnswerKind,
        entries: impl Iterator<Item = &'e String>,
    ) -> Self {
        let text = normalised(text);
        let find = match kind {
            AnswerKind::Count => counts,
            AnswerKind::Money => sums,
            AnswerKind::Digits => digit_strings,
            AnswerKind::Date => dates,
            _ => return Self { found: names(&text, entries), text },
        };
        // "The one" and "no one" are no numbers, and "a hundred" is.
        static PRONOUN: LazyLock<Regex> =
            LazyLock::new(|| pattern(r"\b(the|no|which|that|this|each|new|old) one\b"));
        let text =
            replace_numbers_in_text(&PRONOUN.replace_all(&text, "$1"), &Language::english(), 0.0);
        Self { found: find(&text), text }
    }
}

/// Without a plural or possessive ending, and with its place.
type Word<'a> = (&'a str, Range<usize>);

pub fn words(text: &str) -> Vec<Word<'_>> {
    static WORD: LazyLock<Regex> = LazyLock::new(|| pattern(r"[\p{L}\p{N}]+(?:'s\b)?"));
    let stem = |word: regex::Match<'_>| {
        (word.as_str().trim_end_matches("'s").trim_end_matches('s').len().max(1), word.range())
    };
    WORD.find_iter(text)
        .map(stem)
        .map(|(length, at)| (&text[at.start..at.start + length], at))
        .collect()
}

/// The words by which a name is known, which leave out its article.
pub fn words_of_name(name: &str) -> Vec<String> {
    let name = normalised(name);
    let bare = ["a ", "an ", "the "].iter().find_map(|article| name.strip_prefix(article));
    words(bare.unwrap_or(&name)).into_iter().map(|(word, _)| word.into()).collect()
}

fn names<'e>(text: &str, entries: impl Iterator<Item = &'e String>) -> Vec<Mention> {
    let (words, mut found) = (words(text), Vec::new());
    for entry in entries {
        for name in entry.split('/').map(words_of_name) {
            for run in (1..=name.len() + 1).flat_map(|length| runs(&words, length, &name)) {
                let slips = spelling_slips(&words[run.clone()], &name.concat());
                // Another number in the same street is another address.
                let number = words[..run.start].last().filter(|it| it.0.parse::<u32>().is_ok());
                let is_elsewhere = entry.starts_with(|it: char| it.is_ascii_digit())
                    && number.is_some_and(|it| entry.split(' ').next() != Some(it.0));
                let value = Parsed::Entry(format!(
                    "{entry}{}",
                    if is_elsewhere { "/elsewhere" } else { "" }
                ));
                let at = words[run.start].1.start..words[run.end - 1].1.end;
                found.extend(slips.map(|slips| (slips, Mention { at, value })));
            }
        }
    }
    found.sort_by_key(|(slips, it)| (it.at.start, *slips, std::cmp::Reverse(it.at.end)));
    found.dedup_by(|later, earlier| later.1.at.start < earlier.1.at.end);
    found.into_iter().map(|(_, mention)| mention).collect()
}

/// The runs of that many words which begin as a name does.
fn runs(words: &[Word], length: usize, name: &[String]) -> Vec<Range<usize>> {
    let start = String::from_iter(name.iter().flat_map(|word| word.chars()).take(2));
    let starts = (0..(words.len() + 1).saturating_sub(length)).filter(|&at| {
        !start.is_empty() && (words[at].0.starts_with(&start) || start.starts_with(words[at].0))
    });
    starts.map(|at| at..at + length).collect()
}

/// Spaces may differ, and in a long name one letter. None if the words are not that name.
fn spelling_slips(words: &[Word], name: &str) -> Option<usize> {
    let written = String::from_iter(words.iter().map(|word| word.0));
    let is_plain =
        name.len().min(written.len()) >= SLIP_FROM_LETTERS && !name.contains(char::is_numeric);
    let allowed = usize::from(is_plain);
    let is_near = written.len().abs_diff(name.len()) <= allowed;
    is_near.then(|| strsim::osa_distance(&written, name)).filter(|&slips| slips <= allowed)
}

const MONTHS: &str = "jan(?:uary)?|feb(?:ruary)?|mar(?:ch)?|apr(?:il)?|may|june?|july?|aug(?:ust)?|sep(?:t|tember)?|oct(?:ober)?|nov(?:ember)?|dec(?:ember)?";

fn dates(text: &str) -> Vec<Mention> {
    static DATE: LazyLock<Regex> = LazyLock::new(|| {
        pattern(&format!(
            r"(?x) \b (?:
                  (?<y1>\d{{4}}) [-/.] (?<m1>\d\d?) [-/.] (?<d1>\d\d?) (?:t[\d:]+z?)?
                | (?<d2>\d\d?) (?:st|nd|rd|th)? (?:\ of)? [\ -] (?<m2>{MONTHS}) (?:\.?,?[\ -] (?<y2>\d{{4}}))?
                | (?<m3>{MONTHS}) \.?\ (?:the\ )? (?<d3>\d\d?) (?:st|nd|rd|th)? (?:,?\ (?<y3>\d{{4}}))?
                | (?<d4>\d\d?) [/.] (?<m4>\d\d?) (?:[/.] (?<y4>\d{{4}}|\d\d))?
            ) \b"
        ))
    });
    let date = |found: Captures<'_>| {
        let part = |letter| {
            (1..=4).find_map(|form| found.name(&format!("{letter}{form}"))).map(|it| it.as_str())
        };
        let month = part('m')?;
        let month = month
            .parse()
            .ok()
            .or_else(|| Some(month.get(..3)?.parse::<Month>().ok()?.number_from_month()))?;
        let day = part('d')?.parse().ok()?;
        // Numbers alone put the day first, as the histories' English does, unless they cannot.
        let (day, month) = if month > 12 { (month, day) } else { (day, month) };
        let year = part('y')
            .and_then(|it| it.parse().ok())
            .map(|it| if it < 100 { it + 2000 } else { it });
        Some(Mention { at: found.get(0)?.range(), value: Parsed::Date { year, month, day } })
    };
    DATE.captures_iter(text).filter_map(date).collect()
}

/// The matches that are no part of a date, and no year after a word such as "in" or "March".
fn outside_dates<'t>(regex: &Regex, text: &'t str) -> Vec<Captures<'t>> {
    static YEAR: LazyLock<Regex> =
        LazyLock::new(|| pattern(&format!(r"\b(?:in|since|of|early|late|{MONTHS}),? 20[0-3]\d\b")));
    let is_decimal = |at: &Range<usize>| text[at.clone()].split('.').count() == 2 && at.len() <= 5;
    let dates = dates(text).into_iter().map(|it| it.at).filter(|at| !is_decimal(at));
    let taken = Vec::from_iter(dates.chain(YEAR.find_iter(text).map(|it| it.range())));
    let is_free = |it: &Captures| taken.iter().all(|at| !at.contains(&it.get_match().start()));
    regex.captures_iter(text).filter(is_free).collect()
}

fn counts(text: &str) -> Vec<Mention> {
    static COUNT: LazyLock<Regex> = LazyLock::new(|| {
        pattern(
            r"\b(?<number>\d+)\b(?<other>\.\d+|[ -](?:weeks?|months?|years?|times)\b(?:,? (?:and )?\d+ days?)?)?",
        )
    });
    let count = |found: Captures<'_>| {
        let number = found["number"].parse().ok().filter(|_| found.name("other").is_none())?;
        Some(Mention { at: found.get_match().range(), value: Parsed::Number(number) })
    };
    outside_dates(&COUNT, text).into_iter().filter_map(count).collect()
}

fn sums(text: &str) -> Vec<Mention> {
    static SUM: LazyLock<Regex> = LazyLock::new(|| {
        pattern(
            r"(?<number>\d{1,3}(?:[, ]\d{3})+\b|\d+)(?<fraction>\.\d+)?(?<thousands> ?(?:k|grand|thousand)\b)?",
        )
    });
    let sum = |found: Captures<'_>| {
        let fraction = found.name("fraction").map_or("", |it| it.as_str());
        let number: f64 = (found["number"].replace([',', ' '], "") + fraction).parse().ok()?;
        let pounds =
            (number * if found.name("thousands").is_some() { 1000.0 } else { 1.0 }).round();
        // A smaller number counts months or payments.
        (pounds >= 100.0).then(|| Mention {
            at: found.get_match().range(),
            value: Parsed::Number(pounds as u64),
        })
    };
    outside_dates(&SUM, text).into_iter().filter_map(sum).collect()
}

/// A phone number is known by its last ten digits, whichever prefix it has.
fn digit_strings(text: &str) -> Vec<Mention> {
    static DIGITS: LazyLock<Regex> =
        LazyLock::new(|| pattern(r"\d(?:[ .()-]{0,2}\d){2,}|\d(?:, \d\b){3,}"));
    let digits = |found: Captures<'_>| {
        let digits = String::from_iter(found[0].chars().filter(char::is_ascii_digit));
        let prefix = if (11..=14).contains(&digits.len()) { digits.len() - 10 } else { 0 };
        Mention { at: found.get_match().range(), value: Parsed::Digits(digits[prefix..].into()) }
    };
    outside_dates(&DIGITS, text).into_iter().map(digits).collect()
}
