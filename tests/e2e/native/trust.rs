use std::collections::BTreeSet;
use std::fs;

use scripted_endpoint::{Response, Scripted};
use serde_json::{Value, json};

use super::command;
use crate::support::{Outcome, Scratch};

const KEY: &str = "sk-the-runs-real-key";

/// The text of the prying adapter's notes, for each instance.
fn pry(flags: &[&str]) -> Vec<String> {
    let scratch = Scratch::new();
    let event = |id, day, text| json!({ "event_id": id, "known_at": day, "text": text });
    let query = |id, day, text| json!({ "query_id": id, "known_at": day, "text": text, "gold": { "answer": "SECRET-gold" } });
    let scenario = json!({
        "scenario_id": "SECRET-scenario",
        "events": [
            event("SECRET-1", "2024-01-01", "day 1"),
            event("SECRET-3", "2024-01-03", "day 3"),
            event("SECRET-5", "2024-01-05", "SECRET future"),
        ],
        "queries": [
            query("SECRET-4", "2024-01-04", "day 4"),
            query("SECRET-2", "2024-01-02", "day 2"),
        ],
    });
    scratch.write("SECRET-data.json", scenario.to_string());
    fs::create_dir(scratch.path("notes")).unwrap();
    let endpoint = Scripted::replying([Response::text("Hello")]);
    let adapter = command("python3", "tests/e2e/native/prying.py");
    let mut run = scratch.command(["run", "--command", &adapter, "--data", "SECRET-data.json"]);
    run.args(["--model", &endpoint.model("chat"), "--key-env", "MY_TOKEN", "--out", "SECRET-out"]);
    run.envs([("MY_TOKEN", KEY), ("A_COPY", KEY), ("LONGARC_DATA", "SECRET-folder")]);
    run.envs([("OPENAI_API_KEY", "SECRET-openai"), ("VENDOR_API_KEY", "sk-the-vendors-key")]);
    Outcome::of(run.args(flags)).succeeds();

    assert_eq!(endpoint.requests()[0].headers["authorization"], format!("Bearer {KEY}"));
    let lines = scratch.read_lines("SECRET-out/predictions.jsonl");
    assert!(lines.iter().all(|line| line["answer"] == "[200, 401]"), "{lines:?}");
    let notes = fs::read_dir(scratch.path("notes")).unwrap();
    notes.map(|entry| fs::read_to_string(entry.unwrap().path()).unwrap()).collect()
}

fn lines(notes: &str) -> Vec<Value> {
    notes.lines().map(|line| serde_json::from_str(line).unwrap()).collect()
}

#[test]
fn a_prying_adapter_is_given_no_future_no_gold_and_no_key() {
    let cases = [
        ("shared", vec!["day 1, day 2, day 3, day 4"]),
        ("replay", vec!["day 1, day 2", "day 1, day 3, day 4"]),
    ];
    for (isolation, expected) in cases {
        let instances = pry(&["--isolation", isolation]);
        let mut lives = Vec::new();
        for notes in &instances {
            for secret in ["SECRET", KEY, "sk-the-vendors-key"] {
                assert!(!notes.contains(secret), "{secret} is in {notes}");
            }
            let calls = lines(notes);
            let said = calls.iter().filter_map(|call| call.get("event").or(call.get("query")));
            lives.push(Vec::from_iter(said.map(|it| it["text"].as_str().unwrap())).join(", "));
        }
        lives.sort();
        assert_eq!(lives, expected);
    }
}

#[test]
fn each_instance_has_a_token_a_namespace_and_an_empty_folder_of_its_own() {
    let found: Vec<_> =
        pry(&["--isolation", "replay"]).iter().map(|it| lines(it).remove(0)).collect();
    for name in ["OPENAI_API_KEY", "LONGARC_NAMESPACE", "LONGARC_SCRATCH"] {
        let values = BTreeSet::from_iter(found.iter().map(|it| it["env"][name].as_str().unwrap()));
        assert_eq!(values.len(), 2, "{name}");
    }
    assert!(found.iter().all(|it| it["scratch"] == json!([])));
}

#[test]
fn a_flag_passes_one_key() {
    let notes = &pry(&["--pass-env", "VENDOR_API_KEY"])[0];
    assert!(notes.contains("sk-the-vendors-key") && !notes.contains(KEY));
}

#[test]
fn every_view_of_a_native_run_says_what_it_is() {
    let (scratch, adapter) = (Scratch::new(), command("node", "examples/command/keywords.mjs"));
    let shown = scratch.host(["run", "--command", &adapter, "--limit", "8", "--out", "native"]);
    let shown = shown.succeeds().stdout;
    let run = scratch.read_json("native/run.json");
    assert_eq!((&run["adapter"]["kind"], &run["unverified"]), (&json!("process"), &json!(true)));
    for page in [shown, scratch.read("native/report.html")] {
        for phrase in ["a native run", "Models past the host", "unknown", "without model time"] {
            assert!(page.contains(phrase), "{phrase:?} is not in {page}");
        }
        assert!(!page.contains("no calls, no tokens"));
    }

    let sealed = scratch.run("sealed", &["bm25", "--limit", "8"]);
    for latency in [&run["latency_ms"], &sealed["latency_ms"]] {
        for phase in ["ingest", "predict"] {
            let times = ["p50", "p95", "max"].map(|key| latency[phase][key].as_f64().unwrap());
            assert!(times[2] > 0.0 && times.is_sorted(), "{latency}");
        }
    }
    let compared = scratch.host(["compare", "sealed", "native", "--json"]).succeeds().json();
    let [first, second] = [0, 1].map(|place| &compared["runs"][place]);
    assert_eq!([&first["trust"], &second["trust"]], ["sealed", "native"]);
    assert_eq!(
        [&first["tokens_per_query"], &second["tokens_per_query"]],
        [&json!(0.0), &json!(null)]
    );
    assert_eq!(second["latency_ms"], run["latency_ms"]);
}

#[test]
fn verify_starts_only_a_command_that_the_user_gives() {
    let scratch = Scratch::new();
    let adapter = format!("touch started; {}", command("node", "examples/command/keywords.mjs"));
    scratch.run("out", &["--command", &adapter, "--limit", "8"]);
    fs::remove_file(scratch.path("started")).unwrap();
    assert!(!scratch.read("out/run.json").contains("touch"));

    scratch.host(["verify", "out"]).is_bad_input(&["a run folder cannot start a program"]);
    assert!(!scratch.path("started").exists());
    scratch.host(["verify", "out", "--command", "true"]).exits(1);
    let verified = scratch.host(["verify", "out", "--command", &adapter]).succeeds();
    assert!(verified.stdout.contains("not that it saw only the past"));
}
