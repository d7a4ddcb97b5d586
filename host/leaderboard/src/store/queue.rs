//! The queue, which is the entries that are queued or running.
//!
//! Work may be repeated after a crash, but a result is recorded by one statement that finds the
//! entry still running, in the same season. So each entry is scored exactly once.

use anyhow::Result;
use rusqlite::{ToSql, params};

use super::{Store, now};
use crate::{AuditResult, Entry, HiddenResult, PublicResult};

/// After this many crashes an entry is a suspect, and waits for all others.
const SUSPECT_CRASHES: u32 = 3;
pub(super) const MAX_CRASHES: u32 = 12;

pub(crate) struct Job {
    pub entry: Entry,
    pub postponements: u32,
}

impl Store {
    /// Charges the crash of the last server to the entry that it was running.
    pub fn recover(&self) -> Result<()> {
        self.0.execute(
            "UPDATE entries SET crashes = crashes + 1,
                 state = iif(crashes + 1 < ?1, 'queued', 'failed'),
                 failure = iif(crashes + 1 < ?1, NULL, ?2)
             WHERE state = 'running'",
            params![
                MAX_CRASHES,
                format!("the server died {MAX_CRASHES} times (MAX_CRASHES) while running it")
            ],
        )?;
        Ok(())
    }

    /// For a server that stops on purpose.
    pub fn release(&self) -> Result<()> {
        self.0.execute("UPDATE entries SET state = 'queued' WHERE state = 'running'", [])?;
        Ok(())
    }

    /// The entries that are due, in the order in which they will run. There is one worker, so one
    /// that it finds running is one whose end it could not record.
    fn due(&self) -> Result<Vec<(u32, u32)>> {
        self.all(
            "SELECT id, postponements FROM entries
             WHERE state IN ('queued', 'running') AND not_before <= ?
             ORDER BY state = 'queued', crashes >= ?, id",
            params![now(), SUSPECT_CRASHES],
            |row| row.try_into(),
        )
    }

    pub fn ahead_of(&self, id: u32) -> Result<u64> {
        Ok(self.due()?.iter().take_while(|(other, _)| *other != id).count() as u64)
    }

    pub fn claim(&self) -> Result<Option<Job>> {
        if self.due()?.is_empty() {
            return Ok(None);
        }
        self.write(|| {
            let Some(&(id, postponements)) = self.due()?.first() else { return Ok(None) };
            self.0.execute("UPDATE entries SET state = 'running' WHERE id = ?", [id])?;
            Ok(Some(Job { entry: self.entry(id)?, postponements }))
        })
    }

    /// False once the entry is withdrawn, or has moved to a new season.
    pub fn is_wanted(&self, job: &Job) -> Result<bool> {
        let sql = "SELECT 1 FROM entries WHERE id = ? AND season = ? AND state = 'running'";
        Ok(self.0.prepare(sql)?.exists(params![job.entry.id, job.entry.season])?)
    }

    pub fn record_audit(&self, job: &Job, audit: &AuditResult) -> Result<bool> {
        self.update(job, "audit = ?, crashes = 0", params![serde_json::to_string(audit)?])
    }

    pub fn record_score(
        &self,
        job: &Job,
        public: &PublicResult,
        hidden: Option<&HiddenResult>,
    ) -> Result<bool> {
        let hidden = hidden.map(serde_json::to_string).transpose()?;
        let changes = "state = 'scored', public_result = ?, hidden_result = ?";
        self.update(job, changes, params![serde_json::to_string(public)?, hidden])
    }

    pub fn record_failure(&self, job: &Job, failure: &str) -> Result<bool> {
        self.update(job, "state = 'failed', failure = ?", params![failure])
    }

    pub fn postpone(&self, job: &Job, seconds: u32) -> Result<bool> {
        let changes = "state = 'queued', postponements = postponements + 1, not_before = ?";
        self.update(job, changes, params![now() + i64::from(seconds)])
    }

    /// Does nothing, and returns false, if the job is no longer wanted.
    fn update(&self, job: &Job, changes: &str, values: &[&dyn ToSql]) -> Result<bool> {
        let sql = format!(
            "UPDATE entries SET {changes} WHERE id = ? AND season = ? AND state = 'running'"
        );
        let values = [values, params![job.entry.id, job.entry.season]].concat();
        Ok(self.0.execute(&sql, values.as_slice())? == 1)
    }
}
