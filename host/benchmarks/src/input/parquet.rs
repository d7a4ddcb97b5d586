//! Gives each row of a Parquet file as a JSON record.

use std::path::Path;
use std::sync::Arc;

use anyhow::{Result, anyhow, ensure};
use parquet::file::reader::{FileReader, SerializedFileReader};
use parquet::record::reader::RowIter;

use super::{MAX_RECORD_BYTES, Record, Rows, decode};

/// A row may be a whole conversation, and the reader's default holds 1,024 of them.
const ROWS_IN_MEMORY: usize = 1;

pub(super) fn rows(path: &Path) -> Result<Rows> {
    let name: Arc<str> = path.display().to_string().into();
    let damaged = {
        let name = name.clone();
        move |error| anyhow!("{name} cannot be read as Parquet ({error}); download it again")
    };
    let reader = SerializedFileReader::new(decode::open_file(path)?).map_err(&damaged)?;
    ensure!(reader.metadata().file_metadata().num_rows() > 0, "{name} has no rows");
    let rows = RowIter::from_file_into(Box::new(reader)).with_batch_size(ROWS_IN_MEMORY);
    Ok(Box::new(rows.zip(1..).map(move |(row, number)| {
        let json = row.map_err(&damaged)?.to_json_value().to_string();
        ensure!(
            json.len() <= MAX_RECORD_BYTES,
            "{name}: row {number} is larger than {MAX_RECORD_BYTES} bytes (MAX_RECORD_BYTES); split it"
        );
        Ok(Record::of_row(name.clone(), number, json))
    })))
}
