//! GitHub's Markdown, for a pull request or a job's summary.

use super::{Cell, Comparison, Table};
use crate::wording::{thousands, visible};

/// Few and short, since a GitHub comment has room for 65,536 characters.
const LISTED_QUERIES: usize = 20;
const CELL_CHARACTERS: usize = 120;

impl Comparison {
    pub fn to_markdown(&self) -> String {
        let mut blocks = vec![format!("## {}", escaped(&self.scope()))];
        blocks.extend(self.notes.iter().map(|note| format!("> Note: {}", escaped(note))));
        blocks.push(table(&self.overview()));
        for section in self.sections(LISTED_QUERIES) {
            blocks.push(format!("### {}", escaped(&section.title)));
            blocks.push(escaped(&section.conclusion.join(" ")));
            for shown in section.differences.iter().chain(&section.queries) {
                blocks.extend([format!("#### {}", escaped(&shown.title)), table(shown)]);
            }
        }
        blocks.push(self.method());
        blocks.join("\n\n")
    }
}

pub(crate) fn table(table: &Table) -> String {
    let line = |cells: Vec<String>| format!("| {} |", cells.join(" | "));
    let cell = |text: &str| match text.char_indices().nth(CELL_CHARACTERS) {
        Some((end, _)) => escaped(&text[..end]) + "…",
        None => escaped(text),
    };
    let alignment = |index| if index < table.text_columns { ":--" } else { "--:" }.to_owned();
    let mut lines = vec![
        line(table.headings.iter().map(|heading| cell(&heading.replace('\n', " "))).collect()),
        line((0..table.headings.len()).map(alignment).collect()),
    ];
    let toned = |it: &Cell| match it.tone {
        "best" => format!("**{}**", cell(&it.text)),
        _ => cell(&it.text),
    };
    let shown = |row: &Vec<Cell>| line(row.iter().take(table.headings.len()).map(toned).collect());
    lines.extend(table.rows.iter().map(shown));
    if table.omitted > 0 {
        lines.push(format!("\nAnd {} more.", thousands(table.omitted as u64)));
    }
    lines.join("\n")
}

/// For text that does not start a line. GitHub finds addresses, mentions and issue numbers after it
/// has undone escapes, so an invisible word joiner keeps those from becoming links.
pub(crate) fn escaped(text: &str) -> String {
    let mut markdown = String::new();
    for character in
        visible(text).replace("://", ":\u{2060}//").replace("www.", "www\u{2060}.").chars()
    {
        if "\\`*_[]<>|~&$#".contains(character) {
            markdown.push('\\');
        }
        markdown.push(character);
        if matches!(character, '@' | '#') {
            markdown.push('\u{2060}');
        }
    }
    markdown
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn markup_links_and_line_breaks_stay_text() {
        assert_eq!(escaped("a|b\n<b>![x](y) \\|"), r"a\|b\\n\<b\>!\[x\](y) \\\|");
        assert_eq!(escaped("@you http://x"), "@\u{2060}you http:\u{2060}//x");
    }
}
