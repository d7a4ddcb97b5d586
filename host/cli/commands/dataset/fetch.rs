use std::path::PathBuf;

use anyhow::Result;
use clap::builder::PossibleValuesParser;
use indicatif::{ProgressBar, ProgressStyle};
use longarc_benchmarks::download::{Download, Progress};

use crate::commands::Exit;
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

        let template = "{msg} {wide_bar} {bytes}/{total_bytes} {bytes_per_sec} {eta}";
        let mut bar =
            Bar(ProgressBar::no_length().with_style(ProgressStyle::with_template(template)?));
        let fetched = download.fetch(&source, &self.out, &mut bar);
        bar.0.finish_and_clear();
        let fetched = fetched?;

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

struct Bar(ProgressBar);

impl Progress for Bar {
    fn start(&mut self, number: usize, count: usize, bytes: Option<u64>) {
        self.0.reset();
        self.0.set_message(format!("file {number} of {count}"));
        match bytes {
            Some(bytes) => self.0.set_length(bytes),
            None => self.0.unset_length(),
        }
    }

    fn advance(&mut self, bytes: u64) {
        self.0.inc(bytes);
    }
}
