//! The tests that take a while, or need Node.js or Chromium.

use super::*;
use crate::browser;
use crate::support::repository;

#[test]
fn a_native_program_runs_on_it() {
    let program =
        format!("node '{}'", repository().join("examples/command/keywords.mjs").display());
    let run = Scratch::new().run("run", &[&["--command", &program], &FIRST[..]].concat());
    assert_eq!(run["counts"]["failed"], 0);
    assert!(run["metrics"]["evidence_recall_at_10"].as_f64().unwrap() > 0.1);
}

#[test]
fn a_baseline_passes_its_audit() {
    let audit = Scratch::new()
        .host(words("audit recency --suite longarc-2 --fresh-seed 1 --json"))
        .succeeds()
        .json();
    assert_eq!((&audit["passed"], &audit["behaviour"]["queries"]), (&json!(true), &json!(3600)));
}

#[test]
fn a_table_pairs_the_tiers_of_the_same_stories() {
    let scratch = Scratch::new();
    for (name, flags) in [
        ("s", "--scenarios 6"),
        ("m", "--scenarios 4 --tier m"),
        ("other", "--scenarios 1 --tier l --seed 1"),
    ] {
        scratch
            .host(words(&format!(
                "dataset generate --suite longarc-2 --split dev {flags} --out {name}.jsonl"
            )))
            .succeeds();
        scratch.run(name, &words(&format!("bm25 --option top-k=300 --data {name}.jsonl")));
    }
    let table = scratch.host(words("table s m other --json")).succeeds().json();
    let [effect] = &table["length_effects"].as_array().unwrap()[..] else { panic!("{table:#}") };
    assert_eq!(
        [&effect["metric"], &effect["from"], &effect["to"]],
        ["complete_evidence_recall", "LongArc 2, tier s", "LongArc 2, tier m"]
    );

    let values = |run: &str| {
        let scores = scratch.read_lines(&format!("{run}/scores.jsonl"));
        Vec::from_iter(
            scores[..80]
                .iter()
                .filter_map(|it| it["measures"]["complete_evidence_recall"].as_f64()),
        )
    };
    let (short, long) = (values("s"), values("m"));
    let expected = (long.iter().sum::<f64>() - short.iter().sum::<f64>()) / short.len() as f64;
    assert!(expected < 0.0 && (effect["difference"].as_f64().unwrap() - expected).abs() < 1e-9);
    assert_eq!(effect["queries"], short.len());
    scratch.host(words("table s m --out table.html")).succeeds();
    browser::run("table-lengths", &[scratch.path("table.html").to_str().unwrap()]);
}
