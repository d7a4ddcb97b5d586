//! Where a comparison or a table goes, and in which format.

use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail};

use crate::terminal;

#[derive(clap::Args)]
pub struct OutputFlags {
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
pub enum Format {
    #[value(alias = "text")]
    Table,
    Json,
    #[value(alias = "md")]
    Markdown,
    Csv,
    Html,
    /// Only for `table`
    #[value(alias = "tex")]
    Latex,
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
            Some("tex") => Self::Latex,
            _ => bail!("the name {} tells no format; add --format", path.display()),
        })
    }
}

impl OutputFlags {
    pub fn format(&self) -> Result<Format> {
        match self.format.or(self.json.then_some(Format::Json)) {
            Some(format) => Ok(format),
            None => self.out.as_deref().map_or(Ok(Format::Table), Format::of_file),
        }
    }

    /// `what` is the name of the text, such as "comparison".
    pub fn deliver(&self, what: &str, text: String) -> Result<()> {
        let Some(path) = &self.out else { return terminal::print(text) };
        let cannot = || format!("cannot write {}; choose another --out", path.display());
        fs::write(path, text + "\n").with_context(cannot)?;
        terminal::note(format_args!("The {what} is in {}", path.display()));
        Ok(())
    }
}
