//! The gateway against a scripted endpoint, over real HTTP and real SQLite.

mod budgets;
mod dialects;
mod embeddings;
mod faults;
mod openai;
mod reasoning;
mod recordings;
mod reranking;
mod sharing;

use std::path::PathBuf;

use longarc_models::config::Model;
use longarc_models::{Caller, Config, Gateway, Unavailable, prompt};
use longarc_timeline::model::{
    ChatReply, ChatRequest, EmbedRequest, ExportCall, ModelError, ModelReply, ModelRequest, Phase,
};
use scripted_endpoint::{Response, Scripted};
use tempfile::TempDir;

const PREDICT: ExportCall = ExportCall { phase: Phase::Predict, number: 9 };

/// One user's machine, with a chat model and an embedder at one endpoint.
struct Setup {
    folder: TempDir,
    config: Config,
}

impl Setup {
    fn new(endpoint: &Scripted) -> Self {
        let folder = TempDir::new().unwrap();
        let config = Config { recordings: vec![folder.path().join("user")], ..Config::default() };
        Self { folder, config }.at(endpoint)
    }

    fn at(mut self, endpoint: &Scripted) -> Self {
        self.config.models = [Model::parse_with_alias(&endpoint.model("chat")).unwrap()].into();
        self.config.embedders = [Model::parse_with_alias(&endpoint.model("embed")).unwrap()].into();
        self
    }

    fn with(mut self, change: impl FnOnce(&mut Config)) -> Self {
        change(&mut self.config);
        self
    }

    fn path(&self, name: &str) -> PathBuf {
        self.folder.path().join(name)
    }

    fn gateway(&self, run: &str) -> Gateway {
        let resolved = self.config.resolve().unwrap();
        Gateway::open(&resolved.settings, &resolved.endpoints, &self.path(run)).unwrap()
    }

    fn caller(&self, run: &str) -> Caller {
        self.gateway(run).caller("s")
    }
}

/// Never gives the same reply twice.
fn counting() -> Scripted {
    Scripted::start(|request| match request.model() {
        "embed" => Response::embeddings(request),
        _ => Response::text(format!("reply {}", request.number)),
    })
}

fn request(text: &str) -> ChatRequest {
    ChatRequest { messages: vec![prompt::message("user", text)], ..ChatRequest::default() }
}

fn batch(
    caller: &Caller,
    export: ExportCall,
    requests: Vec<ChatRequest>,
) -> anyhow::Result<Vec<Result<ChatReply, ModelError>>> {
    match caller.serve(export, ModelRequest::Chat(requests))? {
        ModelReply::Chat(replies) => Ok(replies),
        other => panic!("{other:?}"),
    }
}

fn send(caller: &Caller, request: ChatRequest) -> anyhow::Result<Result<ChatReply, ModelError>> {
    Ok(batch(caller, PREDICT, vec![request])?.remove(0))
}

#[track_caller]
fn ask(caller: &Caller, text: &str) -> String {
    send(caller, request(text)).unwrap().unwrap().text.unwrap()
}

fn embed(caller: &Caller, texts: &[&str]) -> anyhow::Result<Result<Vec<Vec<f32>>, ModelError>> {
    let texts = texts.iter().map(|&text| text.to_owned()).collect();
    match caller
        .serve(PREDICT, ModelRequest::Embed(EmbedRequest { texts, ..Default::default() }))?
    {
        ModelReply::Embed(vectors) => Ok(vectors),
        other => panic!("{other:?}"),
    }
}

#[track_caller]
fn assert_unavailable<T: std::fmt::Debug>(result: anyhow::Result<T>, phrase: &str) {
    let error = result.unwrap_err();
    assert!(error.is::<Unavailable>() && format!("{error:#}").contains(phrase), "{error:#}");
}
