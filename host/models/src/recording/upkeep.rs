//! Looking at a recording as a whole, and trimming the one that runs share.

use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use rusqlite::params;
use serde::Serialize;

use super::Store;

#[derive(Debug, Serialize)]
pub struct Stats {
    pub path: String,
    pub bytes: u64,
    pub replies: u64,
    pub models: Vec<ModelStats>,
}

#[derive(Debug, Serialize)]
pub struct ModelStats {
    pub model: String,
    pub chat_replies: u64,
    pub vectors: u64,
    pub scores: u64,
    pub errors: u64,
    pub tokens: u64,
    pub bytes: u64,
}

/// A missing file counts as empty.
pub fn stats(path: &Path) -> Result<Stats> {
    let by_model = |store: Store| {
        let mut statement = store.connection.prepare(
            "SELECT model, count(reply -> '$.outcome.chat'), sum(length(vector) > 0),
                sum(failed), total(reply ->> '$.tokens.prompt') + total(reply ->> '$.tokens.completion'),
                sum(octet_length(reply) + length(vector) + ifnull(octet_length(request), 0)),
                count(reply -> '$.outcome.score')
             FROM replies GROUP BY model ORDER BY model",
        )?;
        let rows = statement.query_map([], |row| {
            let count = |column| row.get::<_, f64>(column).map(|count| count as u64);
            Ok(ModelStats {
                model: row.get(0)?,
                chat_replies: count(1)?,
                vectors: count(2)?,
                errors: count(3)?,
                tokens: count(4)?,
                bytes: count(5)?,
                scores: count(6)?,
            })
        })?;
        rows.collect::<rusqlite::Result<Vec<_>>>()
    };
    let models = Store::read(path)?.map(by_model).transpose();
    let models =
        models.with_context(|| format!("cannot read {}", path.display()))?.unwrap_or_default();
    Ok(Stats {
        path: path.display().to_string(),
        bytes: fs::metadata(path).map_or(0, |file| file.len()),
        replies: models.iter().map(|it| it.chat_replies + it.vectors + it.scores + it.errors).sum(),
        models,
    })
}

/// A reply goes if it meets every condition that is given.
#[derive(Default)]
pub struct Pruning {
    pub models: Vec<String>,
    pub unused_for_days: Option<u32>,
    /// The recordings of runs whose replies stay.
    pub kept: Vec<PathBuf>,
    pub is_dry_run: bool,
}

/// Returns how many replies went, or would go.
pub fn prune(path: &Path, pruning: &Pruning) -> Result<usize> {
    ensure!(
        !super::belongs_to_a_run(path)?,
        "{} is a run's own recording, without which the run cannot be verified; name a shared one",
        path.display()
    );
    if !path.exists() {
        return Ok(0);
    }
    let mut store = Store::share_between_runs(path)?;
    let mut removed = 0;
    store.writing(|sql| {
        sql.execute("CREATE TEMP TABLE kept (key TEXT PRIMARY KEY)", [])?;
        for run in &pruning.kept {
            for used in super::uses(run)? {
                sql.prepare_cached("INSERT OR IGNORE INTO kept VALUES (?)")?.execute([used.key])?;
            }
        }
        let unwanted = "FROM replies WHERE key NOT IN kept
            AND (?1 = '[]' OR model IN (SELECT value FROM json_each(?1)))
            AND (?2 IS NULL OR key IN (SELECT key FROM last_uses WHERE day <= unixepoch() / 86400 - ?2))";
        let values = params![serde_json::to_string(&pruning.models)?, pruning.unused_for_days];
        removed = sql.query_row(&format!("SELECT count(*) {unwanted}"), values, |row| row.get::<_, i64>(0))?;
        if !pruning.is_dry_run {
            sql.execute(&format!("DELETE {unwanted}"), values)?;
            sql.execute("DELETE FROM last_uses WHERE key NOT IN (SELECT key FROM replies)", [])?;
        }
        Ok(())
    })?;
    if !pruning.is_dry_run {
        let failed = || format!("the replies are gone, but {} could not be shrunk", path.display());
        store.connection.execute("VACUUM", []).with_context(failed)?;
    }
    Ok(removed.try_into()?)
}
