use anyhow::{Context, Result, ensure};
use longarc_benchmarks::longarc2::{PrivateBank, Tier};
use rusqlite::params;
use rusqlite::types::{FromSql, FromSqlError, FromSqlResult, ValueRef};

use super::{Store, json, now, time};
use crate::folder::Folder;
use crate::hidden_split::Writer;
use crate::refusal::Code;
use crate::settings::Settings;
use crate::{Board, HiddenTier, Season, SecretSeed};

impl FromSql for SecretSeed {
    fn column_result(value: ValueRef<'_>) -> FromSqlResult<Self> {
        value.as_str()?.parse().map_err(|problem: &str| FromSqlError::Other(problem.into()))
    }
}

impl Store {
    /// Oldest first. Only a closed season has its seed.
    pub fn seasons(&self) -> Result<Vec<Season>> {
        let mut tiers: Vec<(u32, HiddenTier)> = self.all(
            "SELECT season, json_quote(tier), histories, bank IS NOT NULL, data_hash FROM hidden_tiers",
            [],
            |row| {
                let (tier, histories, private_bank, data_hash) = (json(row, 1)?, row.get(2)?, row.get(3)?, row.get(4)?);
                Ok((row.get(0)?, HiddenTier { tier, histories, private_bank, data_hash }))
            },
        )?;
        tiers.sort_by_key(|(_, it)| it.tier);
        self.all(
            "SELECT number, opened_at, closed_at, scenarios, phrasings IS NOT NULL, seed, data_hash
             FROM seasons ORDER BY number",
            [],
            |row| {
                let closed_at = row.get::<_, Option<i64>>(2)?.map(time);
                let (number, seed): (u32, SecretSeed) = (row.get(0)?, row.get(5)?);
                Ok(Season {
                    number,
                    opened_at: time(row.get(1)?),
                    closed_at,
                    scenarios: row.get(3)?,
                    private_phrasings: row.get(4)?,
                    seed_hash: seed.hash(),
                    data_hash: row.get(6)?,
                    seed: closed_at.map(|_| seed.digits()),
                    tiers: tiers
                        .iter()
                        .filter(|it| it.0 == number)
                        .map(|it| it.1.clone())
                        .collect(),
                })
            },
        )
    }

    pub fn season(&self, number: u32) -> Result<Season> {
        let found = self.seasons()?.into_iter().find(|season| season.number == number);
        Ok(found.ok_or_else(|| Code::NotFound.because(format!("there is no season {number}")))?)
    }

    pub fn current_season(&self) -> Result<Season> {
        self.seasons()?.pop().context("the leaderboard has no season yet; start its server once")
    }

    /// None while the season is open, or if it had no phrasings of its own.
    pub fn revealed_phrasings(&self, season: u32) -> Result<Option<String>> {
        let sql = "SELECT phrasings FROM seasons WHERE number = ? AND closed_at IS NOT NULL";
        Ok(self.all(sql, [season], |row| row.get(0))?.pop().flatten())
    }

    /// None while the season is open, or if it had no bank of its own.
    pub fn revealed_bank(&self, season: u32) -> Result<Option<String>> {
        let is_closed = self.season(season)?.closed_at.is_some();
        Ok(self.bank(season)?.flatten().filter(|_| is_closed))
    }

    /// None until the season has a tier. All of its tiers have the same.
    fn bank(&self, season: u32) -> Result<Option<Option<String>>> {
        Ok(self
            .all("SELECT bank FROM hidden_tiers WHERE season = ? LIMIT 1", [season], |row| {
                row.get(0)
            })?
            .pop())
    }

    pub fn boards(&self, season: u32) -> Result<Vec<Board>> {
        let sql = "SELECT definition FROM boards WHERE season = ? ORDER BY position, id";
        self.all(sql, [season], |row| json(row, 0))
    }

