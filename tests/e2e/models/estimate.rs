//! `run --estimate`.

use scripted_endpoint::mem0;

use super::providers::conversation;
use super::*;
use crate::support::{Scratch, public_data};

/// Answers as mem0 needs it, and bills a token for every four bytes.
fn metered() -> Scripted {
    Scripted::start(|request| {
        let Response::Whole { body, .. } = mem0::reply(request) else { unreachable!() };
        let mut reply: Value = serde_json::from_str(&body).unwrap();
        let sent =
            request.body.get("messages").map_or_else(|| request.texts().concat(), Value::to_string);
        let written = reply["choices"][0]["message"]["content"].as_str().unwrap_or_default();
        reply["usage"] =
            json!({ "prompt_tokens": sent.len() / 4, "completion_tokens": written.len() / 4 });
        Response::new(200, reply)
    })
}

/// Estimates and then makes a run. Returns the estimate and run.json.
fn check(scratch: &Scratch, args: &[&str], cap: &[&str]) -> (Value, Value) {
    let endpoint = metered();
    let (chat, embed) = (endpoint.model("chat"), endpoint.model("embed"));
    let models =
        ["--model", &chat, "--embedder", &embed, "--price=chat=0.15,0.6", "--price=embed=0.02"];
    let args = [args, &models].concat();
    let estimated = scratch.host([&["run", "--estimate", "--json"], cap, &args].concat());
    let estimate = estimated.succeeds().json()["estimate"].take();
    assert_eq!(estimate["spending"]["calls"], endpoint.count());
    assert!(!scratch.path("runs").exists());

    let run = scratch.run("out", &args);
    for (name, keys) in [
        ("calls", &["calls"][..]),
        ("tokens", &["prompt_tokens", "completion_tokens"]),
        ("cost", &["cost"]),
    ] {
        let of = |phase: &str| {
            keys.iter().filter_map(|key| run["model_usage"][phase][key].as_f64()).sum::<f64>()
        };
        let (truth, range) = (of("ingest") + of("query"), &estimate[name]);
        let [low, high] = ["low", "high"].map(|end| range[end].as_f64().unwrap());
        println!("{name}: {truth} in {range}");
        assert!(low <= truth && truth <= high && high < 2.5 * low, "{name}: {truth} in {range}");
    }
    (estimate, run)
}

pub fn holds_the_true_cost(adapter: &[&str]) {
    let data = public_data("locomo/locomo10.json");
    let (estimate, run) = check(&Scratch::new(), &[adapter, &["--data", &data]].concat(), &[]);
    let cost = |usage: &Value| usage["cost"].as_f64().unwrap_or_default();
    let [sample, rest] = [&estimate["spending"], &run["host"]["model_spending"]].map(cost);
    let whole = cost(&run["model_usage"]["ingest"]) + cost(&run["model_usage"]["query"]);
    println!("the sample cost {sample} and the rest {rest}, of {whole}");
    assert!(
        sample < 0.1 * whole && sample + rest <= whole * 1.0001,
        "{sample} + {rest} of {whole}"
    );
}

#[test]
#[ignore = "needs LONGARC_DATA"]
fn holds_the_true_cost_of_the_baselines() {
    holds_the_true_cost(&["full-context"]);
    holds_the_true_cost(&["rag"]);
}

#[test]
fn a_history_that_is_too_much_for_the_cap_is_projected_from_its_start() {
    let scratch = Scratch::new();
    scratch.write("d.json", conversation(300));
    let args = [&crate::support::guest("asker"), "--data", "d.json"];
    let (estimate, _) = check(&scratch, &args, &["--run-budget-calls=250"]);
    assert_eq!(estimate["is_extrapolated"], true);
    assert!(estimate["spending"]["calls"].as_u64().unwrap() <= 250);
}

#[test]
fn states_its_cap_and_needs_a_model_that_answers() {
    let scratch = Scratch::new();
    scratch.host(["run", "bm25", "--estimate"]).is_bad_input(&["no cost to estimate"]);
    scratch.write("d.json", conversation(30));
    let args = ["run", "full-context", "--data", "d.json", "--estimate", "--model"];
    let run = |endpoint: &Scripted| scratch.host([&args[..], &[&endpoint.model("m")]].concat());
    run(&Scripted::replying([Response::new(413, "")])).is_bad_input(&["rejected every request"]);
    let shown = run(&metered()).succeeds();
    assert!(shown.stderr.contains("stops at 2,000 calls or 4,000,000 tokens"), "{shown:?}");
    assert!(
        shown.stdout.contains("The run: 1 scenario") && shown.stdout.contains("expected"),
        "{shown:?}"
    );
}
