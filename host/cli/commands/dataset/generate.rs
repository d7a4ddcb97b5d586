use std::path::PathBuf;

use anyhow::{Result, ensure};
use longarc_benchmarks::longarc::{self, BUILTIN_SEED, Phrasings, Recipe, Seed, Split};
use longarc_leaderboard::{Season, SecretSeed};

use super::validate::describe;
use crate::commands::Exit;
use crate::terminal;

#[derive(clap::Args)]
pub struct Args {
    /// A new .jsonl file, or a new folder for the splits, their schema and a manifest
    #[arg(long, value_name = "PATH")]
    out: PathBuf,
    /// The default gives the built-in splits
    #[arg(long, value_name = "N", default_value_t = BUILTIN_SEED)]
    seed: u64,
    /// Use the seed that a leaderboard revealed, and print the hashes that it published
    #[arg(long, value_name = "HEX", conflicts_with = "seed")]
    secret_seed: Option<SecretSeed>,
    /// dev, validation, test or all
    #[arg(long, default_value_t = Split::All)]
    split: Split,
    /// How many scenarios to make in all [default: 120 for dev and test, 60 for validation]
    #[arg(long, value_name = "N")]
    scenarios: Option<usize>,
    /// Bury each scenario's stories in a life of this many events
    #[arg(long, value_name = "N")]
    events: Option<usize>,
    /// Tell the stories in other words: a file like data/phrasings.toml
    #[arg(long, value_name = "FILE")]
    phrasings: Option<PathBuf>,
}

impl Args {
    pub fn execute(self) -> Result<Exit> {
        let seed = self.secret_seed.map_or(Seed::from_number(self.seed), |secret| secret.seed());
        let mut recipe = Recipe::new(seed, self.split);
        recipe.events = self.events;
        recipe.scenarios = self.scenarios;
        if let Some(path) = &self.phrasings {
            recipe.phrasings = Phrasings::load(path)?;
        }
        recipe.check()?;

        let out = self.out.display();
        let ends_in =
            |ending| self.out.extension().is_some_and(|it| it.eq_ignore_ascii_case(ending));
        ensure!(
            !ends_in("json") && !ends_in("gz"),
            "scenarios are written as plain JSON Lines, which {out} does not suggest; end its name \
             in .jsonl, or name a folder"
        );
        let counts = if ends_in("jsonl") {
            longarc::write_file(&longarc::generate(recipe), &self.out)?
        } else {
            longarc::write_folder(&recipe, &self.out)?
        };
        terminal::print(terminal::printable(&format!("Wrote {} to {out}", describe(counts))))?;
        if let Some(secret) = self.secret_seed {
            terminal::print(format_args!("Seed hash: {}", secret.hash()))?;
            if self.out.is_file() {
                terminal::print(format_args!("Data hash: {}", Season::hash_of_data(&self.out)?))?;
            }
        }
        Ok(Exit::Success)
    }
}
