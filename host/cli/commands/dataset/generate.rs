use std::path::PathBuf;

use anyhow::{Result, ensure};
use longarc_benchmarks::BuiltinSuite;
use longarc_benchmarks::longarc::{self, BUILTIN_SEED, Counts, Phrasings, Recipe, Seed, Split};
use longarc_benchmarks::longarc2::{self, PrivateBank, Tier};
use longarc_leaderboard::{Season, SecretSeed};

use super::validate::describe;
use crate::commands::Exit;
use crate::data_flags::SuiteFlags;
use crate::terminal;

#[derive(clap::Args)]
pub struct Args {
    /// A new .jsonl file, or a new folder for the splits, their schema and a manifest
    #[arg(long, value_name = "PATH")]
    out: PathBuf,
    #[command(flatten)]
    suite: SuiteFlags,
    /// The default gives the built-in splits
    #[arg(long, value_name = "N", default_value_t = BUILTIN_SEED)]
    seed: u64,
    /// Use the seed that a leaderboard revealed, and print the hashes that it published
    #[arg(long, value_name = "HEX", conflicts_with = "seed")]
    secret_seed: Option<SecretSeed>,
    /// dev, validation, test or all
    #[arg(long, default_value_t = Split::All)]
    split: Split,
    /// How many scenarios to make in all [default: as many as the built-in data has]
    #[arg(long, value_name = "N")]
    scenarios: Option<usize>,
    /// Bury each scenario's stories in a life of this many events
    #[arg(long, value_name = "N")]
    events: Option<usize>,
    /// Tell the stories in other words: a file like data/phrasings.toml
    #[arg(long, value_name = "FILE")]
    phrasings: Option<PathBuf>,
    /// Tell LongArc 2 in words of your own: any lists like those in data/longarc-2/dev
    #[arg(long, value_name = "FILE")]
    bank: Option<PathBuf>,
}

impl Args {
    pub fn execute(self) -> Result<Exit> {
        let seed = self.secret_seed.map_or(Seed::from_number(self.seed), |secret| secret.seed());
        let out = self.out.display();
        ensure!(
            !self.out_ends_in("json") && !self.out_ends_in("gz"),
            "scenarios are written as plain JSON Lines, which {out} does not suggest; end its name \
             in .jsonl, or name a folder"
        );
        let counts = match self.suite.chosen()? {
            BuiltinSuite::LongArc => self.write_longarc(seed)?,
            BuiltinSuite::LongArc2(tier) => self.write_longarc_2(seed, tier)?,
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

    fn out_ends_in(&self, ending: &str) -> bool {
        self.out.extension().is_some_and(|it| it.eq_ignore_ascii_case(ending))
    }

    fn write_longarc(&self, seed: Seed) -> Result<Counts> {
        ensure!(
            self.bank.is_none(),
            "--bank is for LongArc 2; add --suite longarc-2, or use --phrasings"
        );
        let mut recipe = Recipe::new(seed, self.split);
        recipe.events = self.events;
        recipe.scenarios = self.scenarios;
        if let Some(path) = &self.phrasings {
            recipe.phrasings = Phrasings::load(path)?;
        }
        recipe.check()?;
        if self.out_ends_in("jsonl") {
            longarc::write_file(&longarc::generate(recipe), &self.out)
        } else {
            longarc::write_folder(&recipe, &self.out)
        }
    }

    fn write_longarc_2(&self, seed: Seed, tier: Tier) -> Result<Counts> {
        ensure!(self.events.is_none(), "a tier sets LongArc 2's length; use --tier, not --events");
        ensure!(
            self.phrasings.is_none(),
            "LongArc 2's words are in a bank; use --bank, not --phrasings"
        );
        ensure!(self.out_ends_in("jsonl"), "LongArc 2 is written to one file; end --out in .jsonl");
        let bank = self.bank.as_deref().map(PrivateBank::load).transpose()?;
        let recipe =
            longarc2::Recipe { seed, split: self.split, tier, bank, histories: self.scenarios };
        recipe.check()?;
        longarc2::write_file(&longarc2::generate(recipe), &self.out)
    }
}
