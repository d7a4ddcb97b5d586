//! Reads the call stack of a CPython that was stopped, from its memory.
//!
//! Running out of fuel gives Python no chance to make a traceback. But it publishes the offsets of
//! its structures for debuggers (PEP 768), and those lead to its frames. The memory is the
//! adapter's, so every read is checked and every walk is bounded.

use memchr::memmem;

const COOKIE: &[u8] = b"xdebugpy";
/// The top two bytes of the version that follows the cookie. The table differs between versions.
const PYTHON_3_14: u32 = 0x030e;
/// The cookie also stands in string constants.
const MAX_COOKIES: usize = 8;
const MAX_FRAMES: usize = 2_000;
const MAX_NAME_CHARACTERS: usize = 120;
const MAX_LINE_TABLE_BYTES: usize = 64 << 10;

/// Places in `_Py_DebugOffsets`, counted in its 64-bit words.
#[derive(Clone, Copy)]
enum Field {
    FirstInterpreter = 5,
    FirstThread = 9,
    CurrentFrame = 26,
    PreviousFrame = 32,
    FrameCode = 33,
    FrameInstruction = 34,
    CodeFile = 40,
    CodeName = 42,
    CodeLineTable = 43,
    CodeFirstLine = 44,
    CodeInstructions = 48,
    BytesLength = 75,
    BytesContent = 76,
    StringState = 78,
    StringLength = 79,
    AsciiContent = 80,
}

#[derive(Debug, PartialEq)]
pub(super) struct Frame {
    pub file: String,
    pub line: i64,
    pub function: String,
}

/// The innermost frame comes first. Empty if `memory` holds no running Python.
pub(super) fn read(memory: &[u8]) -> Vec<Frame> {
    let mut runtimes = memmem::find_iter(memory, COOKIE).take(MAX_COOKIES);
    runtimes.find_map(|runtime| Interpreter { memory, runtime }.stack()).unwrap_or_default()
}

struct Interpreter<'a> {
    memory: &'a [u8],
    /// The address of `_PyRuntime`, which starts with the table of offsets.
    runtime: usize,
}

impl Interpreter<'_> {
    fn stack(&self) -> Option<Vec<Frame>> {
        if self.word(self.runtime + COOKIE.len())? as u32 >> 16 != PYTHON_3_14 {
            return None;
        }
        let interpreter = self.get(self.runtime, Field::FirstInterpreter)?;
        let innermost = self.get(self.get(interpreter, Field::FirstThread)?, Field::CurrentFrame);
        let frames =
            std::iter::successors(innermost, |&frame| self.get(frame, Field::PreviousFrame));
        let frames = frames.take_while(|&frame| frame != 0).take(MAX_FRAMES);
        Some(frames.filter_map(|frame| self.frame(frame)).collect())
    }

    /// None for the frames with which C code enters Python, which have no code of their own.
    fn frame(&self, frame: usize) -> Option<Frame> {
        // The low bits say how the reference is counted.
        let code = self.get(frame, Field::FrameCode)? & !3;
        let instruction = self.get(frame, Field::FrameInstruction)?;
        let position = instruction.checked_sub(self.address(code, Field::CodeInstructions)?)? / 2;
        let table = self.get(code, Field::CodeLineTable)?;
        let length = self.get(table, Field::BytesLength)?.min(MAX_LINE_TABLE_BYTES);
        let table = self.bytes(self.address(table, Field::BytesContent)?, length)?;
        Some(Frame {
            line: self.get(code, Field::CodeFirstLine)? as i64 + lines_before(position, table)?,
            file: self.string(self.get(code, Field::CodeFile)?)?,
            function: self.string(self.get(code, Field::CodeName)?)?,
        })
    }

    fn string(&self, string: usize) -> Option<String> {
        let state = self.get(string, Field::StringState)?;
        let (width, is_ascii) = (state >> 2 & 7, state >> 6 & 1 == 1);
        if ![1, 2, 4].contains(&width) {
            return None;
        }
        // Any other string has two more words in its header, for a copy in UTF-8.
        let start = self.address(string, Field::AsciiContent)? + if is_ascii { 0 } else { 8 };
        let length = self.get(string, Field::StringLength)?.min(MAX_NAME_CHARACTERS);
        let character = |unit: &[u8]| {
            let code = unit.iter().rev().fold(0, |code, &byte| code << 8 | u32::from(byte));
            char::from_u32(code)
                .filter(|it| !it.is_control())
                .unwrap_or(char::REPLACEMENT_CHARACTER)
        };
        Some(self.bytes(start, length * width)?.chunks(width).map(character).collect())
    }

    fn get(&self, object: usize, field: Field) -> Option<usize> {
        self.word(self.address(object, field)?)
    }

    fn address(&self, object: usize, field: Field) -> Option<usize> {
        object.checked_add(self.word(self.runtime + 8 * field as usize)?)
    }

    fn word(&self, address: usize) -> Option<usize> {
        Some(u32::from_le_bytes(self.bytes(address, 4)?.try_into().ok()?) as usize)
    }

    fn bytes(&self, address: usize, length: usize) -> Option<&[u8]> {
        self.memory.get(address..)?.get(..length)
    }
}

