//! Finds where each record starts and ends, without parsing it.

use std::fmt::Display;
use std::sync::Arc;

use anyhow::{Error, Result, anyhow};

use super::decode::{self, BYTE_ORDER_MARK, TextStream};
use super::record::{self, Place, Record};
use super::{MAX_NESTING, MAX_RECORD_BYTES};

const SHAPES: &str = "the file must hold a JSON object, an array of objects, or JSON Lines";

/// The records of one file, in order. It ends after the first error.
pub struct Records {
    name: Arc<str>,
    source: TextStream,
    place: Place,
    state: ReadState,
    count: usize,
    limit: usize,
    /// Bytes that count towards the limit so far.
    spent: usize,
    shares_limit: bool,
    keeps_arrays: bool,
}

#[derive(Clone, Copy, PartialEq)]
enum ReadState {
    Start,
    InArray,
    InSequence,
    Done,
}

impl Records {
    pub(super) fn new(name: &str, source: TextStream) -> Self {
        Self {
            name: name.into(),
            source,
            place: Place::START,
            state: ReadState::Start,
            count: 0,
            limit: MAX_RECORD_BYTES,
            spent: 0,
            shares_limit: false,
            keeps_arrays: false,
        }
    }

    /// Reads data that is already in memory. Errors call it `name`.
    pub fn from_bytes(name: &str, bytes: impl AsRef<[u8]> + Send + 'static) -> Result<Self> {
        Ok(Self::new(name, decode::decode(name, std::io::Cursor::new(bytes))?))
    }

    /// For callers that keep every record: the whole file must fit in [`MAX_RECORD_BYTES`].
    pub fn sharing_one_limit(self) -> Self {
        Self { shares_limit: true, ..self }
    }

    /// Gives an array as one record, so that a file may have an array on each line.
    pub(crate) fn keeping_arrays(self) -> Self {
        Self { keeps_arrays: true, ..self }
    }

    #[cfg(test)]
    pub(super) fn with_limit(self, limit: usize) -> Self {
        Self { limit, ..self }
    }

    fn advance(&mut self) -> Result<Option<Record>> {
        if !self.shares_limit {
            self.spent = 0;
        }
        let mut next = self.skip_blanks()?;
        match (self.state, next) {
            (ReadState::Start, None) => return Err(anyhow!("{} is empty; {SHAPES}", self.name)),
            (ReadState::Start, Some(b'[')) if !self.keeps_arrays => {
                self.state = ReadState::InArray;
                next = self.skip_punctuation()?;
                if next == Some(b']') {
                    return Err(self.error("the array is empty; it needs at least one object"));
                }
            }
            (ReadState::Start, _) => self.state = ReadState::InSequence,
            (ReadState::InArray, Some(b',')) => {
                next = self.skip_punctuation()?;
                if next == Some(b']') {
                    return Err(self.error("trailing comma; remove the comma before this `]`"));
                }
            }
            (ReadState::InArray, Some(b']')) => {
                return match self.skip_punctuation()? {
                    None => Ok(None),
                    Some(_) => Err(self.error(format!("text follows the array's end; {SHAPES}"))),
                };
            }
            (ReadState::InArray, Some(byte)) => {
                return Err(self.unexpected(byte, "expected `,` or `]`".into()));
            }
            (ReadState::InSequence, None) => return Ok(None),
            _ => {}
        }
        match next {
            Some(b'{') => self.read_record().map(Some),
            Some(b'[') if self.keeps_arrays => self.read_record().map(Some),
            Some(b'<') => Err(self.error("this is a web page, not JSON; download the raw file")),
            Some(byte) => Err(self.unexpected(byte, format!("expected `{{`; {SHAPES}"))),
            None => Err(self.error("the file is cut short: its array has no closing `]`")),
        }
    }

    fn skip_punctuation(&mut self) -> Result<Option<u8>> {
        self.source.consume(1);
        self.place.column += 1;
        self.skip_blanks()
    }

    /// Returns the first byte that is not blank, and leaves it unread.
    fn skip_blanks(&mut self) -> Result<Option<u8>> {
        loop {
            let chunk = match self.source.fill_buf() {
                Ok([]) => return Ok(None),
                Ok(chunk) => chunk,
                Err(error) => return Err(self.error(decode::explain(&error))),
            };
            let blanks = chunk.len() - chunk.trim_ascii_start().len();
            let next = chunk.get(blanks).copied();
            self.place = self.place.after_bytes(&chunk[..blanks]);
            self.source.consume(blanks);
            self.spent += blanks;
            if self.spent > self.limit {
                return Err(self.too_large());
            }
            match next {
                // Files joined with `cat` keep the mark that each of them started with.
                Some(0xef) if self.state == ReadState::InSequence => self.skip_byte_order_mark()?,
                Some(_) => return Ok(next),
                None => {}
            }
        }
    }

