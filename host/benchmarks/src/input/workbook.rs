//! Tables in Excel workbooks.

use std::collections::BTreeMap;
use std::fs::File;
use std::io::BufReader;
use std::path::Path;

use anyhow::{Result, anyhow, ensure};
use calamine::{DataRef, ExcelDateTime, Reader, SheetType, SheetVisible, Xlsx, XlsxError};
use chrono::{NaiveTime, SubsecRound, Timelike};

use super::table::{self, Header, Row};
use super::{Record, archive, decode};

type Workbook = Xlsx<BufReader<File>>;

/// The rows of every visible sheet that has the header.
pub(super) fn records(path: &Path, header: &Header) -> Result<Vec<Record>> {
    let name = path.display();
    let unreadable = |error: XlsxError| {
        anyhow!("{name} cannot be read as a workbook ({error}); save it as .xlsx, with no password")
    };
    archive::check_size(path)?;
    let mut workbook = Xlsx::new(BufReader::new(decode::open_file(path)?)).map_err(unreadable)?;
    let mut sheets = workbook.sheets_metadata().to_vec();
    sheets.retain(|it| it.visible == SheetVisible::Visible && it.typ == SheetType::WorkSheet);
    let (mut records, mut has_header) = (Vec::new(), false);
    for sheet in sheets {
        let mut rows = rows(&mut workbook, &sheet.name).map_err(unreadable)?;
        let Some(first) = header.find(&rows) else { continue };
        let mut rows = rows.split_off(first);
        fill_merged_cells(&mut workbook, &sheet.name, &mut rows[1..]).map_err(unreadable)?;
        records.extend(table::records(&format!("{name}, sheet {:?}", sheet.name), rows)?);
        has_header = true;
    }
    ensure!(has_header, "{name} has no header row with {}; add one", header.needs);
    Ok(records)
}

/// Cell by cell, because one stray value in the last row would make a full grid too large.
fn rows(workbook: &mut Workbook, sheet: &str) -> Result<Vec<Row>, XlsxError> {
    let mut rows = BTreeMap::<u32, BTreeMap<usize, String>>::new();
    let mut cells = workbook.worksheet_cells_reader(sheet)?;
    while let Some((cell, style)) = cells.next_cell_with_style_id()? {
        let format = cells.styles().get(style).and_then(|it| it.number_format.as_ref());
        let text = shown(cell.get_value(), format.map_or("", |it| &it.format_code));
        if !text.is_empty() {
            let (row, column) = cell.get_position();
            rows.entry(row).or_default().insert(column as usize, text);
        }
    }
    let row = |(index, cells)| Row { number: index as usize + 1, cells: Vec::from_iter(cells) };
    Ok(rows.into_iter().map(row).collect())
}

/// A cell that spans several rows belongs to each, and the file has it in the first alone.
fn fill_merged_cells(
    workbook: &mut Workbook,
    sheet: &str,
    rows: &mut [Row],
) -> Result<(), XlsxError> {
    for merged in workbook.merge_cells_by_sheet_name(sheet)? {
        let (top, column) = (merged.start.0 as usize + 1, merged.start.1 as usize);
        let Ok(first) = rows.binary_search_by_key(&top, |row| row.number) else { continue };
        let Some(cell) = rows[first].cells.iter().find(|it| it.0 == column).cloned() else {
            continue;
        };
        let below = rows[first + 1..].iter_mut();
        for row in below.take_while(|row| row.number <= merged.end.0 as usize + 1) {
            if let Err(at) = row.cells.binary_search_by_key(&column, |it| it.0) {
                row.cells.insert(at, cell.clone());
            }
        }
    }
    Ok(())
}

/// A cell as its author typed it. Dates are in ISO 8601, as their format depends on the country.
fn shown(value: &DataRef, format: &str) -> String {
    match value {
        DataRef::String(text) | DataRef::DateTimeIso(text) | DataRef::DurationIso(text) => {
            text.trim().replace("\r\n", "\n")
        }
        DataRef::SharedString(text) => text.trim().replace("\r\n", "\n"),
        DataRef::Int(whole) => number(*whole as f64, format),
        DataRef::Float(value) => number(*value, format),
        DataRef::Bool(truth) => truth.to_string().to_uppercase(),
        DataRef::DateTime(moment) => date_or_time(moment),
        DataRef::Error(error) => error.to_string(),
        DataRef::Empty => String::new(),
    }
}

fn number(value: f64, format: &str) -> String {
    // Excel shows 15 digits, so that 0.1 + 0.2 is 0.3.
    let rounded = |value: f64| format!("{value:.14e}").parse().unwrap_or(value);
    if format.ends_with('%') {
        format!("{}%", rounded(100.0 * value))
    } else if format.bytes().all(|byte| byte == b'0') {
        format!("{:0digits$}", rounded(value), digits = format.len())
    } else {
        rounded(value).to_string()
    }
}

fn date_or_time(value: &ExcelDateTime) -> String {
    let Some(moment) = value.as_datetime().map(|moment| moment.round_subsecs(0)) else {
        return value.as_f64().to_string();
    };
    let seconds =
        if moment.second() == 0 { String::new() } else { moment.format(":%S").to_string() };
    if value.is_duration() || value.as_f64() < 1.0 {
        let minutes = (value.as_f64() * 86_400.0).round() as i64 / 60;
        format!("{}:{:02}{seconds}", minutes / 60, minutes % 60)
    } else if moment.time() == NaiveTime::MIN {
        moment.format("%F").to_string()
    } else {
        format!("{}{seconds}", moment.format("%F %R"))
    }
}
