use anyhow::{Context, Result, ensure};
use chrono::{DateTime, Utc};
use rusqlite::{OptionalExtension, params};
use serde::Serialize;

use super::{Store, now, time};
use crate::refusal::Code;
use crate::submission::check_name;

/// Lets secret scanners, and people, tell a token when they see one.
const PREFIX: &str = "longarc_";
pub(super) const BASELINES_OWNER: u32 = 0;

/// Someone who has shown a valid token. The daily limit is theirs, however many tokens they have.
#[derive(Clone, Debug)]
pub(crate) struct Submitter {
    pub id: u32,
    pub name: String,
}

/// What is known of a token, whose secret is not kept.
#[derive(Debug, Serialize)]
pub struct Token {
    pub submitter: String,
    pub issued_at: DateTime<Utc>,
    pub revoked_at: Option<DateTime<Utc>>,
}

/// A token is 256 random bits, so a fast hash is as safe as a slow one.
fn hash(token: &str) -> String {
    blake3::hash(token.as_bytes()).to_string()
}

impl Store {
    pub fn issue_token(&self, name: &str) -> Result<String> {
        let name = check_name(name)?;
        let mut secret = [0; 32];
        getrandom::fill(&mut secret).context("cannot draw a token")?;
        let token = format!("{PREFIX}{}", blake3::Hash::from_bytes(secret));
        self.write(|| {
            self.0.execute("INSERT OR IGNORE INTO submitters (name) VALUES (?)", [&name])?;
            let issued = self.0.execute(
                "INSERT INTO tokens (submitter, hash, issued_at)
                 SELECT id, ?, ? FROM submitters WHERE name = ? AND id != ?",
                params![hash(&token), now(), name, BASELINES_OWNER],
            )?;
            ensure!(issued == 1, "the name {name:?} is kept for the baselines; choose another");
            Ok(token)
        })
    }

    /// Returns how many were still valid.
    pub fn revoke_tokens(&self, name: &str) -> Result<usize> {
        let revoked = self.0.execute(
            "UPDATE tokens SET revoked_at = ?
             WHERE revoked_at IS NULL AND submitter = (SELECT id FROM submitters WHERE name = ?)",
            params![now(), name.trim()],
        )?;
        ensure!(revoked > 0, "{name:?} has no valid token; `admin token list` shows who has");
        Ok(revoked)
    }

    pub fn tokens(&self) -> Result<Vec<Token>> {
        self.all(
            "SELECT name, issued_at, revoked_at
             FROM tokens JOIN submitters ON submitters.id = submitter ORDER BY tokens.id",
            [],
            |row| {
                let revoked_at = row.get::<_, Option<i64>>(2)?.map(time);
                Ok(Token { submitter: row.get(0)?, issued_at: time(row.get(1)?), revoked_at })
            },
        )
    }

    pub fn submitter(&self, token: Option<&str>) -> Result<Submitter> {
        let Some(token) = token.map(str::trim).filter(|token| !token.is_empty()) else {
            let message = "a token is needed, as `Authorization: Bearer TOKEN` or as the form's \
                           first field; the operator issues them";
            return Err(bad_token(
                message,
                "Enter your token. The operator of this leaderboard issues them.",
            ));
        };
        let found = self.0.query_row(
            "SELECT submitters.id, name, revoked_at IS NOT NULL
             FROM tokens JOIN submitters ON submitters.id = submitter WHERE hash = ?",
            [hash(token)],
            |row| row.try_into(),
        );
        match found.optional()? {
            Some((id, name, false)) => Ok(Submitter { id, name }),
            Some(_) => Err(bad_token(
                "this token was revoked; ask the operator for a new one",
                "That token no longer works. Ask the operator for a new one.",
            )),
            None => Err(bad_token(
                "this token is not known here; check it, or ask the operator",
                "That token is not known here. Check that you pasted all of it.",
            )),
        }
    }
}

fn bad_token(message: &str, at_form: &str) -> anyhow::Error {
    Code::BadToken.because(message).at_form(Some("token"), at_form).into()
}
