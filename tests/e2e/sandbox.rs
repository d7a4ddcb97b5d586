//! What an adapter can and cannot do.

mod confinement;
mod determinism;
mod hostile;
mod refusals;

use serde_json::{Value, json};
use wit_component::{ComponentEncoder, StringEncoding, embed_component_metadata};
use wit_parser::Resolve;

use crate::support::{Scratch, repository};

/// A folder with `cue.json`. Its second query is the cue on which hostile adapters misbehave; the
/// third shares that query's history, and the first and last see less and more of it.
pub fn scratch_with_cue() -> Scratch {
    let event = |id, day, text| json!({"event_id": id, "known_at": day, "text": text});
    let query =
        |day, text, answer| json!({"known_at": day, "text": text, "gold": {"answer": answer}});
    let mut queries = [
        query("2024-01-01", "How many events?", "1"),
        query("2024-01-02T12:00", "misbehave", "2"),
        query("2024-01-02T12:00", "How many now?", "2"),
        query("2024-01-03", "And now?", "3"),
    ];
    queries[1]["gold"]["evidence"] = json!(["second"]);
    let events = [
        event("first", "2024-01-01", "past"),
        event("second", "2024-01-02", "present"),
        event("third", "2024-01-03", "tomorrow"),
    ];
    let scratch = Scratch::new();
    scratch
        .write("cue.json", json!({"id": "cue", "events": events, "queries": queries}).to_string());
    scratch
}

/// Runs by replay and by fork, requires the same of both, and returns the predictions. The run
/// folders are `replay` and `fork`.
pub fn run_both_ways(scratch: &Scratch, args: &[&str]) -> Vec<Value> {
    let [by_replay, by_fork] = ["replay", "fork"].map(|mode| {
        let record = scratch.run(mode, &[args, &["--isolation", mode]].concat());
        let kept =
            ["digest", "fuel", "attempts", "peak_memory_bytes"].map(|key| record[key].clone());
        let files = ["predictions", "scenarios"];
        (kept, files.map(|name| scratch.read_lines(&format!("{mode}/{name}.jsonl"))))
    });
    assert_eq!(by_replay, by_fork);
    let (_, [predictions, _]) = by_fork;
    predictions
}

pub fn hostile_wat(name: &str) -> String {
    std::fs::read_to_string(repository().join(format!("guest-adapters/hostile/wat/{name}.wat")))
        .unwrap()
}

pub fn adapter_wit() -> String {
    std::fs::read_to_string(repository().join("wit/adapter.wit")).unwrap()
}

pub fn module_with(misdeed: &str) -> String {
    hostile_wat("adapter").replace(";; MISDEED", misdeed)
}

/// Makes a component of a core module, for the `minimal` world of `wit`.
pub fn component(module: &str, wit: &str) -> Vec<u8> {
    let mut resolve = Resolve::default();
    let package = resolve.push_str("adapter.wit", wit).unwrap();
    let world = resolve.select_world(&[package], Some("minimal")).unwrap();
    let mut module = wat::parse_str(module).unwrap();
    embed_component_metadata(&mut module, &resolve, world, StringEncoding::UTF8).unwrap();
    ComponentEncoder::default().module(&module).unwrap().encode().unwrap()
}

/// An adapter that imports an interface of this name, and does nothing.
pub fn importing(package: &str, interface: &str, version: &str) -> Vec<u8> {
    let name = format!("{package}/{interface}@{version}");
    let world = format!("world minimal {{ import {name};");
    let dependency =
        format!("package {package}@{version} {{ interface {interface} {{ call: func(); }} }}");
    let import = format!("(module (import \"{name}\" \"call\" (func $misbehave))");
    let wit = adapter_wit().replace("world minimal {", &world) + &dependency;
    component(&module_with("").replace("(module", &import), &wit)
}
