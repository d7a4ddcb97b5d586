//! `run PROJECT --native`.

use std::time::Duration;

use scripted_endpoint::{Response, Scripted};

use super::scenario;
use crate::support::{Outcome, Scratch};

const RUN: [&str; 4] = ["mine", "--native", "--data", "data.jsonl"];

/// A folder with nothing but an adapter.py, whose `predict` has this line.
fn project(scratch: &Scratch, line: &str) {
    scratch.write("data.jsonl", scenario("s", &["one"], &["Where?"]));
    let source = format!(
        "import os
from longarc import BaseAdapter, Prediction, llm
class Mine(BaseAdapter):
    def ingest_event(self, event): pass
    def predict(self, query):
        {line}
        return Prediction('done')
"
    );
    scratch.write("mine/adapter.py", source);
}

#[test]
fn one_file_is_enough_and_each_edit_shows_with_what_it_prints() {
    let scratch = Scratch::new();
    for word in ["one", "two"] {
        project(&scratch, &format!("print('{word}'); os.system('echo child')"));
        let outcome = scratch.host([&["run"], &RUN[..], &["--limit", "1", "--out", word]].concat());
        let printed = format!("{word}\nchild\n");
        assert!(outcome.succeeds().stderr.contains(&printed));
        let line = &scratch.read_lines(&format!("{word}/predictions.jsonl"))[0];
        assert_eq!([&line["answer"], &line["log"]], ["done", &printed]);
    }
    assert_eq!(std::fs::read_dir(scratch.path("mine")).unwrap().count(), 1);
    scratch.host(["verify", "two", "--adapter", "mine", "--native"]).succeeds();
    scratch.host(["verify", "one", "--adapter", "mine", "--native"]).exits(1);
}

#[test]
fn an_exception_shows_the_authors_line() {
    let scratch = Scratch::new();
    project(&scratch, "import not_installed");
    scratch.run("out", &RUN);
    let error = scratch.read_lines("out/predictions.jsonl")[0]["error"].to_string();
    assert!(error.contains("install its package for") && error.contains("line 6, in predict"));
    assert!(!error.contains("_longarc_native"), "{error}");
}

#[test]
#[cfg(unix)]
fn a_breakpoint_opens_the_debugger_on_the_terminal() {
    let scratch = Scratch::new();
    project(&scratch, "breakpoint()");
    let script = "printf 'p query.text.upper()\\ncontinue\\n' | \
                  python3 -c 'import pty, sys; pty.spawn(sys.argv[1:])' \"$@\"";
    let run = [&["run"], &RUN[..], &["--out", "out"]].concat();
    let terminal = Outcome::of(&mut scratch.in_shell(script, &run)).succeeds().stdout;
    assert!(terminal.contains("(Pdb) 'WHERE?'"), "{terminal}");
    assert_eq!(scratch.read_lines("out/predictions.jsonl")[0]["answer"], "done");
}

#[test]
fn a_wait_for_a_model_counts_neither_as_latency_nor_against_the_watchdog() {
    let endpoint = Scripted::start(|_| {
        std::thread::sleep(Duration::from_secs(6));
        Response::text("late")
    });
    let scratch = Scratch::new();
    project(&scratch, "llm.chat('Hi')");
    let flags = ["--model", &endpoint.model("chat"), "--watchdog", "5"];
    let run = scratch.run("out", &[&RUN[..], &flags].concat());
    assert_eq!([&run["counts"]["failed"], &run["model_usage"]["query"]["calls"]], [0, 1]);
    assert!(run["latency_ms"]["predict"]["max"].as_f64().unwrap() < 6000.0);
}
