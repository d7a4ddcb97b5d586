//! Reports, intervals, `explain`, `compare`, `--require` and `--junit`.

mod checks;
mod compare;
mod explain;
mod gate;
mod hostile_text;
mod pages;

use scripted_endpoint::{Response, Scripted};

use crate::support::sample;

/// An endpoint whose every reply suits the reader and every benchmark's judge.
fn agreeable_model() -> Scripted {
    let reply = r#"{"verdict": "yes", "events": [1], "answer": "Pixel", "abstain": false}"#;
    Scripted::replying([Response::text(reply)])
}
