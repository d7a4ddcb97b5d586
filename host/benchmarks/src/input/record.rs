use std::fmt::{self, Display};
use std::string::FromUtf8Error;
use std::sync::Arc;

use anyhow::{Error, Result, anyhow};
use serde::Deserialize;
use serde::de::IgnoredAny;
use serde_json::value::RawValue;

use super::Entries;

/// Parsers quote the value that they refuse, which may be a whole conversation.
const MAX_PROBLEM_CHARACTERS: usize = 400;

/// The text of one JSON object, and where it stands in its file.
#[derive(Debug)]
pub struct Record {
    file: Arc<str>,
    origin: Origin,
    text: String,
}

#[derive(Clone, Copy, Debug)]
enum Origin {
    /// With its position in the file's array, if the file is one.
    Text { start: Place, index: Option<usize> },
    /// The text was made from this row of a table, so a place in it means nothing to the user.
    Row(usize),
}

impl Record {
    pub(super) fn new(file: Arc<str>, start: Place, index: Option<usize>, text: String) -> Self {
        Self { file, origin: Origin::Text { start, index }, text }
    }

    pub(super) fn of_row(file: Arc<str>, number: usize, text: String) -> Self {
        Self { file, origin: Origin::Row(number), text }
    }

    /// JSON that was made from a part of this record. Its errors name that part's `path`.
    pub(crate) fn derive(&self, path: &str, text: String) -> Self {
        let file = format!("{}: {path}", self.place()).into();
        Self::new(file, Place::START, None, text)
    }

    pub fn text(&self) -> &str {
        &self.text
    }

    pub(crate) fn file_stem(&self) -> String {
        super::folder::stem_of(std::path::Path::new(&*self.file))
    }

    /// Its file, and the line or the row that it starts on.
    pub fn place(&self) -> String {
        match self.origin {
            Origin::Text { start, .. } => format!("{}:{}", self.file, start.line),
            Origin::Row(number) => format!("{}: row {number}", self.file),
        }
    }

    /// An error names the file, the line, the column and the JSON path.
    pub fn parse<'a, T: Deserialize<'a>>(&'a self) -> Result<T> {
        self.parse_slice("", &self.text)
    }

    /// Parses the value at `path`, which an earlier [`Record::parse`] left raw.
    pub fn parse_part<'a, T: Deserialize<'a>>(&self, path: &str, part: &'a RawValue) -> Result<T> {
        self.parse_slice(path, part.get())
    }

    fn parse_slice<'a, T: Deserialize<'a>>(&self, path: &str, slice: &'a str) -> Result<T> {
        serde_json::from_str(slice).map_err(|error| {
            // Tracking the path costs time, so only a second attempt does it.
            let mut again = serde_json::Deserializer::from_str(slice);
            let tracked = serde_path_to_error::deserialize::<_, T>(&mut again).err();
            let inner = tracked.map(|tracked| tracked.path().to_string()).unwrap_or_default();
            let joint = if inner.starts_with('[') { "" } else { "." };
            self.explain(slice, &error, format!("{path}{joint}{inner}").trim_matches(['?', '.']))
        })
    }

    /// The object's own keys, in order.
    pub fn keys(&self) -> Result<Vec<String>> {
        Ok(self.parse::<super::fields::Keys>()?.0)
    }

    /// An error about the record as a whole.
    pub fn error(&self, problem: impl Display) -> Error {
        self.error_at("", problem)
    }

    /// An error about the value at `path`, such as `events[3].known_at`. Where there is no such
    /// value, it points at the nearest one around it.
    pub fn error_at(&self, path: &str, problem: impl Display) -> Error {
        let mut value = self.text.as_str();
        for step in path.split(['.', '[']).filter(|step| !step.is_empty()) {
            let Some(inner) = child(value, step) else { break };
            value = inner;
        }
        self.error_in(value, path, problem)
    }

    /// `value` is a slice of its text.
    pub(super) fn error_in(&self, value: &str, path: &str, problem: impl Display) -> Error {
        self.located(self.offset_of(value), path, &problem.to_string())
    }

    /// The first fault in text that may be incomplete, other than its early end.
    pub(super) fn syntax_error(&self) -> Option<Error> {
        let error = serde_json::from_str::<IgnoredAny>(&self.text).err()?;
        (!error.is_eof()).then(|| self.explain(&self.text, &error, ""))
    }

    fn offset_of(&self, slice: &str) -> usize {
        slice.as_ptr().addr().saturating_sub(self.text.as_ptr().addr())
    }

