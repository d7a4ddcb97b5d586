//! The queue, which is the entries that are queued or running.
//!
//! Work may be repeated after a crash, but a result is recorded by one statement that finds the
//! entry still running, in the same season. So each entry is scored exactly once.

use anyhow::Result;
use longarc_runs::Audit;
use rusqlite::{ToSql, params};

use super::{Store, now};
use crate::{AuditResult, Entry, HiddenResult, PublicResult};

/// After this many crashes an entry is a suspect, and waits for all others.
const SUSPECT_CRASHES: u32 = 3;
/// After this many beside other entries it runs alone, so that the next can be charged to it.
pub(super) const SHARED_CRASHES: u32 = 6;
/// Of those that it had alone.
pub(super) const MAX_CRASHES: u32 = 12;

pub(crate) struct Job {
    pub entry: Entry,
    pub postponements: u32,
}

struct Due {
    id: u32,
    postponements: u32,
    runs_alone: bool,
}

impl Store {
    /// Charges the crash of the last server to the entries that it was running.
    pub fn recover(&self) -> Result<()> {
        self.write(|| {
            let sql = "SELECT count(*) > 1 FROM entries WHERE state = 'running'";
            if self.0.query_row(sql, [], |row| row.get(0))? {
                self.0.execute(
                    "UPDATE entries SET shared_crashes = shared_crashes + 1, state = 'queued'
                     WHERE state = 'running'",
                    [],
                )?;
            }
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
        })
    }

    /// For a server that stops on purpose.
    pub fn release(&self) -> Result<()> {
        self.0.execute("UPDATE entries SET state = 'queued' WHERE state = 'running'", [])?;
        Ok(())
    }

    /// The entries that are due, in the order in which they will start.
    fn due(&self) -> Result<Vec<Due>> {
        self.all(
            "SELECT id, postponements, shared_crashes >= ?3 FROM entries
             WHERE state IN ('queued', 'running') AND not_before <= ?1
             ORDER BY state = 'queued', max(crashes + shared_crashes + 1, ?2), id",
            params![now(), SUSPECT_CRASHES, SHARED_CRASHES],
            |row| Ok(Due { id: row.get(0)?, postponements: row.get(1)?, runs_alone: row.get(2)? }),
        )
    }

    pub fn ahead_of(&self, id: u32) -> Result<u64> {
        Ok(self.due()?.iter().take_while(|other| other.id != id).count() as u64)
    }

    /// `under_way` has the entries that workers are on. One that is running and not among them is
    /// one whose end could not be recorded.
    pub fn claim(&self, under_way: &[u32]) -> Result<Option<Job>> {
        let next = || -> Result<Option<Due>> {
            let (busy, waiting): (Vec<_>, Vec<_>) =
                self.due()?.into_iter().partition(|it| under_way.contains(&it.id));
            let may_start = |next: &Due| {
                under_way.is_empty() || !busy.iter().chain([next]).any(|it| it.runs_alone)
            };
            Ok(waiting.into_iter().next().filter(may_start))
        };
        if next()?.is_none() {
            return Ok(None);
        }
        self.write(|| {
            let Some(Due { id, postponements, .. }) = next()? else { return Ok(None) };
            self.0.execute("UPDATE entries SET state = 'running' WHERE id = ?", [id])?;
            Ok(Some(Job { entry: self.entry(id)?, postponements }))
        })
    }

    /// False once the entry is withdrawn, or has moved to a new season.
    pub fn is_wanted(&self, job: &Job) -> Result<bool> {
        let sql = "SELECT 1 FROM entries WHERE id = ? AND season = ? AND state = 'running'";
        Ok(self.0.prepare(sql)?.exists(params![job.entry.id, job.entry.season])?)
    }

    pub fn record_audit(&self, job: &Job, audit: Audit) -> Result<bool> {
        let report = serde_json::to_string(&audit)?;
        let result = serde_json::to_string(&AuditResult::from(audit))?;
        self.update(
            job,
            "audit = ?, audit_report = ?, crashes = 0, shared_crashes = 0",
            params![result, report],
        )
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
