use std::path::PathBuf;

use anyhow::Result;
use clap::builder::PossibleValuesParser;
use longarc_benchmarks::download::Download;

use crate::commands::Exit;
use crate::progress::DownloadBar;
use crate::terminal;

#[derive(clap::Args)]
pub struct Args {
    /// The dataset to download
    #[arg(ignore_case = true, value_parser = PossibleValuesParser::new(Download::all().map(|d| d.name)))]
    name: String,
    /// The folder that holds your datasets
    #[arg(long, value_name = "DIR", default_value = "datasets")]
    out: PathBuf,
    /// Download from a server that is laid out like that folder, instead of the official home
    #[arg(long, value_name = "URL")]
    mirror: Option<String>,
}

impl Args {
    pub fn execute(self) -> Result<Exit> {
        let download = Download::named(&self.name)?;
        let source = download.source(self.mirror.as_deref())?;
        terminal::note(format_args!(
            "{}, by {}\nlicence: {}\nsource: {source}",
            download.name, download.authors, download.licence
        ));

        let fetched = download.fetch(&source, &self.out, &mut DownloadBar::default())?;

        let state = if fetched.was_present { "already here" } else { "downloaded" };
        let files = fetched.verified + fetched.unverified;
        terminal::note(format_args!(
            "{state}; SHA-256 checked for {} of {files} files",
            fetched.verified
        ));
        if fetched.unverified > 0 {
            terminal::warn("no hash is known for the others; they were only checked to be whole");
        }
        terminal::print(terminal::printable(&fetched.path.display().to_string()))?;
        Ok(Exit::Success)
    }
}
