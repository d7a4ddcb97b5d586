//! Tables that fit in 80 columns.

use comfy_table::{CellAlignment, ColumnConstraint, Table, TableComponent, Width, presets};

use super::{printable, printable_block};

const WIDTH: usize = 80;
const GAP: usize = 2;
/// A cell of figures is no wider, and a name that is may be broken.
const LEAST_TEXT_WIDTH: usize = 32;

/// A table whose first `text_columns` are aligned left, and the rest right. One that is too wide
/// gets narrower headings, and is then continued below, with its text columns repeated.
pub fn table(headings: &[&str], rows: &[Vec<String>], text_columns: usize) -> String {
    let rows: Vec<Vec<_>> =
        rows.iter().map(|row| row.iter().map(|it| printable(it)).collect()).collect();
    let headings: Vec<_> = headings.iter().map(|heading| printable_block(heading, "")).collect();
    let widths = |headings: &[String]| -> Vec<usize> {
        let mut all = Table::new();
        all.set_header(headings).add_rows(rows.clone());
        all.column_max_content_widths().into_iter().map(usize::from).collect()
    };
    let total = |widths: &[usize]| {
        widths.iter().map(|width| width + GAP).sum::<usize>().saturating_sub(GAP)
    };
    let narrow = |heading: &String| heading.replace(' ', "\n").replace('-', "-\n");
    let headings = if total(&widths(&headings)) <= WIDTH {
        headings
    } else {
        headings.iter().map(narrow).collect()
    };

    let mut widths = widths(&headings);
    if total(&widths) > WIDTH {
        let room = WIDTH.saturating_sub(total(&widths[text_columns..]) + GAP * text_columns);
        let most = (room / text_columns.max(1)).max(LEAST_TEXT_WIDTH / text_columns.max(1));
        widths.iter_mut().for_each(|width| *width = (*width).min(most.max(LEAST_TEXT_WIDTH)));
    }
    let mut parts = vec![Vec::from_iter(0..text_columns)];
    for column in text_columns..widths.len() {
        let part = parts.last_mut().expect("there is a first part");
        let used = total(&Vec::from_iter(part.iter().map(|&it| widths[it])));
        if part.len() > text_columns && used + GAP + widths[column] > WIDTH {
            parts.push((0..text_columns).chain([column]).collect());
        } else {
            part.push(column);
        }
    }
    let draw = |columns: &Vec<usize>| {
        let mut table = Table::new();
        table.load_preset(presets::NOTHING).set_style(TableComponent::HeaderLines, '─');
        table.set_style(TableComponent::MiddleHeaderIntersections, '─');
        table.set_header(columns.iter().map(|&it| &headings[it]));
        table.add_rows(rows.iter().map(|row| columns.iter().filter_map(|&it| row.get(it))));
        for (column, &index) in table.column_iter_mut().zip(columns) {
            let padding = u16::from(Some(&index) != columns.last());
            column.set_padding((0, padding));
            column.set_constraint(ColumnConstraint::UpperBoundary(Width::Fixed(
                widths[index] as u16 + padding,
            )));
            if index >= text_columns {
                column.set_cell_alignment(CellAlignment::Right);
            }
        }
        table.trim_fmt()
    };
    Vec::from_iter(parts.iter().map(draw)).join("\n\n")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_wide_table_is_continued_below_and_loses_nothing() {
        let headings = ["name", "a long heading", "b", "c", "d", "e", "f"];
        let figures = (0..6).map(|number| format!("{number}").repeat(14));
        let row = Vec::from_iter(["名".repeat(50)].into_iter().chain(figures));
        let text = table(&headings, std::slice::from_ref(&row), 1);
        let width = |line: &str| line.chars().count() + line.matches('名').count();
        assert!(text.lines().all(|line| width(line) <= WIDTH), "{text}");
        assert!(row[1..].iter().all(|cell| text.contains(cell)), "{text}");
        assert_eq!(text.matches('名').count(), 50 * text.matches("name").count());
    }
}
