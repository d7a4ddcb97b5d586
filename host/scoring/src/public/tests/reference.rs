//! Test vectors that the official scorers produced.

use std::collections::BTreeMap;

use serde::de::DeserializeOwned;
use serde_json::Value;

use super::*;
use crate::public::retrieval::Hits;

fn public_data(path: &str) -> PathBuf {
    let folder = std::env::var_os("LONGARC_DATA").expect("LONGARC_DATA is not set");
    Path::new(env!("CARGO_MANIFEST_DIR")).join("../..").join(folder).join(path)
}

fn reference<T: DeserializeOwned>(pointer: &str) -> T {
    let all: Value =
        longarc_suites::input::read_one(&public_data("reference_scores.json")).unwrap();
    serde_json::from_value(all.pointer(pointer).unwrap().clone()).unwrap()
}

fn strings(value: &Value) -> Vec<String> {
    serde_json::from_value(value.clone()).unwrap()
}

#[track_caller]
fn assert_close(found: f64, expected: &Value, case: &Value) {
    assert!((found - expected.as_f64().unwrap()).abs() < 1e-9, "found {found} for {case}");
}

#[test]
#[ignore = "needs LONGARC_DATA"]
fn locomo_equals_the_official_scorer() {
    let cases =
        [reference::<Vec<Value>>("/locomo/cases"), reference("/locomo/edge_cases")].concat();
    assert_eq!(cases.len(), 321);
    for case in cases {
        let text = |key: &str| case[key].as_str().map_or(case[key].to_string(), String::from);
        let category = case["category"].as_u64().unwrap() as u8;
        let found = locomo::score(category, &text("gold"), &text("prediction"));
        assert_close(found, &case["score"], &case);
    }
    let stems: BTreeMap<String, String> = reference("/locomo/stems");
    assert_eq!(stems.len(), 3285);
    for (word, stem) in stems {
        assert_eq!(porter::stem(&word), stem, "{word}");
    }
}

#[test]
#[ignore = "needs LONGARC_DATA"]
fn all_of_locomo_equals_the_official_scorer_under_three_policies() {
    let families = ["multi-hop", "temporal", "open-domain", "single-hop", "adversarial"];
    for (policy, expected) in reference::<BTreeMap<String, Value>>("/locomo/whole_dataset") {
        let found = summary(&scores(&public_data("locomo/locomo10.json"), |question| match policy
            .as_str()
        {
            "gold" => saying(&question.gold.summary()),
            "question_text" => saying(&question.query.text),
            _ => Some(Prediction { abstained: true, ..Prediction::default() }),
        }));
        assert_close(found.metrics["f1"], &expected["overall"], &expected);
        for (family, category) in families.into_iter().zip(1..) {
            let expected = &expected["by_category"][format!("{category}")];
            assert_eq!(found.families[family].n, expected["n"]);
            assert_close(found.families[family].metrics["f1"], &expected["mean"], expected);
        }
    }
}

#[test]
#[ignore = "needs LONGARC_DATA"]
fn event_ordering_equals_the_official_scorer() {
    let cases: Vec<Value> = reference("/beam_event_ordering");
    assert_eq!(cases.len(), 45);
    for case in cases {
        let found = event_ordering(&strings(&case["reference"]), &strings(&case["system_lines"]));
        assert_close(found.precision, &case["precision"], &case);
        assert_close(found.recall, &case["recall"], &case);
        assert_close(found.f1, &case["f1"], &case);
        assert_close(found.tau_norm, &case["tau_norm"], &case);
        assert_close(found.final_score, &case["final_score"], &case);
    }
}

#[test]
#[ignore = "needs LONGARC_DATA"]
fn longmemeval_retrieval_equals_the_official_scorer() {
    let cases: Vec<Value> = reference("/longmemeval_retrieval");
    assert_eq!(cases.len(), 24);
    for case in cases {
        let hits = Hits::new(&strings(&case["ranking"]), &strings(&case["gold"]));
        let k = case["k"].as_u64().unwrap() as usize;
        assert_close(hits.any(k).into(), &case["recall_any"], &case);
        assert_close(hits.all(k).into(), &case["recall_all"], &case);
        assert_close(hits.ndcg(k), &case["ndcg_any"], &case);
    }
    let oracle = summary(&scores(&public_data("longmemeval/longmemeval_oracle.json"), |_| None));
    assert_eq!(oracle.totals["longmemeval_turn_recall_all_at_10"].n, 419);
}
