//! One recording file.

use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};
use std::{fs, thread};

use anyhow::{Context, Result, bail, ensure};
use blake3::Hash;
use rusqlite::TransactionBehavior::Immediate;
use rusqlite::{Connection, ErrorCode, OpenFlags, OptionalExtension, params};

use super::{Entry, Exchange, Use, Wanted, hash_parts};
use crate::{Unavailable, Usage};

/// "LArc", in the file's header.
const APPLICATION_ID: i32 = 0x4c41_7263;
const VERSION: i32 = 1;
const BUSY_TIMEOUT: Duration = Duration::from_secs(60);
const BUSY_PAUSE: Duration = Duration::from_millis(10);

/// `spending` has one row once a run has paid for a reply. No digest covers it.
const SCHEMA: &str = "
    CREATE TABLE replies (
        id TEXT NOT NULL UNIQUE,
        key TEXT NOT NULL,
        model TEXT NOT NULL,
        failed INTEGER NOT NULL,
        reply TEXT NOT NULL,
        vector BLOB NOT NULL,
        request TEXT
    ) STRICT;
    CREATE INDEX replies_by_key ON replies (key, failed);
    CREATE TABLE uses (
        scenario TEXT NOT NULL,
        key TEXT NOT NULL,
        reply_id TEXT NOT NULL,
        PRIMARY KEY (scenario, key)
    ) STRICT, WITHOUT ROWID;
    CREATE TABLE spending (usage TEXT NOT NULL) STRICT;";

const ADD_REPLY: &str = "INSERT OR IGNORE INTO replies VALUES (?, ?, ?, ?, ?, ?, ?)";
const ADD_USE: &str = "INSERT OR IGNORE INTO uses VALUES (?, ?, ?)";
const USED_BY_SCENARIO: &str = "SELECT id, reply, vector FROM uses JOIN replies ON id = reply_id
    WHERE scenario = ? AND uses.key = ?";
const FIRST_WITH_KEY: &str =
    "SELECT id, reply, vector FROM replies WHERE key = ? ORDER BY failed, rowid LIMIT 1";

pub(super) struct Store {
    connection: Connection,
    path: PathBuf,
    writable: bool,
}

impl Store {
    /// None if the file is missing or has nothing in it yet.
    pub fn read(path: &Path) -> Result<Option<Self>> {
        let open = || {
            if !path.try_exists()? {
                return Ok(None);
            }
            let store = Self::connect(path, OpenFlags::SQLITE_OPEN_READ_ONLY)?;
            anyhow::Ok(has_schema(&store.connection)?.then_some(store))
        };
        open().with_context(|| format!("cannot read the recording {}", path.display()))
    }

    /// Creates the file if it is missing.
    pub fn write(path: &Path) -> Result<Self> {
        let open = || {
            path.parent().map(fs::create_dir_all).transpose()?;
            let flags = OpenFlags::SQLITE_OPEN_READ_WRITE | OpenFlags::SQLITE_OPEN_CREATE;
            let mut store = Self::connect(path, flags)?;
            // Someone else's database must be refused before its journal mode is touched.
            has_schema(&store.connection)?;
            store.writable = true;
            store.start_log()?;
            let transaction = store.connection.transaction_with_behavior(Immediate)?;
            if !has_schema(&transaction)? {
                transaction.execute_batch(SCHEMA)?;
                transaction.pragma_update(None, "application_id", APPLICATION_ID)?;
                transaction.pragma_update(None, "user_version", VERSION)?;
            }
            transaction.commit()?;
            anyhow::Ok(store)
        };
        open().with_context(|| format!("cannot open the recording {}", path.display()))
    }

    fn connect(path: &Path, flags: OpenFlags) -> Result<Self> {
        // SQLite would give a relative name such as `:memory:` or `file:x` a meaning of its own.
        let connection = Connection::open_with_flags(std::path::absolute(path)?, flags)?;
        connection.busy_timeout(BUSY_TIMEOUT)?;
        connection.pragma_update(None, "trusted_schema", false)?;
        Ok(Self { connection, path: path.to_owned(), writable: false })
    }