    /// Gives the open season these boards, and opens the first season if need be. A board that is
    /// no longer offered stays on show if it has entries.
    pub fn offer(&self, folder: &Folder, settings: &Settings, boards: &[&Board]) -> Result<()> {
        self.write(|| {
            if self.seasons()?.is_empty() {
                self.open_season(folder, 1, settings)?;
            }
            let season = self.current_season()?.number;
            self.0.execute(
                "DELETE FROM boards
                 WHERE season = ?1 AND id NOT IN (SELECT board FROM entries WHERE season = ?1)",
                [season],
            )?;
            let in_use = self.boards(season)?;
            for (position, &board) in (0..).zip(boards) {
                let terms = |it: &Board| Board { title: String::new(), ..it.clone() };
                let earlier = in_use.iter().find(|earlier| earlier.id == board.id);
                ensure!(
                    earlier.is_none_or(|earlier| terms(earlier) == terms(board))
                        || self.ranked_entries(season, &board.id)?.is_empty(),
                    "the board {} has entries that were measured with other models or data; undo \
                     the change, or run `longarc-host admin season close` first",
                    board.id
                );
                self.0.execute(
                    "INSERT INTO boards VALUES (?1, ?2, ?3, ?4)
                     ON CONFLICT DO UPDATE SET position = ?3, definition = ?4",
                    params![season, board.id, position, serde_json::to_string(board)?],
                )?;
            }
            self.add_missing_tiers(folder, settings)
        })
    }

    /// Entries that are not scored yet move to the new season, since the old one's split is now
    /// public. Returns the closed season and how many moved.
    pub fn close_season(&self, folder: &Folder, settings: &Settings) -> Result<(Season, usize)> {
        self.write(|| {
            let old = self.current_season()?.number;
            self.0.execute(
                "UPDATE seasons SET closed_at = ? WHERE number = ?",
                params![now(), old],
            )?;
            self.open_season(folder, old + 1, settings)?;
            self.0.execute(
                "INSERT INTO boards
                 SELECT season + 1, id, position, definition FROM boards WHERE season = ?",
                [old],
            )?;
            self.add_missing_tiers(folder, settings)?;
            let moved = self.0.execute(
                "UPDATE entries SET season = season + 1, state = 'queued'
                 WHERE state IN ('queued', 'running')",
                [],
            )?;
            Ok((self.season(old)?, moved))
        })
    }

    fn open_season(&self, folder: &Folder, number: u32, settings: &Settings) -> Result<()> {
        let (seed, phrasings, scenarios) =
            (SecretSeed::draw()?, settings.private_phrasings()?, settings.scenarios);
        let data_hash =
            Writer { folder, season: number, seed }.longarc(scenarios, phrasings.as_ref())?;
        let phrasings = phrasings.as_ref().map(|phrasings| phrasings.source());
        self.0.execute(
            "INSERT INTO seasons VALUES (?, ?, ?, ?, ?, ?, NULL)",
            params![number, seed.digits(), phrasings, scenarios, data_hash, now()],
        )?;
        Ok(())
    }

    /// Gives each of the open season's boards of LongArc 2 its hidden split.
    fn add_missing_tiers(&self, folder: &Folder, settings: &Settings) -> Result<()> {
        let Season { number: season, tiers, .. } = self.current_season()?;
        let seed =
            self.0.query_row("SELECT seed FROM seasons WHERE number = ?", [season], |row| {
                row.get(0)
            })?;
        let boards = self.boards(season)?;
        let is_missing = |tier: &Tier| {
            boards.iter().any(|it| it.tier == Some(*tier))
                && tiers.iter().all(|it| it.tier != *tier)
        };
        for tier in Tier::ALL.into_iter().filter(is_missing) {
            let bank = match self.bank(season)? {
                Some(of_season) => of_season.as_deref().map(PrivateBank::parse).transpose()?,
                None => settings.private_bank()?,
            };
            let histories = settings.histories.min(tier.histories() as u32);
            let data_hash =
                Writer { folder, season, seed }.longarc_2(tier, histories, bank.as_ref())?;
            self.0.execute(
                "INSERT INTO hidden_tiers VALUES (?, ?, ?, ?, ?)",
                params![
                    season,
                    tier.name(),
                    histories,
                    bank.as_ref().map(PrivateBank::source),
                    data_hash
                ],
            )?;
        }
        Ok(())
    }
}
