//! Adapters that call a model.

use std::collections::BTreeSet;
use std::sync::atomic::{AtomicBool, Ordering::SeqCst};
use std::sync::{Arc, Barrier, mpsc};

use super::*;
use crate::support::{Outcome, Scratch, guest};

/// Never gives the same reply twice.
fn counting() -> Scripted {
    Scripted::start(|request| Response::text(format!("r{}", request.number)))
}

/// Runs the adapter that asks everything twice, on two scenarios with a query each.
fn asker(scratch: &Scratch, model: &str, out: &str, more: &[&str]) -> Outcome {
    Outcome::of(&mut asker_command(scratch, model, out, more))
}

fn asker_command(
    scratch: &Scratch,
    model: &str,
    out: &str,
    more: &[&str],
) -> std::process::Command {
    let (adapter, data) = (guest("asker"), sample("longmemeval.json"));
    let args = ["run", &adapter, "--data", &data, "--model", model, "--json", "--out", out];
    scratch.command([&args, more].concat())
}

#[test]
fn isolation_and_jobs_change_neither_digest_nor_usage() {
    let (scratch, endpoint) = (Scratch::new(), counting());
    let run = |isolation: &str, jobs| {
        let more = ["--isolation", isolation, "--jobs", jobs, "--limit", "60", "--price", "m=1,2"];
        let model = ["--model", &endpoint.model("m")];
        scratch
            .run(&format!("{isolation}{jobs}"), &[&[&*guest("asker")], &more[..], &model].concat())
    };
    let first = run("fork", "4");
    let paid = endpoint.count();
    for other in [run("replay", "1"), run("fork", "1"), run("replay", "4")] {
        assert_eq!(digests(&other), digests(&first));
        assert_eq!(other["model_usage"], first["model_usage"]);
    }
    assert_eq!(endpoint.count(), paid);
    let expected = json!({
        "calls": 240, "prompt_tokens": 24_000, "completion_tokens": 2_400, "unmetered_calls": 0,
        "cost": 0.0288,
    });
    assert_eq!(first["model_usage"]["query"], expected);
    scratch.host(["verify", "fork4"]).succeeds();
}

#[test]
fn events_and_requests_that_overfill_the_channel_cross_in_order() {
    let scratch = Scratch::new();
    let endpoint = Scripted::start(|request| Response::text(request.prompt().replace(' ', "")));
    let sizes = [400_000, 400_000, 10, 140_000, 140_000, 400_000, 10];
    let event = |(number, size)| json!({"known_at": "2024-01-01", "text": format!("{number}{}.", " ".repeat(size))});
    let events: Vec<_> = sizes.into_iter().enumerate().map(event).collect();
    let queries = [json!({"text": "?", "gold": {"abstained": true}})];
    scratch.write("long.json", json!({"events": events, "queries": queries}).to_string());
    let model = endpoint.model("m");
    scratch.run("run", &[&guest("asker"), "--data", "long.json", "--model", &model]);
    let answer = scratch.read_lines("run/predictions.jsonl")[0]["answer"].to_string();
    assert_eq!(answer.replace(|it: char| !it.is_ascii_digit(), ""), "00112233445566");
}

#[test]
fn an_instance_never_hears_a_reply_twice_and_instances_share_theirs() {
    let (scratch, endpoint) = (Scratch::new(), counting());
    asker(&scratch, &endpoint.model("m"), "run", &[]).succeeds();
    let lines = scratch.read_lines("run/predictions.jsonl");
    let heard =
        |line: usize| lines[line]["answer"].as_str().unwrap().split(' ').collect::<Vec<_>>();
    let distinct: BTreeSet<_> = [heard(0), heard(1)].concat().into_iter().collect();
    for heard in [heard(0), heard(1)] {
        assert_eq!(BTreeSet::from_iter(&heard).len(), heard.len());
    }
    assert_eq!(heard(0)[..2], heard(1)[..2]);
    assert_eq!(distinct.len(), endpoint.count());
}

#[test]
fn an_outage_is_no_answer_and_resuming_finishes_the_run() {
    let down = Arc::new(AtomicBool::new(true));
    let is_down = down.clone();
    let endpoint = Scripted::start(move |request| {
        if request.prompt().contains("parrot") && is_down.load(SeqCst) {
            return Response::error(503, json!({ "message": "overloaded" }));
        }
        Response::text(request.prompt().len().to_string())
    });
    let (scratch, model) = (Scratch::new(), endpoint.model("m"));
    let stopped = asker(&scratch, &model, "run", &[]).exits(3);
    assert!(stopped.stderr.contains("--resume"));
    stopped.ends_with_error(&["overloaded", "2b_abs"]);
    assert!(!scratch.path("run/run.json").exists());

    down.store(false, SeqCst);
    let resumed = asker(&scratch, &model, "run", &["--resume"]).succeeds().json();
    let unbroken = asker(&Scratch::new(), &model, "run", &[]).succeeds().json();
    assert_eq!(digests(&resumed), digests(&unbroken));
    assert_eq!(resumed["model_usage"], unbroken["model_usage"]);
}

