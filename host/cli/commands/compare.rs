use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail};
use longarc_report::{Comparison, Table, compare};
use longarc_runs::RunFolder;

use crate::commands::Exit;
use crate::terminal::{self, printable, thousands};

const LISTED_QUERIES: usize = 10;

#[derive(clap::Args)]
pub struct Args {
    /// Run folders; each of the others is compared with the first
    #[arg(value_name = "RUN", required = true, num_args = 2..)]
    runs: Vec<PathBuf>,
    /// The metric that decides what was fixed and broken [default: the benchmark's headline]
    #[arg(long, value_name = "KEY")]
    metric: Option<String>,
    /// [default: by the extension of --out, else table]
    #[arg(long, value_enum)]
    format: Option<Format>,
    /// Short for --format json
    #[arg(long, conflicts_with = "format")]
    json: bool,
    /// Write to this file instead of printing
    #[arg(long, short, value_name = "FILE")]
    out: Option<PathBuf>,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum Format {
    Table,
    Json,
    #[value(alias = "md")]
    Markdown,
    Csv,
    Html,
}

impl Format {
    fn of_file(path: &Path) -> Result<Self> {
        let extension = path.extension().unwrap_or_default().to_ascii_lowercase();
        Ok(match extension.to_str() {
            Some("txt") => Self::Table,
            Some("json") => Self::Json,
            Some("md" | "markdown") => Self::Markdown,
            Some("csv") => Self::Csv,
            Some("html" | "htm") => Self::Html,
            _ => bail!("the name {} tells no format; add --format", path.display()),
        })
    }
}

impl Args {
    pub fn execute(self) -> Result<Exit> {
        let format = match self.format.or(self.json.then_some(Format::Json)) {
            Some(format) => format,
            None => self.out.as_deref().map_or(Ok(Format::Table), Format::of_file)?,
        };
        let runs: Vec<_> =
            self.runs.iter().map(|path| RunFolder::open(path)).collect::<Result<_>>()?;
        let comparison = compare(&runs, self.metric.as_deref())?;
        let text = match format {
            Format::Table => tables(&comparison),
            Format::Json => serde_json::to_string_pretty(&comparison)?,
            Format::Markdown => comparison.to_markdown(),
            Format::Csv => comparison.to_csv()?,
            Format::Html => comparison.to_html()?,
        };
        match &self.out {
            None => terminal::print(text)?,
            Some(path) => {
                let cannot = || format!("cannot write {}; choose another --out", path.display());
                fs::write(path, text + "\n").with_context(cannot)?;
                terminal::note(format_args!("The comparison is in {}", path.display()));
            }
        }
        Ok(Exit::Success)
    }
}

fn tables(comparison: &Comparison) -> String {
    let notes = comparison.notes().iter().map(|note| format!("\nNote: {}", printable(note)));
    let mut parts = vec![
        printable(&comparison.scope()) + &notes.collect::<String>(),
        table(&comparison.overview()),
    ];
    for section in comparison.sections(LISTED_QUERIES) {
        let lines = [&section.title].into_iter().chain(&section.conclusion);
        parts.push(lines.map(|line| printable(line)).collect::<Vec<_>>().join("\n"));
        parts.extend(section.differences.iter().map(table));
        parts.extend(section.queries.iter().map(ids));
    }
    parts.push(comparison.method());
    parts.join("\n\n")
}

fn table(table: &Table) -> String {
    let headings: Vec<_> = table.headings.iter().map(String::as_str).collect();
    let rows = table.rows.iter().map(|row| row.iter().map(|cell| cell.text.clone()).collect());
    terminal::table(&headings, &rows.collect::<Vec<_>>(), table.text_columns)
}

/// A line has no room for the answers, which `explain` shows.
fn ids(queries: &Table) -> String {
    let ids: Vec<_> = queries.rows.iter().map(|row| printable(&row[0].text)).collect();
    let mut lines = vec![queries.title.clone()];
    lines.extend(ids.chunks(5).map(|ids| ids.join("  ")));
    if queries.omitted > 0 {
        lines.push(format!(
            "and {} more; --format csv lists all",
            thousands(queries.omitted as u64)
        ));
    }
    lines.join("\n  ")
}
