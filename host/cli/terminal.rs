//! Output: results go to stdout, and everything else to stderr.

mod table;

use std::fmt::Display;
use std::io::{self, Write};

use anyhow::Result;
use serde::Serialize;

pub use longarc_report::wording::{percent, thousands, visible as printable};
pub use table::table;

/// Like [`printable`], but keeps the line breaks and starts every line with `prefix`.
pub fn printable_block(text: &str, prefix: &str) -> String {
    let lines = text.lines().map(|line| printable(&line.replace('\t', "    ")));
    lines.map(|line| format!("{prefix}{line}")).collect::<Vec<_>>().join("\n")
}

pub fn laid_out(source: &longarc_report::Table) -> String {
    let headings: Vec<_> = source.headings.iter().map(String::as_str).collect();
    let rows = source.rows.iter().map(|row| row.iter().map(|cell| cell.text.clone()).collect());
    table(&headings, &rows.collect::<Vec<_>>(), source.text_columns)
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
