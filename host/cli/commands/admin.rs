use std::path::PathBuf;

use anyhow::Result;
use chrono::{DateTime, Utc};
use longarc_leaderboard::Operator;

use super::serve::DEFAULT_DIR;
use crate::commands::Exit;
use crate::terminal::{self, printable};

#[derive(clap::Args)]
pub struct Args {
    /// The leaderboard's folder
    #[arg(long, value_name = "DIR", default_value = DEFAULT_DIR, global = true)]
    dir: PathBuf,
    #[command(subcommand)]
    command: Command,
}

#[derive(clap::Subcommand)]
enum Command {
    /// Say who may submit
    #[command(subcommand)]
    Token(TokenCommand),
    /// List the seasons, or close the current one
    #[command(subcommand)]
    Season(SeasonCommand),
    /// Take an entry off the leaderboard, whoever owns it
    Withdraw {
        /// The entry's number
        entry: u32,
    },
    /// Copy the leaderboard, secrets included, to a folder that `serve` can start from
    Backup {
        /// A new folder
        #[arg(long, short, value_name = "DIR")]
        out: PathBuf,
    },
}

#[derive(clap::Subcommand)]
enum TokenCommand {
    /// Print a new token for a submitter
    Issue {
        /// The submitter's name, which is shown with their entries
        name: String,
    },
    /// End all of a submitter's tokens; their entries stay
    Revoke {
        /// The submitter's name
        name: String,
    },
    /// Show who has tokens
    List {
        /// Print JSON instead of a table
        #[arg(long)]
        json: bool,
    },
}

#[derive(clap::Subcommand)]
enum SeasonCommand {
    /// Reveal the hidden split and every run on it, for good, and start a new season
    Close,
    /// Show the seasons
    List {
        /// Print JSON instead of a table
        #[arg(long)]
        json: bool,
    },
}

impl Args {
    pub fn execute(self) -> Result<Exit> {
        let operator = Operator::open(&self.dir)?;
        match self.command {
            Command::Token(command) => command.execute(&operator)?,
            Command::Season(command) => command.execute(&operator)?,
            Command::Withdraw { entry } => {
                let submitter = operator.withdraw(entry)?.submitter;
                say(&format!("Entry {entry}, by {submitter}, is withdrawn."))?;
            }
            Command::Backup { out } => {
                operator.back_up(&out)?;
                say(&format!(
                    "Wrote {}. It holds the secret seed, so keep it private.",
                    out.display()
                ))?;
            }
        }
        Ok(Exit::Success)
    }
}

impl TokenCommand {
    fn execute(self, operator: &Operator) -> Result<()> {
        match self {
            Self::Issue { name } => {
                let token = operator.issue_token(&name)?;
                terminal::note(
                    "This token is shown only once. `submit` reads it from LONGARC_TOKEN.",
                );
                terminal::print(token)
            }
            Self::Revoke { name } => {
                let count = operator.revoke_tokens(&name)?;
                say(&format!(
                    "Revoked {count} token{} of {name}.",
                    if count == 1 { "" } else { "s" }
                ))
            }
            Self::List { json: true } => terminal::print_json(&operator.tokens()?),
            Self::List { json: false } => {
                let rows = operator.tokens()?.into_iter().map(|token| {
                    vec![token.submitter, minute(Some(token.issued_at)), minute(token.revoked_at)]
                });
                terminal::print(terminal::table(
                    &["submitter", "issued", "revoked"],
                    &Vec::from_iter(rows),
                    3,
                ))
            }
        }
    }
}

impl SeasonCommand {
    fn execute(self, operator: &Operator) -> Result<()> {
        match self {
            Self::Close => {
                let (closed, moved) = operator.close_season()?;
                terminal::print(format_args!(
                    "Season {} is closed. Its seed was {}\nSeason {} is open. Unfinished entries \
                     that moved to it: {moved}",
                    closed.number,
                    closed.seed.unwrap_or_default(),
                    closed.number + 1
                ))
            }
            Self::List { json: true } => terminal::print_json(&operator.seasons()?),
            Self::List { json: false } => {
                let rows = operator.seasons()?.into_iter().map(|season| {
                    let (opened, closed) =
                        (minute(Some(season.opened_at)), minute(season.closed_at));
                    vec![season.number.to_string(), opened, closed, season.seed_hash]
                });
                let headings = ["season", "opened", "closed", "seed hash"];
                terminal::print(terminal::table(&headings, &Vec::from_iter(rows), 4))
            }
        }
    }
}

fn say(line: &str) -> Result<()> {
    terminal::print(printable(line))
}

fn minute(time: Option<DateTime<Utc>>) -> String {
    time.map(|time| time.format("%Y-%m-%d %H:%M UTC").to_string()).unwrap_or_default()
}
