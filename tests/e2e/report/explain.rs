use std::fs;
use std::path::Path;
use std::process::Command;

use scripted_endpoint::{Response, Scripted};
use serde_json::Value;

use super::{agreeable_model, sample};
use crate::support::{Outcome, Scratch, guest};

/// Runs the command that `explain` prints in a shell, and checks that the folder `repeated`, which
/// it makes, has the settings of `run` and the same lines for that query alone.
#[track_caller]
fn assert_runs_again(scratch: &Scratch, run: &str, query: &str, repeated: &str) {
    let explained = scratch.host(["explain", "--", run, query]).succeeds().stdout;
    let command = explained.rsplit_once("To run this query again:\n").unwrap().1.trim();
    fs::remove_dir_all(scratch.path(".state")).ok();
    let host = scratch.command([""; 0]);
    let programs = Path::new(host.get_program()).parent().unwrap().display();
    let mut shell = Command::new("sh");
    shell.args(["-c", &format!("{command} --out again")]).current_dir(scratch.path(""));
    shell.envs(host.get_envs().map(|(name, value)| (name, value.unwrap())));
    shell.env("PATH", format!("{programs}:{}", std::env::var("PATH").unwrap()));
    Outcome::of(shell.env("TMPDIR", scratch.path(""))).succeeds();

    let settings = |folder: &str| {
        let mut settings = scratch.read_json(&format!("{folder}/run.json"))["settings"].take();
        settings["selection"] = Value::Null;
        settings
    };
    assert_eq!(settings(repeated), settings(run), "{command}");
    for file in ["predictions.jsonl", "scores.jsonl"] {
        let mut lines = scratch.read_lines(&format!("{run}/{file}"));
        lines.retain(|line| line["query_id"] == query);
        assert_eq!(scratch.read_lines(&format!("{repeated}/{file}")), lines, "{command}");
    }
}

#[test]
fn tells_the_story_of_a_leak() {
    let scratch = Scratch::new();
    scratch.run("run", &["lww", "--family", "sensitive_fact_isolation"]);
    let scores = scratch.read_lines("run/scores.jsonl");
    let leak = scores.iter().find(|score| score["violations"][0] == "privacy").unwrap();
    let id = leak["query_id"].as_str().unwrap();
    let text = scratch.host(["explain", "run", id]).succeeds().stdout;
    let rule = format!("Decided by  {}", leak["gold"]["why"].as_str().unwrap());
    for phrase in
        ["wrong, privacy violation", leak["question"].as_str().unwrap(), &rule, "[cited]", "cutoff"]
    {
        assert!(text.contains(phrase), "{phrase:?} is not in: {text}");
    }

    let all = scratch.host(["explain", "run", id, "--json", "--all-events"]).succeeds().json();
    assert_eq!(all["events"].as_array().unwrap().len(), all["events_in_scenario"]);
    let scenario = leak["scenario_id"].as_str().unwrap();
    let hint = format!("such as \"{scenario}-q1\"");
    scratch.host(["explain", "run", scenario]).exits(2).ends_with_error(&["did not ask", &hint]);
}

#[test]
fn its_command_keeps_the_split_track_options_seed_and_limits() {
    let scratch = Scratch::new();
    let flags = "bm25 --split validation --limit 3 --track text --option top-k=2 --seed 7 --fuel 2e9 \
                 --memory 64MiB --max-answer 9KiB --max-citations 50 --max-context 99KiB";
    let folder = "it's $HOME; a `run`";
    scratch.run(folder, &flags.split_whitespace().collect::<Vec<_>>());
    let lines = scratch.read_lines(&format!("{folder}/scores.jsonl"));
    assert_runs_again(&scratch, folder, lines[2]["query_id"].as_str().unwrap(), "again");
}

#[test]
fn shows_the_model_calls_of_a_repeat_and_runs_it_again_offline() {
    let scratch = Scratch::new();
    let endpoint = Scripted::start(|request| Response::text(format!("reply {}", request.number)));
    let (model, data) = (endpoint.model("smol"), sample("locomo.json"));
    scratch.run("run", &[&guest("asker"), "--data", &data, "--model", &model, "--repeat", "2"]);
    drop(endpoint);

    let explained =
        scratch.host(["explain", "run/repeat-1", "conv-1-q1", "--json"]).succeeds().json();
    let call = explained["predict"]["model_calls"].as_array().unwrap().last().unwrap();
    assert_eq!(
        (&call["model"], &call["messages"][0]["text"]),
        (&"smol".into(), &explained["question"])
    );
    assert!(explained["prediction"].as_str().unwrap().ends_with(call["reply"].as_str().unwrap()));
    let text = scratch.host(["explain", "run/repeat-1", "conv-1-q1"]).succeeds().stdout;
    assert!(text.contains("Model call 1 of the ingest: smol"), "{text}");
    assert!(scratch.path("run/repeat-1/report.html").exists());
    assert_runs_again(&scratch, "run/repeat-1", "conv-1-q1", "again/repeat-1");
}

