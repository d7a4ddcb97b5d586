//! The routes of the pages.

use std::collections::HashMap;
use std::sync::Arc;

use anyhow::Result;
use axum::Router;
use axum::body::Bytes;
use axum::extract::{Request, State};
use axum::response::{IntoResponse, Redirect, Response};
use axum::routing::{MethodFilter, post};

use super::api::own_entry;
use super::call::{self, Call, Handler};
use super::{App, reply, upload};
use crate::Entry;
use crate::pages::{self, Medium, Pages, SCRIPT_FILE, STYLESHEET_FILE};
use crate::refusal::{Refusal, refuse};
use crate::store::Store;
use crate::submission::Request as Fields;

pub(super) fn add_routes(router: Router<Arc<App>>) -> Router<Arc<App>> {
    let get = |handler: Handler| call::route(MethodFilter::GET, handler);
    let stylesheet = get(|_| Ok(reply::content(STYLESHEET_FILE, pages::stylesheet())));
    let badge =
        get(|call| Ok(reply::content("svg", call.render(|it| it.badge(call.parameter("id")?))?)));
    router
        .route("/", get(home))
        .route(&format!("/{STYLESHEET_FILE}"), stylesheet)
        .route(&format!("/{SCRIPT_FILE}"), get(|_| Ok(reply::content(SCRIPT_FILE, pages::SCRIPT))))
        .route("/entries", get(|call| page(call, |it| it.queue())))
        .route("/entries/{id}/audit", get(|call| page(call, |it| it.audit(call.parameter("id")?))))
        .route("/entries/{id}/badge.svg", badge)
        .route("/scoring", get(|call| page(call, |it| it.scoring())))
        .route("/upload", get(|call| page(call, |it| it.upload(&Fields::default(), None))))
        .route("/upload", post(submit))
        .route(
            "/seasons/{season}",
            get(|call| page(call, |it| it.season(call.parameter("season")?))),
        )
        .route("/seasons/{season}/boards/{board}", get(|call| ranking(call, 1)))
        .route("/seasons/{season}/boards/{board}/{page}", get(later_ranking))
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

fn home(call: &Call<'_>) -> Result<Response> {
    call.app.home_page(call.store).map(reply::html)
}

fn ranking(call: &Call<'_>, page: usize) -> Result<Response> {
    let (season, board): (u32, String) = (call.parameter("season")?, call.parameter("board")?);
    call.app.ranking_page(call.store, season, &board, page).map(reply::html)
}

fn later_ranking(call: &Call<'_>) -> Result<Response> {
    match call.parameter("page")? {
        1 => refuse!(NotFound, "a ranking's first page has no number in its address"),
        page => ranking(call, page),
    }
}

impl App {
    /// Renders the pages that a finished entry has changed, so that no visitor waits for that.
    pub(super) fn prepare_pages(&self, store: &Store, entry: &Entry) -> Result<()> {
        self.home_page(store)?;
        self.ranking_page(store, entry.season, &entry.board, 1).map(drop)
    }

    fn home_page(&self, store: &Store) -> Result<Bytes> {
        self.cached(store, "", |pages| pages.home())
    }

    fn ranking_page(&self, store: &Store, season: u32, board: &str, page: usize) -> Result<Bytes> {
        let address = pages::board_address(season, board, page);
        self.cached(store, &address, |pages| pages.ranking(season, board, page))
    }

    fn cached(
        &self,
        store: &Store,
        address: &str,
        render: impl FnOnce(Pages<'_>) -> Result<String>,
    ) -> Result<Bytes> {
        let pages = Pages { public_view: self.public_view(store), medium: Medium::Server, address };
        let render = || store.read(|| render(pages)).map(Bytes::from);
        self.ranking_pages.get(store, address.to_owned(), render)
    }
}

async fn submit(State(app): State<Arc<App>>, request: Request) -> Response {
    let (uri, mut fields) = (request.uri().clone(), Fields::default());
    let refusal = match upload::receive(&app, request, &mut fields).await {
        Ok(accepted) if accepted.is_new => return see(&format!("entries/{}", accepted.id)),
        Ok(accepted) => return see(&format!("entries/{}?again#entered-before", accepted.id)),
        Err(error) => call::refusal_for(&app, error),
    };
    let form = app.with_store(move |app, store| {
        let pages = Pages {
            public_view: app.public_view(store),
            medium: Medium::Server,
            address: "upload",
        };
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
        Some("withdraw") => call.store.withdraw(&call.app.folder, id),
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
