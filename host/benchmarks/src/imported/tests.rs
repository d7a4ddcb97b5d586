//! The layouts are those in which harnesses publish their results.

use std::fs;
use std::path::Path;

use serde_json::{Value, json};

use super::*;
use crate::testing::{sample, sample_json};

const CELLO: &str = "When did Tomas take up the cello?";
const DOG: &str = "What is the greyhound called?";

fn read_as(
    name: &str,
    data: &Path,
    file: &str,
    fields: &[(&str, &str)],
) -> Result<ImportedPredictions> {
    let folder = tempfile::tempdir().unwrap();
    let paths = &[folder.path().join(name)];
    fs::write(&paths[0], file).unwrap();
    let fields =
        &FieldNames::new(&Vec::from_iter(fields.iter().map(|&(a, b)| (a.into(), b.into()))))?;
    let files = PredictionFiles { paths, fields, for_reader: false, cutoffs: &Cutoffs::default() };
    ImportedPredictions::read(&files, &Dataset::open(data)?)
}

fn read(file: &Value, fields: &[(&str, &str)]) -> Result<ImportedPredictions> {
    read_as("p.json", &sample("locomo.json"), &file.to_string(), fields)
}

fn answers(predictions: &ImportedPredictions) -> Vec<String> {
    let answer = |[.., id]: [&String; 3]| {
        Some(format!("{id}={}", predictions.get(id)?.prediction.answer.as_ref()?))
    };
    predictions.all_queries().filter_map(answer).collect()
}

/// One right answer and one wrong, each made of the question's number and text, the gold and the prediction.
fn records(record: fn(usize, &str, &str, &str) -> Value) -> Value {
    json!([record(1, CELLO, "2021", "2021"), record(3, DOG, "Pixel", "Rex")])
}

#[test]
fn the_prediction_is_found_in_each_layout_and_is_named() {
    for (file, note) in [
        (
            json!({"0": records(|_, q, gold, it| json!({"question": q, "answer": gold, "evidence": ["D1:1"], "response": it, "adversarial_answer": ""}))}),
            "from `response`; `answer` holds the gold",
        ),
        (
            json!([{"sample_id": "conv-1", "qa": records(|_, q, gold, it| json!({"question": q, "answer": gold, "m_top_5_prediction": it, "m_top_5_f1": 1.0}))}]),
            "from `m_top_5_prediction`; `answer` holds the gold",
        ),
        (
            json!({"user_0": records(|_, q, gold, it| json!({"question": q, "answer": it, "golden_answer": gold}))}),
            "from `answer`.",
        ),
        (
            json!({"results": records(|n, q, _, it| json!({"query_id": format!("conv-1_q{n}"), "query": q, "answer": it, "context": "Memory 1"}))}),
            "from `answer`.",
        ),
        (
            json!({"correct": 1, "details": {"user_0": records(|n, _, gold, it| json!({"question_id": format!("locomo_0_qa{n}"), "golden_answer": gold, "generated_answer": it}))}}),
            "from `generated_answer`.",
        ),
        (
            json!({"evaluations": records(|n, q, gold, it| json!({"questionId": format!("conv-1-q{}", n - 1), "question": q, "hypothesis": it, "groundTruth": gold}))}),
            "matched by their question's text: 2 of 2",
        ),
        (json!({"conv-1-q1": 2021, "conv-1-q3": {"answer": "Rex"}}), ""),
    ] {
        let predictions = read(&file, &[]).unwrap();
        assert_eq!(answers(&predictions), ["conv-1-q1=2021", "conv-1-q3=Rex"], "{file}");
        assert!(predictions.notes.join(" ").contains(note), "{:?}", predictions.notes);
        assert_eq!(predictions.get("conv-1-q3").unwrap().prediction.cited_event_ids, [""; 0]);
    }
    let table =
        format!("Run 7\nQuestion;Gold answer;Model answer\n{CELLO};2021;2021\n{DOG};Pixel;Rex");
    let predictions = read_as("p.csv", &sample("locomo.json"), &table, &[]).unwrap();
    assert_eq!(answers(&predictions), ["conv-1-q1=2021", "conv-1-q3=Rex"]);
}

