//! Reading and writing the rows of one recording file.

use std::collections::BTreeMap;

use anyhow::{Context, Result, ensure};
use blake3::Hash;
use rusqlite::TransactionBehavior::Immediate;
use rusqlite::types::Value;
use rusqlite::{Connection, OptionalExtension, params, params_from_iter};

use super::{Exchange, RecordedReply, Reply, RequestKey, Requester, Store, Use, hash_parts};
use crate::{Unavailable, Usage};

const ADD_REPLY: &str = "INSERT OR IGNORE INTO replies VALUES (?, ?, ?, ?, ?, ?, ?)";
const ADD_USE: &str = "INSERT OR IGNORE INTO uses VALUES (?, ?, ?, ?)";
const NOTE_USE: &str = "INSERT INTO last_uses VALUES (?, unixepoch() / 86400)
    ON CONFLICT DO UPDATE SET day = excluded.day WHERE day < excluded.day";
const USED_BY_SCENARIO: &str = "SELECT id, reply, vector FROM uses JOIN replies ON id = reply_id
    WHERE scenario = ? AND uses.key = ?";
const FIRST_WITH_KEY: &str =
    "SELECT id, reply, vector FROM replies WHERE key = ? ORDER BY failed, rowid LIMIT 1";

impl Store {
    fn reading<T>(&self, read: impl FnOnce(&Connection) -> Result<T>) -> Result<T> {
        read(&self.connection)
            .with_context(|| format!("cannot read the recording {}", self.path.display()))
    }

    /// One transaction. A failure, such as a full disk, leaves the run resumable.
    pub fn writing(&mut self, write: impl FnOnce(&Connection) -> Result<()>) -> Result<()> {
        let commit = || {
            let transaction = self.connection.transaction_with_behavior(Immediate)?;
            write(&transaction)?;
            anyhow::Ok(transaction.commit()?)
        };
        commit().map_err(|error| {
            let path = self.path.display();
            Unavailable::new(format!("cannot write to the recording {path}: {error}")).into()
        })
    }

    pub fn used_by(&self, scenario: &str, key: Hash) -> Result<Option<RecordedReply>> {
        self.reading(|sql| entry(sql, USED_BY_SCENARIO, [scenario, &key.to_hex()]))
    }

    /// The oldest reply, or failing that the oldest error.
    pub fn first(&self, key: Hash) -> Result<Option<RecordedReply>> {
        self.reading(|sql| entry(sql, FIRST_WITH_KEY, [key.to_hex().as_str()]))
    }