    fn skip_byte_order_mark(&mut self) -> Result<()> {
        let mut mark = [0; BYTE_ORDER_MARK.len()];
        self.spent += mark.len();
        match self.source.read_exact(&mut mark) {
            Ok(()) if mark == BYTE_ORDER_MARK => Ok(()),
            _ => Err(self.error(format!("expected `{{`; {SHAPES}"))),
        }
    }

    fn read_record(&mut self) -> Result<Record> {
        let mut bytes = Vec::new();
        let mut scanner = Scanner::default();
        let ending = loop {
            let chunk = match self.source.fill_buf() {
                Ok([]) => break Ending::EndOfFile,
                Ok(chunk) => chunk,
                Err(error) => {
                    self.place = self.place.after_bytes(&bytes);
                    return Err(self.error(decode::explain(&error)));
                }
            };
            let (length, ending) = scanner.scan(chunk);
            self.spent += length;
            if self.spent > self.limit {
                return Err(self.too_large());
            }
            bytes.extend_from_slice(&chunk[..length]);
            self.source.consume(length);
            if let Some(ending) = ending {
                break ending;
            }
        };

        let start = self.place;
        let text = String::from_utf8(bytes).map_err(|error| {
            let (place, problem) = record::invalid_utf8(start, &error);
            anyhow!("{}:{place}: {problem}", self.name)
        })?;
        self.place = start.after(&text);
        let index = (self.state == ReadState::InArray).then_some(self.count);
        self.count += 1;
        let record = Record::new(self.name.clone(), start, index, text);
        // One missing quote or bracket swallows all that follows, so look for an earlier fault.
        match ending {
            Ending::Closed => Ok(record),
            Ending::TooDeep => Err(record.syntax_error().unwrap_or_else(|| {
                self.error(format!("the data nests deeper than {MAX_NESTING} levels (MAX_NESTING)"))
            })),
            Ending::EndOfFile => Err(record.syntax_error().unwrap_or_else(|| {
                self.error(format!(
                    "the file is cut short: the object that starts on line {} never ends",
                    start.line
                ))
            })),
        }
    }

    fn unexpected(&self, byte: u8, otherwise: String) -> Error {
        self.error(record::foreign_syntax(&[byte]).map_or(otherwise, String::from))
    }

    fn too_large(&self) -> Error {
        let what = if self.shares_limit { "the file" } else { "the record that starts here" };
        self.error(format!(
            "{what} is larger than {} bytes (MAX_RECORD_BYTES); split it into smaller ones",
            self.limit
        ))
    }

    fn error(&self, problem: impl Display) -> Error {
        anyhow!("{}:{}: {problem}", self.name, self.place)
    }
}

impl Iterator for Records {
    type Item = Result<Record>;

    fn next(&mut self) -> Option<Self::Item> {
        if self.state == ReadState::Done {
            return None;
        }
        let item = self.advance().transpose();
        if !matches!(item, Some(Ok(_))) {
            self.state = ReadState::Done;
        }
        item
    }
}

enum Ending {
    Closed,
    TooDeep,
    EndOfFile,
}

/// Follows the brackets and strings of one object, from its `{`, across chunks.
#[derive(Default)]
struct Scanner {
    depth: usize,
    in_string: bool,
    escaped: bool,
}

impl Scanner {
    /// How much of `chunk` belongs to the object, and whether that is the last of it.
    fn scan(&mut self, chunk: &[u8]) -> (usize, Option<Ending>) {
        let mut position = 0;
        while position < chunk.len() {
            if self.escaped {
                self.escaped = false;
            } else if self.in_string {
                let Some(plain) = memchr::memchr2(b'"', b'\\', &chunk[position..]) else { break };
                position += plain;
                self.escaped = chunk[position] == b'\\';
                self.in_string = self.escaped;
            } else {
                match chunk[position] {
                    b'"' => self.in_string = true,
                    b'{' | b'[' if self.depth == MAX_NESTING => {
                        return (position, Some(Ending::TooDeep));
                    }
                    b'{' | b'[' => self.depth += 1,
                    b'}' | b']' if self.depth == 1 => return (position + 1, Some(Ending::Closed)),
                    b'}' | b']' => self.depth -= 1,
                    _ => {}
                }
            }
            position += 1;
        }
        (chunk.len(), None)
    }
}
