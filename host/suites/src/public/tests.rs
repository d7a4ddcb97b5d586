//! The importers, on the synthetic files in `samples/`.

use std::fs;
use std::path::{Path, PathBuf};

use anyhow::Result;
use proptest::prelude::*;
use proptest::sample::Index;
use proptest::test_runner::RngSeed;
use serde_json::{Value, json};
use tempfile::TempDir;

use crate::mutation::misplace_a_value;
use crate::{Benchmark, Dataset, Scenario};

const BEAM_CHAT: &str = "beam/2/chat_trunecated.json";
const BEAM_QUESTIONS: &str = "beam/2/probing_questions/probing_questions.json";
/// Each sample file, and the path that opens its dataset.
const FILES: [(&str, &str); 8] = [
    ("locomo.json", "locomo.json"),
    ("longmemeval.json", "longmemeval.json"),
    (BEAM_CHAT, "beam"),
    (BEAM_QUESTIONS, "beam"),
    ("beam/10/chat.json", "beam"),
    ("beam/10/probing_questions/probing_questions.json", "beam"),
    ("touchstone/data/fixture_sample.json", "touchstone"),
    ("touchstone/data/questions.json", "touchstone"),
];

fn sample(path: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("src/public/samples").join(path)
}

fn read(path: &Path) -> Result<Vec<Scenario>> {
    Dataset::open(path)?.scenarios()?.collect()
}

fn sample_json(file: &str) -> Value {
    serde_json::from_slice(&fs::read(sample(file)).unwrap()).unwrap()
}

fn copy_of_samples() -> TempDir {
    let folder = TempDir::new().unwrap();
    for (file, _) in FILES {
        fs::create_dir_all(folder.path().join(file).parent().unwrap()).unwrap();
        fs::copy(sample(file), folder.path().join(file)).unwrap();
    }
    folder
}

/// Reads the dataset that `file` is part of, with other content in that file.
fn read_with(file: &str, content: impl AsRef<[u8]>) -> Result<Vec<Scenario>> {
    let folder = copy_of_samples();
    fs::write(folder.path().join(file), content).unwrap();
    read(&folder.path().join(FILES.iter().find(|pair| pair.0 == file).unwrap().1))
}

fn ids_and_sessions(scenario: &Scenario) -> Vec<(&str, u32)> {
    scenario.events.iter().map(|event| (event.event_id.as_str(), event.session)).collect()
}

#[test]
fn locomo_names_its_categories_and_repairs_its_evidence() {
    let scenario = &read(&sample("locomo.json")).unwrap()[0];
    assert_eq!(
        ids_and_sessions(scenario),
        [("D1:1", 1), ("D1:2", 1), ("D2:1", 2), ("D10:1", 3), ("D10:2", 3)]
    );
    let questions: Vec<_> = (scenario.questions.iter())
        .map(|q| format!("{} {} {:?} {}", q.id, q.family, q.gold.evidence(), q.gold.summary()))
        .collect();
    assert_eq!(
        questions,
        [
            r#"conv-1-q0 multi-hop ["D2:1", "D10:2"] rowing, pottery"#,
            r#"conv-1-q1 temporal ["D10:1"] 2021"#,
            r#"conv-1-q2 open-domain [] Yes; SECRET reasoning"#,
            r#"conv-1-q3 single-hop ["D1:1"] Pixel"#,
            r#"conv-1-q4 adversarial ["D1:2"] Not mentioned in the conversation"#,
        ]
    );
    assert_eq!(scenario.questions[0].query.as_of.to_string(), "2023-07-02T00:05:00Z");
}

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
fn beam_prefers_the_truncated_chat_and_reads_plans() {
    assert_eq!(
        Dataset::open(&sample("beam")).unwrap().notes,
        ["Read chat.json for conversation 10.", "Read chat_trunecated.json for conversation 2."]
    );
    let scenarios = read(&sample("beam")).unwrap();
    for scenario in &scenarios {
        assert_eq!(ids_and_sessions(scenario), [("0", 1), ("1", 1), ("2", 2), ("3", 2)]);
    }
    let questions: Vec<_> = (scenarios.iter().flat_map(|scenario| &scenario.questions))
        .map(|question| (question.id.as_str(), question.gold.evidence().join(" ")))
        .collect();
    assert_eq!(
        questions,
        [
            ("2-abstention-0", String::new()),
            ("2-event_ordering-0", "0 2".into()),
            ("10-knowledge_update-0", "0 2".into())
        ]
    );
    assert_eq!(read(&sample("beam/2/probing_questions/..")).unwrap(), scenarios[..1]);
    assert_eq!(read(&sample("beam/2/chat.json")).unwrap()[0].events.len(), 6);
}

#[test]
fn touchstone_opens_from_any_of_its_paths() {
    let scenarios = read(&sample("touchstone")).unwrap();
    assert_eq!(scenarios[0].questions[1].query.as_of.to_string(), "2026-05-27T00:00:00Z");
    for path in ["data", "data/questions.json", "data/fixture_sample.json"] {
        let path = sample("touchstone").join(path);
        let dataset = Dataset::open(&path).unwrap();
        assert_eq!(dataset.benchmark, Benchmark::Touchstone);
        assert_eq!(dataset.judge_prompt.unwrap(), "判断回答是否正确。\n");
        assert_eq!(read(&path).unwrap(), scenarios);
    }
}