    fn explain(&self, slice: &str, error: &serde_json::Error, path: &str) -> Error {
        let earlier_lines = slice.split_inclusive('\n').take(error.line().saturating_sub(1));
        let offset =
            (self.offset_of(slice) + earlier_lines.map(str::len).sum::<usize>() + error.column())
                .saturating_sub(1);
        let message = error.to_string();
        let position = format!(" at line {} column {}", error.line(), error.column());
        let problem = message.strip_suffix(&position).unwrap_or(&message);
        if error.is_data() {
            self.located(offset, path, problem)
        } else {
            let rest = self.text.as_bytes().get(offset..).unwrap_or_default();
            let problem = foreign_syntax(rest).unwrap_or(problem);
            self.located(offset, path, &format!("invalid JSON: {problem}"))
        }
    }

    fn located(&self, offset: usize, path: &str, problem: &str) -> Error {
        let (place, index) = match self.origin {
            Origin::Text { start, index } => {
                let place = start.after(&self.text[..self.text.floor_char_boundary(offset)]);
                (format!("{}:{place}", self.file), index)
            }
            Origin::Row(_) => (self.place(), None),
        };
        let path = match (index, path) {
            (None, "") => String::new(),
            (None, _) => format!("{path}: "),
            (Some(index), "") => format!("[{index}]: "),
            (Some(index), _) => format!("[{index}].{path}: "),
        };
        anyhow!("{place}: {}{}", one_short_line(&path), one_short_line(problem))
    }
}

/// Names what other languages allow and JSON does not, if `rest` starts with it.
pub(super) fn foreign_syntax(rest: &[u8]) -> Option<&'static str> {
    let starts = |words: &[&str]| words.iter().any(|word| rest.starts_with(word.as_bytes()));
    if starts(&["/", "#"]) {
        Some("JSON has no comments; remove this one")
    } else if starts(&["`"]) {
        Some("this is a Markdown code fence; remove it")
    } else if starts(&["NaN", "Infinity"]) {
        Some("JSON has no NaN or Infinity; write null")
    } else if starts(&["'", "None", "True", "False"]) {
        Some("this is a Python literal; write the file with json.dump")
    } else {
        None
    }
}

/// `step` is a key, or an index with its closing bracket.
fn child<'a>(parent: &'a str, step: &str) -> Option<&'a str> {
    let value = match step.strip_suffix(']') {
        Some(index) => *serde_json::from_str::<Vec<&RawValue>>(parent)
            .ok()?
            .get(index.parse::<usize>().ok()?)?,
        None => *serde_json::from_str::<Entries<&RawValue>>(parent).ok()?.0.get(step)?,
    };
    Some(value.get())
}

/// Keeps both ends, because the end says what was expected.
fn one_short_line(text: &str) -> String {
    let characters: Vec<char> = text.chars().map(|c| if c == '\n' { ' ' } else { c }).collect();
    if characters.len() <= MAX_PROBLEM_CHARACTERS {
        return characters.into_iter().collect();
    }
    let kept = MAX_PROBLEM_CHARACTERS / 2;
    let (head, tail) = (&characters[..kept], &characters[characters.len() - kept..]);
    head.iter().chain(&['…']).chain(tail).collect()
}

/// A line and a column as an editor counts them: from 1, in characters.
#[derive(Clone, Copy, Debug)]
pub(super) struct Place {
    pub line: usize,
    pub column: usize,
}

impl Place {
    pub const START: Self = Self { line: 1, column: 1 };

    pub fn after(self, text: &str) -> Self {
        let (place, rest) = self.at_last_line(text.as_bytes());
        Self { column: place.column + text[rest..].chars().count(), ..place }
    }

    pub fn after_bytes(self, bytes: &[u8]) -> Self {
        let (place, rest) = self.at_last_line(bytes);
        let characters = bytes[rest..].utf8_chunks().map(|chunk| chunk.valid().chars().count());
        Self { column: place.column + characters.sum::<usize>(), ..place }
    }

    /// The place and the offset at which the last line of `bytes` starts.
    fn at_last_line(self, bytes: &[u8]) -> (Self, usize) {
        let Some(last) = memchr::memrchr(b'\n', bytes) else { return (self, 0) };
        (Self { line: self.line + memchr::memchr_iter(b'\n', bytes).count(), column: 1 }, last + 1)
    }
}

impl Display for Place {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(formatter, "{}:{}", self.line, self.column)
    }
}

/// Where text that begins at `start` stops being UTF-8, and what to say about it.
pub(super) fn invalid_utf8(start: Place, error: &FromUtf8Error) -> (Place, String) {
    let (valid, invalid) = error.as_bytes().split_at(error.utf8_error().valid_up_to());
    let problem = match error.utf8_error().error_len() {
        Some(_) => format!("byte {:#04x} is not UTF-8; save the file as UTF-8", invalid[0]),
        None => "the file is cut short in the middle of a character".into(),
    };
    (start.after_bytes(valid), problem)
}
