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
