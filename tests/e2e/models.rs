//! Models, the reader and judges.

mod adapters;
pub mod estimate;
mod extras;
mod flags;
mod judges;
mod judging;
pub mod llama;
mod local;
mod money;
mod networks;
pub mod providers;
mod reader;
mod recordings;

use std::fs;
use std::path::{Path, PathBuf};

use scripted_endpoint::{Request, Response, Scripted};
use serde_json::{Value, json};

use crate::support::sample;

pub fn verdict(right: bool) -> Response {
    Response::text(
        json!({ "reason": "Because.", "verdict": if right { "yes" } else { "no" } }).to_string(),
    )
}

/// The JSON string after `label` on a line of the prompt.
fn field(request: &Request, label: &str) -> Option<String> {
    let quoted = request.prompt().lines().find_map(|line| line.strip_prefix(label))?;
    Some(serde_json::from_str(quoted).unwrap())
}

fn digests(run: &Value) -> [&Value; 2] {
    [&run["digest"], &run["scores_digest"]]
}

/// Every file under `folder`, with its content.
pub fn files(folder: &Path) -> Vec<(PathBuf, Vec<u8>)> {
    let mut found = Vec::new();
    for entry in fs::read_dir(folder).unwrap() {
        match entry.unwrap().path() {
            path if path.is_dir() => found.extend(files(&path)),
            path => found.push((path.clone(), fs::read(path).unwrap())),
        }
    }
    found.sort();
    found
}
