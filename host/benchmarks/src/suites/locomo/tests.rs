use std::collections::BTreeMap;

use longarc_timeline::Prediction;
use serde_json::Value;

use super::*;
use crate::testing::*;
use crate::{Errata, Summary, porter};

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
        assert_eq!(f1::score(category, gold, answer), expected, "{gold} / {answer}");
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
fn errata_give_each_figure_with_and_without_the_faulty_questions() {
    let dataset = Dataset::open(&sample("locomo.json")).unwrap();
    let errata = Errata::read(&sample("errata.json"), &dataset).unwrap();
    let mut scores = scores(&sample("locomo.json"), |_| saying("Pixel"));
    for score in &mut scores {
        errata.annotate(Benchmark::LoCoMo, score);
        record_verdict(Benchmark::LoCoMo, score, 1.0);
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

#[test]
#[ignore = "needs LONGARC_DATA"]
fn locomo_equals_the_official_scorer() {
    let cases =
        [reference::<Vec<Value>>("/locomo/cases"), reference("/locomo/edge_cases")].concat();
    assert_eq!(cases.len(), 321);
    for case in cases {
        let text = |key: &str| case[key].as_str().map_or(case[key].to_string(), String::from);
        let category = case["category"].as_u64().unwrap() as u8;
        let found = f1::score(category, &text("gold"), &text("prediction"));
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

fn changed(change: impl FnOnce(&mut Value)) -> tempfile::NamedTempFile {
    let (mut data, file) = (sample_json("locomo.json"), tempfile::NamedTempFile::new().unwrap());
    change(&mut data[0]);
    std::fs::write(file.path(), data.to_string()).unwrap();
    file
}

#[test]
fn any_answer_of_a_refined_list_passes() {
    let file = changed(|sample| sample["qa"][3]["answer"] = ["Pixel", "Pix"].into());
    let f1 = |answer| scores(file.path(), |_| saying(answer)).remove(3);
    assert_eq!(["Pixel", "Pix", "Rex"].map(|it| f1(it).measures["f1"]), [1.0, 1.0, 0.0]);

    let plan = LoCoMo.judge(None).unwrap().plan("Who?", &f1("Pix").gold, Some("Pix")).unwrap();
    let verdict = |mark| crate::judging::Verdict { marks: vec![mark], reason: String::new() };
    assert_eq!(plan.checks.len(), 2);
    assert_eq!([[0.0, 1.0], [0.0, 0.0]].map(|it| (plan.grade)(&it.map(verdict)).score), [1.0, 0.0]);
}

#[test]
fn the_first_releases_layout_is_read() {
    let file = changed(|sample| {
        let Value::Object(sessions) = sample["conversation"].take() else { unreachable!() };
        sample.as_object_mut().unwrap().retain(|key, _| key != "conversation");
        sample.as_object_mut().unwrap().extend(sessions);
    });
    assert_eq!(read(file.path()).unwrap(), read(&sample("locomo.json")).unwrap());
}

#[test]
fn a_long_turn_uses_up_a_budget_of_tokens() {
    let long = "word ".repeat(797);
    let file = changed(|sample| sample["conversation"]["session_2"][0]["text"] = long.into());
    let within = |ids| {
        let measures = scores(file.path(), |_| citing(ids)).remove(0).measures;
        [1000, 4000].map(|tokens| measures[&format!("evidence_recall_within_{tokens}_tokens")])
    };
    assert_eq!(within("D2:1 D10:2"), [0.5, 1.0]);
    assert_eq!(within("D1:1 D2:1 D10:2"), [0.0, 1.0]);
}

#[test]
fn a_run_that_only_quotes_what_it_cites_leads_with_recall() {
    let leading = |answer: Option<&str>| {
        let predict =
            |_: &_| Some(Prediction { answer: answer.map(Into::into), ..citing("D2:1")? });
        Benchmark::LoCoMo.leading_metric(&[&summary(&scores(&sample("locomo.json"), predict))])
    };
    assert_eq!(leading(None), Some("evidence_recall_at_10"));
    assert_eq!(leading(Some("I go rowing on Sundays.")), Some("evidence_recall_at_10"));
    assert_eq!(leading(Some("rowing")), Some("f1"));
}
