use anyhow::{Context, Result, anyhow, ensure};
use rusqlite::params;

use super::{Store, json, now, time};
use crate::folder::Folder;
use crate::refusal::Code;
use crate::season::Secrets;
use crate::settings::Settings;
use crate::{Board, Season, SecretSeed};

impl Store {
    /// Oldest first. Only a closed season has its seed.
    pub fn seasons(&self) -> Result<Vec<Season>> {
        let rows: Vec<(u32, i64, Option<i64>, u32, bool, String, String)> = self.all(
            "SELECT number, opened_at, closed_at, scenarios, phrasings IS NOT NULL, seed, data_hash
             FROM seasons ORDER BY number",
            [],
            |row| row.try_into(),
        )?;
        let mut seasons = Vec::new();
        for (number, opened_at, closed_at, scenarios, private_phrasings, seed, data_hash) in rows {
            seasons.push(Season {
                number,
                opened_at: time(opened_at),
                closed_at: closed_at.map(time),
                scenarios,
                private_phrasings,
                seed_hash: seed.parse::<SecretSeed>().map_err(|problem| anyhow!(problem))?.hash(),
                data_hash,
                seed: closed_at.and(Some(seed)),
            });
        }
        Ok(seasons)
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
                let terms = |it: &Board| (it.metric.clone(), it.models.clone(), it.judges.clone());
                let earlier = in_use.iter().find(|earlier| earlier.id == board.id);
                ensure!(
                    earlier.is_none_or(|earlier| terms(earlier) == terms(board))
                        || self.scored_entries(season, &board.id)?.is_empty(),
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
            Ok(())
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
            let moved = self.0.execute(
                "UPDATE entries SET season = season + 1, state = 'queued'
                 WHERE state IN ('queued', 'running')",
                [],
            )?;
            Ok((self.season(old)?, moved))
        })
    }

    fn open_season(&self, folder: &Folder, number: u32, settings: &Settings) -> Result<()> {
        let Secrets { seed, phrasings, scenarios, data_hash } =
            Secrets::draw(folder, number, settings)?;
        let phrasings = phrasings.as_ref().map(|phrasings| phrasings.source());
        self.0.execute(
            "INSERT INTO seasons VALUES (?, ?, ?, ?, ?, ?, NULL)",
            params![number, seed.digits(), phrasings, scenarios, data_hash, now()],
        )?;
        Ok(())
    }
}
