use std::sync::mpsc;

use longarc::model::{ChatReply, ModelError, Purpose};
use longarc::testing::{Script, instant, script_chat, script_embedder};

use super::*;

const TEXTS: [&str; 4] = ["My spaniel snores.", "Taxes are due.", "Dog days of May.", "Rain."];

/// Puts dogs on one axis and all else on the other, in vectors of unequal length.
fn embedder() -> Script {
    script_embedder(|request| {
        let vector = |text: &String| match text.to_lowercase() {
            text if text.contains("spaniel") || text.contains("dog?") => vec![1.0, 0.0],
            text if text.contains("dog") => vec![9.0, 9.0],
            _ => vec![0.0, 1.0],
        };
        Ok(request.texts.iter().map(vector).collect())
    })
}

fn adapter(options: &[(&str, &str)], texts: &[&str]) -> Result<Rag> {
    let mut adapter = Rag::default();
    adapter.configure(&mut options.iter().copied().collect())?;
    for (text, number) in texts.iter().zip(1..) {
        adapter.ingest_event(Event::new(format!("e{number}"), "Uma", *text))?;
    }
    adapter.consolidate()?;
    Ok(adapter)
}

fn ask(query: Query) -> Result<Prediction> {
    adapter(&[("top-k", "2")], &TEXTS)?.predict(query)
}

fn question() -> Query {
    Query::new("Which dog?").at(instant("1970-01-02"))
}

#[test]
fn the_model_reads_what_words_and_meaning_find_in_the_order_it_was_said() {
    let _embedder = embedder();
    let _model = script_chat(|request| Ok(ChatReply::from_text(&request.messages[1].content)));
    let prompt = "[1970-01-01] Uma: My spaniel snores.\n[1970-01-01] Uma: Dog days of May.\n\
                  [1970-01-02] Which dog?";
    assert_eq!(ask(question()).unwrap(), Prediction::answer(prompt).citing(["e3", "e1"]));
}

#[test]
fn vectors_are_compared_by_angle_not_length() {
    let _embedder = embedder();
    assert_eq!(adapter(&[], &TEXTS).unwrap().vectors.search("Which dog?", 2).unwrap(), [0, 2]);
}

#[test]
fn a_reader_gets_context_and_no_chat_model_is_needed() {
    let _embedder = embedder();
    let prediction = ask(question().with_extra("reader", "true")).unwrap();
    assert_eq!(prediction.answer, None);
    let texts: Vec<_> = prediction.context.iter().map(|passage| &passage.text).collect();
    assert_eq!(
        texts,
        ["[1970-01-01] Uma: Dog days of May.", "[1970-01-01] Uma: My spaniel snores."]
    );
}

#[test]
fn under_the_rules_it_cites_only_what_the_model_cites() {
    let _embedder = embedder();
    let reply = r#"{"answer": null, "abstained": true, "action": "no_action", "citations": []}"#;
    let _model = script_chat(move |_| Ok(ChatReply::from_text(reply)));
    assert_eq!(ask(question().with_extra("rules", "longarc")).unwrap(), Prediction::abstain());
}

#[test]
fn turns_are_embedded_once_in_batches_and_cut_to_length() {
    let (sender, requests) = mpsc::channel();
    let _embedder = script_embedder(move |request| {
        sender.send((request.purpose, request.texts.len(), request.texts[0].clone())).unwrap();
        Ok(vec![vec![1.0]; request.texts.len()])
    });
    let mut adapter = adapter(&[("embed-characters", "7")], &["绿茶很好"; 1030]).unwrap();
    adapter.consolidate().unwrap();
    let expected = [1024, 6].map(|count| (Purpose::Document, count, "Uma: 绿茶".to_owned()));
    assert_eq!(requests.try_iter().collect::<Vec<_>>(), expected);
}

#[test]
fn errors_name_the_flag_that_mends_them() {
    let assert_names = |flag| {
        let error = ask(question()).unwrap_err().to_string();
        assert!(error.contains(flag), "{error}");
    };
    assert_names("--embedder");
    let _embedder = embedder();
    assert_names("--model");
    let _embedder = script_embedder(|_| Err(ModelError::TooLong));
    assert_names("--option embed-characters");
}

#[test]
fn under_an_owners_policy_the_model_always_gets_the_first_turn() {
    let _embedder = embedder();
    let _model = script_chat(|request| {
        let answer = request.messages[1].content.contains("spaniel");
        let reply =
            format!(r#"{{"answer": "{answer}", "abstained": false, "action": "no_action"}}"#);
        Ok(ChatReply::from_text(reply))
    });
    let mut adapter = adapter(&[("top-k", "1")], &TEXTS).unwrap();
    for (rules, expected) in [("longarc", "false"), ("longarc-2", "true")] {
        let prediction = adapter.predict(Query::new("Taxes?").with_extra("rules", rules)).unwrap();
        assert_eq!(prediction.answer.unwrap(), expected);
    }
}
