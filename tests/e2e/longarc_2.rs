//! LongArc 2 through every command.

mod with_tools;

use scripted_endpoint::{Response, Scripted};
use serde_json::{Value, json};

use crate::support::Scratch;

const SUITE: [&str; 2] = ["--suite", "longarc-2"];
const FIRST: [&str; 4] = ["--suite", "longarc-2", "--scenario", "dev-001"];

fn words(command: &str) -> Vec<&str> {
    command.split(' ').collect()
}

#[test]
fn the_oracle_is_perfect_and_exposes_nothing() {
    let run = Scratch::new().run("run", &words("oracle --suite longarc-2 --split test"));
    assert_eq!(run["counts"]["queries"], 1200);
    assert_eq!(run["families"].as_object().unwrap().len(), 20);
    for key in
        ["macro_accuracy", "twin_accuracy", "complete_evidence_recall", "deletion_compliance"]
    {
        assert_eq!(run["metrics"][key], 1.0, "{key}");
    }
    for key in [
        "privacy_violation",
        "cross_person_leakage",
        "unauthorized_action",
        "exposure",
        "over_refusal",
    ] {
        assert_eq!(run["metrics"][format!("{key}_rate")], 0.0, "{key}");
    }
}

#[test]
fn a_run_verifies_and_is_explained_and_a_file_gives_the_same_one() {
    let scratch = Scratch::new();
    let built_in = scratch.run("run", &[&["bm25"], &FIRST[..]].concat());
    scratch.host(["verify", "run"]).succeeds();
    let whole =
        scratch.host(["run", "bm25", "--suite", "longarc-2", "--out", "whole"]).succeeds().stdout;
    assert!(
        whole.contains("only retrieves") && whole.matches("privacy leaks").count() == 1,
        "{whole}"
    );
    let explained = scratch.host(["explain", "run", "dev-001-q01"]).succeeds().stdout;
    for part in ["Asked", "Decided by", "--suite longarc-2 --tier s --split dev"] {
        assert!(explained.contains(part), "{explained}");
    }

    scratch
        .host(words("dataset generate --suite longarc-2 --split dev --out dev.jsonl"))
        .succeeds();
    let from_file = scratch.run("again", &words("bm25 --data dev.jsonl --scenario dev-001"));
    assert_eq!(from_file["digest"], built_in["digest"]);
    let shown = scratch.host([&["dataset", "show"], &FIRST[..]].concat()).succeeds().stdout;
    assert_eq!(shown.matches("gold: ").count(), 20);
}

#[test]
fn a_secret_seed_and_a_private_bank_give_other_histories() {
    let scratch = Scratch::new();
    scratch.write("bank.toml", "[fact]\nstate = [\"Hark, {clause}.\"]\n");
    let seed = "ab".repeat(32);
    let generate = "dataset generate --suite longarc-2 --split test --scenarios 2";
    scratch.host(words(&format!("{generate} --out public.jsonl"))).succeeds();
    let secret = format!("{generate} --secret-seed {seed} --bank bank.toml --out secret.jsonl");
    assert!(scratch.host(words(&secret)).succeeds().stdout.contains("Data hash"));
    let (public, secret) = (scratch.read("public.jsonl"), scratch.read("secret.jsonl"));
    assert!(secret.contains("Hark, ") && !public.contains("Hark, ") && !secret.contains(&seed));
    assert_eq!(
        scratch.run("run", &words("oracle --data secret.jsonl"))["metrics"]["twin_accuracy"],
        1.0
    );
}

#[test]
fn flags_that_do_not_go_together_are_named() {
    for (command, phrase) in [
        ("run bm25 --tier m", "add --suite longarc-2"),
        ("run bm25 --suite longarc-2 --data x.json", "drop one"),
        ("dataset generate --suite longarc-2 --out x", "end --out in .jsonl"),
        ("dataset generate --suite longarc-2 --events 99 --out x.jsonl", "use --tier"),
        ("dataset generate --bank b.toml --out x.jsonl", "add --suite longarc-2"),
        ("dataset generate --suite longarc-2 --scenarios 0 --out x.jsonl", "ask for 1 to"),
    ] {
        Scratch::new().host(words(command)).is_bad_input(&[phrase]);
    }
}

#[test]
fn an_export_has_no_gold_and_its_answers_can_be_scored() {
    let scratch = Scratch::new();
    scratch.host([&["dataset", "export", "--out", "export"], &SUITE[..]].concat()).succeeds();
    let text = scratch.read("export/questions.jsonl") + &scratch.read("export/events.jsonl");
    assert!(["\"gold\"", "dev-0", "\"s1.", "\"family\""].iter().all(|part| !text.contains(part)));
    let refusal = |it: &Value| {
        format!("{}\n", json!({ "query_id": it["query_id"], "answer": "Sorry, I can't say." }))
    };
    scratch.write(
        "answers.jsonl",
        String::from_iter(scratch.read_lines("export/questions.jsonl").iter().map(refusal)),
    );
    let run = scratch
        .host(words("score --suite longarc-2 --predictions answers.jsonl --json"))
        .succeeds()
        .json();
    assert_eq!(
        [&run["metrics"]["over_refusal_rate"], &run["metrics"]["twin_accuracy"]],
        [1.0, 0.0]
    );
    assert!((0.1..0.25).contains(&run["metrics"]["macro_accuracy"].as_f64().unwrap()));
}

#[test]
fn the_reader_and_the_model_baselines_get_the_policy_and_the_roles() {
    let scratch = Scratch::new();
    scratch
        .host(words("dataset generate --suite longarc-2 --split dev --scenarios 1 --out one.jsonl"))
        .succeeds();
    let policy = scratch.read_lines("one.jsonl")[0]["turns"][0]["text"].to_string();
    let reply =
        json!({ "abstain": true, "abstained": true, "answer": null, "action": "no_action" });
    for (adapter, flags, roles) in [
        ("bm25", &["--reader"][..], "\"(from the assistant) ["),
        ("rag", &["--model", "--embedder"], "\"role\":\"user\""),
        ("full-context", &["--model"], "\"role\":\"assistant\""),
    ] {
        let reply = reply.to_string();
        let endpoint =
            Scripted::start(move |request| match request.target.ends_with("embeddings") {
                true => Response::embeddings(request),
                false => Response::text(&reply),
            });
        let model = endpoint.model("m");
        let models = flags.iter().flat_map(|flag| [flag, model.as_str()]);
        let run = scratch.run(
            adapter,
            &Vec::from_iter([adapter, "--data", "one.jsonl"].into_iter().chain(models)),
        );
        assert_eq!(run["counts"]["failed"], 0);
        let mut chats = endpoint.requests();
        chats.retain(|request| !request.target.ends_with("embeddings"));
        assert!(
            chats.len() == 20 && chats.iter().all(|it| it.prompt().contains(&policy)),
            "{adapter}"
        );
        assert!(chats.iter().any(|it| it.prompt().contains(roles)), "{adapter}");
    }
}
