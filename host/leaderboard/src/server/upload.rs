//! Takes in a submission, from the API and the form alike. The component goes to disk as it
//! arrives, and only once a valid token has been shown.

use std::collections::HashMap;
use std::fs;
use std::io;
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};
use std::time::Duration;

use anyhow::Result;
use axum::body::Body;
use axum::extract::multipart::{Field, MultipartError};
use axum::extract::{FromRequest, Multipart, Request};
use axum::http::header::CONTENT_LENGTH;
use futures_util::StreamExt;
use parking_lot::Mutex;
use tempfile::{NamedTempFile, TempPath};
use tokio::io::AsyncWriteExt;
use tokio::sync::Semaphore;
use tokio::time::timeout;

use super::{App, call};
use crate::refusal::{Code, Refusal, refuse};
use crate::store::Accepted;
use crate::submission;

/// All of a request but its component. The parser buffers what it cannot place, so this is also
/// the most memory that an upload can hold.
const MAX_FORM_BYTES: u64 = 512 << 10;
/// A check reads a whole component into memory.
const CHECKS_AT_ONCE: usize = 2;
/// Someone without a token may hold a connection no longer than this.
const TOKEN_TIMEOUT: Duration = Duration::from_secs(10);

pub(super) struct Uploads {
    /// By submitter.
    under_way: Mutex<HashMap<u32, u32>>,
    checks: Semaphore,
}

impl Default for Uploads {
    fn default() -> Self {
        Self { under_way: Mutex::default(), checks: Semaphore::new(CHECKS_AT_ONCE) }
    }
}

/// Counts as one of a submitter's uploads until it is dropped.
struct Turn<'a>(&'a Uploads, u32);

impl Uploads {
    fn turn(&self, submitter: u32, limit: u32) -> Result<Turn<'_>> {
        let mut under_way = self.under_way.lock();
        let count = under_way.entry(submitter).or_default();
        // A second click on Submit starts an upload before the first is seen to have ended.
        if *count >= limit.max(2) {
            refuse!(TooMany, "you have {count} uploads under way; let them finish");
        }
        *count += 1;
        Ok(Turn(self, submitter))
    }
}

impl Drop for Turn<'_> {
    fn drop(&mut self) {
        self.0.under_way.lock().entry(self.1).and_modify(|count| *count -= 1);
    }
}

/// `fields` is left with what was read, so that a form can be shown again.
pub(super) async fn receive(
    app: &Arc<App>,
    request: Request,
    fields: &mut submission::Request,
) -> Result<Accepted> {
    let seconds = app.board_set.settings.upload_seconds;
    let Ok(read) = timeout(Duration::from_secs(seconds), read(app, request, fields)).await else {
        refuse!(
            TooSlow, "component" => "The file took over {seconds} seconds to arrive. Try a faster connection.";
            "the upload took over {seconds} seconds (upload_seconds); try a faster line"
        );
    };
    let (token, component, _turn) = read?;
    let _check = app.uploads.checks.acquire().await?;
    let fields = fields.clone();
    app.with_store(move |App { folder, board_set, .. }, store| {
        let submission = fields.check(board_set, fs::read(&component)?)?;
        folder.sync(&component)?;
        store.accept(&token, &submission, board_set.settings.submissions_per_day, || {
            let kept = folder.component(&submission.component_hash);
            component.persist(&kept)?;
            Ok(folder.sync(&kept)?)
        })
    })
    .await
}

async fn read<'a>(
    app: &'a Arc<App>,
    request: Request,
    fields: &mut submission::Request,
) -> Result<(String, TempPath, Turn<'a>)> {
    let bearer = call::bearer(request.headers());
    let length =
        request.headers().get(CONTENT_LENGTH).and_then(|it| it.to_str().ok()?.parse().ok());
    let mut form = Form::open(request, app.board_set.settings.upload_mib).await?;

    let token = match bearer {
        Some(token) => token,
        None => timeout(TOKEN_TIMEOUT, form.token(fields)).await.unwrap_or(Ok(String::new()))?,
    };
    let shown = token.clone();
    let submitter = app.with_store(move |_, store| store.submitter(Some(&shown))).await?;
    if length.is_some_and(|length: u64| length > form.meter.max_component_bytes + MAX_FORM_BYTES) {
        return Err(form.meter.too_large().into());
    }
    let turn = app.uploads.turn(submitter.id, app.board_set.settings.submissions_per_day)?;
    Ok((token, form.rest(app, fields).await?, turn))
}