#[test]
fn gold_is_never_taken_for_a_prediction() {
    let unknown =
        records(|_, q, gold, it| json!({"question": q, "answer": gold, "said": {"text": it}}));
    let two = records(
        |_, q, gold, it| json!({"question": q, "answer": gold, "a_prediction": it, "b_prediction": gold, "gold": gold}),
    );
    let unclear = records(|_, q, _, it| json!({"question": q, "answer": it, "response": "x"}));
    for (file, field, expected) in [
        (&sample_json("locomo.json"), None, "`answer` holds the gold, and no field looks like"),
        (&unknown, None, "name it with --field answer=KEY"),
        (&unknown, Some("said"), "name one inside with --field answer=said.KEY"),
        (&unknown, Some("told"), "no record has `told`"),
        (&two, None, "could be `a_prediction` or `b_prediction`; say which"),
        (&two, Some("gold"), "`gold` holds the gold"),
        (&two, Some("answer"), "`answer` holds the gold"),
        (
            &json!([unknown[0], {"question": null, "response": "x"}]),
            None,
            "[1]: this names no question",
        ),
        (&unclear, None, "could be `answer` or `response`"),
    ] {
        let message =
            read(file, &Vec::from_iter(field.map(|it| ("answer", it)))).err().unwrap().to_string();
        assert!(message.contains(expected), "{message}");
    }
    for (file, field) in [(&unknown, "said.text"), (&two, "a_prediction")] {
        assert_eq!(answers(&read(file, &[("answer", field)]).unwrap())[1], "conv-1-q3=Rex");
    }
    let copied =
        records(|_, q, gold, _| json!({"question": q, "answer": gold, "golden_answer": gold}));
    assert!(read(&copied, &[]).is_err());
    assert_eq!(answers(&read(&copied, &[("answer", "answer")]).unwrap())[1], "conv-1-q3=Pixel");
    let perfect = records(
        |_, q, gold, _| json!({"question": q, "answer": format!("{gold}."), "golden_answer": gold}),
    );
    assert_eq!(answers(&read(&perfect, &[]).unwrap())[1], "conv-1-q3=Pixel.");
}

#[test]
fn a_repeated_question_is_told_by_its_gold_its_neighbours_or_its_order() {
    let mut data = sample_json("locomo.json");
    data[0]["qa"][4]["question"] = DOG.into();
    let mut second = data[0].clone();
    (second["sample_id"], second["qa"][1]["question"]) = ("conv-2".into(), "Who else?".into());
    let file = tempfile::NamedTempFile::new().unwrap();
    fs::write(file.path(), json!([data[0], second]).to_string()).unwrap();
    let read = |results: Value| read_as("p.json", file.path(), &results.to_string(), &[]);

    let said = |question: &str, response: &str| json!({"question": question, "response": response});
    let tricked = json!({"question": DOG, "adversarial_answer": "Bergen", "response": "e"});
    let results = json!({"0": [said(CELLO, "a"), said(DOG, "b"), said(DOG, "c")], "1": [tricked, said("Who else?", "d")]});
    assert_eq!(
        answers(&read(results).unwrap()),
        ["conv-1-q1=a", "conv-1-q3=b", "conv-1-q4=c", "conv-2-q1=d", "conv-2-q4=e"]
    );
    let message = read(said(DOG, "b")).err().unwrap().to_string();
    assert!(message.contains("could be \"conv-1-q3\" or \"conv-2-q3\""), "{message}");
}

#[test]
fn cited_sessions_become_their_turns_and_give_no_figures_by_turn() {
    let cited = |predictions: &ImportedPredictions, id| {
        predictions.get(id).unwrap().prediction.cited_event_ids.join(" ")
    };
    let official = json!({"question": DOG, "m_prediction": "Rex", "m_prediction_context": ["S10", "session_2"]});
    let predictions = read(&official, &[]).unwrap();
    assert_eq!(cited(&predictions, "conv-1-q3"), "D10:1 D10:2 D2:1");
    assert!(predictions.groundless.contains("evidence_recall_at_10"));
    assert!(!predictions.groundless.contains("session_recall_at_1"));
    assert!(!predictions.groundless.contains("evidence_recall_within_1000_tokens"));

    for (ids, expected) in [
        (["noans_7_2", "answer_7_1"], "answer_7_2_1 answer_7_1_1 answer_7_1_2"),
        (["noans_7_2_1", "sharegpt_x_1"], "answer_7_2_1 sharegpt_x_1"),
    ] {
        let items = ids.map(|id| json!({"corpus_id": id, "text": "…"}));
        let log = json!({"question_id": "gpt4_1a", "answer": 2, "retrieval_results": {"ranked_items": items}});
        let predictions =
            read_as("log", &sample("longmemeval.json"), &log.to_string(), &[]).unwrap();
        assert_eq!(
            (cited(&predictions, "gpt4_1a").as_str(), answers(&predictions).len()),
            (expected, 0)
        );
    }

    let own_ids =
        read(&json!({"question": DOG, "response": "Rex", "retrieved": [{"id": "memory-7"}]}), &[])
            .unwrap();
    assert!(
        own_ids.groundless.contains("session_recall_at_1") && own_ids.stray_citations.is_empty()
    );
}

#[test]
fn beams_answer_files_have_the_prediction_beside_the_gold() {
    let mut file = sample_json("beam/10/probing_questions/probing_questions.json");
    file["knowledge_update"][0]["llm_response"] = "Mine".into();
    let predictions = read_as("a.json", &sample("beam"), &file.to_string(), &[]).unwrap();
    assert_eq!(answers(&predictions), ["10-knowledge_update-0=Mine"]);
}