#[test]
fn gold_survives_being_stored() {
    for (_, path) in FILES {
        for question in read(&sample(path)).unwrap().into_iter().flat_map(|s| s.questions) {
            let stored = serde_json::to_string(&question.gold).unwrap();
            assert_eq!(serde_json::from_str::<crate::Gold>(&stored).unwrap(), question.gold);
        }
    }
}

#[test]
fn faults_are_refused_with_their_place() {
    for (file, old, new, expected) in [
        ("locomo.json", "\"category\": 4", "\"category\": 6", "[0].qa[3].category: \"6\" is not"),
        ("locomo.json", "\"answer\": 2021", "\"x\": 0", "[0].qa[1]: missing field `answer`"),
        ("locomo.json", "8 May", "38 May", "[0].conversation.session_1_date_time: \"1:56 pm on 38"),
        ("locomo.json", "session_2_date_time", "x", "needs a `session_2_date_time`"),
        ("locomo.json", "\"session_2\"", "\"session_1\"", "duplicate field `session_1`"),
        ("locomo.json", "\"D2:1\",", "\"D1:1\",", "session_2[0].dia_id: an earlier turn has"),
        ("locomo.json", "\"D2:1\",", "\"undelivered:e1\",", "are reserved"),
        ("locomo.json", "\"I go rowing on Sundays.\"", "[]", "conversation.session_2[0].text: inv"),
        ("longmemeval.json", "\"empty\",", "", "haystack_session_ids: it has 4 entries for 5"),
        ("longmemeval.json", "temporal-reasoning", "other", "question_type: unknown variant"),
        (BEAM_CHAT, "\"id\": 3", "\"id\": 0", "[1].turns[0][1].id: an earlier turn"),
        (BEAM_CHAT, "\"March-15-2024\"", "null", "[0].turns: the first message needs"),
        (BEAM_QUESTIONS, "\"abstention\"", "\"abstain\"", "abstain: the abilities are"),
        (BEAM_QUESTIONS, "\"Sketch\", \"Slab\"", "", "event_ordering[0].rubric: a rubric needs"),
    ] {
        let content = fs::read_to_string(sample(file)).unwrap().replacen(old, new, 1);
        let message = read_with(file, content).expect_err(expected).to_string();
        assert!(message.contains(&format!("{file}:")) && message.contains(expected), "{message}");
    }
}

#[test]
fn paths_that_are_no_dataset_say_what_to_give() {
    let folder = copy_of_samples();
    fs::create_dir_all(folder.path().join("tiers/100K")).unwrap();
    fs::create_dir_all(folder.path().join("tiers/1M")).unwrap();
    fs::remove_file(folder.path().join("beam/10/chat.json")).unwrap();
    fs::remove_file(folder.path().join("touchstone/data/questions.json")).unwrap();
    fs::write(folder.path().join("other.json"), r#"{"data": []}"#).unwrap();
    for (path, expected) in [
        ("", "mixes formats"),
        ("other.json", r#"or Touchstone data; its keys are ["data"]"#),
        ("tiers", "give one of its folders: 100K, 1M"),
        ("tiers/1M", "has no JSON files"),
        ("beam", "has no chat.json"),
        (BEAM_QUESTIONS, "give the conversation's folder"),
        ("touchstone", "has no questions.json"),
    ] {
        let message = read(&folder.path().join(path)).unwrap_err().to_string();
        assert!(message.contains(expected), "{message}");
    }
}

fn assert_sound_or_refused(outcome: Result<Vec<Scenario>>) {
    match outcome {
        Err(error) => assert!(!format!("{error:#}").contains('\n'), "{error:#}"),
        Ok(scenarios) => scenarios.iter().for_each(|scenario| {
            assert!(scenario.events.is_sorted_by_key(|event| event.known_at));
            for question in &scenario.questions {
                assert_eq!(scenario.events_known_at(question.query.known_at), scenario.events);
                let exists = |id: &String| scenario.events.iter().any(|e| e.event_id == *id);
                assert!(question.gold.evidence().iter().all(exists));
            }
        }),
    }
}

proptest! {
    #![proptest_config(ProptestConfig {
        cases: 400,
        rng_seed: RngSeed::Fixed(1),
        failure_persistence: None,
        ..ProptestConfig::default()
    })]

    #[test]
    fn a_file_that_is_cut_short_is_refused(file: Index, cut: Index) {
        let (file, _) = file.get(&FILES);
        let content = fs::read(sample(file)).unwrap();
        let kept = &content[..cut.index(content.trim_ascii_end().len())];
        prop_assert!(read_with(file, kept).is_err());
    }

    #[test]
    fn damaged_bytes_never_panic(file: Index, position: Index, byte: u8) {
        let (file, _) = file.get(&FILES);
        let mut content = fs::read(sample(file)).unwrap();
        *position.get_mut(&mut content) = byte;
        assert_sound_or_refused(read_with(file, content));
    }

    #[test]
    fn a_value_in_the_wrong_place_never_panics(file: Index, target: Index, source: Index) {
        let (file, _) = file.get(&FILES);
        let mut content = sample_json(file);
        misplace_a_value(&mut content, target, source);
        assert_sound_or_refused(read_with(file, content.to_string()));
    }
}