#[test]
fn a_killed_run_pays_again_only_for_what_was_in_flight() {
    let ((reached, wait), hold) = (mpsc::channel(), Arc::new(Barrier::new(2)));
    let held = hold.clone();
    let endpoint = Scripted::start(move |request| {
        if request.number == 10 {
            reached.send(()).unwrap();
            held.wait();
        }
        Response::text(format!("r{}", request.number))
    });
    let (scratch, model) = (Scratch::new(), endpoint.model("m"));
    let mut command = asker_command(&scratch, &model, "run", &["--in-flight", "1"]);
    let mut child = command.stderr(std::process::Stdio::null()).spawn().unwrap();
    let reached = wait.recv_timeout(std::time::Duration::from_secs(120));
    child.kill().unwrap();
    child.wait().unwrap();
    reached.unwrap();
    hold.wait();

    let resumed = asker(&scratch, &model, "run", &["--resume"]).succeeds().json();
    let answers = scratch.read("run/predictions.jsonl");
    // The tenth reply may have been on its way to the disk.
    let kept = (0..10).filter(|n| answers.split([' ', '"']).any(|word| word == format!("r{n}")));
    assert!(kept.count() >= 9, "{answers}");
    let offline = asker(&scratch, "m", "offline", &["--offline"]).succeeds().json();
    assert_eq!(digests(&offline), digests(&resumed));
}

#[test]
fn a_spent_run_budget_stops_the_run_and_a_spent_export_budget_tells_the_adapter() {
    let (scratch, endpoint) = (Scratch::new(), counting());
    let budget = |calls| {
        let more = ["--resume", "--run-budget-calls", calls, "--export-budget-calls", "3"];
        asker(&scratch, &endpoint.model("m"), "run", &more)
    };
    budget("7").exits(3).ends_with_error(&["--run-budget-calls of 7"]);
    assert_eq!(endpoint.count(), 7);
    budget("1000").succeeds();
    for line in scratch.read_lines("run/predictions.jsonl") {
        let answer = line["answer"].as_str().unwrap();
        assert!(answer.ends_with(" BudgetSpent") && answer.matches("Budget").count() == 1);
    }
}

#[test]
fn an_offline_miss_names_the_query() {
    let (scratch, endpoint) = (Scratch::new(), counting());
    asker(&scratch, &endpoint.model("m"), "run", &[]).succeeds();
    let data = fs::read_to_string(sample("longmemeval.json")).unwrap();
    scratch.write("changed.json", data.replace("my parrot", "my budgie"));
    let recording = ["--offline", "--recording", "run/recording.sqlite"];
    let args = ["run", &guest("asker"), "--data", "changed.json", "--model", "m", "--out", "miss"];
    scratch
        .host([&args[..], &recording].concat())
        .exits(2)
        .ends_with_error(&["2b_abs", "--offline"]);
}

#[test]
fn each_repeat_samples_afresh_and_replays() {
    let (scratch, endpoint) = (Scratch::new(), counting());
    asker(&scratch, &endpoint.model("m"), "once", &[]).succeeds();
    let once = endpoint.count();
    asker(&scratch, &endpoint.model("m"), "thrice", &["--repeat", "3"]).succeeds();
    assert_eq!(endpoint.count(), 3 * once);
    asker(&scratch, "m", "offline", &["--repeat", "3", "--offline"]).succeeds();
}

#[test]
fn no_key_reaches_a_file_or_a_message_even_when_it_is_echoed() {
    const KEYS: [&str; 2] = ["made-up-header-key", "made-up-query-key"];
    let endpoint = Scripted::start(|request| {
        let echo = format!("{} at {}", request.headers["authorization"], request.target);
        match request.model() {
            "echo" if !request.prompt().contains("parrot") => Response::text(echo),
            "echo" => Response::error(400, json!({ "param": "messages", "message": echo })),
            "escaped" => Response::new(403, json!([echo]).to_string().replace('-', "\\u002d")),
            status => Response::new(status.parse().unwrap(), echo).header("retry-after-ms", "1"),
        }
    });
    let scratch = Scratch::new();
    for (name, code) in [("echo", 0), ("escaped", 3), ("200", 3), ("401", 3), ("500", 3)] {
        let model = format!("{}/v1?key={}#{name}", endpoint.origin(), KEYS[1]);
        let more = ["--key-env", "TEST_KEY", "--model-retries", "0"];
        let mut command = asker_command(&scratch, &model, name, &more);
        let outcome = Outcome::of(command.env("TEST_KEY", KEYS[0])).exits(code);
        assert!(!format!("{outcome:?}").contains("made"), "{outcome:?}");
    }
    assert!(scratch.read("echo/predictions.jsonl").contains("Bearer [key] at"));
    assert_eq!(endpoint.requests()[0].headers["authorization"], format!("Bearer {}", KEYS[0]));
    for (path, content) in files(&scratch.path("")) {
        let text = String::from_utf8_lossy(&content);
        assert!(!KEYS.iter().any(|key| text.contains(key)), "{}", path.display());
    }
}
