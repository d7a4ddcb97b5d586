use std::path::PathBuf;

use anyhow::Result;
use longarc_report::{ResultsTable, results_table};

use crate::commands::Exit;
use crate::output_flags::{Format, OutputFlags};
use crate::terminal::{self, printable};

#[derive(clap::Args)]
pub struct Args {
    /// Run folders, or an experiment's folder
    #[arg(value_name = "RUN", required = true)]
    runs: Vec<PathBuf>,
    /// Show this metric for the benchmarks that have it [default: the one that each leads with]
    #[arg(long, value_name = "KEY")]
    metric: Vec<String>,
    #[command(flatten)]
    output: OutputFlags,
}

impl Args {
    pub fn execute(self) -> Result<Exit> {
        let format = self.output.format()?;
        let table = results_table(&self.runs, &self.metric)?;
        let text = match format {
            Format::Table => as_text(&table),
            Format::Json => serde_json::to_string_pretty(&table)?,
            Format::Markdown => table.to_markdown(),
            Format::Csv => table.to_csv()?,
            Format::Html => table.to_html()?,
            Format::Latex => table.to_latex(),
        };
        self.output.deliver("table", text)?;
        Ok(Exit::Success)
    }
}

pub fn as_text(table: &ResultsTable) -> String {
    let warnings = table.warnings.iter().map(|warning| format!("Warning: {}", printable(warning)));
    let notes = Vec::from_iter(table.legend().into_iter().chain(warnings)).join("\n");
    Vec::from_iter(table.tables().iter().map(terminal::laid_out).chain([notes])).join("\n\n")
}