    /// Keeps replies for later runs. Where another process was quicker, its reply replaces ours.
    pub fn share(&mut self, entries: &mut [(RequestKey<'_>, RecordedReply)]) -> Result<()> {
        self.writing(|sql| {
            for (request_key, ours) in entries {
                match entry(sql, FIRST_WITH_KEY, [request_key.key.to_hex().as_str()])? {
                    Some(theirs) if !theirs.failed() => *ours = theirs,
                    _ => add_reply(sql, RequestKey { request: None, ..*request_key }, ours)?,
                }
                sql.prepare_cached(NOTE_USE)?.execute([request_key.key.to_hex().as_str()])?;
            }
            Ok(())
        })
    }

    /// Keeps `prune` from taking these for unused.
    pub fn note_uses(&mut self, mut keys: impl Iterator<Item = Hash>) -> Result<()> {
        self.writing(|sql| {
            let mut statement = sql.prepare_cached(NOTE_USE)?;
            Ok(keys.try_for_each(|key| statement.execute([key.to_hex().as_str()]).map(drop))?)
        })
    }

    pub fn discard(&mut self, id: Hash) -> Result<()> {
        let id = id.to_hex();
        self.writing(|sql| Ok(sql.execute("DELETE FROM replies WHERE id = ?", [&*id]).map(drop)?))
    }

    /// That of the oldest vector of a model.
    pub fn width(&self, model: &str, dimensions: Option<u32>) -> Result<Option<usize>> {
        self.reading(|sql| {
            let query = "SELECT length(vector) / 4 FROM replies
                WHERE model = ? AND length(vector) > 0 AND reply ->> 'dimensions' IS ? LIMIT 1";
            let width =
                sql.query_row(query, params![model, dimensions], |row| row.get::<_, u32>(0));
            Ok(width.optional()?.map(|width| width as usize))
        })
    }

    pub fn add_uses(
        &mut self,
        Requester { scenario, is_judge }: Requester<'_>,
        entries: &[(RequestKey<'_>, &RecordedReply)],
    ) -> Result<()> {
        self.writing(|sql| {
            for (request_key, entry) in entries {
                add_reply(sql, *request_key, entry)?;
                let (key, id) = (request_key.key.to_hex(), entry.id.to_hex());
                sql.prepare_cached(ADD_USE)?.execute(params![scenario, &*key, &*id, is_judge])?;
            }
            Ok(())
        })
    }

    pub fn set_spending(&mut self, spending: Usage) -> Result<()> {
        self.writing(|sql| {
            sql.prepare_cached("REPLACE INTO spending (rowid, usage) VALUES (1, ?)")?
                .execute([serde_json::to_string(&spending)?])?;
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

    pub fn count_uses(&self, scenario: &str) -> Result<u64> {
        let query = "SELECT count(*) FROM uses WHERE scenario = ? AND NOT by_judge";
        self.reading(|sql| Ok(sql.query_row(query, [scenario], |row| row.get::<_, u32>(0))?.into()))
    }

    /// A name may stand for a chat model, an embedder and a judge, and each counts by itself.
    pub fn rejections(&self) -> Result<BTreeMap<String, String>> {
        self.reading(|sql| {
            let mut statement = sql.prepare(
                "SELECT model, min(reply) FROM uses JOIN replies ON id = reply_id
                 GROUP BY model, request IS NULL, by_judge HAVING min(failed)",
            )?;
            let rows = statement.query_and_then([], |row| {
                let reply: Reply = serde_json::from_str(row.get_ref(1)?.as_str()?)?;
                let reason = reply.notes.last().map_or("it refused", String::as_str);
                anyhow::Ok((row.get(0)?, reason.to_owned()))
            })?;
            rows.collect()
        })
    }

    /// In the order of scenario and key, each with a hash of what the file really holds.
    pub fn uses(&self) -> Result<Vec<Use>> {
        self.reading(|sql| {
            let mut statement = sql.prepare(
                "SELECT scenario, uses.key, reply_id, replies.key, model, request, reply, vector,
                    CAST(by_judge AS TEXT)
                 FROM uses LEFT JOIN replies ON id = reply_id ORDER BY scenario, uses.key",
            )?;
            let rows = statement.query_and_then([], |row| {
                let columns = (2..9).map(|column| {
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

    /// Copies the replies that `source` used: all of them, or none.
    pub fn absorb(&mut self, source: &Self, with_verdicts: bool) -> Result<()> {
        let sql = self.connection.transaction_with_behavior(Immediate)?;
        let mut select = source.connection.prepare(
            "SELECT uses.*, replies.* FROM uses JOIN replies ON id = reply_id
             WHERE ? OR NOT by_judge",
        )?;
        let columns = select.column_count();
        let mut rows = select.query([with_verdicts])?;
        while let Some(row) = rows.next()? {
            let values = (0..columns).map(|column| row.get::<_, Value>(column));
            let values = values.collect::<Result<Vec<_>, _>>()?;
            let (used, reply) = values.split_at(ADD_USE.matches('?').count());
            sql.prepare_cached(ADD_REPLY)?.execute(params_from_iter(reply))?;
            if sql.prepare_cached(ADD_USE)?.execute(params_from_iter(used))? == 0 {
                let scenario: String = row.get("scenario")?;
                let kept = entry(&sql, USED_BY_SCENARIO, params_from_iter(&used[..2]))?;
                ensure!(
                    kept.map(|entry| entry.id.to_string()) == row.get("reply_id")?,
                    "the recordings hold different replies for scenario {scenario}"
                );
            }
        }
        Ok(sql.commit()?)
    }
}

fn entry(
    sql: &Connection,
    query: &str,
    values: impl rusqlite::Params,
) -> Result<Option<RecordedReply>> {
    let mut statement = sql.prepare_cached(query)?;
    let mut rows = statement.query(values)?;
    let Some(row) = rows.next()? else { return Ok(None) };
    let json: String = row.get(1)?;
    let (numbers, _) = row.get_ref(2)?.as_blob()?.as_chunks();
    Ok(Some(RecordedReply {
        id: row.get_ref(0)?.as_str()?.parse()?,
        reply: serde_json::from_str(&json)?,
        vector: numbers.iter().copied().map(f32::from_le_bytes).collect(),
        json,
    }))
}

fn add_reply(sql: &Connection, request_key: RequestKey<'_>, entry: &RecordedReply) -> Result<()> {
    sql.prepare_cached(ADD_REPLY)?.execute(params![
        entry.id.to_hex().as_str(),
        request_key.key.to_hex().as_str(),
        request_key.model,
        entry.failed(),
        entry.json,
        vector_bytes(&entry.vector),
        request_key.request,
    ])?;
    Ok(())
}

pub(super) fn vector_bytes(vector: &[f32]) -> Vec<u8> {
    vector.iter().flat_map(|number| number.to_le_bytes()).collect()
}
