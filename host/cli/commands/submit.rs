mod result;

use std::path::PathBuf;
use std::time::Duration;

use anyhow::{Context, Result};
use indicatif::{ProgressBar, ProgressFinish};
use longarc_benchmarks::{Track, input};
use longarc_leaderboard::{Board, Client, EntryDetail, Progress, Stage, State, Upload};
use longarc_report::wording::thousands;
use longarc_sandbox::ComponentFile;

use crate::commands::Exit;
use crate::run_flags::{key_and_value, track};
use crate::{adapter_argument, terminal};

const TOKEN_VARIABLE: &str = "LONGARC_TOKEN";

#[derive(clap::Args)]
#[command(after_help = "Your token is read from the variable LONGARC_TOKEN, or from --token-file.")]
pub struct Args {
    /// A .wasm component, a project folder, or a built-in adapter
    adapter: PathBuf,
    /// The leaderboard's address
    #[arg(long, value_name = "URL")]
    to: String,
    /// The board to enter, such as longarc-2-s; each board's page gives its id
    #[arg(long, value_name = "ID", conflicts_with_all = ["track", "benchmark", "with_model"])]
    board: Option<String>,
    /// Or the LongArc track to enter
    #[arg(long, default_value = "structured", value_parser = track())]
    track: Track,
    /// Enter the board of one of the leaderboard's public benchmarks instead
    #[arg(long, value_name = "NAME", conflicts_with = "track")]
    benchmark: Option<String>,
    /// Be granted the operator's models, and ranked among the entries that are
    #[arg(long)]
    with_model: bool,
    /// Passed to the adapter's `configure`, and shown to everyone
    #[arg(long, value_name = "KEY=VALUE", value_parser = key_and_value)]
    option: Vec<(String, String)>,
    /// What to call the entry [default: the adapter's name]
    #[arg(long)]
    name: Option<String>,
    /// Let anyone download the component, and so verify its runs
    #[arg(long)]
    share_component: bool,
    /// Read the token from this file
    #[arg(long, value_name = "FILE")]
    token_file: Option<PathBuf>,
    /// Send the token over plain HTTP even to another machine
    #[arg(long)]
    allow_http: bool,
    /// Return once the entry is queued
    #[arg(long)]
    no_wait: bool,
    /// Print the entry as JSON
    #[arg(long)]
    json: bool,
}

impl Args {
    pub fn execute(self) -> Result<Exit> {
        let client = Client::new(&self.to, &self.token()?, self.allow_http)?;
        let adapter = adapter_argument::resolve(&self.adapter)?;
        let bytes = adapter.program().and_then(|program| program.bytes()).with_context(|| {
            format!("`{}` is not a component, so it cannot be submitted", adapter.name)
        })?;
        let component = ComponentFile::from_bytes(bytes.to_vec())?;
        component.check_world()?;
        let subject = self.benchmark.as_deref().unwrap_or(self.track.name());
        let upload = Upload {
            component: component.bytes(),
            board: &self.board.clone().unwrap_or_else(|| Board::id_for(subject, self.with_model)),
            name: self.name.as_deref().unwrap_or(&adapter.name),
            options: &self.option,
            share_component: self.share_component,
        };

        let spinner = ProgressBar::new_spinner().with_finish(ProgressFinish::AndClear);
        spinner.enable_steady_tick(Duration::from_millis(100));
        let mut sent = 0;
        let (mut detail, is_new) = client.submit(&upload, |bytes| {
            sent = upload.component.len().min(sent + bytes);
            spinner.set_message(format!("Uploading: {}%", 100 * sent / upload.component.len()));
        })?;
        let (id, page) = (detail.entry.id, client.page_of(detail.entry.id));
        spinner.suspend(|| match is_new {
            true => terminal::note(format_args!("Accepted as entry {id}: {page}")),
            false => terminal::note(format_args!(
                "These bytes and options are entry {id} already, which stays as it is: {page}"
            )),
        });
        if !self.no_wait {
            detail = follow(&client, detail, &spinner)?;
        }
        drop(spinner);

        if self.json {
            terminal::print_json(&detail)?;
        } else {
            terminal::print(result::describe(&detail.entry))?;
        }
        let is_lost = matches!(detail.entry.state, State::Failed | State::Withdrawn);
        Ok(if is_lost { Exit::Refused } else { Exit::Success })
    }

    /// Never a flag, which other users of the machine could read.
    fn token(&self) -> Result<String> {
        match &self.token_file {
            Some(path) => input::read_text(path),
            None => std::env::var(TOKEN_VARIABLE).ok().filter(|it| !it.is_empty()).with_context(|| {
                format!("submitting takes a token from the operator; set {TOKEN_VARIABLE}, or give --token-file")
            }),
        }
    }
}

/// Without a terminal, each stage gets a line instead of the spinner.
fn follow(client: &Client, detail: EntryDetail, spinner: &ProgressBar) -> Result<EntryDetail> {
    let mut announced = None;
    client.wait(detail, |news| {
        let Some(Progress { stage, ahead, queries_done, queries }) = news.progress else { return };
        let doing = match stage {
            Stage::Waiting => format!("Waiting, with {ahead} ahead"),
            Stage::Audit => "Auditing".to_owned(),
            Stage::Public => "Running on the public data".to_owned(),
            Stage::Hidden => "Running on the hidden split, which shows no progress".to_owned(),
        };
        if spinner.is_hidden() && announced.replace(stage) != Some(stage) {
            terminal::note(&doing);
        }
        spinner.set_message(match (queries_done.map(thousands), queries.map(thousands)) {
            (Some(done), Some(all)) => format!("{doing}: {done}/{all} queries"),
            (Some(done), None) => format!("{doing}: {done} queries"),
            _ => doing,
        });
    })
}
