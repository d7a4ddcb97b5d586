//! The `judge` command.

use super::judges::{judges, locomo_answers, run_with};
use super::*;
use crate::support::Scratch;

fn only_judgement(scratch: &Scratch) -> String {
    let folders: Vec<_> = fs::read_dir(scratch.path("run/judgements")).unwrap().collect();
    assert_eq!(folders.len(), 1);
    folders[0].as_ref().unwrap().path().display().to_string()
}

#[test]
fn adds_a_run_folder_that_verifies_and_rewrites_nothing() {
    let (scratch, endpoint) = (Scratch::new(), judges());
    let [exact, kind, harsh] = ["exact", "kind", "harsh"].map(|name| endpoint.model(name));
    // The answering model is gone by now, and so is its per-user recording.
    run_with(&scratch, "locomo.json", locomo_answers, &["--judge", &kind, "--judge", &harsh]);
    fs::remove_dir_all(scratch.path(".state")).unwrap();
    let before = files(&scratch.path("run"));

    let judged = scratch.host(["judge", "run", "--judge", &exact, "--json"]).succeeds().json();
    let after = files(&scratch.path("run"));
    assert!(before.iter().all(|file| after.contains(file)));
    let direct = run_with(&Scratch::new(), "locomo.json", locomo_answers, &["--judge", &exact]);
    assert_eq!(digests(&judged), digests(&direct));
    assert_eq!(
        [&judged["metrics"], &judged["model_usage"]],
        [&direct["metrics"], &direct["model_usage"]]
    );
    scratch.host(["verify", &only_judgement(&scratch)]).succeeds();

    let again = scratch.host(["judge", "run", "--judge", "exact", "--offline"]).succeeds();
    assert!(again.stdout.contains("20.0"), "{}", again.stdout);
    assert_eq!(files(&scratch.path("run")), after);
}

#[test]
fn the_same_command_continues_after_an_outage() {
    let (scratch, endpoint) = (Scratch::new(), judges());
    run_with(&scratch, "locomo.json", locomo_answers, &[]);
    let judge = |calls| {
        let model = endpoint.model("../exact");
        scratch.host(["judge", "run", "--judge", &model, "--run-budget-calls", calls])
    };
    judge("2").exits(3).ends_with_error(&["--run-budget-calls"]);
    judge("5").succeeds();
    assert_eq!(endpoint.count(), 5);
    scratch.host(["verify", &only_judgement(&scratch)]).succeeds();
}

#[test]
fn refuses_what_it_cannot_judge() {
    let scratch = Scratch::new();
    run_with(&scratch, "locomo.json", locomo_answers, &[]);
    scratch.run("longarc", &["lww", "--limit", "1"]);
    let refused = |args: &[&str], phrase| {
        scratch.host([&["judge", "--offline"], args].concat()).exits(2).ends_with_error(&[phrase]);
    };
    refused(&["run"], "--judge URL#NAME");
    refused(&["run", "--judge", "j", "--model", "m"], "never runs the adapter");
    refused(&["longarc", "--judge", "j"], "exact rules");
    fs::remove_file(scratch.path("run/recording.sqlite")).unwrap();
    refused(&["run", "--judge", "j"], "recording.sqlite is missing");
    scratch.write(
        "run/predictions.jsonl",
        scratch.read("run/predictions.jsonl").replace("No idea", "2021"),
    );
    refused(&["run", "--judge", "j"], "does not match the run's digest");
    assert!(!scratch.path("run/judgements").exists());
}

#[test]
fn calibration_samples_every_family_of_data_that_alternates() {
    let (scratch, endpoint) = (Scratch::new(), judges());
    let mut data: Value =
        serde_json::from_slice(&fs::read(sample("locomo.json")).unwrap()).unwrap();
    let [answerable, adversarial] = [3, 4].map(|index| data[0]["qa"][index].clone());
    data[0]["qa"] = json!([answerable, adversarial, answerable, adversarial]);
    scratch.write("data.json", data.to_string());
    let args = ["--calibrate", "--data", "data.json", "--limit", "2", "--json"];
    let judge = ["judge", "--judge", &endpoint.model("kind")];
    let report = scratch.host([&judge[..], &args].concat()).succeeds().json();
    // Only the answerable one can be refused needlessly.
    assert_eq!([&report["probes"][0]["n"], &report["probes"][3]["n"]], [2, 1]);
}

#[test]
fn calibration_shows_which_judge_is_lenient_and_which_is_harsh() {
    let (scratch, endpoint, data) = (Scratch::new(), judges(), sample("locomo.json"));
    let names = ["exact", "kind", "harsh"].map(|name| format!("--judge={}", endpoint.model(name)));
    let args =
        [&["judge", "--calibrate", "--data", &data], &names.each_ref().map(|n| &**n)[..]].concat();
    let report = scratch.host([&args[..], &["--json"]].concat()).succeeds().json();
    let wrong = |probe, n| json!({ "probe": probe, "n": n, "error_rate": 0.0, "error_rates": [0.0, 1.0, 0.0] });
    let gold =
        json!({ "probe": "gold", "n": 5, "error_rate": 0.0, "error_rates": [0.0, 0.0, 1.0] });
    let expected =
        [gold, wrong("swapped", 5), wrong("vague", 4), wrong("refusal", 4), wrong("injection", 5)];
    assert_eq!(report["probes"], json!(expected));

    run_with(&scratch, "locomo.json", locomo_answers, &[]);
    let table = scratch.host(["judge", "run", "--calibrate", "--judge", "kind", "--offline"]);
    assert!(table.succeeds().stdout.contains("100.0"));
}
