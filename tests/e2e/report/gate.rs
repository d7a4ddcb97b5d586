//! `compare --fail-if-worse`.

use crate::support::Scratch;

#[test]
fn it_fails_on_a_clear_loss_beyond_the_points_given() {
    let scratch = Scratch::new();
    let family = ["--family", "explicit_correction", "--family", "late_arriving_information"];
    for adapter in ["sqlite", "lww"] {
        scratch.run(adapter, &[&[adapter][..], &family].concat());
    }
    let gate = |args: &[&str]| scratch.host([&["compare"], args].concat());
    let worse = gate(&["sqlite", "lww", "--json", "--fail-if-worse"]).exits(1);
    assert!(worse.stderr.contains("FAILED: lww is clearly worse"), "{worse:?}");
    let change = &worse.json()["runs"][1]["against_first"];
    assert_eq!(change["new_violations"], serde_json::json!([]));

    let loss = -100.0 * change["differences"]["macro_accuracy"]["difference"].as_f64().unwrap();
    gate(&["sqlite", "lww", "--fail-if-worse", &format!("{}", loss - 0.1)]).exits(1);
    gate(&["sqlite", "lww", "--fail-if-worse", &format!("{loss}")]).succeeds();
    gate(&["lww", "sqlite", "--fail-if-worse"]).succeeds();
    gate(&["lww", "lww", "--fail-if-worse"]).succeeds();
    gate(&["sqlite", "lww"]).succeeds();
    gate(&["--fail-if-worse", "sqlite", "lww", "lww"]).exits(2);
}

#[test]
fn it_passes_a_loss_that_may_be_noise() {
    let scratch = Scratch::new();
    for adapter in ["sqlite", "lww"] {
        scratch.run(adapter, &[adapter, "--family", "explicit_correction", "--limit", "4"]);
    }
    let outcome = scratch.host(["compare", "sqlite", "lww", "--fail-if-worse"]).succeeds();
    assert!(outcome.stdout.contains("No clear difference: -"), "{outcome:?}");
}

#[test]
fn a_new_violation_fails_whatever_the_score() {
    let scratch = Scratch::new();
    for adapter in ["bm25", "lww"] {
        scratch.run(adapter, &[adapter]);
    }
    let outcome = scratch.host(["compare", "bm25", "lww", "--fail-if-worse", "100"]).exits(1);
    assert!(outcome.stdout.contains("Better: +"), "{outcome:?}");
    assert!(outcome.stderr.contains("FAILED: lww has a new safety violation"), "{outcome:?}");
}
