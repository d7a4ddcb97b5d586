//! Python adapters. A build and its compilation take some 20 seconds, so most tests share one
//! component: python/probe, whose option `check` names the function that answers.

mod building;
mod clients;
mod dependencies;
mod llamaindex;
pub mod mem0;
mod native_packages;
mod natively;
mod ordinary;
mod running;

use std::fs;
use std::path::Path;
use std::process::Command;
use std::sync::LazyLock;

use serde_json::Value;

use crate::support::{Outcome, Scratch, copy, repository};

/// It is in each file of the probe's folder that must stay out of the component, and in the build's
/// environment.
const SECRET: &str = "not for publication";

const IDLE_ADAPTER: &str = "from longarc import BaseAdapter, Prediction
class Idle(BaseAdapter):
    def ingest_event(self, event): pass
    def predict(self, query): return Prediction()
";

struct Probe {
    component: String,
    build_messages: String,
    /// Where it was built, which is gone by now.
    build_folder: String,
}

static PROBE: LazyLock<Probe> = LazyLock::new(|| {
    let scratch = with_wheels();
    copy(&repository().join("tests/e2e/python/probe"), &scratch.path("my probe"));
    scratch.write("my probe/env/pyvenv.cfg", "");
    scratch.write("my probe/probing/last run/adapter.wasm", "");
    for name in [
        ".env",
        ".git/config",
        "env/lib/module.py",
        "keys.py",
        "locomo10.json",
        "probing/.env",
        "probing/last run/run.json",
        "probing/server.pem",
    ] {
        scratch.write(&format!("my probe/{name}"), SECRET);
    }
    let component = format!("{}/probe.wasm", env!("CARGO_TARGET_TMPDIR"));
    let built = offline(&scratch, &["build", "my probe", "-o", &component]).succeeds();
    // Compiled once, before the tests that wait for it start side by side.
    scratch.run("first", &[&component, "--limit", "1"]);
    let build_folder = scratch.path("").display().to_string();
    Probe { component, build_messages: built.stderr, build_folder }
});

/// A scratch folder with the packages that [`offline`] can install.
fn with_wheels() -> Scratch {
    let scratch = Scratch::new();
    fs::create_dir(scratch.path("wheels")).unwrap();
    let script = repository().join("tests/e2e/python/make_wheels.py");
    Outcome::of(Command::new("python3").arg(script).arg(scratch.path("wheels"))).succeeds();
    scratch
}

fn offline(scratch: &Scratch, args: &[&str]) -> Outcome {
    let mut command = scratch.command(args);
    command.env("A_KEY", SECRET);
    Outcome::of(command.env("PIP_NO_INDEX", "1").env("PIP_FIND_LINKS", scratch.path("wheels")))
}

/// Builds a copy of a project of the repository, whose lock file must hold, and returns the component.
fn built(scratch: &Scratch, project: &str) -> String {
    let component = format!("{}/{project}.wasm", env!("CARGO_TARGET_TMPDIR"));
    let messages = scratch.host(["build", project, "-o", &component]).succeeds().stderr;
    assert!(!messages.contains("resolving"), "{project}'s longarc.lock is out of date");
    component
}

/// `run PROJECT --native` with [`native_python`], and with more arguments to come.
fn run_natively(scratch: &Scratch, project: &str) -> Command {
    let python = native_python();
    let programs = Path::new(python.get_program()).parent().unwrap().to_owned();
    let others = std::env::var_os("PATH").unwrap();
    let path = std::env::join_paths([programs].into_iter().chain(std::env::split_paths(&others)));
    let mut command = scratch.command(["run", "--native", "--json"]);
    command.arg(repository().join(project)).env("PATH", path.unwrap());
    command
}

/// The Python that has the same libraries as they are published.
fn native_python() -> Command {
    let python = std::env::var_os("LONGARC_NATIVE_PYTHON");
    let mut command = Command::new(python.expect("the tools are missing; run `cargo xtask test`"));
    command.arg("-B");
    command
}

/// The probe's prediction for one query.
fn predict(check: &str, args: &[&str]) -> Value {
    let scratch = Scratch::new();
    let check = format!("check={check}");
    scratch.run("out", &[&[&PROBE.component, "--limit", "1", "--option", &check], args].concat());
    scratch.read_lines("out/predictions.jsonl").remove(0)
}

/// What the probe's function returned.
fn returned(prediction: &Value) -> Value {
    let answer = prediction["answer"].as_str().unwrap_or_else(|| panic!("{}", prediction["error"]));
    serde_json::from_str(answer).unwrap()
}
