use anyhow::Result;
use rusqlite::{Row, params};

use super::tokens::BASELINES_OWNER;
use super::{Store, Submitter, json, now, time};
use crate::refusal::{Code, refuse};
use crate::submission::Submission;
use crate::{Entry, HiddenResult, PublicResult, State};

const DAY_SECONDS: i64 = 86_400;

const SELECT: &str = "
    SELECT entries.id, season, board, entries.name, submitters.name, submitter, submitted_at,
        component_hash, component_bytes, share_component, options, json_quote(state), failure,
        audit, public_result, hidden_result, final_standing
    FROM entries JOIN submitters ON submitters.id = submitter";

pub(crate) struct Accepted {
    pub id: u32,
    /// False if the same bytes and options were an entry already, which is then left as it is.
    pub is_new: bool,
}

fn entry(row: &Row<'_>) -> rusqlite::Result<Entry> {
    let public: Option<PublicResult> = json(row, 14)?;
    let hidden: Option<HiddenResult> = json(row, 15)?;
    let violation = public.iter().flat_map(|it| it.safety_rates.values()).any(|&rate| rate > 0.0)
        || hidden.iter().flat_map(|it| it.safety_points.values()).any(|&points| points > 0);
    Ok(Entry {
        id: row.get(0)?,
        season: row.get(1)?,
        board: row.get(2)?,
        standing: json::<Option<_>>(row, 16)?.unwrap_or_default(),
        name: row.get(3)?,
        submitter: row.get(4)?,
        baseline: row.get::<_, u32>(5)? == BASELINES_OWNER,
        submitted_at: time(row.get(6)?),
        component_hash: row.get(7)?,
        component_bytes: row.get(8)?,
        share_component: row.get(9)?,
        options: json(row, 10)?,
        state: json(row, 11)?,
        failure: row.get(12)?,
        audit: json(row, 13)?,
        public,
        hidden,
        violation,
    })
}

impl Store {
    /// Without its standing, unless that is final.
    pub fn entry(&self, id: u32) -> Result<Entry> {
        let sql = format!("{SELECT} WHERE entries.id = ?");
        let found = self.all(&sql, [id], entry)?.pop();
        Ok(found.ok_or_else(|| Code::NotFound.because(format!("there is no entry {id}")))?)
    }

    /// Of every season.
    pub fn entries_not_withdrawn(&self) -> Result<Vec<Entry>> {
        self.all(&format!("{SELECT} WHERE state != 'withdrawn' ORDER BY entries.id"), [], entry)
    }

    /// Those that are scored, or were when their season closed.
    pub fn ranked_entries(&self, season: u32, board: &str) -> Result<Vec<Entry>> {
        let sql = format!(
            "{SELECT} WHERE state IN ('scored', 'withdrawn') AND season = ? AND board = ?
             AND (state = 'scored' OR final_standing IS NOT NULL)"
        );
        self.all(&sql, params![season, board], entry)
    }

    /// Those that are queued or running, and then those that failed. Newest first.
    pub fn unscored_entries(&self, limit: u32) -> Result<Vec<Entry>> {
        let sql = format!(
            "{SELECT} WHERE state IN ('queued', 'running', 'failed')
             ORDER BY state = 'failed', entries.id DESC LIMIT ?"
        );
        self.all(&sql, [limit], entry)
    }

    /// As `audit --json` prints it. None for an audit that 0.1.0 made, which kept only its findings.
    pub fn audit_report(&self, id: u32) -> Result<Option<serde_json::Value>> {
        let sql = "SELECT audit_report FROM entries WHERE id = ?";
        Ok(self.all(sql, [id], |row| json(row, 0))?.pop().flatten())
    }

    pub fn pending_count(&self, season: u32, board: &str) -> Result<u32> {
        Ok(self.0.query_row(
            "SELECT count(*) FROM entries
             WHERE state IN ('queued', 'running') AND season = ? AND board = ?",
            params![season, board],
            |row| row.get(0),
        )?)
    }