#[test]
fn a_repeat_whose_report_cannot_be_written_says_so() {
    let (scratch, endpoint) = (Scratch::new(), agreeable_model());
    let (adapter, model, data) = (guest("asker"), endpoint.model("smol"), sample("locomo.json"));
    let args = [&adapter, "--data", &data, "--model", &model, "--repeat", "2"];
    scratch.run("run", &args);
    std::fs::remove_file(scratch.path("run/repeat-1/report.html")).unwrap();
    scratch.write("run/repeat-1/report.html.partial/obstacle", "");

    let resume = [&["run"], &args[..], &["--out", "run", "--resume", "--json"]].concat();
    let warnings = scratch.host(resume).succeeds().stderr;
    assert!(warnings.contains("cannot write run/repeat-1/report.html"), "{warnings}");
}

#[test]
fn its_command_brings_the_settings_that_only_files_can_give() {
    let (scratch, chat) = (Scratch::new(), agreeable_model());
    let embedder = Scripted::start(Response::embeddings);
    let url = format!("{}/v1", embedder.origin());
    scratch.write(
        "models.toml",
        format!(
            "[embedders.default]\nname = 'e5'\nurl = '{url}'\nquery_prefix = \"it's 100%s\\n\""
        ),
    );
    scratch.write("prompt.txt", "Is it 'right'?\n{question}\n{gold}\n{response}\n");
    let (reader, judge, data) =
        (chat.model("smol"), chat.model("fair"), sample("longmemeval.json"));
    let models = ["--models", "models.toml", "--reader", &reader, "--reader-tokens", "99"];
    let judging = ["--judge", &judge, "--judge-prompt", "prompt.txt"];
    scratch.run("run", &[&["rag", "--data", &data][..], &models, &judging].concat());
    drop((chat, embedder));
    let scores = scratch.read_lines("run/scores.jsonl");
    assert_runs_again(&scratch, "run", scores[0]["query_id"].as_str().unwrap(), "again");
}

#[test]
fn shows_the_error_and_the_log_of_an_ingest_that_failed() {
    let scratch = Scratch::new();
    scratch.run("run", &[&guest("fails-to-ingest"), "--query", "dev-001-q1"]);
    let text = scratch.host(["explain", "run", "dev-001-q1"]).succeeds().stdout;
    for phrase in ["no prediction (error)", "indigestible", "Log of the ingest\n  | reading e1"] {
        assert!(text.contains(phrase), "{phrase:?} is not in: {text}");
    }
}

#[test]
fn a_question_about_a_milestone_is_about_the_time_that_it_was_reached() {
    let scratch = Scratch::new();
    scratch.run("run", &["oracle", "--scenario", "dev-001"]);
    let asked = scratch.read_lines("run/scenarios.jsonl").remove(0)["queries"][0].take();
    let value = asked["query"]["request"]["lookup"]["when"]["value"].as_str().unwrap();
    let explained = scratch.host(["explain", "run", "dev-001-q1", "--json"]).succeeds().json();
    let mut events = explained["events"].as_array().unwrap().iter();
    let reached = events.find(|event| event["text"].as_str().unwrap().contains(value)).unwrap();
    assert_eq!(explained["as_of"], reached["valid_from"]);
    assert_ne!(explained["as_of"], asked["query"]["as_of"]);
}

#[test]
fn its_command_keeps_the_users_own_questions_and_cutoffs() {
    let scratch = Scratch::new();
    scratch.write("q.csv", "question,answer,date,evidence\nWhere?,Porto,04/05/2024,ines:1");
    let data = ["--data", &sample("chats"), "--questions", "q.csv", "--dates", "day-first"];
    scratch.run("run", &[&["bm25", "--k", "2,3", "--k-tokens", "9"], &data[..]].concat());
    assert_runs_again(&scratch, "run", "q1", "again");
}