    /// With a write-ahead log a commit survives `kill -9` without waiting for the disk.
    fn start_log(&self) -> rusqlite::Result<()> {
        let start = Instant::now();
        loop {
            // A change of mode does not wait for other processes by itself.
            match self.connection.pragma_update(None, "journal_mode", "wal") {
                Err(error)
                    if error.sqlite_error_code() == Some(ErrorCode::DatabaseBusy)
                        && start.elapsed() < BUSY_TIMEOUT =>
                {
                    thread::sleep(BUSY_PAUSE);
                }
                result => break result?,
            }
        }
        self.connection.pragma_update(None, "synchronous", "normal")
    }

    fn reading<T>(&self, read: impl FnOnce(&Connection) -> Result<T>) -> Result<T> {
        read(&self.connection)
            .with_context(|| format!("cannot read the recording {}", self.path.display()))
    }

    /// One transaction. A failure, such as a full disk, leaves the run resumable.
    fn writing(&mut self, write: impl FnOnce(&Connection) -> Result<()>) -> Result<()> {
        let commit = || {
            let transaction = self.connection.transaction_with_behavior(Immediate)?;
            write(&transaction)?;
            anyhow::Ok(transaction.commit()?)
        };
        commit().map_err(|error| {
            let path = self.path.display();
            Unavailable(format!("cannot write to the recording {path}: {error}")).into()
        })
    }

    pub fn used_by(&self, scenario: &str, key: Hash) -> Result<Option<Entry>> {
        self.reading(|sql| entry(sql, USED_BY_SCENARIO, [scenario, &key.to_hex()]))
    }

    /// The oldest reply, or failing that the oldest error.
    pub fn first(&self, key: Hash) -> Result<Option<Entry>> {
        self.reading(|sql| entry(sql, FIRST_WITH_KEY, [key.to_hex().as_str()]))
    }