    /// When each of the last 24 hours' submissions was made, whatever became of it. Newest first.
    pub fn recent_submissions(&self, submitter: &Submitter) -> Result<Vec<i64>> {
        self.all(
            "SELECT submitted_at FROM entries WHERE submitter = ? AND submitted_at > ?
             ORDER BY submitted_at DESC",
            params![submitter.id, now() - DAY_SECONDS],
            |row| row.get(0),
        )
    }

    /// `keep_component` must have the file on disk when it returns. The token is checked here
    /// again, as it may have been revoked during the upload.
    pub fn accept(
        &self,
        token: &str,
        submission: &Submission,
        per_day: u32,
        keep_component: impl FnOnce() -> Result<()>,
    ) -> Result<Accepted> {
        self.write(|| {
            let submitter = self.submitter(Some(token))?;
            let mut alike = self.alike(submission)?.into_iter();
            let live = alike.find(|it| it.state.is_pending() || it.state == State::Scored);
            if let Some(Entry { id, .. }) = live {
                return Ok(Accepted { id, is_new: false });
            }
            let Some(last_allowed) = per_day.checked_sub(1) else {
                refuse!(TooMany, "this leaderboard takes no submissions at present");
            };
            if let Some(&oldest) = self.recent_submissions(&submitter)?.get(last_allowed as usize) {
                let free = time(oldest + DAY_SECONDS);
                let message = format!("the limit is {per_day} in 24 hours (submissions_per_day); submit again after {free}");
                let at_form = format!(
                    "You have used all {per_day} of your submissions for these 24 hours. You can submit again after {}.",
                    free.format("%H:%M UTC on %-d %B")
                );
                return Err(Code::TooMany.because(message).at_form(None, at_form).into());
            }
            keep_component()?;
            Ok(Accepted { id: self.insert(submitter.id, submission)?, is_new: true })
        })
    }

    /// Once a season, so that one which the operator withdraws stays withdrawn.
    pub fn enter_baseline(
        &self,
        submission: &Submission,
        keep_component: impl FnOnce() -> Result<()>,
    ) -> Result<()> {
        self.write(|| {
            if self.alike(submission)?.is_empty() {
                keep_component()?;
                self.insert(BASELINES_OWNER, submission)?;
            }
            Ok(())
        })
    }

    fn alike(&self, submission: &Submission) -> Result<Vec<Entry>> {
        let Submission { board, component_hash, options, .. } = submission;
        self.all(
            &format!(
                "{SELECT} WHERE season = (SELECT max(number) FROM seasons)
                 AND board = ? AND component_hash = ? AND options = ?"
            ),
            params![board, component_hash, serde_json::to_string(options)?],
            entry,
        )
    }

    fn insert(&self, submitter: u32, submission: &Submission) -> Result<u32> {
        Ok(self.0.query_row(
            "INSERT INTO entries (season, board, submitter, submitted_at, name, component_hash,
                 component_bytes, options, share_component)
             VALUES ((SELECT max(number) FROM seasons), ?, ?, ?, ?, ?, ?, ?, ?) RETURNING id",
            params![
                submission.board,
                submitter,
                now(),
                submission.name,
                submission.component_hash,
                submission.component_bytes,
                serde_json::to_string(&submission.options)?,
                submission.share_component,
            ],
            |row| row.get(0),
        )?)
    }

    pub fn check_owner(&self, id: u32, submitter: &Submitter) -> Result<()> {
        if self.entry(id)?.submitter != submitter.name {
            refuse!(NotYours, "entry {id} is another submitter's; only they can change it");
        }
        Ok(())
    }

    pub fn share_component(&self, id: u32, share: bool) -> Result<()> {
        let sql = "UPDATE entries SET share_component = ? WHERE id = ? AND state != 'withdrawn'";
        if self.0.execute(sql, params![share, id])? == 0 {
            refuse!(Invalid, "entry {id} is withdrawn, so it has no component");
        }
        Ok(())
    }
}
