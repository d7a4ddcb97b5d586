//! How much of each text and list a detail keeps.

const CUT: &str = "[…]";

#[derive(Clone, Copy)]
pub(crate) struct Bounds {
    /// Whether there are events, logs, context and model calls at all.
    pub has_details: bool,
    pub text_bytes: usize,
    pub ids: usize,
    /// Of context, extras, a rubric or a prompt.
    pub passages: usize,
    pub calls: usize,
}

impl Bounds {
    pub const WHOLE: Self = Self {
        has_details: true,
        text_bytes: usize::MAX,
        ids: usize::MAX,
        passages: usize::MAX,
        calls: usize::MAX,
    };
    pub const REPORT: Self =
        Self { has_details: true, text_bytes: 1_200, ids: 100, passages: 4, calls: 3 };
    pub const LIST_ONLY: Self =
        Self { has_details: false, text_bytes: 160, ids: 5, passages: 0, calls: 0 };

    pub fn start(self, text: &str) -> String {
        match text.floor_char_boundary(self.text_bytes) {
            end if end < text.len() => format!("{} {CUT}", &text[..end]),
            _ => text.to_owned(),
        }
    }

    pub fn end(self, text: &str) -> String {
        match text.ceil_char_boundary(text.len().saturating_sub(self.text_bytes)) {
            0 => text.to_owned(),
            start => format!("{CUT} {}", &text[start..]),
        }
    }

    /// A prompt has its instructions at the start and its question at the end.
    pub fn both_ends(self, text: &str) -> String {
        if text.len() <= self.text_bytes {
            return text.to_owned();
        }
        let half = self.text_bytes / 2;
        let start = &text[..text.floor_char_boundary(half)];
        format!("{start} {CUT} {}", &text[text.ceil_char_boundary(text.len() - half)..])
    }

    pub fn ids(self, ids: impl ExactSizeIterator<Item: AsRef<str>>) -> Vec<String> {
        self.first(self.ids, ids)
    }

    pub fn passages(self, texts: impl ExactSizeIterator<Item: AsRef<str>>) -> Vec<String> {
        if self.has_details { self.first(self.passages, texts) } else { Vec::new() }
    }

    fn first(self, most: usize, items: impl ExactSizeIterator<Item: AsRef<str>>) -> Vec<String> {
        let rest = (items.len() > most).then(|| format!("{CUT} {} more", items.len() - most));
        items.take(most).map(|item| self.start(item.as_ref())).chain(rest).collect()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn cuts_fall_between_characters_and_are_marked() {
        let bounds = Bounds { text_bytes: 7, ids: 1, ..Bounds::REPORT };
        assert_eq!(bounds.start("一二三四五"), "一二 […]");
        assert_eq!(bounds.end("一二三四五"), "[…] 四五");
        assert_eq!(bounds.both_ends("一二三四五"), "一 […] 五");
        assert_eq!([bounds.start("exactly"), bounds.end("exactly")], ["exactly"; 2]);
        assert_eq!(bounds.ids(["a", "b", "c"].iter()), ["a", "[…] 2 more"]);
    }
}
