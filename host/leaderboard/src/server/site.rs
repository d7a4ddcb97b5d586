//! The routes of the pages.

use std::collections::HashMap;
use std::sync::Arc;

use anyhow::Result;
use axum::Router;
use axum::extract::{Request, State};
use axum::response::{IntoResponse, Redirect, Response};
use axum::routing::{MethodFilter, post};

use super::api::own_entry;
use super::call::{self, Call, Handler};
use super::{App, reply, upload};
use crate::pages::{self, Medium, Pages, STYLESHEET_FILE};
use crate::refusal::{Refusal, refuse};
use crate::submission::Request as Fields;

pub(super) fn add_routes(router: Router<Arc<App>>) -> Router<Arc<App>> {
    let get = |handler: Handler| call::route(MethodFilter::GET, handler);
    let stylesheet = get(|_| Ok(reply::content(STYLESHEET_FILE, pages::stylesheet())));
    router
        .route("/", get(home))
        .route(&format!("/{STYLESHEET_FILE}"), stylesheet)
        .route("/scoring", get(|call| page(call, |it| it.scoring())))
        .route("/upload", get(|call| page(call, |it| it.upload(&Fields::default(), None))))
        .route("/upload", post(submit))
        .route(
            "/seasons/{season}",
            get(|call| page(call, |it| it.season(call.parameter("season")?))),
        )
        .route("/seasons/{season}/boards/{board}", get(|call| ranking(call, 1)))
        .route(
            "/seasons/{season}/boards/{board}/{page}",
            get(|call| ranking(call, call.parameter("page")?)),
        )
        .route("/entries/{id}", get(|call| page(call, |it| it.entry(call.parameter("id")?))))
        .route(
            "/entries/{id}/manage",
            get(|call| page(call, |it| it.manage(call.parameter("id")?, None))),
        )
        .route("/entries/{id}/manage", call::route(MethodFilter::POST, manage))
}

fn page(call: &Call<'_>, render: impl FnOnce(Pages<'_>) -> Result<String>) -> Result<Response> {
    call.render(render).map(reply::html)
}

fn cached(
    call: &Call<'_>,
    key: String,
    render: impl FnOnce(Pages<'_>) -> Result<String>,
) -> Result<Response> {
    let page = call.app.ranking_pages.get(call.store, key, || Ok(call.render(render)?.into()))?;
    Ok(reply::html(page))
}

fn home(call: &Call<'_>) -> Result<Response> {
    cached(call, String::new(), |pages| pages.home())
}

fn ranking(call: &Call<'_>, page: usize) -> Result<Response> {
    let (season, board): (u32, String) = (call.parameter("season")?, call.parameter("board")?);
    // Not the address itself, which has endless spellings. Its depth decides the page's links.
    let key = format!("{season} {page} {} {board}", call.address.matches('/').count());
    cached(call, key, |pages| pages.ranking(season, &board, page))
}

async fn submit(State(app): State<Arc<App>>, request: Request) -> Response {
    let (uri, mut fields) = (request.uri().clone(), Fields::default());
    let refusal = match upload::receive(&app, request, &mut fields).await {
        Ok(accepted) if accepted.is_new => return see(&format!("entries/{}", accepted.id)),
        Ok(accepted) => return see(&format!("entries/{}#entered-before", accepted.id)),
        Err(error) => call::refusal_for(&app, error),
    };
    let form = app.with_store(move |app, store| {
        let pages =
            Pages { catalogue: app.catalogue(store), medium: Medium::Server, address: "upload" };
        let form = pages.upload(&fields, Some(&refusal))?;
        Ok(reply::with_status(refusal.code.status(), reply::html(form)))
    });
    call::respond(&app, &uri, form.await).await
}

fn manage(call: &Call<'_>) -> Result<Response> {
    let id = call.parameter("id")?;
    let form: HashMap<_, _> = url::form_urlencoded::parse(&call.body).collect();
    let field = |name| form.get(name).map(AsRef::as_ref);
    let done = own_entry(call, field("token")).and_then(|id| match field("action") {
        Some("share") => call.store.share_component(id, true),
        Some("unshare") => call.store.share_component(id, false),
        Some("withdraw") => call.store.withdraw(id),
        _ => refuse!(Invalid, "choose what to do with the entry"),
    });
    let Err(error) = done else { return Ok(see(&format!("../{id}"))) };
    let refusal: Refusal = error.downcast()?;
    let form = page(call, |pages| pages.manage(id, Some(&refusal)))?;
    Ok(reply::with_status(refusal.code.status(), form))
}

/// Addresses are relative, so that a proxy may serve the site under any path.
fn see(address: &str) -> Response {
    Redirect::to(address).into_response()
}
