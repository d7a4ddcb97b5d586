//! The JSON API. One table gives both its routes and its description.

use std::sync::Arc;

use anyhow::Result;
use axum::Router;
use axum::extract::{Request, State};
use axum::http::Method;
use axum::response::Response;
use axum::routing::{MethodFilter, post};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::call::{self, Call, Handler};
use super::openapi::{self, Content, schema};
use super::{App, reply, upload};
use crate::download::Download;
use crate::public_view::{
    API, BUNDLE_FILE, COMPONENT_FILE, LONGARC_2_FILES, Overview, PHRASINGS_FILE, Queue, RUN_FILES,
    Ranking, SeasonDetail, SeasonFile,
};
use crate::refusal::Code;
use crate::submission::Request as SubmissionRequest;
use crate::{EntryDetail, spreadsheet};

pub(super) struct Operation {
    pub id: &'static str,
    pub method: Method,
    /// After /api/v1.
    pub path: &'static str,
    pub summary: &'static str,
    pub request: Option<Content>,
    pub response: Content,
    pub refusals: &'static [Code],
    /// None for the upload, whose body is read as it arrives.
    handler: Option<Handler>,
}

#[derive(Serialize, JsonSchema)]
struct Submitter {
    name: String,
    /// How many more submissions would be taken now.
    submissions_left: u32,
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
struct EntryChange {
    /// Whether anyone may download the component.
    share_component: bool,
}

impl Operation {
    fn new(id: &'static str, method: Method, path: &'static str) -> Self {
        let refusals: &[Code] = if path.contains('{') { &[Code::NotFound] } else { &[] };
        let response = Content::Json(schema::<EntryDetail>);
        Self { id, method, path, summary: "", request: None, response, refusals, handler: None }
    }

    fn gives<T: JsonSchema>(self, summary: &'static str) -> Self {
        Self { summary, response: Content::Json(schema::<T>), ..self }
    }

    fn gives_file(self, names: &'static [&'static str], summary: &'static str) -> Self {
        Self { summary, response: Content::Files(names), ..self }
    }

    fn takes(self, request: Content) -> Self {
        Self { request: Some(request), ..self }
    }

    fn refuses(self, refusals: &'static [Code]) -> Self {
        Self { refusals, ..self }
    }

    fn by(self, handler: Handler) -> Self {
        Self { handler: Some(handler), ..self }
    }
}

fn operations() -> [Operation; 18] {
    use Code::{BadToken, Invalid, NotFound, NotYours, Secret, TooLarge, TooMany, TooSlow};
    let get = |id, path| Operation::new(id, Method::GET, path);
    [
        get("getDescription", "/openapi.json")
            .gives::<serde_json::Value>("This description")
            .by(|_| reply::json(&openapi::describe(&operations()))),
        get("getLeaderboard", "/leaderboard")
            .gives::<Overview>("Seasons, boards and limits")
            .by(|call| reply::json(&call.read(|it| it.overview())?)),
        get("getSubmitter", "/submitter")
            .gives::<Submitter>("Whose token this is")
            .refuses(&[BadToken])
            .by(submitter),
        get("getSeason", "/seasons/{season}")
            .gives::<SeasonDetail>("A season")
            .by(|call| reply::json(&call.read(|it| it.season(call.parameter("season")?))?)),
        get("getHiddenData", "/seasons/{season}/hidden.jsonl")
            .gives_file(&["hidden.jsonl"], "A closed season's hidden split")
            .refuses(&[Secret, NotFound])
            .by(|call| season_file(call, "hidden.jsonl")),
        get("getPhrasings", "/seasons/{season}/phrasings.toml")
            .gives_file(&["phrasings.toml"], "A closed season's private phrasings")
            .refuses(&[Secret, NotFound])
            .by(|call| season_file(call, PHRASINGS_FILE)),
        get("getLongArc2File", "/seasons/{season}/longarc-2/{name}")
            .gives_file(
                &LONGARC_2_FILES,
                "A closed season's hidden split of a tier, or its private bank",
            )
            .refuses(&[Secret, NotFound])
            .by(|call| {
                season_file(call, &format!("longarc-2/{}", call.parameter::<String>("name")?))
            }),
        get("getRanking", "/seasons/{season}/boards/{board}")
            .gives::<Ranking>("A board's ranking")
            .by(|call| reply::json(&ranking(call)?)),
        get("getRankingCsv", "/seasons/{season}/boards/{board}/ranking.csv")
            .gives_file(&["ranking.csv"], "A board's ranking as CSV")
            .by(|call| Ok(reply::content("csv", spreadsheet::csv(ranking(call)?.rows())?))),
        Operation::new("submit", Method::POST, "/entries")
            .takes(Content::Upload)
            .gives::<EntryDetail>("Submit a component")
            .refuses(&[Invalid, BadToken, TooSlow, TooLarge, TooMany]),
        get("getUnscoredEntries", "/entries")
            .gives::<Queue>("The entries that are queued or running, and those that failed")
            .by(|call| reply::json(&call.read(|it| it.queue())?)),
        get("getEntry", "/entries/{id}")
            .gives::<EntryDetail>("An entry and its progress")
            .by(show_entry),
        Operation::new("changeEntry", Method::PATCH, "/entries/{id}")
            .takes(Content::Json(schema::<EntryChange>))
            .gives::<EntryDetail>("Share your component, or stop sharing it")
            .refuses(&[Invalid, BadToken, NotYours, NotFound, TooSlow, TooLarge])
            .by(change_entry),
        Operation::new("withdrawEntry", Method::DELETE, "/entries/{id}")
            .gives::<EntryDetail>("Withdraw your entry")
            .refuses(&[BadToken, NotYours, NotFound])
            .by(withdraw_entry),
        get("getComponent", "/entries/{id}/adapter.wasm")
            .gives_file(&[COMPONENT_FILE], "The component, if its owner shares it")
            .refuses(&[Secret, NotFound])
            .by(|call| entry_file(call, COMPONENT_FILE)),
        get("getAudit", "/entries/{id}/audit")
            .gives::<serde_json::Value>("The audit, as `longarc-host audit --json` prints one")
            .by(audit),
        get("getBundle", "/entries/{id}/runs/{split}/bundle.zip")
            .gives_file(
                &[BUNDLE_FILE],
                "The public run, or a closed season's hidden run, as a bundle",
            )
            .refuses(&[Secret, NotFound, TooMany])
            .by(|call| {
                entry_file(
                    call,
                    &format!("runs/{}/{BUNDLE_FILE}", call.parameter::<String>("split")?),
                )
            }),
        get("getRunFile", "/entries/{id}/runs/{split}/{file}")
            .gives_file(&RUN_FILES, "A file of the public run, or of a closed season's hidden run")
            .refuses(&[Secret, NotFound])
            .by(run_file),
    ]
}

