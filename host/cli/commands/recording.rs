use std::path::PathBuf;

use anyhow::{Result, ensure};
use clap::{ArgGroup, Subcommand};
use longarc_models::config::user_recording;
use longarc_models::recording::{self, ModelStats, Pruning, Stats};
use longarc_report::wording::{counted, memory};
use longarc_runs::RunFolder;

use crate::commands::Exit;
use crate::terminal::{self, printable, thousands};

#[derive(Subcommand)]
pub enum Command {
    /// Show what a recording holds, by model
    Stats(Target),
    /// Remove the replies that meet all of the conditions given
    Prune(Prune),
}

#[derive(clap::Args)]
pub struct Target {
    /// Use this recording instead of the per-user one
    #[arg(long, value_name = "FILE")]
    recording: Option<PathBuf>,
    /// Print JSON instead of the table
    #[arg(long)]
    json: bool,
}

#[derive(clap::Args)]
#[command(group(ArgGroup::new("conditions").required(true).multiple(true)))]
pub struct Prune {
    /// Remove only this model's replies
    #[arg(long, value_name = "NAME", group = "conditions")]
    model: Vec<String>,
    /// Remove only the replies that no run has used for this long
    #[arg(long, value_name = "DAYS", group = "conditions")]
    unused_for: Option<u32>,
    /// Keep the replies that these runs used
    #[arg(long, value_name = "RUN", num_args = 1.., group = "conditions")]
    keep: Vec<PathBuf>,
    /// Only count the replies
    #[arg(long)]
    dry_run: bool,
    #[command(flatten)]
    target: Target,
}

impl Command {
    pub fn execute(self) -> Result<Exit> {
        match self {
            Self::Stats(target) => {
                let stats = recording::stats(&target.path()?)?;
                if target.json {
                    terminal::print_json(&stats)
                } else {
                    terminal::print(table(&stats))
                }
            }
            Self::Prune(prune) => prune.execute(),
        }?;
        Ok(Exit::Success)
    }
}

impl Target {
    fn path(&self) -> Result<PathBuf> {
        let Some(path) = &self.recording else { return user_recording() };
        ensure!(path.is_file(), "{} is not a file; name a recording.sqlite", path.display());
        Ok(path.clone())
    }
}

impl Prune {
    fn execute(self) -> Result<()> {
        let path = self.target.path()?;
        let before = recording::stats(&path)?;
        for name in &self.model {
            let is_known = before.models.iter().any(|it| it.model == *name);
            ensure!(is_known, "no reply is from model {name:?}; `recording stats` lists the names");
        }
        let kept = self.keep.iter().map(|run| Ok(RunFolder::open(run)?.recording_path()));
        let pruning = Pruning {
            kept: kept.collect::<Result<_>>()?,
            models: self.model,
            unused_for_days: self.unused_for,
            is_dry_run: self.dry_run,
        };
        let removed = recording::prune(&path, &pruning)?;
        let after = recording::stats(&path)?;
        if self.target.json {
            return terminal::print_json(
                &serde_json::json!({ "removed": removed, "recording": after }),
            );
        }
        let verb = if self.dry_run { "This would remove" } else { "Removed" };
        let removed = counted(removed as u64, "reply", "replies");
        terminal::print(format_args!("{verb} {removed}.\n{}", table(&after)))
    }
}

fn table(Stats { path, bytes, replies, models }: &Stats) -> String {
    let summary = format!(
        "{}: {}, {}",
        printable(path),
        counted(*replies, "reply", "replies"),
        memory(*bytes)
    );
    let row = |it: &ModelStats| {
        let counts = [it.chat_replies, it.vectors, it.scores, it.errors, it.tokens].map(thousands);
        [it.model.clone()].into_iter().chain(counts).chain([memory(it.bytes)]).collect()
    };
    let rows: Vec<_> = models.iter().map(row).collect();
    if rows.is_empty() {
        return summary;
    }
    let headings = ["model", "chat replies", "vectors", "scores", "errors", "tokens", "size"];
    format!("{summary}\n\n{}", terminal::table(&headings, &rows, 1))
}
