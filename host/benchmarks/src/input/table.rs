//! Gives each row of a table as a JSON record, under the names in the table's header.

use std::collections::HashSet;
use std::sync::Arc;

use anyhow::{Result, bail};
use serde_json::{Map, Value};

use super::Record;

/// How far down a header is looked for, below titles and comments.
pub(super) const MAX_ROWS_ABOVE_HEADER: usize = 50;

/// How to tell a table's header from what stands above it.
pub(crate) struct Header<'a> {
    /// Gets a row's cells in lower case, with `_` between their words.
    pub matches: &'a dyn Fn(&[String]) -> bool,
    /// Completes "has no header row with".
    pub needs: &'a str,
}

/// The cells of a row that are not blank, each after its column's number.
pub(super) struct Row {
    /// From 1, as a spreadsheet shows it.
    pub number: usize,
    pub cells: Vec<(usize, String)>,
}

impl Row {
    fn names(&self) -> Vec<String> {
        self.cells.iter().map(|(_, text)| column_name(text)).collect()
    }
}

impl Header<'_> {
    /// Its place among `rows`.
    pub(super) fn find(&self, rows: &[Row]) -> Option<usize> {
        rows.iter().take(MAX_ROWS_ABOVE_HEADER + 1).position(|row| (self.matches)(&row.names()))
    }
}

fn column_name(heading: &str) -> String {
    let words = heading.split(|it: char| !it.is_alphanumeric()).filter(|word| !word.is_empty());
    words.collect::<Vec<_>>().join("_").to_lowercase()
}

/// `rows` starts with the header. A blank cell is null, and a column without a name is left out.
pub(super) fn records(table: &str, rows: Vec<Row>) -> Result<Vec<Record>> {
    let mut rows = rows.into_iter().filter(|row| !row.cells.is_empty());
    let Some(header) = rows.next() else { return Ok(Vec::new()) };
    let (names, mut seen) = (header.names(), HashSet::new());
    if let Some(name) = names.iter().find(|name| !name.is_empty() && !seen.insert(*name)) {
        bail!("{table}: row {}: two columns are called {name:?}; rename one", header.number);
    }
    let table: Arc<str> = table.into();
    let record = |row: Row| {
        let named = header.cells.iter().zip(&names).filter(|(_, name)| !name.is_empty());
        let fields: Map<_, _> = named
            .map(|((column, _), name)| {
                let cell = row.cells.binary_search_by_key(column, |(column, _)| *column).ok();
                (name.clone(), cell.map_or(Value::Null, |at| row.cells[at].1.as_str().into()))
            })
            .collect();
        let is_blank = fields.values().all(Value::is_null);
        (!is_blank)
            .then(|| Record::of_row(table.clone(), row.number, Value::from(fields).to_string()))
    };
    // Tables that were joined keep the header of each.
    Ok(rows.filter(|row| row.names() != names).filter_map(record).collect())
}
