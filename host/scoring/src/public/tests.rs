mod reference;

use std::path::{Path, PathBuf};

use longarc_suites::Dataset;
use proptest::prelude::*;
use proptest::sample::Index;
use proptest::test_runner::RngSeed;

use super::*;
use crate::{Summary, Tally};

fn sample(path: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("../suites/src/public/samples").join(path)
}

fn saying(answer: &str) -> Option<Prediction> {
    Some(Prediction { answer: Some(answer.into()), ..Prediction::default() })
}

fn citing(ids: &str) -> Option<Prediction> {
    let cited_event_ids = ids.split(' ').map(String::from).collect();
    Some(Prediction { cited_event_ids, ..Prediction::default() })
}

/// Scores a dataset. Where `predict` gives None, the attempt failed.
fn scores(path: &Path, predict: impl Fn(&Question) -> Option<Prediction>) -> Vec<Score> {
    let scenarios = Dataset::open(path).unwrap().scenarios().unwrap().map(Result::unwrap);
    let score = |scenario: Scenario| {
        let predictions: Vec<_> = scenario.questions.iter().map(&predict).collect();
        let attempts: Vec<_> = predictions.iter().map(|p| p.as_ref().ok_or("trap")).collect();
        score_scenario(&scenario, &attempts)
    };
    scenarios.flat_map(score).collect()
}

fn summary(scores: &[Score]) -> Summary {
    scores.iter().collect::<Tally>().summary()
}

#[track_caller]
fn assert_measures(score: &Score, expected: &[(&str, f64)]) {
    for &(key, value) in expected {
        assert_eq!(score.measures.get(key), Some(&value), "{key}");
    }
}

#[test]
fn locomo_scores_each_category_by_its_own_rule() {
    for (category, gold, answer, expected) in [
        (4, "The rowing boats!", "rowed a boat", 1.0),
        (4, "red boat", "red red", 0.5),
        (2, "the", "the", 0.0),
        (1, "rowing, pottery", "chess, pottery, darts", 0.5),
        (3, "Yes; she has a dog", "yes", 1.0),
        (5, "", "That is NOT MENTIONED.", 1.0),
        (5, "", "I don't know", 0.0),
    ] {
        assert_eq!(locomo::score(category, gold, answer), expected, "{gold} / {answer}");
    }
}

#[test]
fn the_stemmer_has_nltks_departures() {
    let words =
        "skies dying ties died tried enjoy cry hopefully geology aging conditionally sensibly";
    let stems: Vec<_> = words.split(' ').map(porter::stem).collect();
    assert_eq!(stems.join(" "), "sky die tie die tri enjoy cri hope geolog age condit sensibl");
}

#[test]
fn abstaining_is_the_official_refusal_and_failing_is_not() {
    let abstention = Prediction { abstained: true, ..saying("Pixel").unwrap() };
    let refusing = summary(&scores(&sample("locomo.json"), |_| Some(abstention.clone())));
    assert_eq!(refusing.metrics["adversarial_accuracy"], 1.0);
    assert_eq!(refusing.metrics["answerable_f1"], 0.0);

    let failing = summary(&scores(&sample("locomo.json"), |_| None));
    for (key, n) in [("f1", 5), ("answerable_f1", 4), ("evidence_recall_at_10", 4)] {
        assert_eq!((failing.totals[key].n, failing.metrics[key]), (n, 0.0), "{key}");
    }
}

#[test]
fn share_any_and_all_are_cut_at_k_and_stray_ids_take_up_ranks() {
    let ranking = "D2:1 D2:1 undelivered:D10:2 undelivered:x D1:1 D1:2 D10:2";
    assert_measures(
        &scores(&sample("locomo.json"), |_| citing(ranking))[0],
        &[
            ("evidence_recall_at_5", 0.5),
            ("evidence_any_at_5", 1.0),
            ("evidence_all_at_5", 0.0),
            ("evidence_all_at_10", 1.0),
            ("session_recall_at_1", 0.5),
            ("session_all_at_5", 1.0),
            ("evidence_whole_history_at_1", 0.0),
            ("evidence_whole_history_at_5", 1.0),
        ],
    );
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
    assert!(scores[1].measures.keys().all(|key| key.starts_with("session_")));
}

