//! Responses and their headers. No header ever holds a user's text.

use std::io::Cursor;

use anyhow::Result;
use axum::body::{Body, Bytes};
use axum::http::{HeaderValue, StatusCode, header};
use axum::response::{IntoResponse, Response};
use futures_util::stream;
use serde::Serialize;
use tokio::io::AsyncReadExt;

use crate::download::Download;
use crate::pages::CONTENT_SECURITY_POLICY;

pub(super) const JSON: &str = "application/json";
const CHUNK_BYTES: usize = 64 << 10;

/// By a file's ending.
pub(super) fn media_type(name: &str) -> &'static str {
    match name.rsplit('.').next() {
        Some("json") => JSON,
        Some("jsonl") => "application/jsonl",
        Some("wasm") => "application/wasm",
        Some("sqlite") => "application/vnd.sqlite3",
        Some("toml") => "application/toml",
        Some("html") => "text/html; charset=utf-8",
        Some("css") => "text/css; charset=utf-8",
        Some("js") => "text/javascript; charset=utf-8",
        Some("svg") => "image/svg+xml",
        Some("zip") => "application/zip",
        Some("csv") => "text/csv; charset=utf-8",
        _ => "application/octet-stream",
    }
}

pub(super) fn content(name: &str, body: impl Into<Body>) -> Response {
    ([(header::CONTENT_TYPE, media_type(name))], body.into()).into_response()
}

pub(super) fn json(value: &impl Serialize) -> Result<Response> {
    Ok(content("json", serde_json::to_vec(value)?))
}

pub(super) fn html(page: impl Into<Bytes>) -> Response {
    content("html", page.into())
}

pub(super) fn with_status(status: u16, mut response: Response) -> Response {
    *response.status_mut() = StatusCode::from_u16(status).unwrap_or_default();
    if status == 401 {
        response.headers_mut().insert(header::WWW_AUTHENTICATE, HeaderValue::from_static("Bearer"));
    }
    response
}

/// Reads the file as fast as the client takes it.
pub(super) fn file(name: &str, Download { start, rest, length }: Download) -> Result<Response> {
    let reader = Cursor::new(start).chain(tokio::fs::File::from_std(rest));
    let chunks = stream::try_unfold(reader, |mut reader| async move {
        let mut chunk = Vec::with_capacity(CHUNK_BYTES);
        reader.read_buf(&mut chunk).await.map(|count| (count > 0).then_some((chunk, reader)))
    });
    let mut response = content(name, Body::from_stream(chunks));
    response.headers_mut().insert(header::CONTENT_LENGTH, length.into());
    if name.ends_with(longarc_report::REPORT_FILE) {
        // A report has a script and shows what an adapter wrote, so it gets an origin of its own.
        // Its own policy narrows this to the hashes of the release that wrote it.
        let policy = "default-src 'none'; style-src 'unsafe-inline'; script-src 'unsafe-inline'; \
                      img-src data:; frame-ancestors 'none'; sandbox allow-scripts";
        response.headers_mut().insert(header::CONTENT_SECURITY_POLICY, policy.try_into()?);
    }
    Ok(response)
}

pub(super) async fn with_safeguards(mut response: Response) -> Response {
    let policy = format!("{CONTENT_SECURITY_POLICY}; frame-ancestors 'none'");
    for (name, value) in [
        (header::CONTENT_SECURITY_POLICY, policy.as_str()),
        (header::X_CONTENT_TYPE_OPTIONS, "nosniff"),
        (header::REFERRER_POLICY, "no-referrer"),
        (header::CACHE_CONTROL, "no-cache"),
    ] {
        if let Ok(value) = HeaderValue::from_str(value) {
            response.headers_mut().entry(name).or_insert(value);
        }
    }
    response
}
