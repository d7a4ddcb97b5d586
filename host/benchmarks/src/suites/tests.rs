//! What holds for every suite, on the synthetic files in their `samples/`.

use std::fs;

use anyhow::Result;
use proptest::prelude::*;
use proptest::sample::Index;
use proptest::test_runner::RngSeed;
use tempfile::TempDir;

use crate::testing::mutation::misplace_a_value;
use crate::testing::*;
use crate::{Benchmark, Dataset, Errata, Expected, ImportedPredictions, PredictionFiles, Scenario};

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

#[test]
fn what_a_suite_says_of_itself_agrees_with_what_it_does() {
    let suites = std::path::Path::new(env!("CARGO_MANIFEST_DIR")).join("src/suites");
    for &benchmark in Benchmark::ALL {
        let (info, name) = (benchmark.info(), serde_json::to_value(benchmark).unwrap());
        let samples = fs::read_dir(suites.join(name.as_str().unwrap()).join("samples")).unwrap();
        let mut datasets = samples.filter_map(|file| Dataset::open(&file.unwrap().path()).ok());
        let dataset = datasets.next().unwrap_or_else(|| panic!("{name} has no sample"));
        assert_eq!(dataset.benchmark, benchmark);

        for key in [info.layout.headline].into_iter().chain(info.layout.headline_without_judge) {
            assert!(info.layout.columns.iter().any(|column| column.key == key), "{name}: {key}");
        }
        for key in info.layout.all_columns().map(|column| column.key) {
            assert!(
                benchmark.metric(key).unwrap().meaning.ends_with('.'),
                "{name} does not explain {key}"
            );
        }
        let rules = benchmark.suite().judge(dataset.judge_prompt.as_deref());
        assert_eq!(rules.is_ok(), info.takes_judge, "{name}");
        for score in scores(dataset.path.as_deref().unwrap(), |_| saying("x")) {
            let is_exact = matches!(score.gold.expected(), Expected::Exact { .. });
            assert!(is_exact == info.has_oracle && !(is_exact && info.takes_judge), "{name}");
            for key in score.measures.keys() {
                assert!(benchmark.better(key).is_some(), "{name} does not declare {key}");
            }
            let stored = serde_json::to_string(&score.gold).unwrap();
            assert_eq!(serde_json::from_str::<crate::Gold>(&stored).unwrap(), score.gold);
        }
    }
}

