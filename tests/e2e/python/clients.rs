//! The OpenAI endpoint inside the sandbox, through HTTP clients as pip installs them.

use std::sync::Barrier;

use scripted_endpoint::{Response, Scripted};
use serde_json::json;

use super::returned;
use crate::support::{Scratch, copy, repository};

#[test]
fn httpx_requests_and_urllib_reach_the_runs_model_and_no_other_address() {
    let all_three = Barrier::new(3);
    let endpoint = Scripted::start(move |request| {
        if request.prompt().starts_with("together") {
            all_three.wait();
        }
        Response::text(format!("{}!", request.prompt()))
    });
    let scratch = Scratch::new();
    copy(&repository().join("tests/e2e/python/clients"), &scratch.path("clients"));
    let model = endpoint.model("chat");
    let impatient = ["--model-timeout", "20", "--model-retries", "0"];
    let run = scratch
        .run("out", &[&["clients", "--limit", "1", "--model", &model], &impatient[..]].concat());
    assert_eq!(
        returned(&scratch.read_lines("out/predictions.jsonl")[0]),
        json!({
            "replies": ["httpx é!", "requests é!", "urllib!", "stream!", "together 0!", "together 1!", "together 2!"],
            "not found": ["HTTPStatusError", "HTTPError", "HTTPError"],
            "elsewhere": ["ConnectError", "ConnectionError", "URLError"],
        })
    );
    assert_eq!([&run["model_usage"]["query"]["calls"], &run["attempts"]["sockets"]], [7, 3]);
    drop(endpoint);
    scratch.host(["verify", "out"]).succeeds();
}
