use serde_json::Value;

use super::ordering::event_ordering;
use super::*;
use crate::testing::*;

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

/// Reads one of the hub's rows, whose batches each have a date, a first id and an assistant's text.
fn chat(batches: &[(Option<&str>, u32, &str)]) -> Scenario {
    let batch = |&(date, id, text): &(_, u32, _)| {
        serde_json::json!([
            {"role": "user", "id": id, "time_anchor": date, "content": "Why? ->-> 1,1\nA remark."},
            {"role": "assistant", "id": id + 1, "content": text},
        ])
    };
    let questions =
        "{'summarization': [{'question': 'What?', 'rubric': ['So'], 'source_chat_ids': [1]}]}";
    let batches = Vec::from_iter(batches.iter().map(batch));
    let row =
        serde_json::json!({"conversation_id": 7, "chat": batches, "probing_questions": questions});
    let file = tempfile::NamedTempFile::new().unwrap();
    std::fs::write(file.path(), row.to_string()).unwrap();
    read(file.path()).unwrap().remove(0)
}

#[test]
fn the_large_tiers_are_delivered_in_the_files_order_and_say_what_was_settled() {
    let [early, late] = [Some("July-02-2024"), Some("March-31-2025")];
    let ids = |scenario: &Scenario| {
        Vec::from_iter(scenario.events.iter().map(|it| &*it.event_id)).join(" ")
    };
    for (batches, expected, note) in [
        (
            [(early, 0, "a"), (late, 0, "b")],
            "0 1 0#2 1#2",
            "repeat an id, by which evidence means the first: 2.",
        ),
        ([(None, 0, "a"), (late, 2, "b")], "0 1 2 3", "no date, and take a neighbour's: 1."),
        ([(late, 0, "a"), (early, 2, "b")], "0 1 2 3", "out of order"),
    ] {
        let scenario = chat(&batches);
        assert_eq!(ids(&scenario), expected);
        assert_eq!(scenario.questions[0].gold.evidence(), ["1"]);
        assert_eq!(scenario.events_known_at(scenario.questions[0].query.known_at).len(), 4);
        assert!(
            matches!(&scenario.notes[..], [only] if only.contains(note)),
            "{:?}",
            scenario.notes
        );
    }
}

#[test]
fn an_assistants_answer_outlives_the_marker() {
    for (text, expected) in [
        ("Which tram? ->-> 1,2 A remark.\n\nTake number one.", "Which tram?\n\nTake number one."),
        ("->-> 2,N/A 3 trams go there. ->-> 2,22, 24", "3 trams go there."),
        (" Take number one. ->->  5,14)\n", " Take number one."),
    ] {
        let events = chat(&[(None, 0, text)]).events;
        assert_eq!([&events[0].text, &events[1].text], ["Why?", expected]);
    }
}
