//! A prediction depends on its own query and the events before it, and on nothing else.

use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use serde_json::{Value, json};

use super::run_both_ways;
use crate::support::{Scratch, guest};

#[test]
fn the_digest_is_the_same_across_repeats_jobs_and_isolation() {
    for adapter in ["sqlite", "bm25"] {
        let scratch = Scratch::new();
        let args = [adapter, "--split", "validation"];
        run_both_ways(&scratch, &[&args[..], &["--jobs", "1"]].concat());
        let expected = scratch.read_json("fork/run.json");
        for (out, isolation) in [("a", "fork"), ("b", "fork"), ("c", "replay"), ("d", "auto")] {
            let record =
                scratch.run(out, &[&args[..], &["--jobs", "4", "--isolation", isolation]].concat());
            for key in ["digest", "scores_digest", "fuel", "metrics"] {
                assert_eq!(record[key], expected[key], "{adapter} {isolation} {key}");
            }
        }
    }
}

#[test]
fn the_digest_covers_every_input() {
    let scratch = Scratch::new();
    let variants: [&[&str]; 7] = [
        &["bm25"],
        &["recency"],
        &["bm25", "--track", "text"],
        &["bm25", "--seed", "1"],
        &["bm25", "--fuel", "2e9"],
        &["bm25", "--memory", "512MiB"],
        &["bm25", "--split", "test"],
    ];
    let digest = |(out, args): (usize, &[&str])| {
        scratch.run(&out.to_string(), &[args, &["--limit", "2"]].concat())["digest"].to_string()
    };
    let digests: std::collections::HashSet<_> =
        variants.into_iter().enumerate().map(digest).collect();
    assert_eq!(digests.len(), variants.len());
}

#[test]
fn a_query_alone_gives_what_it_gives_in_the_full_run() {
    let scratch = Scratch::new();
    for (name, adapter) in [("sqlite", "sqlite".to_owned()), ("state", guest("keeps-state"))] {
        scratch.run(name, &[&adapter, "--isolation", "fork"]);
        for line in scratch.read_lines(&format!("{name}/predictions.jsonl")).into_iter().step_by(67)
        {
            let id = line["query_id"].as_str().unwrap();
            let out = format!("{name}-{id}");
            scratch.run(&out, &[&adapter, "--query", id]);
            assert_eq!(scratch.read_lines(&format!("{out}/predictions.jsonl")), [line]);
        }
    }
}

/// Minutes after the cutoff, or before it, and a text.
type Happening = (u8, String);

fn scenario(id: usize, past: &[Happening], future: &[Happening], question: &str) -> Value {
    let event = |known_at: String, text: &String| {
        let fact = json!({"subject": "Ana", "attribute": "city", "value": text, "valid_from": "2020-01-01"});
        json!({"known_at": known_at, "text": text, "statement": {"fact": fact}})
    };
    let before = past.iter().map(|(minutes, text)| match minutes {
        0 => event("2024-01-02T12:00".into(), text),
        _ => event(format!("2024-01-02T11:{:02}", 60 - minutes), text),
    });
    let after = future
        .iter()
        .map(|(minutes, text)| event(format!("2024-01-02T12:{minutes:02}:00.001"), text));
    let request = json!({"lookup": {"path": {"subject": "Ana", "attributes": ["city"]}}});
    let query = |known_at| json!({"known_at": known_at, "text": question, "request": request, "gold": {"answer": "x"}});
    let queries = [query("2024-01-03"), query("2024-01-02T12:00")];
    json!({"id": format!("s{id}"), "events": after.chain(before).collect::<Vec<_>>(), "queries": queries})
}

fn happenings(least: usize) -> impl Strategy<Value = Vec<Happening>> {
    prop::collection::vec(
        (prop_oneof![Just(0), 0..60_u8], "[a-cé日]{1,3}( [a-c]{1,3}){0,4}"),
        least..12,
    )
}

proptest! {
    #![proptest_config(ProptestConfig {
        cases: 6,
        max_shrink_iters: 32,
        rng_seed: RngSeed::Fixed(2),
        failure_persistence: None,
        ..ProptestConfig::default()
    })]

    #[test]
    fn events_after_a_cutoff_never_change_a_prediction_before_it(
        stories in prop::collection::vec((happenings(1), happenings(0), happenings(1), "[a-c]{1,2}"), 24),
        isolation in prop::sample::select(vec!["fork", "replay"]),
    ) {
        let scratch = Scratch::new();
        let (one, other): (Vec<_>, Vec<_>) = (stories.iter().enumerate())
            .map(|(id, (past, one, other, question))| {
                (scenario(id, past, one, question), scenario(id, past, other, question))
            })
            .unzip();
        scratch.write("one.json", json!(one).to_string());
        scratch.write("other.json", json!(other).to_string());

        for (number, adapter) in ["sqlite", "bm25", "lww", &guest("keeps-state")].into_iter().enumerate() {
            let [one, other] = ["one", "other"].map(|data| {
                let out = format!("{data}-{number}");
                scratch.run(&out, &[adapter, "--data", &format!("{data}.json"), "--isolation", isolation]);
                let lines = scratch.read_lines(&format!("{out}/predictions.jsonl"));
                // Default ids follow the file, where the future comes first.
                let cited = |line: &Value| line["cited_event_ids"].as_array().unwrap().len();
                let kept = |line: &Value| (["answer", "extras", "fuel", "log"].map(|key| line[key].clone()), cited(line));
                let (late, early): (Vec<_>, Vec<_>) = lines.chunks(2).map(|pair| (kept(&pair[0]), kept(&pair[1]))).unzip();
                (late, early)
            });
            prop_assert_eq!(one.1, other.1);
            prop_assert_ne!(one.0, other.0, "the change must matter to the later queries");
        }
    }
}