/// How many lines after its function's first the instruction at `position` stands.
///
/// An entry of the table starts with the only byte of it that has the top bit set. That byte holds
/// the entry's form, and for how many instructions it stands.
fn lines_before(position: usize, table: &[u8]) -> Option<i64> {
    let (mut covered, mut lines) = (0, 0);
    for entry in table.chunk_by(|_, next| next & 0x80 == 0) {
        lines += match entry[0] >> 3 & 15 {
            form @ 10..=12 => i64::from(form - 10),
            13 | 14 => signed_varint(&entry[1..])?,
            _ => 0,
        };
        covered += usize::from(entry[0] & 7) + 1;
        if covered > position {
            return Some(lines);
        }
    }
    None
}

/// Six bits in each byte, the lowest first, and the sign in the lowest of all.
fn signed_varint(bytes: &[u8]) -> Option<i64> {
    let last = bytes.iter().take(6).position(|byte| byte & 0x40 == 0)?;
    let value =
        bytes[..=last].iter().rev().fold(0, |value, byte| value << 6 | i64::from(byte & 0x3f));
    Some(if value & 1 == 1 { -(value >> 1) } else { value >> 1 })
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;

    use super::*;

    #[test]
    fn a_line_table_goes_forwards_and_back() {
        // Two instructions on the first line, one two lines on, three 40 further, one 3 back.
        let table = [0x81, 0, 0xe0, 1, 2, 0xea, 0x50, 1, 0xe8, 7];
        let lines: Vec<_> = (0..8).map(|position| lines_before(position, &table)).collect();
        assert_eq!(lines[..7], [0, 0, 2, 42, 42, 42, 39].map(Some));
        assert_eq!(lines[7], None);
    }

    proptest! {
        #![proptest_config(ProptestConfig {
            rng_seed: RngSeed::Fixed(1),
            failure_persistence: None,
            ..ProptestConfig::default()
        })]

        /// Most words are small, so that they lead somewhere, and often in a circle.
        #[test]
        fn forged_memory_gives_a_bounded_stack(
            words in prop::collection::vec(prop_oneof![9 => (0..128_u32).prop_map(|it| it * 4), 1 => any::<u32>()], 512),
        ) {
            let mut memory = [COOKIE, &(PYTHON_3_14 << 16).to_le_bytes()].concat();
            memory.extend(words.into_iter().flat_map(u32::to_le_bytes));
            let stack = read(&memory);
            prop_assert!(stack.len() <= MAX_FRAMES);
            prop_assert!(stack.iter().all(|it| it.file.chars().count() <= MAX_NAME_CHARACTERS));
        }
    }
}
