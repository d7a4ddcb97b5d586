//! A page of rows, as the Hugging Face dataset viewer's API gives it.

use anyhow::Result;
use serde::Deserialize;
use serde_json::value::RawValue;

use super::Record;

#[derive(Deserialize)]
struct Page<'a> {
    #[serde(borrow)]
    rows: Vec<Row<'a>>,
}

#[derive(Deserialize)]
struct Row<'a> {
    #[serde(borrow)]
    row: &'a RawValue,
    truncated_cells: Vec<String>,
}

/// The rows of a record that is such a page, and otherwise the record itself.
pub(super) fn unwrap(record: Result<Record>) -> Vec<Result<Record>> {
    // Looking for the key first spares other records a second parse.
    let page = record.as_ref().ok().filter(|it| it.text().contains("\"truncated_cells\""));
    let Some((outer, Ok(Page { rows }))) = page.map(|it| (it, it.parse())) else {
        return vec![record];
    };
    let inner = |(index, Row { row, truncated_cells }): (usize, Row)| {
        let path = format!("rows[{index}]");
        match truncated_cells.first() {
            None => Ok(outer.derive(&path, row.get().to_owned())),
            Some(cell) => Err(outer
                .error_at(&path, format!("the hub cut {cell:?} short; download the Parquet file"))),
        }
    };
    rows.into_iter().enumerate().map(inner).collect()
}
