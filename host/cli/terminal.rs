//! Output: results go to stdout, and everything else to stderr.

use std::fmt::Display;
use std::io::{self, Write};

use anyhow::Result;
use comfy_table::{CellAlignment, Table, TableComponent, presets};
use serde::Serialize;

pub use longarc_report::wording::{percent, thousands, visible as printable};

/// Like [`printable`], but keeps the line breaks and starts every line with `prefix`.
pub fn printable_block(text: &str, prefix: &str) -> String {
    let lines = text.lines().map(|line| printable(&line.replace('\t', "    ")));
    lines.map(|line| format!("{prefix}{line}")).collect::<Vec<_>>().join("\n")
}

/// A table whose first `text_columns` are aligned left, and the rest right.
pub fn table(headings: &[&str], rows: &[Vec<String>], text_columns: usize) -> String {
    let mut table = Table::new();
    table.load_preset(presets::NOTHING).set_style(TableComponent::HeaderLines, '─');
    table.set_style(TableComponent::MiddleHeaderIntersections, '─');
    table.set_header(headings.iter().map(|heading| printable_block(heading, "")));
    table.add_rows(rows.iter().map(|row| row.iter().map(|cell| printable(cell))));
    for (index, column) in table.column_iter_mut().enumerate() {
        column.set_padding((0, 1));
        if index >= text_columns {
            column.set_cell_alignment(CellAlignment::Right);
        }
    }
    table.trim_fmt()
}

pub fn print(result: impl Display) -> Result<()> {
    Ok(writeln!(io::stdout().lock(), "{result}")?)
}

pub fn print_json(result: &impl Serialize) -> Result<()> {
    print(serde_json::to_string_pretty(result)?)
}

pub fn note(message: impl Display) {
    // With stderr gone there is nobody left to tell.
    let _ = writeln!(io::stderr().lock(), "{}", printable_block(&message.to_string(), ""));
}

pub fn warn(message: impl Display) {
    note(format_args!("warning: {message}"));
}

pub fn error(error: &anyhow::Error) {
    note(format_args!("error: {error:#}"));
}

/// Whether stdout's reader, such as `head`, has stopped listening.
pub fn is_broken_pipe(error: &anyhow::Error) -> bool {
    error.chain().count() == 1
        && error.downcast_ref::<io::Error>().is_some_and(|e| e.kind() == io::ErrorKind::BrokenPipe)
}
