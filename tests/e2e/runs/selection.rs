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
