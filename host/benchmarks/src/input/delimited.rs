//! Tables as text: CSV, TSV and their kin.

use std::path::Path;

use anyhow::{Result, bail};
use csv::{ReaderBuilder, StringRecord};

use super::table::{self, Header, MAX_ROWS_ABOVE_HEADER, Row};
use super::{MAX_RECORD_BYTES, Record, read_text_within};

const SEPARATORS: [u8; 4] = *b",;\t|";
/// Put after the last line. It is a row of its own unless an open quotation mark swallows it.
const END: &str = "\0";

/// The separator is the one that makes a header of some row.
pub(super) fn records(path: &Path, header: &Header) -> Result<Vec<Record>> {
    let name = path.display().to_string();
    let text = read_text_within(path, MAX_RECORD_BYTES, "MAX_RECORD_BYTES")? + "\n" + END;
    for separator in SEPARATORS {
        let start: Vec<_> = rows(&text, separator).take(MAX_ROWS_ABOVE_HEADER + 1).collect();
        let Some(first) = header.find(&start) else { continue };
        let mut rows: Vec<_> = rows(&text, separator).skip(first).collect();
        if let Some(last) = rows.pop().filter(|row| row.cells != [(0, END.to_owned())]) {
            bail!("{name}: row {}: a quotation mark is never closed; close it", last.number);
        }
        let last_column = |row: &Row| row.cells.last().map(|(column, _)| *column);
        if let Some(row) = rows.iter().find(|row| last_column(row) > last_column(&rows[0])) {
            bail!(
                "{name}: row {} has more cells than the header; put quotation marks around a text \
                 that contains {:?}, or name the last column",
                row.number,
                char::from(separator)
            );
        }
        return table::records(&name, rows);
    }
    bail!("{name} has no header row with {}; add one", header.needs)
}

fn rows(text: &str, separator: u8) -> impl Iterator<Item = Row> {
    let reader = (ReaderBuilder::new().delimiter(separator).has_headers(false).flexible(true))
        .from_reader(text.as_bytes());
    let mut number = 0;
    let row = move |record: StringRecord| {
        // The parser skips empty lines, which a spreadsheet counts.
        let start = record.position().map_or(0, |position| position.byte() as usize);
        number += 1 + text[start..].bytes().take_while(|&byte| byte == b'\n').count();
        let cells = record.iter().map(str::trim).enumerate().filter(|(_, cell)| !cell.is_empty());
        Row { number, cells: cells.map(|(column, cell)| (column, cell.to_owned())).collect() }
    };
    reader.into_records().map(|record| record.expect("text in memory has no faults")).map(row)
}