struct Form {
    parts: Multipart,
    meter: Arc<Meter>,
}

struct Meter {
    received: AtomicU64,
    saved: AtomicU64,
    max_component_bytes: u64,
}

impl Meter {
    fn is_overfull(&self) -> bool {
        self.received.load(Relaxed).saturating_sub(self.saved.load(Relaxed)) > MAX_FORM_BYTES
    }

    fn too_large(&self) -> Refusal {
        let at_form =
            format!("That file is too large. The limit is {} MiB.", self.max_component_bytes >> 20);
        Code::TooLarge
            .because(submission::too_large(self.max_component_bytes))
            .at_form(Some("component"), at_form)
    }

    fn unreadable(&self, error: MultipartError) -> Refusal {
        if self.is_overfull() {
            let limit = MAX_FORM_BYTES >> 10;
            let refusal = Code::TooLarge.because(format!(
                "the form is over {limit} KiB (MAX_FORM_BYTES) without its component; send the file \
                 in the field `component`"
            ));
            return refusal
                .at_form(None, "There is too much text in the form. Shorten the options.");
        }
        Code::Invalid
            .because(format!("the form is damaged or cut short ({})", error.body_text()))
            .at_form(None, "The upload was cut short. Please try again.")
    }
}

impl Form {
    async fn open(request: Request, upload_mib: u64) -> Result<Self> {
        let (received, saved) = Default::default();
        let meter = Arc::new(Meter { received, saved, max_component_bytes: upload_mib << 20 });
        let counter = meter.clone();
        let request = request.map(|body| {
            Body::from_stream(body.into_data_stream().map(move |chunk| {
                let chunk = chunk.map_err(io::Error::other)?;
                counter.received.fetch_add(chunk.len() as u64, Relaxed);
                if counter.is_overfull() { Err(io::Error::other("overfull")) } else { Ok(chunk) }
            }))
        });
        let Ok(parts) = Multipart::from_request(request, &()).await else {
            refuse!(Invalid, "send the submission as multipart/form-data");
        };
        Ok(Self { parts, meter })
    }

    /// Reads as far as the token. It is empty if the component comes first.
    async fn token(&mut self, fields: &mut submission::Request) -> Result<String> {
        let unreadable = |error| self.meter.unreadable(error);
        while let Some(field) = self.parts.next_field().await.map_err(unreadable)? {
            match field.name() {
                Some("token") => return Ok(field.text().await.map_err(unreadable)?),
                Some("component") => break,
                _ => take_text(field, &self.meter, fields).await?,
            }
        }
        Ok(String::new())
    }

    async fn rest(mut self, app: &Arc<App>, fields: &mut submission::Request) -> Result<TempPath> {
        let (meter, mut component) = (&self.meter, None);
        while let Some(field) = self.parts.next_field().await.map_err(|it| meter.unreadable(it))? {
            match field.name() {
                Some("token") => {}
                Some("component") if component.is_none() => {
                    fields.file_name = field.file_name().map(str::to_owned);
                    component = Some(save(field, meter, app).await?);
                }
                _ => take_text(field, meter, fields).await?,
            }
        }
        let missing = || {
            Code::Invalid
                .because("the form has no file; send it as `component`")
                .at_form(Some("component"), "Choose the .wasm file of your adapter.")
        };
        Ok(component.ok_or_else(missing)?)
    }
}

async fn take_text(
    field: Field<'_>,
    meter: &Meter,
    fields: &mut submission::Request,
) -> Result<()> {
    let name = field.name().unwrap_or_default().to_owned();
    fields.set(&name, field.text().await.map_err(|error| meter.unreadable(error))?)
}

async fn save(mut field: Field<'_>, meter: &Meter, app: &App) -> Result<TempPath> {
    let uploads = app.folder.uploads();
    let created = tokio::task::spawn_blocking(|| NamedTempFile::new_in(uploads)).await?;
    let (file, path) = created?.into_parts();
    let mut file = tokio::fs::File::from_std(file);
    while let Some(chunk) = field.chunk().await.map_err(|error| meter.unreadable(error))? {
        let length = chunk.len() as u64;
        if meter.saved.fetch_add(length, Relaxed) + length > meter.max_component_bytes {
            return Err(meter.too_large().into());
        }
        file.write_all(&chunk).await?;
    }
    file.flush().await?;
    Ok(path)
}
