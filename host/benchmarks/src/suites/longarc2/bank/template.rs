//! A frame: text with `{slots}`, `[alternatives|to choose from]` and verbs that `<agree/agrees>`.

use std::collections::BTreeSet;
use std::str::Chars;

use anyhow::{Context, Result, bail, ensure};

use crate::longarc::SeededRng;

const MAX_NESTING: usize = 8;

#[derive(Clone, Debug, Default)]
pub struct Template(pub Vec<Piece>);

#[derive(Clone, Debug)]
pub enum Piece {
    Text(String),
    Slot(String),
    Choice(Vec<Template>),
    /// The forms for "I" and for "she".
    Verb(String, String),
}

/// How a frame names the person whom it is about.
#[derive(Clone, Debug)]
pub struct Subject {
    pub person: Person,
    /// For `{who}`, `{whose}` and `{whom}`.
    pub first_mention: [String; 3],
    /// For `{they}`, `{their}` and `{them}`.
    pub later_mention: [String; 3],
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Person {
    First,
    Second,
    Third,
}

pub const FIRST_MENTION: [&str; 3] = ["who", "whose", "whom"];
pub const LATER_MENTION: [&str; 3] = ["they", "their", "them"];

impl Template {
    pub fn parse(text: &str) -> Result<Self> {
        match sequence(&mut text.chars(), 0)? {
            (template, None) => Ok(template),
            (_, Some(stray)) => bail!("it has a `{stray}` outside any [alternatives]"),
        }
    }

    /// The slots that some wording of it has, or with `in_all`, that every wording has.
    pub fn slots(&self, in_all: bool) -> BTreeSet<&str> {
        let slots = self.0.iter().flat_map(|piece| match piece {
            Piece::Slot(name) => BTreeSet::from([name.as_str()]),
            Piece::Choice(options) => (options.iter().map(|it| it.slots(in_all)))
                .reduce(|some, more| if in_all { &some & &more } else { &some | &more })
                .unwrap_or_default(),
            Piece::Text(_) | Piece::Verb(..) => BTreeSet::new(),
        });
        slots.collect()
    }

    /// A bank has checked that it uses no other slots than these.
    pub fn fill(
        &self,
        rng: &mut SeededRng,
        subject: Option<&Subject>,
        slots: &[(&str, &str)],
    ) -> String {
        let mut text = String::new();
        for piece in &self.0 {
            match piece {
                Piece::Text(words) => text += words,
                Piece::Choice(options) => {
                    text += &options[rng.below(options.len())].fill(rng, subject, slots);
                }
                Piece::Slot(name) => {
                    let given = slots.iter().find(|slot| slot.0 == name).map(|slot| slot.1);
                    text += given.or_else(|| subject?.mention(name)).expect("the slot is given");
                }
                Piece::Verb(first, third) => {
                    text += match (subject.map_or(Person::Third, |it| it.person), first.as_str()) {
                        (Person::Third, _) => third,
                        (Person::Second, "am") => "are",
                        (Person::Second, "'m") => "'re",
                        (Person::Second, "was") => "were",
                        _ => first,
                    }
                }
            }
        }
        text
    }
}

impl Subject {
    fn mention(&self, slot: &str) -> Option<&str> {
        let names = FIRST_MENTION.iter().chain(&LATER_MENTION);
        let mut forms = names.zip(self.first_mention.iter().chain(&self.later_mention));
        forms.find(|(name, _)| **name == slot).map(|(_, form)| form.as_str())
    }
}

/// With the `|` or `]` that ended it.
fn sequence(rest: &mut Chars, depth: usize) -> Result<(Template, Option<char>)> {
    ensure!(depth <= MAX_NESTING, "its alternatives nest more than {MAX_NESTING} deep");
    let mut pieces = Vec::new();
    while let Some(character) = rest.next() {
        match (character, pieces.last_mut()) {
            ('|' | ']', _) => return Ok((Template(pieces), Some(character))),
            ('[', _) => pieces.push(choice(rest, depth)?),
            ('{', _) => pieces.push(Piece::Slot(up_to('}', rest)?.into())),
            ('<', _) => {
                let forms = up_to('>', rest)?.split_once('/');
                let (first, third) = forms.context("a verb needs two forms, as in <live/lives>")?;
                pieces.push(Piece::Verb(first.into(), third.into()));
            }
            ('}' | '>', _) => bail!("it has a `{character}` that closes nothing"),
            (_, Some(Piece::Text(text))) => text.push(character),
            _ => pieces.push(Piece::Text(character.into())),
        }
    }
    Ok((Template(pieces), None))
}

fn choice(rest: &mut Chars, depth: usize) -> Result<Piece> {
    let mut options = Vec::new();
    loop {
        let (option, end) = sequence(rest, depth + 1)?;
        options.push(option);
        if end.context("it lacks a `]`")? == ']' {
            return Ok(Piece::Choice(options));
        }
    }
}

fn up_to<'a>(end: char, rest: &mut Chars<'a>) -> Result<&'a str> {
    let (inside, after) =
        rest.as_str().split_once(end).with_context(|| format!("it lacks a `{end}`"))?;
    *rest = after.chars();
    Ok(inside)
}

/// Gives each sentence a capital letter.
pub fn capitalised(text: &str) -> String {
    let mut result = String::with_capacity(text.len());
    for character in text.chars() {
        let before = result.strip_suffix(' ');
        if result.is_empty() || before.is_some_and(|it| it.ends_with(['.', '?', '!'])) {
            result.extend(character.to_uppercase());
        } else {
            result.push(character);
        }
    }
    result
}
