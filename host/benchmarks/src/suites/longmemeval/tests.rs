use std::fs;

use serde_json::{Value, json};
use tempfile::TempDir;

use super::*;
use crate::retrieval::Hits;
use crate::testing::*;

#[test]
fn longmemeval_sorts_stably_and_shows_sessions_dated_after_the_question() {
    let scenarios = read(&sample("longmemeval.json")).unwrap();
    assert_eq!(
        ids_and_sessions(&scenarios[0]),
        [
            ("sharegpt_x_1", 1),
            ("answer_7_2_1", 2),
            ("sharegpt_x#4_1", 3),
            ("answer_7_1_1", 4),
            ("answer_7_1_2", 4)
        ]
    );
    let question = &scenarios[0].questions[0];
    assert_eq!(question.query.as_of.to_string(), "2023-04-10T12:00:00Z");
    assert_eq!(question.query.known_at.to_string(), "2023-04-10T17:50:00Z");
    assert_eq!(
        json!(question.gold),
        json!({
            "benchmark": "longmemeval", "question_type": "temporal-reasoning", "abstention": false,
            "answer": "2", "evidence": ["answer_7_1_1", "answer_7_1_2"], "evidence_sessions": [2, 4],
        })
    );
    assert_eq!(json!(scenarios[1].questions[0].gold)["abstention"], true);
}

#[test]
fn longmemeval_instances_may_be_files_in_a_folder_and_the_oracle_is_noted() {
    let folder = TempDir::new().unwrap();
    for (index, instance) in sample_json("longmemeval.json").as_array().unwrap().iter().enumerate()
    {
        fs::write(folder.path().join(format!("{index}.json")), instance.to_string()).unwrap();
    }
    assert_eq!(read(folder.path()).unwrap(), read(&sample("longmemeval.json")).unwrap());
    assert!(Dataset::open(folder.path()).unwrap().notes.is_empty());
    assert!(Dataset::open(&folder.path().join("1.json")).unwrap().notes[0].contains("oracle"));
}

#[test]
fn longmemevals_own_metrics_see_user_turns_and_answerable_questions_only() {
    let scores = scores(&sample("longmemeval.json"), |_| citing("answer_7_1_2 answer_7_1_1"));
    assert_measures(
        &scores[0],
        &[
            ("evidence_all_at_1", 0.0),
            ("longmemeval_turn_recall_all_at_1", 1.0),
            ("session_all_at_10", 0.0),
            ("longmemeval_session_recall_all_at_1", 1.0),
        ],
    );
    assert!(scores[1].measures.keys().all(|key| !key.starts_with("longmemeval_")));
}

#[test]
fn the_other_turns_of_an_evidence_session_earn_nothing_in_turn_to_session() {
    let (mut data, file) =
        (sample_json("longmemeval.json"), tempfile::NamedTempFile::new().unwrap());
    let other = json!({"role": "user", "content": "And a soup?", "has_answer": false});
    data[0]["haystack_sessions"][0].as_array_mut().unwrap().push(other);
    fs::write(file.path(), data.to_string()).unwrap();
    assert_measures(
        &scores(file.path(), |_| citing("answer_7_1_3 sharegpt_x_1 answer_7_1_1"))[0],
        &[
            ("longmemeval_session_recall_any_at_1", 1.0),
            ("longmemeval_turn_to_session_recall_any_at_1", 0.0),
            ("longmemeval_turn_to_session_recall_all_at_3", 1.0),
            ("longmemeval_turn_to_session_ndcg_any_at_1", 0.0),
            ("longmemeval_turn_to_session_ndcg_any_at_3", 1.0 / libm::log2(3.0)),
        ],
    );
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
        assert_close(official_retrieval::ndcg(&hits, k), &case["ndcg_any"], &case);
    }
    let oracle = summary(&scores(&public_data("longmemeval/longmemeval_oracle.json"), |_| None));
    assert_eq!(oracle.totals["longmemeval_turn_recall_all_at_10"].n, 419);
}
