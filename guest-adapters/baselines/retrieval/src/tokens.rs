/// Splits text into terms without allocating for each.
///
/// A term is a lowercased run of letters and digits. Chinese, Japanese and Korean mark no word
/// ends that could be found without a dictionary, so there each character is a term, and so is
/// each pair of neighbours.
#[derive(Default)]
pub struct Tokenizer {
    word: Vec<u8>,
}

impl Tokenizer {
    /// Calls `emit` with the UTF-8 of each term.
    pub fn split(&mut self, text: &str, mut emit: impl FnMut(&[u8])) {
        let bytes = text.as_bytes();
        let mut position = 0;
        while let Some(&byte) = bytes.get(position) {
            if byte.is_ascii_alphanumeric() {
                self.word.push(byte.to_ascii_lowercase());
                position += 1;
            } else if byte.is_ascii() {
                self.end_word(&mut emit);
                position += 1;
            } else {
                position += self.split_non_ascii(&text[position..], &mut emit);
            }
        }
        self.end_word(&mut emit);
    }

    /// Takes the first character of `rest`, and returns its length.
    fn split_non_ascii(&mut self, rest: &str, emit: &mut impl FnMut(&[u8])) -> usize {
        let mut characters = rest.chars();
        let Some(character) = characters.next() else { return 0 };
        let length = character.len_utf8();
        if is_cjk(character) {
            self.end_word(emit);
            emit(&rest.as_bytes()[..length]);
            if let Some(next) = characters.next().filter(|&next| is_cjk(next)) {
                emit(&rest.as_bytes()[..length + next.len_utf8()]);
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

    fn end_word(&mut self, emit: &mut impl FnMut(&[u8])) {
        if !self.word.is_empty() {
            emit(&self.word);
            self.word.clear();
        }
    }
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
        Tokenizer::default()
            .split(text, |term| terms.push(str::from_utf8(term).unwrap().to_owned()));
        terms.join(" ")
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
