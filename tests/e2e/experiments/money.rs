//! Experiments that call models.

use scripted_endpoint::Scripted;

use super::*;
use crate::models::providers::{conversation, sane};

/// Two models, twice each, on three questions: twelve calls at 0.03.
fn with_models(top: &str) -> (Scratch, Scripted) {
    let (scratch, endpoint) = (Scratch::new(), Scripted::start(sane));
    let [a, b] = ["a", "b"].map(|name| endpoint.model(name));
    scratch.write("d.json", conversation(3));
    scratch.write(
        "e.toml",
        format!(
            "{top}\nrepeats = 2\ndatasets = ['d.json']\n\
             [[adapters]]\nadapter = 'full-context'\nmodel = '{a}'\nprice = 'a=200,1000'\nname = 'a'\n\
             [[adapters]]\nadapter = 'full-context'\nmodel = '{b}'\nprice = 'b=200,1000'\nname = 'b'\n\
             [[adapters]]\nadapter = 'bm25'\n"
        ),
    );
    (scratch, endpoint)
}

#[test]
fn one_budget_covers_all_cells_and_all_attempts() {
    let (scratch, endpoint) = with_models("run-budget-calls = 7");
    for _ in 0..2 {
        experiment(&scratch, &[]).exits(3).ends_with_error(&["2 of 5 cells", "calls of 7"]);
        assert_eq!(endpoint.count(), 7);
    }
    scratch.write("e.toml", scratch.read("e.toml").replace("calls = 7", "calls = 12"));
    let table = experiment(&scratch, &[]).succeeds();
    assert!(table.stderr.contains("Paid so far: 12 calls"), "{table:?}");
    assert_eq!(endpoint.count(), 12);

    let results = &figures(&scratch, "out")["columns"][0]["results"];
    let repeats = [0, 1, 2].map(|at| results[at]["repeats"].as_array().unwrap().len());
    assert_eq!(repeats, [2, 2, 1], "a run without models is the same every time");
    let cost = results[0]["cost_per_1000_queries"].as_f64().unwrap();
    assert!((cost - 30.0).abs() < 1e-6, "{cost}");
}

#[test]
fn shards_together_stay_within_the_budget() {
    let (scratch, endpoint) = with_models("run-budget-calls = 8");
    experiment(&scratch, &["--shard", "0/2"]).exits(3);
    experiment(&scratch, &["--shard", "1/2"]).exits(3);
    assert_eq!(endpoint.count(), 8);
}

#[test]
fn an_estimate_covers_every_repeat_and_writes_nothing() {
    let (scratch, _endpoint) = with_models("");
    let estimate = || experiment(&scratch, &["--estimate", "--json"]).succeeds().json();
    let total = &estimate()["estimate"];
    assert_eq!(total["calls"]["expected"], 12.0);
    assert!((total["cost"]["expected"].as_f64().unwrap() - 0.36).abs() < 1e-6, "{total}");
    assert!(!scratch.path("out").exists());
    experiment(&scratch, &[]).succeeds();
    assert_eq!(estimate()["estimate"]["calls"]["expected"], 0.0);
}

#[test]
fn nothing_is_paid_if_a_later_cell_is_wrong() {
    let (scratch, endpoint) = with_models("");
    scratch.write("e.toml", scratch.read("e.toml") + "options = { top-k = 'x' }");
    experiment(&scratch, &[]).is_bad_input(&["top-k"]);
    assert_eq!(endpoint.count(), 0);
}