    /// Keeps replies for later runs. Where another process was quicker, its reply replaces ours.
    pub fn share(&mut self, entries: &mut [(Wanted<'_>, Entry)]) -> Result<()> {
        self.writing(|sql| {
            for (wanted, ours) in entries {
                match entry(sql, FIRST_WITH_KEY, [wanted.key.to_hex().as_str()])? {
                    Some(theirs) if !theirs.failed() => *ours = theirs,
                    _ => add_reply(sql, Wanted { request: None, ..*wanted }, ours)?,
                }
            }
            Ok(())
        })
    }

    pub fn add_uses(
        &mut self,
        scenario: &str,
        entries: &[(Wanted<'_>, &Entry)],
        spending: Option<Usage>,
    ) -> Result<()> {
        self.writing(|sql| {
            for (wanted, entry) in entries {
                add_reply(sql, *wanted, entry)?;
                let (key, id) = (wanted.key.to_hex(), entry.id.to_hex());
                sql.prepare_cached(ADD_USE)?.execute([scenario, &key, &id])?;
            }
            if let Some(spending) = spending {
                sql.prepare_cached("REPLACE INTO spending (rowid, usage) VALUES (1, ?)")?
                    .execute([serde_json::to_string(&spending)?])?;
            }
            Ok(())
        })
    }

    pub fn spending(&self) -> Result<Usage> {
        self.reading(|sql| {
            let json: Option<String> =
                sql.query_row("SELECT usage FROM spending", [], |row| row.get(0)).optional()?;
            Ok(json.map(|json| serde_json::from_str(&json)).transpose()?.unwrap_or_default())
        })
    }

    pub fn has_uses(&self) -> Result<bool> {
        self.reading(|sql| Ok(sql.prepare("SELECT 1 FROM uses")?.exists([])?))
    }

    /// In the order of scenario and key, each with a hash of what the file really holds.
    pub fn uses(&self) -> Result<Vec<Use>> {
        self.reading(|sql| {
            let mut statement = sql.prepare(
                "SELECT scenario, uses.key, reply_id, replies.key, model, request, reply, vector
                 FROM uses LEFT JOIN replies ON id = reply_id ORDER BY scenario, uses.key",
            )?;
            let rows = statement.query_and_then([], |row| {
                let columns = (2..8).map(|column| {
                    anyhow::Ok(row.get_ref(column)?.as_bytes_or_null()?.unwrap_or_default())
                });
                let content = hash_parts(columns.collect::<Result<Vec<_>>>()?);
                Ok(Use { scenario: row.get(0)?, key: row.get(1)?, content })
            })?;
            rows.collect()
        })
    }

    pub fn exchange(&self, id: &str) -> Result<Option<Exchange>> {
        self.reading(|sql| {
            let mut statement = sql.prepare_cached(
                "SELECT model, request, reply FROM replies WHERE id = ? AND request NOT NULL",
            )?;
            let mut rows = statement.query([id])?;
            let Some(row) = rows.next()? else { return Ok(None) };
            Ok(Some(Exchange {
                model: row.get(0)?,
                request: serde_json::from_str(row.get_ref(1)?.as_str()?)?,
                reply: serde_json::from_str(row.get_ref(2)?.as_str()?)?,
            }))
        })
    }

    /// Copies all of `source`, or nothing.
    pub fn absorb(&mut self, source: &Self) -> Result<()> {
        let transaction = self.connection.transaction_with_behavior(Immediate)?;
        for (table, insert) in [("replies", ADD_REPLY), ("uses", ADD_USE)] {
            let mut select = source.connection.prepare(&format!("SELECT * FROM {table}"))?;
            let columns = select.column_count();
            let mut rows = select.query([])?;
            while let Some(row) = rows.next()? {
                let values: rusqlite::Result<Vec<rusqlite::types::Value>> =
                    (0..columns).map(|column| row.get(column)).collect();
                let added = (transaction.prepare_cached(insert)?)
                    .execute(rusqlite::params_from_iter(values?))?;
                if table == "uses" && added == 0 {
                    let (scenario, key): (String, String) = (row.get(0)?, row.get(1)?);
                    let kept = entry(&transaction, USED_BY_SCENARIO, [&scenario, &key])?;
                    ensure!(
                        kept.map(|entry| entry.id.to_string()) == row.get(2)?,
                        "the recordings hold different replies for scenario {scenario}"
                    );
                }
            }
        }
        Ok(transaction.commit()?)
    }
}

impl Drop for Store {
    /// Folds the log into the file, which can then be copied alone and read without side files.
    fn drop(&mut self) {
        if self.writable {
            // This fails while another process has the file open. The last one to leave does it.
            let _ = self.connection.busy_timeout(Duration::ZERO);
            let _ = self.connection.pragma_update(None, "journal_mode", "delete");
        }
    }
}

/// False for a new file, and an error for anything but a recording that this version can use.
fn has_schema(sql: &Connection) -> Result<bool> {
    let header: (i32, i32, bool) = sql.query_row(
        "SELECT application_id, user_version, EXISTS (SELECT 1 FROM sqlite_schema)
         FROM pragma_application_id, pragma_user_version",
        [],
        |row| row.try_into(),
    )?;
    match header {
        (0, 0, false) => Ok(false),
        (APPLICATION_ID, VERSION, _) => Ok(true),
        (APPLICATION_ID, version, _) if version > VERSION => {
            bail!("it has format {version}, and this version reads {VERSION}; upgrade longarc-host")
        }
        _ => bail!("it is some other SQLite database; name another file"),
    }
}

fn entry(sql: &Connection, query: &str, values: impl rusqlite::Params) -> Result<Option<Entry>> {
    let mut statement = sql.prepare_cached(query)?;
    let mut rows = statement.query(values)?;
    let Some(row) = rows.next()? else { return Ok(None) };
    let json: String = row.get(1)?;
    let (numbers, _) = row.get_ref(2)?.as_blob()?.as_chunks();
    Ok(Some(Entry {
        id: row.get_ref(0)?.as_str()?.parse()?,
        reply: serde_json::from_str(&json)?,
        vector: numbers.iter().copied().map(f32::from_le_bytes).collect(),
        json,
    }))
}

fn add_reply(sql: &Connection, wanted: Wanted<'_>, entry: &Entry) -> Result<()> {
    sql.prepare_cached(ADD_REPLY)?.execute(params![
        entry.id.to_hex().as_str(),
        wanted.key.to_hex().as_str(),
        wanted.model,
        entry.failed(),
        entry.json,
        vector_bytes(&entry.vector),
        wanted.request,
    ])?;
    Ok(())
}

pub(super) fn vector_bytes(vector: &[f32]) -> Vec<u8> {
    vector.iter().flat_map(|number| number.to_le_bytes()).collect()
}
