//! Budgets, Ctrl-C, and figures of usage.

use std::io::{BufRead, BufReader};
use std::process::{Child, Command, Stdio};
use std::sync::{Arc, Mutex, mpsc};
use std::time::Duration;

use super::providers::{conversation, sane};
use super::*;
use crate::support::{Scratch, guest};

#[test]
fn retries_judges_repeats_and_resumptions_share_one_budget() {
    let endpoint = Scripted::start(|request| match request.number % 3 {
        0 => sane(request),
        _ => Response::error(503, json!({})),
    });
    let (scratch, model) = (Scratch::new(), endpoint.model("m"));
    scratch.write("d.json", conversation(3));
    let models = ["--model", &model, "--judge", &model, "--model-retries", "50", "--repeat", "3"];
    let args = [
        "run",
        "full-context",
        "--data",
        "d.json",
        "--out",
        "out",
        "--resume",
        "--run-budget-calls",
        "20",
    ];
    for _ in 0..2 {
        scratch.host([&args[..], &models].concat()).exits(3).ends_with_error(&["calls of 20"]);
        assert_eq!(endpoint.count(), 20);
    }
    assert!(scratch.path("out/repeat-0/run.json").exists());
}

#[test]
fn a_cost_budget_holds_with_many_requests_in_flight() {
    let endpoint = Scripted::start(|request| {
        std::thread::sleep(Duration::from_millis(50));
        sane(request)
    });
    let args = ["run", "full-context", "--model", &endpoint.model("m"), "--in-flight", "64"];
    // Each call costs 0.03.
    let budget = ["--price", "m=200,1000", "--run-budget-cost", "0.10"];
    Scratch::new().host([&args[..], &budget].concat()).exits(3);
    assert_eq!(endpoint.count(), 4);
}

#[cfg(unix)]
#[test]
fn the_first_ctrl_c_keeps_the_replies_under_way_and_the_second_does_not_wait() {
    for (signals, paid_in_all) in [(1, 3), (2, 5)] {
        let ((arrived, arrivals), gate) = (mpsc::channel(), Arc::new(Mutex::new(())));
        let (closed, passage) = (gate.lock().unwrap(), gate.clone());
        let endpoint = Scripted::start(move |request| {
            let _ = arrived.send(());
            drop(passage.lock());
            sane(request)
        });
        let (scratch, model) = (Scratch::new(), endpoint.model("m"));
        scratch.write("d.json", conversation(3));
        let args = [
            "run",
            "full-context",
            "--data",
            "d.json",
            "--model",
            &model,
            "--in-flight",
            "2",
            "--out",
            "out",
            "--resume",
        ];
        let mut child = scratch.command(args).stderr(Stdio::piped()).spawn().unwrap();
        (0..2).for_each(|_| arrivals.recv_timeout(Duration::from_secs(120)).unwrap());

        let interrupt = |child: &Child| {
            Command::new("kill").args(["-INT", &child.id().to_string()]).status().unwrap()
        };
        interrupt(&child);
        let mut lines = BufReader::new(child.stderr.take().unwrap()).lines();
        assert!(lines.any(|line| line.unwrap().starts_with("Waiting for the replies")));
        if signals == 2 {
            interrupt(&child);
            child.wait().unwrap();
        }
        drop(closed);
        assert_eq!((child.wait().unwrap().code(), endpoint.count()), (Some(3), 2));
        scratch.host(args).succeeds();
        assert_eq!(endpoint.count(), paid_in_all);
    }
}

#[test]
fn what_was_paid_now_stands_beside_what_the_replies_once_cost() {
    let (scratch, endpoint) = (Scratch::new(), Scripted::start(sane));
    scratch.write("d.json", conversation(30));
    let model = endpoint.model("m");
    let args =
        ["rag", "--data", "d.json", "--model", &model, "--embedder", &model, "--price", "m=1,2"];
    let [first, second] = ["first", "second"].map(|out| scratch.run(out, &args));
    assert_eq!(first["model_usage"], second["model_usage"]);
    assert_eq!(first["host"]["model_spending"]["calls"], endpoint.count());
    assert_eq!(second["host"]["model_spending"]["calls"], 0);
    assert!(scratch.read("second/report.html").contains("Paid by this run"));

    let compared =
        &scratch.host(["compare", "first", "second", "--json"]).succeeds().json()["runs"][0];
    let [ingest, query, both] = ["ingest_tokens", "query_tokens_per_query", "tokens_per_query"]
        .map(|key| compared[key].as_f64().unwrap());
    assert_eq!(ingest, first["model_usage"]["ingest"]["prompt_tokens"]);
    assert!(query < 200.0 && (ingest / 3.0 + query - both).abs() < 1e-6, "{compared}");
    let table = scratch.host(["compare", "first", "second"]).stdout;
    assert!(table.contains("ingest") && table.contains(&format!(" {query:.0} ")), "{table}");
}

#[test]
fn what_consolidate_asks_again_is_counted_apart() {
    let (scratch, endpoint) = (Scratch::new(), Scripted::start(sane));
    let days = || (1..=4).map(|day| format!("2024-01-0{day}"));
    let events = Vec::from_iter(days().map(|day| json!({ "known_at": day, "text": day })));
    let queries = Vec::from_iter(
        days().map(|day| json!({ "known_at": day, "text": "?", "gold": { "answer": "Tom" } })),
    );
    scratch.write("d.json", json!({ "events": events, "queries": queries }).to_string());
    let model = endpoint.model("m");
    let run =
        scratch.run("rag", &["rag", "--data", "d.json", "--model", &model, "--embedder", &model]);
    let [ingest, repeated] =
        ["ingest", "repeated"].map(|it| run["model_usage"][it]["prompt_tokens"].as_u64().unwrap());
    // The four events are as long as each other, and are embedded 1 + 2 + 3 + 4 times.
    assert_eq!(6 * ingest, 4 * repeated);
    scratch.host(["verify", "rag"]).succeeds();

    let run = scratch
        .run("asker", &[&guest("asker"), "--data", "d.json", "--model", &endpoint.model("n")]);
    // It asks twice in `configure`, for each event and in `consolidate`.
    assert_eq!(["ingest", "repeated"].map(|it| &run["model_usage"][it]["calls"]), [12, 6]);
}
