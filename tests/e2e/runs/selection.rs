use serde_json::Value;

use crate::support::Scratch;

fn family_sizes(record: &Value) -> Vec<u64> {
    let families = record["families"].as_object().unwrap();
    families.values().map(|family| family["n"].as_u64().unwrap()).collect()
}

#[test]
fn a_limit_is_spread_over_the_families() {
    let scratch = Scratch::new();
    assert_eq!(family_sizes(&scratch.run("even", &["oracle", "--limit", "45"])), [3; 15]);
    assert_eq!(family_sizes(&scratch.run("few", &["oracle", "--limit", "4"])), [1; 4]);
    assert_eq!(family_sizes(&scratch.run("many", &["oracle", "--limit", "9999"])), [32; 15]);
}

#[test]
fn filters_combine() {
    let scratch = Scratch::new();
    let families = ["oracle", "--family", "safe_proactivity", "--family", "deletion_semantics"];
    assert_eq!(family_sizes(&scratch.run("two", &families)), [32, 32]);
    assert_eq!(
        family_sizes(&scratch.run("some", &[&families[..], &["--limit", "6"]].concat())),
        [3, 3]
    );
    let record = scratch.run("one", &["oracle", "--scenario", "dev-002"]);
    assert_eq!([&record["counts"]["scenarios"], &record["counts"]["queries"]], [1, 4]);
}

#[test]
fn a_name_that_matches_nothing_is_an_error() {
    let scratch = Scratch::new();
    let refused = |args: &[&str], phrases: &[&str]| {
        scratch.host([&["run", "oracle"], args].concat()).is_bad_input(phrases);
    };
    refused(
        &["--family", "safe_proactivity", "--family", "safety"],
        &["no family \"safety\"", "safe_proactivity"],
    );
    refused(&["--scenario", "test-001"], &["no scenario \"test-001\"", "--split"]);
    refused(&["--query", "nope"], &["no query \"nope\"", "dev-001-q"]);
    refused(&["--scenario", "dev-001", "--query", "dev-002-q1"], &["no query matches"]);
}

#[test]
fn a_sample_keeps_the_families_shares_and_follows_its_own_seed() {
    let scratch = Scratch::new();
    let question = |n: usize| format!("Why {n}?,So,{}\n", ["big", "big", "big", "small"][n % 4]);
    scratch.write(
        "q.csv",
        "question,answer,category\n".to_owned() + &String::from_iter((0..40).map(question)),
    );
    scratch.write("chat.json", r#"[{"role": "user", "content": "So."}]"#);
    let drawn = |out: &str, args: &[&str]| {
        let data = ["recency", "--data", "chat.json", "--questions", "q.csv", "--sample"];
        let sizes = family_sizes(&scratch.run(out, &[&data[..], args].concat()));
        let lines = scratch.read_lines(&format!("{out}/scores.jsonl"));
        (sizes, Vec::from_iter(lines.iter().map(|line| line["query_id"].to_string())))
    };
    let first = drawn("first", &["9"]);
    assert_eq!(first.0, [7, 2]);
    assert_eq!(drawn("same", &["9", "--seed", "1"]), first);
    let other = drawn("other", &["9", "--sample-seed", "1"]);
    assert!(other.0 == first.0 && other.1 != first.1, "{other:?}");
    assert_eq!(drawn("all", &["99"]).0, [30, 10]);
    scratch.host(["verify", "other"]).succeeds();
}
