//! The table for a paper. It needs the package booktabs.

use super::{CellResult, ResultsTable};
use crate::Table;
use crate::wording::visible;

const MARKS: &str =
    "The best is bold, and those that a paired test cannot tell from it are underlined.";

impl ResultsTable {
    pub fn to_latex(&self) -> String {
        let row = |(at, system): (usize, &String)| {
            let cells =
                self.columns.iter().map(|it| it.results[at].as_ref().map_or("--".into(), figure));
            [escaped(system)].into_iter().chain(cells).chain([escaped(&self.trust(at))]).collect()
        };
        let scores = tabular(&self.scores(), self.systems.iter().enumerate().map(row).collect());
        let plain = |table: Table| {
            let rows =
                table.rows.iter().map(|row| row.iter().map(|it| escaped(&it.text)).collect());
            format!("\n\\medskip\n{}", tabular(&table, rows.collect()))
        };
        let others = Vec::from_iter(self.tables().into_iter().skip(1).map(plain)).join("\n");
        let caption =
            [vec![MARKS.to_owned()], self.method(), self.warnings.clone()].concat().join(" ");
        [
            "% Needs \\usepackage{booktabs}.",
            "\\begin{table}",
            "\\centering",
            &scores,
            &others,
            &format!("\\caption{{{}}}", escaped(&caption)),
            "\\end{table}",
        ]
        .join("\n")
    }
}

fn figure(result: &CellResult) -> String {
    let (value, range) = result.figure();
    let value = match (result.is_best, result.is_tied_with_best) {
        (true, _) => format!("\\textbf{{{}}}", escaped(&value)),
        (_, true) => format!("\\underline{{{}}}", escaped(&value)),
        _ => escaped(&value),
    };
    format!("{value} {{\\scriptsize ({})}}", escaped(&range))
}

fn tabular(table: &Table, rows: Vec<Vec<String>>) -> String {
    // The braces keep a first cell that starts with `[` or `*` from being read as a part of `\\`.
    let line = |cells: Vec<String>| format!("{{}}{} \\\\", cells.join(" & "));
    let heading_line = |number: usize| {
        line(
            table
                .headings
                .iter()
                .map(|it| escaped(it.splitn(2, '\n').nth(number).unwrap_or_default()))
                .collect(),
        )
    };
    let columns =
        "l".repeat(table.text_columns) + &"r".repeat(table.headings.len() - table.text_columns);
    let mut lines = vec![format!("\\begin{{tabular}}{{{columns}}}"), "\\toprule".into()];
    lines.extend([heading_line(0), heading_line(1), "\\midrule".into()]);
    lines.extend(rows.into_iter().map(line));
    lines.extend(["\\bottomrule".into(), "\\end{tabular}".into()]);
    lines.join("\n")
}

fn escaped(text: &str) -> String {
    let escape = |character: char| match character {
        '&' | '%' | '$' | '#' | '_' | '{' | '}' => format!("\\{character}"),
        '\\' => "\\textbackslash{}".into(),
        '~' => "\\textasciitilde{}".into(),
        '^' => "\\textasciicircum{}".into(),
        '<' => "\\textless{}".into(),
        '>' => "\\textgreater{}".into(),
        '|' => "\\textbar{}".into(),
        '–' => "--".into(),
        '†' => "\\dag{}".into(),
        _ => character.into(),
    };
    visible(text).chars().map(escape).collect()
}
