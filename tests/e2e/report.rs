//! Reports, intervals, `explain`, `compare`, `--require` and `--junit`.

mod checks;
mod compare;
mod explain;
mod hostile_text;
mod pages;

use scripted_endpoint::{Response, Scripted};

use crate::support::repository;

/// A tiny dataset in a public benchmark's format.
fn sample(name: &str) -> String {
    repository().join("host/suites/src/public/samples").join(name).display().to_string()
}

/// An endpoint whose every reply suits the reader and every benchmark's judge.
fn agreeable_model() -> Scripted {
    let reply = r#"{"verdict": "yes", "events": [1], "answer": "Pixel", "abstain": false}"#;
    Scripted::replying([Response::text(reply)])
}
