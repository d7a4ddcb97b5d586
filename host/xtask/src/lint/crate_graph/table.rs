//! Reads the table of crates from the architecture page.

use std::collections::BTreeSet;

use anyhow::{Context, Result};

use super::PAGE;

const HEADING: &str = "## Crates";
const HEADER: &str = "| Crate | May use | Does |";

pub struct Row {
    pub name: String,
    pub may_use: BTreeSet<String>,
}

pub fn parse(page: &str) -> Result<Vec<Row>> {
    let after_heading = page.lines().map(str::trim).skip_while(|line| *line != HEADING).skip(1);
    let mut section = after_heading.take_while(|line| !line.starts_with("## "));
    section.find(|line| *line == HEADER).with_context(|| {
        format!("{PAGE} has no table of crates; under `{HEADING}`, begin one with `{HEADER}`")
    })?;
    let rows = section.skip(1).take_while(|line| line.starts_with('|')).map(|line| {
        row(line).with_context(|| {
            format!(
                "cannot read the row \"{line}\" in {PAGE}; give the crate in backticks, and then \
                 the word nothing, or crates in backticks with commas between them"
            )
        })
    });
    rows.collect()
}

fn row(line: &str) -> Option<Row> {
    let mut cells = line.split('|').skip(1).map(str::trim);
    let name = in_backticks(cells.next()?)?;
    let may_use = match cells.next()? {
        "nothing" => BTreeSet::new(),
        list => list.split(',').map(in_backticks).collect::<Option<_>>()?,
    };
    Some(Row { name, may_use })
}

fn in_backticks(text: &str) -> Option<String> {
    let name = text.trim().strip_prefix('`')?.strip_suffix('`')?;
    (!name.contains('`')).then(|| name.to_owned())
}
