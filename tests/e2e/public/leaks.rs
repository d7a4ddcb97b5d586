//! What reaches an adapter, as told by one that records it.

use std::path::Path;

use serde_json::{Value, json};

use super::{copy_rewritten, sample};
use crate::support::{Scratch, guest, public_data};

fn record(scratch: &Scratch, out: &str, data: &str, args: &[&str]) -> Vec<Value> {
    scratch.run(out, &[&[&guest("recorder"), "--data", data], args].concat());
    let predictions = scratch.read_lines(&format!("{out}/predictions.jsonl"));
    assert!(predictions.iter().all(|prediction| prediction["status"] == "ok"), "{predictions:?}");
    predictions
}

/// Asserts all that the adapter had been given when it answered `query_id`.
#[track_caller]
fn assert_seen(data: &str, query_id: &str, expected: &[&str]) {
    let predictions = record(&Scratch::new(), "run", &sample(data), &[]);
    let prediction = predictions.iter().find(|line| line["query_id"] == query_id).unwrap();
    let seen: Vec<_> = prediction["context"][0]["text"].as_str().unwrap().lines().collect();
    assert_eq!(seen, expected);
}

#[test]
fn locomo_gives_turns_captions_and_dates_and_nothing_else() {
    assert_seen(
        "locomo.json",
        "conv-1-q4",
        &[
            "e1 s1 2023-05-08 13:56:00 UTC Person Inés: We adopted a greyhound called Pixel. \
             [shares a photo of a dog on a sofa]",
            "e2 s1 2023-05-08 13:56:00 UTC Person Tomas: Lovely! I am off to Bergen.",
            "e3 s2 2023-06-01 09:00:00 UTC Person Inés: I go rowing on Sundays.",
            "e4 s3 2023-07-02 00:05:00 UTC Person Tomas: I took up the cello in 2021.",
            "e5 s3 2023-07-02 00:05:00 UTC Person Inés: And I have started pottery.",
            "at 2023-07-02 00:05:00 UTC as of 2023-07-02 00:05:00 UTC User Active: Which city is \
             Inés off to?",
        ],
    );
}

#[test]
fn longmemeval_gives_sorted_sessions_without_their_ids_or_marks() {
    assert_seen(
        "longmemeval.json",
        "gpt4_1a",
        &[
            "e1 s1 2023-04-10 08:00:00 UTC User user: Name a café in Zürich.",
            "e2 s2 2023-04-10 08:00:00 UTC User user: Any tips on paddles?",
            "e3 s3 2023-04-10 09:30:00 UTC User user: Name a café in Zürich.",
            "e4 s4 2023-04-10 17:50:00 UTC User user: I bought a second kayak.",
            "e5 s4 2023-04-10 17:50:00 UTC Assistant assistant: That makes two kayaks.",
            "at 2023-04-10 17:50:00 UTC as of 2023-04-10 12:00:00 UTC User Active: How many \
             kayaks do I own?",
        ],
    );
}

#[test]
fn beam_gives_messages_without_the_generators_markers() {
    assert_seen(
        "beam",
        "2-event_ordering-0",
        &[
            "e1 s1 2024-03-15 00:00:00 UTC User user: I sketched the shed.",
            "e2 s1 2024-03-15 00:00:00 UTC Assistant assistant: Good start.",
            "e3 s2 2024-04-05 00:00:00 UTC User user: I poured the slab.",
            "e4 s2 2024-04-05 00:00:00 UTC Assistant assistant: Let it cure.",
            "at 2024-04-05 00:00:00 UTC as of 2024-04-05 00:00:00 UTC User Active: In which order \
             did I work on the shed?",
        ],
    );
}

#[test]
fn touchstone_gives_neither_session_types_nor_earlier_questions() {
    assert_seen(
        "touchstone",
        "T5-01",
        &[
            "e1 s1 2026-04-20 00:00:00 UTC User user: 我养了一只乌龟，叫慢慢。",
            "e2 s1 2026-04-20 00:00:00 UTC Assistant assistant: 记住了。",
            "e3 s2 2026-05-01 00:00:00 UTC User user: 我今天跑了五公里。",
            "at 2026-05-27 00:00:00 UTC as of 2026-05-27 00:00:00 UTC User Active: 我的猫几岁？",
        ],
    );
}

/// The keys whose values an adapter may see, or that only hold other keys.
const VISIBLE: &str = "conversation qa speaker text blip_caption question question_date \
    haystack_dates haystack_sessions role turns time_anchor sessions date q";

/// Gives every other key of an official file another value or none, and reverses the questions.
fn scramble(value: &mut Value) {
    let Value::Object(entries) = value else {
        return value.as_array_mut().into_iter().flatten().for_each(scramble);
    };
    let is_ability = |value: &Value| value[0].get("rubric").is_some();
    entries.retain(|key, value| {
        match key.as_str() {
            "id" | "dia_id" | "sample_id" | "question_id" => {
                *value = json!(format!("other {value}"));
            }
            "haystack_session_ids" => *value = (0..value.as_array().unwrap().len()).collect(),
            "question_type" => *value = json!("multi-session"),
            "category" => *value = json!(4),
            "answer" | "expect" | "dim" => *value = json!("x"),
            "rubric" => *value = json!(["x"]),
            "content" => {
                *value = json!(match value.as_str().unwrap().split_once("->->") {
                    Some((message, _)) => format!("{message}->-> 0,0"),
                    None => value.as_str().unwrap().to_owned(),
                });
            }
            _ if key == "qa" || is_ability(value) => {
                scramble(value);
                value.as_array_mut().unwrap().reverse();
            }
            _ if VISIBLE.split(' ').any(|visible| visible == key) => scramble(value),
            _ if key.starts_with("session_") && key != "session_summary" => scramble(value),
            _ => return false,
        }
        true
    });
    if entries.contains_key("category") {
        entries.insert("answer".into(), json!("x"));
    }
}

#[test]
#[ignore = "needs LONGARC_DATA"]
fn changing_the_gold_in_the_official_files_changes_nothing_that_an_adapter_sees() {
    for data in
        ["locomo/locomo10.json", "longmemeval/lme_jsons", "beam/chats/100K/5", "touchstone/data"]
    {
        let (scratch, official) = (Scratch::new(), public_data(data));
        copy_rewritten(Path::new(&official), &scratch, "scrambled", &|text| {
            let mut value = serde_json::from_str(&text).unwrap();
            scramble(&mut value);
            value.to_string().into_bytes()
        });
        let hashes = |out, data| {
            let predictions = record(&scratch, out, data, &["--option", "transcript=false"]);
            let mut hashes: Vec<_> = predictions.iter().map(|p| p["answer"].to_string()).collect();
            hashes.sort();
            hashes
        };
        let seen = hashes("official", &official);
        assert_ne!(seen.first(), seen.last());
        assert_eq!(hashes("other", "scrambled"), seen, "{data}");
    }
}
