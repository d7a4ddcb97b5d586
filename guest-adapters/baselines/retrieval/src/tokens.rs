/// Splits text into terms without allocating for each.
///
/// A term is a lowercased run of letters and digits. Chinese, Japanese and Korean mark no word
/// ends that could be found without a dictionary, so there each character is a term, and so is
/// each pair of neighbours.
#[derive(Default)]
pub struct Tokenizer {
    word: Vec<u8>,
}

/// A term's UTF-8. Nearly all fit in an integer, which is quick to hash and to compare.
#[derive(Clone, Copy)]
pub enum Term<'a> {
    /// Little-endian and padded with zeros, which no term contains.
    Short(u128),
    Long(&'a [u8]),
}

impl<'a> Term<'a> {
    fn of(bytes: &'a [u8]) -> Self {
        match bytes.len() {
            ..=16 => Self::Short(bytes.iter().rfold(0, |word, &byte| word << 8 | u128::from(byte))),
            _ => Self::Long(bytes),
        }
    }
}

impl Tokenizer {
    pub fn split(&mut self, text: &str, mut emit: impl FnMut(Term)) {
        let mut position = 0;
        while position < text.len() {
            let chunk = text.as_bytes()[position..].first_chunk();
            position += match chunk.and_then(short_word) {
                Some((_, 0)) => 1,
                Some((word, length)) => {
                    emit(Term::Short(word));
                    length + 1
                }
                None => self.split_word(&text[position..], &mut emit),
            };
        }
    }

    /// Takes `rest` up to its first ASCII character that is no letter or digit, and returns the
    /// length of all that.
    #[cold]
    fn split_word(&mut self, rest: &str, emit: &mut impl FnMut(Term)) -> usize {
        let mut position = 0;
        while let Some(&byte) = rest.as_bytes().get(position) {
            if byte.is_ascii_alphanumeric() {
                self.word.push(byte.to_ascii_lowercase());
                position += 1;
            } else if byte.is_ascii() {
                break;
            } else {
                position += self.split_non_ascii(&rest[position..], emit);
            }
        }
        self.end_word(emit);
        position + 1
    }

    /// Takes the first character of `rest`, and returns its length.
    fn split_non_ascii(&mut self, rest: &str, emit: &mut impl FnMut(Term)) -> usize {
        let mut characters = rest.chars();
        let Some(character) = characters.next() else { return 0 };
        let length = character.len_utf8();
        if is_cjk(character) {
            self.end_word(emit);
            emit(Term::of(&rest.as_bytes()[..length]));
            if let Some(next) = characters.next().filter(|&next| is_cjk(next)) {
                emit(Term::of(&rest.as_bytes()[..length + next.len_utf8()]));
            }
        } else if character.is_alphanumeric() {
            for lower in half_width(character).to_lowercase() {
                self.word.extend_from_slice(lower.encode_utf8(&mut [0; 4]).as_bytes());
            }
        } else {
            self.end_word(emit);
        }
        length
    }

    fn end_word(&mut self, emit: &mut impl FnMut(Term)) {
        if !self.word.is_empty() {
            emit(Term::of(&self.word));
            self.word.clear();
        }
    }
}

/// The lowercased ASCII word that `chunk` starts with and its length, which may be 0, if another
/// ASCII character ends it there.
fn short_word(chunk: &[u8; 16]) -> Option<(u128, usize)> {
    let (low, mut length) = leading_word(*chunk.first_chunk()?);
    let mut word = u128::from(low);
    if length == 8 {
        let (high, more) = leading_word(*chunk.last_chunk()?);
        word |= u128::from(high) << 64;
        length += more;
    }
    chunk.get(length)?.is_ascii().then_some((word, length))
}

/// The ASCII letters and digits that `chunk` starts with, lowercased, and their number. It tests
/// the eight bytes at once, in the high bit of each.
fn leading_word(chunk: [u8; 8]) -> (u64, usize) {
    let each = |byte: u8| u64::from_le_bytes([byte; 8]);
    let within = |bytes: u64, first: u8, last: u8| {
        let low_bits = bytes & each(0x7f);
        (low_bits + each(0x80 - first)) & !(low_bits + each(0x7f - last)) & !bytes
    };
    let bytes = u64::from_le_bytes(chunk);
    let lowercased = bytes | each(0x20);
    let in_word = within(lowercased, b'a', b'z') | within(bytes, b'0', b'9');
    let ends = !in_word & each(0x80);
    let before_first_end = ((ends & ends.wrapping_neg()) >> 7).wrapping_sub(1);
    (lowercased & before_first_end, ends.trailing_zeros() as usize / 8)
}

fn is_cjk(character: char) -> bool {
    matches!(
        character,
        '\u{3005}'..='\u{3007}' // ideographic repeat marks and zero
            | '\u{3041}'..='\u{30FA}' // kana, up to the middle dot
            | '\u{30FC}'..='\u{30FF}'
            | '\u{3400}'..='\u{4DBF}' // ideographs
            | '\u{4E00}'..='\u{9FFF}'
            | '\u{AC00}'..='\u{D7A3}' // hangul
            | '\u{F900}'..='\u{FAFF}' // compatibility ideographs
            | '\u{FF66}'..='\u{FF9F}' // half-width kana
            | '\u{20000}'..='\u{3FFFF}' // rare ideographs
    )
}

/// The ASCII twin of a full-width letter or digit, which CJK keyboards produce.
fn half_width(character: char) -> char {
    match character {
        '！'..='～' => char::from_u32(character as u32 - 0xFEE0).unwrap_or(character),
        _ => character,
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn terms(text: &str) -> String {
        let mut terms = Vec::new();
        Tokenizer::default().split(text, |term| {
            terms.push(match term {
                Term::Short(word) => word.to_le_bytes().into_iter().filter(|&it| it != 0).collect(),
                Term::Long(bytes) => bytes.to_vec(),
            })
        });
        String::from_utf8(terms.join(&b' ')).unwrap()
    }

    #[test]
    fn every_character_counts_alike_at_every_place_in_a_word() {
        for character in ('\0'..='ÿ').chain(['—', '🎉']) {
            for (before, after) in
                (0..18).flat_map(|before| [0, 3, 17].map(|after| (before, after)))
            {
                let text =
                    format!("{}{character}{}.", &"Zz09AaMm5qbYc8DxEw"[..before], "y".repeat(after));
                let lowercased = text.to_lowercase();
                let words = lowercased.split(|it: char| !it.is_alphanumeric());
                let words: Vec<_> = words.filter(|word| !word.is_empty()).collect();
                assert_eq!(terms(&text), words.join(" "), "{text:?}");
            }
        }
    }

    #[test]
    fn words_are_lowercased_runs_of_letters_and_digits() {
        assert_eq!(terms("Ana’s flat—No. 12B, ÉVORA"), "ana s flat no 12b évora");
        assert_eq!(terms(" 🎉 ... "), "");
    }

    #[test]
    fn cjk_text_gives_characters_and_pairs() {
        assert_eq!(terms("喝绿茶。好"), "喝 喝绿 绿 绿茶 茶 好");
        assert_eq!(terms("跑５ＫＭ了ok"), "跑 5km 了 ok");
        assert_eq!(terms("すし 서울"), "す すし し 서 서울 울");
    }
}
