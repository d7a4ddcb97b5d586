//! Recordings that are lost, edited or trimmed.

use super::providers::{conversation, sane};
use super::*;
use crate::support::Scratch;

#[test]
fn a_resumption_whose_recording_is_lost_says_so_before_it_pays() {
    let endpoint = Scripted::start(|request| Response::text(format!("r{}", request.number)));
    let (scratch, model) = (Scratch::new(), endpoint.model("m"));
    let run = |calls| {
        let args =
            ["run", "full-context", "--scenario=dev-001", "--scenario=dev-002", "--model", &model];
        let more =
            ["--out", "out", "--resume", "--jobs=1", "--in-flight=1", "--run-budget-calls", calls];
        scratch.host([&args[..], &more].concat())
    };
    let mut budget = 0;
    while !scratch.path("out/journal.jsonl").exists()
        || scratch.read("out/journal.jsonl").lines().count() < 2
    {
        budget += 1;
        run(budget.to_string().leak()).exits(3);
    }
    fs::remove_file(scratch.path("out/recording.sqlite")).unwrap();
    fs::remove_dir_all(scratch.path(".state")).unwrap();

    let paid = endpoint.count();
    run("100").exits(3).ends_with_error(&["recording.sqlite is missing", "pays anew"]);
    assert_eq!(endpoint.count(), paid);
    run("100").succeeds();
    scratch.host(["verify", "out"]).succeeds();
}

#[test]
fn a_resumption_at_new_prices_verifies() {
    let (scratch, endpoint) = (Scratch::new(), Scripted::start(sane));
    let args = ["run", "full-context", "--model", &endpoint.model("m"), "--out", "out", "--resume"];
    scratch.host([&args[..], &["--run-budget-calls=200"]].concat()).exits(3);
    let run =
        scratch.host([&args[..], &["--price", "m=10000,0", "--json"]].concat()).succeeds().json();
    let usage = &run["model_usage"]["query"];
    assert_eq!(usage["cost"].as_f64(), usage["calls"].as_f64());
    assert_eq!(run["host"]["model_spending"]["calls"], endpoint.count());
    scratch.host(["verify", "out"]).succeeds();
}

#[test]
fn verify_catches_an_edited_cost_or_usage() {
    let (scratch, endpoint) = (Scratch::new(), Scripted::start(sane));
    scratch.write("d.json", conversation(3));
    let model = endpoint.model("m");
    let run = scratch
        .run("out", &["full-context", "--data", "d.json", "--model", &model, "--price", "m=1,2"]);
    for (place, value) in [
        ("/model_usage/query/cost", json!(0.00001)),
        ("/model_usage/query/cost", json!(null)),
        ("/model_usage/query/prompt_tokens", json!(1)),
        ("/prices/models/m/input", json!(0.5)),
        ("/host/model_spending/cost", json!(0)),
    ] {
        let mut edited = run.clone();
        *edited.pointer_mut(place).unwrap() = value;
        scratch.write("out/run.json", edited.to_string());
        assert!(scratch.host(["verify", "out"]).exits(1).stdout.contains("model_"), "{place}");
    }
    scratch.write("out/run.json", run.to_string());

    let judged = scratch.host(["judge", "out", "--judge", &model, "--price", "m=5,5"]).succeeds();
    scratch.host(["verify", judged.stderr.trim().rsplit(' ').next().unwrap()]).succeeds();
}

#[test]
fn the_per_user_recording_can_be_read_and_trimmed() {
    let (scratch, endpoint) = (Scratch::new(), Scripted::start(sane));
    let recording = |args: &[&str]| scratch.host([&["recording"], args, &["--json"]].concat());
    assert_eq!(recording(&["stats"]).succeeds().json()["replies"], 0);
    scratch.write("d.json", conversation(3));
    let run = |out: &str, name| {
        scratch.run(out, &["full-context", "--data", "d.json", "--model", &endpoint.model(name)])
    };
    ["a", "b", "c", "d"].into_iter().for_each(|name| drop(run(name, name)));
    let stats = recording(&["stats"]).succeeds().json();
    assert_eq!(
        [&stats["replies"], &stats["models"][0]["chat_replies"], &stats["models"][0]["tokens"]],
        [12, 3, 330]
    );

    let removed = |args: &[&str]| {
        recording(&[&["prune"], args].concat()).succeeds().json()["removed"].clone()
    };
    assert_eq!([removed(&["--model=a", "--dry-run"]), removed(&["--model=a"])], [3, 3]);
    let sql = rusqlite::Connection::open(scratch.path(".state/recording.sqlite")).unwrap();
    sql.execute("UPDATE last_uses SET day = day - 40", []).unwrap();
    drop(sql);
    run("b-again", "b");
    assert_eq!(
        [removed(&["--unused-for=50"]), removed(&["--unused-for=30", "--keep", "c"])],
        [0, 3]
    );
    let paid = endpoint.count();
    let _ = (run("b-once-more", "b"), run("c-again", "c"));
    assert_eq!(endpoint.count(), paid);

    recording(&["prune"]).exits(2);
    recording(&["prune", "--model=typo"]).is_bad_input(&["recording stats"]);
    recording(&["prune", "--model=c", "--recording=c/recording.sqlite"])
        .is_bad_input(&["run's own"]);
    scratch.host(["verify", "a"]).succeeds();
}
