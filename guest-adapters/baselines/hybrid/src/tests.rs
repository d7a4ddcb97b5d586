use longarc::testing::{instant, script_embedder, script_reranker};

use super::*;

/// Each turn is a session, a day, a speaker and a text.
fn cited(turns: &[(u32, &str, &str, &str)], question: &str) -> Vec<String> {
    let mut adapter = Hybrid::default();
    for (&(session, day, speaker, text), number) in turns.iter().zip(1..) {
        let mut event = Event::new(format!("e{number}"), speaker, text).at(instant(day));
        event.session = session;
        adapter.ingest_event(event).unwrap();
    }
    adapter.consolidate().unwrap();
    adapter.predict(Query::new(question)).unwrap().cited_event_ids
}

const DAY: &str = "2024-01-01";
const UNRELATED: [(u32, &str, &str, &str); 2] =
    [(1, DAY, "Ana", "Rain today."), (2, DAY, "Ana", "A new puppy.")];

#[test]
fn an_answer_is_found_through_the_question_before_it_in_its_own_session() {
    let turns = [
        (1, DAY, "Bo", "Hello."),
        (2, DAY, "Bo", "What have you painted?"),
        (2, DAY, "Ana", "A sunrise."),
    ];
    assert_eq!(cited(&turns, "Any paintings?"), ["e2", "e3"]);
}

#[test]
fn the_speaker_and_the_date_decide_between_equals() {
    let turns = [
        (1, "2023-03-02", "Ana", "I hiked."),
        (2, "2023-06-03", "Ana", "I hiked."),
        (3, "2023-09-09", "Bo", "I hiked."),
    ];
    for (question, first) in [
        ("Where did Bo hike?", "e3"),
        ("Who hiked in May 2023?", "e2"),
        ("Who hiked on 5th September?", "e3"),
        ("Who may have hiked?", "e1"),
    ] {
        assert_eq!(cited(&turns, question)[0], first, "{question}");
    }
}

#[test]
fn chinese_has_words_names_and_dates_too() {
    let turns = [
        (1, DAY, "小明", "今天下雨了"),
        (2, DAY, "小明", "我爱喝绿茶"),
        (3, DAY, "小红", "我爱喝绿茶"),
        (4, "2024-05-03", "小明", "我爱喝绿茶"),
    ];
    for (question, first) in
        [("谁爱喝绿茶？", "e2"), ("小红爱喝什么？", "e3"), ("2024年5月谁爱喝茶？", "e4")]
    {
        assert_eq!(cited(&turns, question)[0], first, "{question}");
    }
}

#[test]
fn an_embedder_finds_what_no_word_does() {
    assert!(cited(&UNRELATED, "Dogs?").is_empty());
    let vector =
        |text: &String| if text.contains("Rain") { vec![1.0, 0.0] } else { vec![0.0, 2.0] };
    let _embedder = script_embedder(move |request| Ok(request.texts.iter().map(vector).collect()));
    assert_eq!(cited(&UNRELATED, "Dogs?"), ["e2"]);
}

#[test]
fn a_reranker_changes_the_order() {
    assert_eq!(cited(&UNRELATED, "Ana?"), ["e2", "e1"]);
    let score = |text: &String| f32::from(text.contains("Rain"));
    let _reranker =
        script_reranker(move |request| Ok(request.documents.iter().map(score).collect()));
    assert_eq!(cited(&UNRELATED, "Ana?"), ["e1", "e2"]);
}

#[test]
fn nothing_is_found_in_nothing() {
    assert!(cited(&[], "Tea in May?").is_empty());
}