#[test]
fn what_needs_a_judge_has_no_score_until_it_gets_a_verdict() {
    for path in ["longmemeval.json", "beam", "touchstone"] {
        assert!(scores(&sample(path), |_| saying("x")).iter().all(|score| score.score.is_none()));
        assert!(!summary(&scores(&sample(path), |_| None)).metrics.contains_key("judge_accuracy"));
    }
    let mut scores = scores(&sample("longmemeval.json"), |_| saying("x"));
    record_verdict(Benchmark::LongMemEval, &mut scores[0], 0.0);
    record_verdict(Benchmark::LongMemEval, &mut scores[1], 1.0);
    let metrics = summary(&scores).metrics;
    assert_eq!((metrics["judge_accuracy"], metrics["abstention_judge_accuracy"]), (0.5, 1.0));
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
        (BEAM_CHAT, "March-15-2024", "Spring", "[0].turns[0][0].time_anchor: \"Spring\" is not"),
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
        ("other.json", r#" data; its keys are ["data"]"#),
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

#[test]
fn a_benchmark_that_we_lack_is_not_taken_for_one_that_we_have() {
    let file = tempfile::NamedTempFile::new().unwrap();
    for record in [
        r#"{"sessions": [{"dialogue": [{"role": "user", "content": "Hi"}], "questions": []}]}"#,
        r#"{"question_id": "a", "choices": [], "answer": "b", "haystack_sessions": [[]]}"#,
        r#"{"turns": [{"speaker": "a", "text": "Hi"}]}"#,
        r#"{"conversation": [{"speaker": "a"}], "qa": []}"#,
        r#"{"sample_id": 1, "context": "Hi"}"#,
        r#"{"events": [{"title": "Party"}]}"#,
        r#"{"messages": [], "question": "Why?"}"#,
    ] {
        fs::write(file.path(), record).unwrap();
        let message = read(file.path()).unwrap_err().to_string();
        assert!(message.contains("this is not LongArc, LongArc 2, LoCoMo"), "{message}");
    }
}

#[test]
fn the_hubs_files_and_rows_give_what_the_official_files_do() {
    let official = read(&sample("longmemeval.json")).unwrap();
    assert_eq!(read(&sample("longmemeval.parquet")).unwrap(), official);
    let beam = ["beam-100K.parquet", "beam-10M.parquet"].map(|it| read(&sample(it)).unwrap());
    assert_eq!(beam.concat(), read(&sample("beam")).unwrap());

    let page = |cut: &[&str]| {
        let row = |row| serde_json::json!({"row_idx": 0, "row": row, "truncated_cells": cut});
        let rows = Vec::from_iter(
            sample_json("longmemeval.json").as_array().unwrap().iter().cloned().map(row),
        );
        read_with("longmemeval.json", serde_json::json!({"features": [], "rows": rows}).to_string())
    };
    assert_eq!(page(&[]).unwrap(), official);
    assert!(page(&["answer"]).unwrap_err().to_string().contains("the hub cut \"answer\" short"));
}

#[test]
fn errata_serve_any_benchmark() {
    let file = tempfile::NamedTempFile::new().unwrap();
    fs::write(file.path(), r#"{"question_id": "gpt4_1a", "error_type": "AMBIGUOUS"}"#).unwrap();
    let errata =
        Errata::read(file.path(), &Dataset::open(&sample("longmemeval.json")).unwrap()).unwrap();
    let mut scores = scores(&sample("longmemeval.json"), |_| saying("x"));
    for (score, verdict) in scores.iter_mut().zip([0.0, 1.0]) {
        errata.annotate(Benchmark::LongMemEval, score);
        record_verdict(Benchmark::LongMemEval, score, verdict);
        assert!(score.measures.keys().all(|key| Benchmark::LongMemEval.better(key).is_some()));
    }
    let metrics = summary(&scores).metrics;
    assert_eq!((metrics["judge_accuracy"], metrics["judge_accuracy_without_errata"]), (0.5, 1.0));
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
    fn damaged_parquet_files_and_workbooks_never_panic(file: Index, position: Index, byte: u8) {
        let name = *file.get(&["longmemeval.parquet", "beam-10M.parquet", "questions.xlsx"]);
        let (folder, mut content) = (TempDir::new().unwrap(), fs::read(sample(name)).unwrap());
        *position.get_mut(&mut content) = byte;
        fs::write(folder.path().join(name), content).unwrap();
        assert_sound_or_refused(read(&folder.path().join(name)));
    }

    #[test]
    fn a_value_in_the_wrong_place_never_panics(file: Index, target: Index, source: Index) {
        let (file, _) = file.get(&FILES);
        let mut content = sample_json(file);
        misplace_a_value(&mut content, target, source);
        assert_sound_or_refused(read_with(file, content.to_string()));
    }

    #[test]
    fn any_answer_scores_between_0_and_1(answer in "(\\PC|[aeiouy,\n ]|ing|ies|ed|Slab){0,40}") {
        for path in ["locomo.json", "beam"] {
            for score in scores(&sample(path), |_| saying(&answer)) {
                prop_assert!(score.measures.values().all(|value| (0.0..=1.0).contains(value)));
            }
        }
    }

    #[test]
    fn damaged_predictions_and_errata_are_read_or_refused_by_name(position: Index, byte: u8) {
        let file = tempfile::NamedTempFile::new().unwrap();
        for (path, data) in [("errata.json", "locomo.json"), ("touchstone/results/run.json", "touchstone")] {
            let mut content = std::fs::read(sample(path)).unwrap();
            *position.get_mut(&mut content) = byte;
            std::fs::write(file.path(), content).unwrap();
            let dataset = Dataset::open(&sample(data)).unwrap();
            let error = match data {
                "touchstone" => {
                    let (paths, fields, cutoffs) = (&[file.path().to_owned()], &Default::default(), &Default::default());
                    let files = PredictionFiles { paths, fields, for_reader: false, cutoffs };
                    ImportedPredictions::read(&files, &dataset).err()
                }
                _ => Errata::read(file.path(), &dataset).err(),
            };
            let name = file.path().display().to_string();
            prop_assert!(error.is_none_or(|error| error.to_string().starts_with(&name)));
        }
    }
}
