//! Opening and closing one recording file.

use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};
use std::{fs, thread};

use anyhow::{Context, Result, bail};
use rusqlite::TransactionBehavior::Immediate;
use rusqlite::{Connection, ErrorCode, OpenFlags};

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
        by_judge INTEGER NOT NULL,
        PRIMARY KEY (scenario, key)
    ) STRICT, WITHOUT ROWID;
    CREATE TABLE spending (usage TEXT NOT NULL) STRICT;";

/// Only a recording that runs share has this. Version 0.1.0 ignores it, so the format is the same.
/// The replies that were there before it count as used on the day when it is added.
const LAST_USES: &str = "
    CREATE TABLE last_uses (key TEXT PRIMARY KEY, day INTEGER NOT NULL) STRICT, WITHOUT ROWID;
    INSERT INTO last_uses SELECT DISTINCT key, unixepoch() / 86400 FROM replies;";

pub(super) struct Store {
    pub connection: Connection,
    pub path: PathBuf,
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

    /// Like [`Self::write`], for the recording that keeps replies from run to run.
    pub fn share_between_runs(path: &Path) -> Result<Self> {
        let mut store = Self::write(path)?;
        store.writing(|sql| {
            if !sql.table_exists(None, "last_uses")? {
                sql.execute_batch(LAST_USES)?;
            }
            Ok(())
        })?;
        Ok(store)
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
