//! The project that `new` writes.

use std::process::Command;
use std::sync::LazyLock;

use longarc_toolchain::Language;
use serde_json::Value;

use super::{PROJECT, in_each_language, new_project, shared_component, with_rust};
use crate::support::{Outcome, Scratch, repository};

in_each_language!(
    [rust, go, python, javascript],
    [predicts_as_the_built_in_lww_does, keeps_nothing_of_100_000_events_but_its_facts]
);

/// The example, after its own unit test has passed.
fn example(language: &str) -> String {
    shared_component(&format!("{language}-example"), Some("wasm32-unknown-unknown"), || {
        let scratch = new_project(language);
        let grep = ["-rlF", repository().to_str().unwrap(), "."];
        Outcome::of(Command::new("grep").args(grep).current_dir(scratch.path(PROJECT))).exits(1);

        let mut unit_test = Command::new("sh");
        unit_test.args(["-c", Language::named(language).unwrap().test_command]);
        let tested = Outcome::of(with_rust(&mut unit_test).current_dir(scratch.path(PROJECT)));
        let Outcome { stdout, stderr, .. } = tested.succeeds();
        let signs_of_a_test = ["1 passed", "PASS", "pass 1", "Ran 1 test", "Ran 2 tests"];
        assert!(signs_of_a_test.iter().any(|sign| stdout.contains(sign) || stderr.contains(sign)));
        scratch
    })
}

/// The run's peak memory, and its predictions without what they cost.
fn run(args: &[&str]) -> (u64, Vec<Value>) {
    let scratch = Scratch::new();
    let record = scratch.run("out", args);
    let mut predictions = scratch.read_lines("out/predictions.jsonl");
    assert_eq!(record["counts"]["failed"], 0, "{}", predictions[0]);
    assert!(predictions.iter().any(|prediction| prediction["answer"].is_string()));
    for prediction in &mut predictions {
        prediction.as_object_mut().unwrap().retain(|key, _| key != "fuel" && key != "memory_bytes");
    }
    (record["peak_memory_bytes"].as_u64().unwrap(), predictions)
}

fn predicts_as_the_built_in_lww_does(language: &str) {
    assert_eq!(run(&[&example(language)]).1, run(&["lww"]).1);
}

/// One scenario of 100,000 events, whose queries are all asked after the last.
pub(super) static LONG_LIFE: LazyLock<String> = LazyLock::new(|| {
    let scratch = Scratch::new();
    let generate = ["dataset", "generate", "--events", "100000", "--scenarios", "1"];
    scratch.host([&generate[..], &["--out", "life.jsonl"]].concat()).succeeds();
    let path = format!("{}/long-life.jsonl", env!("CARGO_TARGET_TMPDIR"));
    let mut life = scratch.read_json("life.jsonl");
    for query in life["queries"].as_array_mut().unwrap() {
        query["known_at"] = "2200-01-01".into();
    }
    std::fs::write(&path, life.to_string()).unwrap();
    path
});

fn keeps_nothing_of_100_000_events_but_its_facts(language: &str) {
    static EXPECTED: LazyLock<Vec<Value>> = LazyLock::new(|| run(&["lww", "--data", &LONG_LIFE]).1);
    let component = example(language);
    let (at_rest, _) = run(&[&component, "--limit", "15"]);
    let (peak, predictions) = run(&[&component, "--data", &LONG_LIFE]);
    assert_eq!(predictions, *EXPECTED);
    println!("{language}: {at_rest} bytes at rest, {peak} after 100,000 events");
    // JavaScript's engine leaks a little with each event. The collectors let garbage pile up, too.
    let allowed_mib = if language == "javascript" { 48 } else { 8 };
    assert!(peak <= at_rest + (allowed_mib << 20), "from {at_rest} to {peak} bytes");
}
