//! The native runtime. Its agreement with the sandbox is tested in python/natively.rs.

#[cfg(target_os = "linux")]
mod faults;
mod projects;
mod protocol;
mod trust;

use serde_json::{Value, json};

use crate::support::repository;

/// The value of `--command` that runs a file of the repository.
fn command(interpreter: &str, file: &str) -> String {
    format!("{interpreter} '{}'", repository().join(file).display())
}

/// One scenario, whose queries come after all of its events.
fn scenario(id: &str, events: &[&str], queries: &[&str]) -> String {
    let event = |text| json!({ "known_at": "2024-01-01", "text": text });
    let query = |text| json!({ "text": text, "gold": { "abstained": true } });
    let (events, queries) = (events.iter().map(event), queries.iter().map(query));
    let (events, queries) = (Value::from_iter(events), Value::from_iter(queries));
    format!("{}\n", json!({ "scenario_id": id, "events": events, "queries": queries }))
}
