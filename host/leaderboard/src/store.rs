//! The SQLite database. Any number of threads and processes may each have a [`Store`] open.

mod entries;
mod queue;
mod seasons;
#[cfg(test)]
mod tests;
mod tokens;
mod withdrawal;

use std::path::Path;
use std::time::Duration;

use anyhow::{Context, Result, ensure};
use chrono::{DateTime, Utc};
use rusqlite::types::Type;
use rusqlite::{Connection, OpenFlags, Row, Transaction, TransactionBehavior};
use serde::de::DeserializeOwned;

use crate::folder::Folder;
pub(crate) use entries::Accepted;
pub(crate) use queue::Job;
pub(crate) use tokens::Submitter;
pub use tokens::Token;

/// The schema's version is how many of these have been applied. Only ever add to the end.
const MIGRATIONS: &[&str] =
    &[include_str!("store/schema-1.sql"), include_str!("store/schema-2.sql")];
/// "LArB", which tells this database from any other.
const APPLICATION_ID: i32 = 0x4c41_7242;
const BUSY_TIMEOUT: Duration = Duration::from_secs(60);

pub(crate) struct Store(Connection);

impl Store {
    pub fn open(folder: &Folder) -> Result<Self> {
        let path = folder.database();
        Self::open_with(&path, MIGRATIONS).with_context(|| format!("cannot use {}", path.display()))
    }

    fn open_with(path: &Path, migrations: &[&str]) -> Result<Self> {
        let flags = OpenFlags::SQLITE_OPEN_READ_WRITE | OpenFlags::SQLITE_OPEN_NO_MUTEX;
        let store = Self(Connection::open_with_flags(path, flags)?);
        store.0.busy_timeout(BUSY_TIMEOUT)?;
        store.0.execute_batch("PRAGMA synchronous = FULL; PRAGMA foreign_keys = ON")?;
        if store.read(|| store.version(migrations))? < migrations.len() {
            store.write(|| {
                for migration in &migrations[store.version(migrations)?..] {
                    store.0.execute_batch(migration)?;
                }
                store.0.pragma_update(None, "application_id", APPLICATION_ID)?;
                Ok(store.0.pragma_update(None, "user_version", migrations.len() as u32)?)
            })?;
        }
        store.0.pragma_update(None, "journal_mode", "WAL")?;
        Ok(store)
    }

    fn version(&self, migrations: &[&str]) -> Result<usize> {
        let (owner, version, tables): (i32, u32, u32) = self.0.query_row(
            "SELECT application_id, user_version, (SELECT count(*) FROM sqlite_schema)
             FROM pragma_application_id, pragma_user_version",
            [],
            |row| row.try_into(),
        )?;
        ensure!(
            owner == APPLICATION_ID || tables == 0,
            "it is not a leaderboard's database; choose another --dir"
        );
        ensure!(
            version as usize <= migrations.len(),
            "it has schema version {version}, and this version reads up to {}; upgrade longarc-host",
            migrations.len()
        );
        Ok(version as usize)
    }

    /// All that `work` reads is of one moment.
    pub fn read<T>(&self, work: impl FnOnce() -> Result<T>) -> Result<T> {
        let _transaction = Transaction::new_unchecked(&self.0, TransactionBehavior::Deferred)?;
        work()
    }

    /// `work` is the only writer meanwhile, and takes effect whole or not at all.
    fn write<T>(&self, work: impl FnOnce() -> Result<T>) -> Result<T> {
        let transaction = Transaction::new_unchecked(&self.0, TransactionBehavior::Immediate)?;
        let result = work()?;
        transaction.commit()?;
        Ok(result)
    }

    /// Grows whenever a ranking may have changed.
    pub fn revision(&self) -> Result<i64> {
        Ok(self.0.query_row("SELECT number FROM revision", [], |row| row.get(0))?)
    }

    /// `path` must be missing or empty.
    pub fn snapshot(&self, path: &Path) -> Result<()> {
        let path = std::path::absolute(path)?;
        self.0.execute("VACUUM INTO ?", [path.to_str().context("its path is not Unicode")?])?;
        Ok(())
    }

    fn all<T>(
        &self,
        sql: &str,
        parameters: impl rusqlite::Params,
        map: impl FnMut(&Row<'_>) -> rusqlite::Result<T>,
    ) -> Result<Vec<T>> {
        Ok(self.0.prepare(sql)?.query_map(parameters, map)?.collect::<Result<_, _>>()?)
    }
}

fn now() -> i64 {
    Utc::now().timestamp()
}

fn time(seconds: i64) -> DateTime<Utc> {
    DateTime::from_timestamp(seconds, 0).unwrap_or_default()
}

/// SQL's NULL reads as JSON's.
fn json<T: DeserializeOwned>(row: &Row<'_>, column: usize) -> rusqlite::Result<T> {
    let text: Option<String> = row.get(column)?;
    serde_json::from_str(text.as_deref().unwrap_or("null")).map_err(|error| {
        rusqlite::Error::FromSqlConversionFailure(column, Type::Text, error.into())
    })
}