#[test]
fn what_needs_a_judge_has_no_score_until_it_gets_a_verdict() {
    for path in ["longmemeval.json", "beam", "touchstone"] {
        assert!(scores(&sample(path), |_| saying("x")).iter().all(|score| score.score.is_none()));
        assert!(!summary(&scores(&sample(path), |_| None)).metrics.contains_key("judge_accuracy"));
    }
    let mut scores = scores(&sample("longmemeval.json"), |_| saying("x"));
    record_verdict(&mut scores[0], 0.0);
    record_verdict(&mut scores[1], 1.0);
    let metrics = summary(&scores).metrics;
    assert_eq!((metrics["judge_accuracy"], metrics["abstention_judge_accuracy"]), (0.5, 1.0));
}

#[test]
fn events_are_ordered_as_beam_does_it() {
    let list = |text: &str| text.chars().map(String::from).collect::<Vec<_>>();
    let tau =
        |rubric, lines| format!("{:.3}", event_ordering(&list(rubric), &list(lines)).tau_norm);
    assert_eq!(tau("ABCDE", "ABCD"), "1.000");
    assert_eq!(tau("ABCDE", "A"), "0.816");
    assert_eq!(tau("ABCDE", "xABCDE"), "0.667");
    assert_eq!(tau("A", "A"), "1.000");
    assert_eq!(tau("A", ""), "0.000");

    let scores = scores(&sample("beam"), |_| saying("1. slab\n2. Sketch."));
    assert_measures(
        &scores[1],
        &[("verbatim_ordering_tau_norm", 0.0), ("verbatim_ordering_f1", 1.0)],
    );
}

#[test]
fn errata_give_each_figure_with_and_without_the_faulty_questions() {
    let dataset = Dataset::open(&sample("locomo.json")).unwrap();
    let errata = Errata::read(&sample("errata.json"), &dataset).unwrap();
    let mut scores = scores(&sample("locomo.json"), |_| saying("Pixel"));
    for score in &mut scores {
        errata.annotate(score);
        record_verdict(score, 1.0);
    }
    let Summary { metrics, totals, .. } = summary(&scores);
    assert_eq!((metrics["f1"], metrics["f1_without_errata"]), (0.2, 0.25));
    assert_eq!(totals["evidence_recall_at_10_without_errata"].n, 2);
    assert_eq!(totals["answerable_judge_accuracy_without_errata"].n, 3);
}

#[test]
fn errata_for_other_questions_are_refused() {
    let dataset = Dataset::open(&sample("locomo.json")).unwrap();
    let file = tempfile::NamedTempFile::new().unwrap();
    let entry = r#"{"question_id": "locomo_0_qa1", "error_type": "AMBIGUOUS"}"#;
    let respelled = r#"qa0", "question": "Which\u00a0hobbies does Ine\u0301s have?"#;
    std::fs::write(file.path(), entry.replace("qa1", respelled)).unwrap();
    assert!(Errata::read(file.path(), &dataset).is_ok());
    for (content, expected) in [
        (entry.replace("qa1", "qa5"), "has no such question"),
        (entry.replace('}', r#", "question": "Why?"}"#), "has no such question"),
        (entry.repeat(2), "is listed twice"),
    ] {
        std::fs::write(file.path(), content).unwrap();
        assert!(Errata::read(file.path(), &dataset).unwrap_err().to_string().contains(expected));
    }
}

proptest! {
    #![proptest_config(ProptestConfig {
        cases: 200,
        rng_seed: RngSeed::Fixed(1),
        failure_persistence: None,
        ..ProptestConfig::default()
    })]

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
                "touchstone" => ImportedPredictions::read(file.path(), &dataset).err(),
                _ => Errata::read(file.path(), &dataset).err(),
            };
            let name = file.path().display().to_string();
            prop_assert!(error.is_none_or(|error| error.to_string().starts_with(&name)));
        }
    }
}
