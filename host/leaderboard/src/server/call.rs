//! Lets a handler be a plain function that may block, and turns its errors into responses.

use std::collections::HashMap;
use std::str::FromStr;
use std::sync::Arc;
use std::time::Duration;

use anyhow::Result;
use axum::RequestExt;
use axum::body::{Bytes, to_bytes};
use axum::extract::{Path, Request, State};
use axum::http::{HeaderMap, Uri, header};
use axum::response::Response;
use axum::routing::{MethodFilter, MethodRouter, on};
use schemars::JsonSchema;
use serde::Serialize;

use super::{App, reply};
use crate::pages::{Medium, Pages};
use crate::public_view::PublicView;
use crate::refusal::{Code, Refusal, refuse};
use crate::store::Store;

/// For every request but an upload.
const MAX_BODY_BYTES: usize = 4 << 10;
const BODY_TIMEOUT: Duration = Duration::from_secs(10);
const NOTHING_HERE: &str = "there is nothing at this address";

/// The body of every response that is not a success.
#[derive(Serialize, JsonSchema)]
pub(super) struct Failure {
    error: Refusal,
}

pub(super) struct Call<'a> {
    pub app: &'a App,
    pub store: &'a Store,
    /// Without its first slash.
    pub address: &'a str,
    pub parameters: HashMap<String, String>,
    pub bearer: Option<String>,
    pub body: Bytes,
}

pub(super) type Handler = fn(&Call<'_>) -> Result<Response>;

impl App {
    pub(super) fn public_view<'a>(&'a self, store: &'a Store) -> PublicView<'a> {
        let Self { folder, board_set, rankings, activity, .. } = self;
        PublicView { folder, settings: &board_set.settings, store, rankings, activity }
    }
}

impl Call<'_> {
    pub fn parameter<T: FromStr>(&self, name: &str) -> Result<T> {
        let parsed = self.parameters.get(name).and_then(|text| text.parse().ok());
        Ok(parsed.ok_or_else(|| Code::NotFound.because(NOTHING_HERE))?)
    }

    pub fn read<T>(&self, work: impl FnOnce(PublicView<'_>) -> Result<T>) -> Result<T> {
        self.store.read(|| work(self.app.public_view(self.store)))
    }

    pub fn render(&self, page: impl FnOnce(Pages<'_>) -> Result<String>) -> Result<String> {
        self.read(|public_view| {
            page(Pages { public_view, medium: Medium::Server, address: self.address })
        })
    }
}

pub(super) fn route(method: MethodFilter, handler: Handler) -> MethodRouter<Arc<App>> {
    on(method, move |State(app): State<Arc<App>>, request: Request| async move {
        let uri = request.uri().clone();
        let result = call(&app, request, handler).await;
        respond(&app, &uri, result).await
    })
}

async fn call(app: &Arc<App>, mut request: Request, handler: Handler) -> Result<Response> {
    let parameters = request.extract_parts::<Path<HashMap<String, String>>>().await;
    let parameters = parameters.map(|Path(parameters)| parameters).unwrap_or_default();
    let (address, bearer) = (address_of(request.uri()), bearer(request.headers()));
    let body = to_bytes(request.into_body(), MAX_BODY_BYTES);
    let body = match tokio::time::timeout(BODY_TIMEOUT, body).await {
        Ok(Ok(body)) => body,
        Ok(Err(_)) => refuse!(TooLarge, "the body is over {MAX_BODY_BYTES} bytes (MAX_BODY_BYTES)"),
        Err(_) => refuse!(TooSlow, "the body took over {BODY_TIMEOUT:?} (BODY_TIMEOUT)"),
    };
    app.with_store(move |app, store| {
        handler(&Call { app, store, address: &address, parameters, bearer, body })
    })
    .await
}

fn address_of(uri: &Uri) -> String {
    uri.path().strip_prefix('/').unwrap_or_default().to_owned()
}

pub(super) fn bearer(headers: &HeaderMap) -> Option<String> {
    let (scheme, token) = headers.get(header::AUTHORIZATION)?.to_str().ok()?.split_once(' ')?;
    scheme.eq_ignore_ascii_case("bearer").then(|| token.to_owned())
}

/// Only a refusal is shown. Any other error may name the server's files, and goes to its log.
pub(super) fn refusal_for(app: &App, error: anyhow::Error) -> Refusal {
    error.downcast().unwrap_or_else(|error| {
        (app.log)(&format!("warning: a request failed: {error:#}"));
        Code::ServerError.because("the server failed; try again later, or tell the operator")
    })
}

/// An error becomes JSON under /api, and a page elsewhere.
pub(super) async fn respond(app: &Arc<App>, uri: &Uri, result: Result<Response>) -> Response {
    let refusal = match result {
        Ok(response) => return response,
        Err(error) => refusal_for(app, error),
    };
    let (address, status, message) = (address_of(uri), refusal.code.status(), refusal.to_string());
    let response = if address.starts_with("api/") {
        reply::json(&Failure { error: refusal })
    } else {
        app.with_store(move |app, store| {
            let public_view = app.public_view(store);
            let pages = Pages { public_view, medium: Medium::Server, address: &address };
            pages.refusal(&refusal).map(reply::html)
        })
        .await
    };
    reply::with_status(status, response.unwrap_or_else(|_| Response::new(message.into())))
}

pub(super) async fn not_found(State(app): State<Arc<App>>, uri: Uri) -> Response {
    respond(&app, &uri, Err(Code::NotFound.because(NOTHING_HERE).into())).await
}

pub(super) async fn wrong_method(State(app): State<Arc<App>>, uri: Uri) -> Response {
    let refusal = Code::WrongMethod.because("this address does not take that method");
    respond(&app, &uri, Err(refusal.into())).await
}