pub(super) fn add_routes(router: Router<Arc<App>>) -> Router<Arc<App>> {
    operations().into_iter().fold(router, |router, Operation { method, path, handler, .. }| {
        let route = match (handler, MethodFilter::try_from(method)) {
            (Some(handler), Ok(method)) => call::route(method, handler),
            _ => post(submit),
        };
        router.route(&format!("/{API}{path}"), route)
    })
}

fn submitter(call: &Call<'_>) -> Result<Response> {
    let submitter = call.store.submitter(call.bearer.as_deref())?;
    let used = call.store.recent_submissions(&submitter)?.len() as u32;
    let submissions_left = call.app.board_set.settings.submissions_per_day.saturating_sub(used);
    reply::json(&Submitter { name: submitter.name, submissions_left })
}

fn season_file(call: &Call<'_>, name: &str) -> Result<Response> {
    match call.read(|it| it.season_file(call.parameter("season")?, name))? {
        SeasonFile::Data(path) => reply::file(name, Download::of_file(&path)?),
        SeasonFile::Words(text) => Ok(reply::content(name, text)),
    }
}

fn audit(call: &Call<'_>) -> Result<Response> {
    let id = call.parameter("id")?;
    let missing = || Code::NotFound.because(format!("entry {id} has no full audit"));
    reply::json(&call.read(|it| it.audit_report(id))?.ok_or_else(missing)?)
}

fn ranking(call: &Call<'_>) -> Result<Arc<Ranking>> {
    call.read(|it| it.ranking(call.parameter("season")?, &call.parameter::<String>("board")?))
}

async fn submit(State(app): State<Arc<App>>, request: Request) -> Response {
    let uri = request.uri().clone();
    let reply = async {
        let accepted = upload::receive(&app, request, &mut SubmissionRequest::default()).await?;
        app.with_store(move |app, store| {
            let entry = store.read(|| app.public_view(store).entry(accepted.id))?;
            Ok(reply::with_status(if accepted.is_new { 201 } else { 200 }, reply::json(&entry)?))
        })
        .await
    };
    call::respond(&app, &uri, reply.await).await
}

fn show_entry(call: &Call<'_>) -> Result<Response> {
    reply::json(&call.read(|it| it.entry(call.parameter("id")?))?)
}

fn change_entry(call: &Call<'_>) -> Result<Response> {
    let id = own_entry(call, call.bearer.as_deref())?;
    let change: EntryChange = serde_json::from_slice(&call.body)
        .map_err(|error| Code::Invalid.because(format!("cannot read the body: {error}")))?;
    call.store.share_component(id, change.share_component)?;
    show_entry(call)
}

fn withdraw_entry(call: &Call<'_>) -> Result<Response> {
    call.store.withdraw(&call.app.folder, own_entry(call, call.bearer.as_deref())?)?;
    show_entry(call)
}

/// The id in the address, if the token is its owner's.
pub(super) fn own_entry(call: &Call<'_>, token: Option<&str>) -> Result<u32> {
    let (submitter, id) = (call.store.submitter(token)?, call.parameter("id")?);
    call.store.check_owner(id, &submitter).map(|()| id)
}

fn run_file(call: &Call<'_>) -> Result<Response> {
    let (split, file): (String, String) = (call.parameter("split")?, call.parameter("file")?);
    entry_file(call, &format!("runs/{split}/{file}"))
}

fn entry_file(call: &Call<'_>, file: &str) -> Result<Response> {
    let id = call.parameter("id")?;
    let path = call.read(|it| it.entry_file(id, file))?;
    reply::file(file, Download::of_entry_file(&path, id, &format!("entries/{id}"))?)
}
