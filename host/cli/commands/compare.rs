use std::path::PathBuf;

use anyhow::{Result, bail};
use longarc_report::{Comparison, Table, compare};
use longarc_runs::RunFolder;

use crate::commands::Exit;
use crate::output_flags::{Format, OutputFlags};
use crate::terminal::{self, laid_out, printable, thousands};

const LISTED_QUERIES: usize = 10;

#[derive(clap::Args)]
pub struct Args {
    /// Run folders; each of the others is compared with the first
    #[arg(value_name = "RUN", required = true, num_args = 2..)]
    runs: Vec<PathBuf>,
    /// The metric that decides what was fixed and broken [default: the one that the runs lead with]
    #[arg(long, value_name = "KEY")]
    metric: Option<String>,
    /// Exit with 1 if a run has a new safety violation, or is clearly worse, by more than POINTS
    #[arg(long, value_name = "POINTS", num_args = 0..=1, default_missing_value = "0", value_parser = points)]
    fail_if_worse: Option<f64>,
    #[command(flatten)]
    output: OutputFlags,
}

fn points(text: &str) -> Result<f64, &'static str> {
    let points = text.trim_end_matches('%').parse().ok().filter(|it| (0.0..=100.0).contains(it));
    points.ok_or("give percentage points from 0 to 100, or put this flag after the runs")
}

impl Args {
    pub fn execute(self) -> Result<Exit> {
        let format = self.output.format()?;
        let runs: Vec<_> =
            self.runs.iter().map(|path| RunFolder::open(path)).collect::<Result<_>>()?;
        let comparison = compare(&runs, self.metric.as_deref())?;
        let text = match format {
            Format::Table => tables(&comparison),
            Format::Json => serde_json::to_string_pretty(&comparison)?,
            Format::Markdown => comparison.to_markdown(),
            Format::Csv => comparison.to_csv()?,
            Format::Html => comparison.to_html()?,
            Format::Latex => bail!("a comparison has no LaTeX form; use `table`"),
        };
        let delivered = self.output.deliver("comparison", text);
        let regressions = self.fail_if_worse.map(|points| comparison.regressions(points));
        match regressions.as_deref() {
            None => {}
            Some([]) => terminal::note("passed: no run is clearly worse, or newly unsafe"),
            // A closed pipe counts as success, and must not hide this.
            Some(regressions) => {
                regressions
                    .iter()
                    .for_each(|it| terminal::note(format_args!("FAILED: {}", printable(it))));
                return Ok(Exit::Refused);
            }
        }
        delivered.map(|()| Exit::Success)
    }
}

fn tables(comparison: &Comparison) -> String {
    let notes = comparison.notes().iter().map(|note| format!("\nNote: {}", printable(note)));
    let mut parts = vec![
        printable(&comparison.scope()) + &notes.collect::<String>(),
        laid_out(&comparison.overview()),
    ];
    for section in comparison.sections(LISTED_QUERIES) {
        let lines = [&section.title].into_iter().chain(&section.conclusion);
        parts.push(lines.map(|line| printable(line)).collect::<Vec<_>>().join("\n"));
        parts.extend(section.differences.iter().map(laid_out));
        parts.extend(section.queries.iter().map(ids));
    }
    parts.push(comparison.method());
    parts.join("\n\n")
}

/// A line has no room for the answers, which `explain` shows.
fn ids(queries: &Table) -> String {
    let ids: Vec<_> = queries.rows.iter().map(|row| printable(&row[0].text)).collect();
    let mut lines = vec![queries.title.clone()];
    lines.extend(
        ids.chunks((78 / (2 + ids.iter().map(String::len).max().unwrap_or(0))).clamp(1, 5))
            .map(|ids| ids.join("  ")),
    );
    if queries.omitted > 0 {
        lines.push(format!(
            "and {} more; --format csv lists all",
            thousands(queries.omitted as u64)
        ));
    }
    lines.join("\n  ")
}
