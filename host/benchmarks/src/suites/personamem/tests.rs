use std::fs;

use crate::testing::*;

#[test]
fn a_question_has_its_options_and_sees_only_the_turns_before_its_end_index() {
    let scenarios = read(&sample("personamem")).unwrap();
    let [scenario] = &scenarios[..] else { panic!("a context without questions is no scenario") };
    assert_eq!(ids_and_sessions(scenario), [("0", 1), ("1", 1), ("2", 1), ("3", 2), ("4", 2)]);
    let seen =
        scenario.questions.iter().map(|it| scenario.events_known_at(it.query.known_at).len());
    assert_eq!(Vec::from_iter(seen), [3, 5]);
    let text = &scenario.questions[1].query.text;
    assert!(text.starts_with("What shall I bake now?\n"), "{text}");
    assert!(text.ends_with("\n(a) Rye.\n(b) It's spelt.\n(c) Oats.\n(d) Corn."), "{text}");
    for file in ["questions_tiny.csv", "shared_contexts_tiny.jsonl"] {
        assert_eq!(read(&sample("personamem").join(file)).unwrap(), scenarios);
    }
}

#[test]
fn an_answer_is_right_if_it_names_the_right_option_alone() {
    for (response, expected) in [
        ("(b)", 1.0),
        ("B", 1.0),
        ("It is a close call, but (B).", 1.0),
        ("Not (a). <final_answer>(b)</final_answer>", 1.0),
        ("(b) <final_answer>see above</final_answer>", 1.0),
        ("(b) <final_answer>(c)", 0.0),
        ("(a) or (b)", 0.0),
        ("b is a good one", 0.0),
        ("Spelt.", 0.0),
    ] {
        let scores = scores(&sample("personamem"), |_| saying(response));
        assert_eq!(scores[1].measures["accuracy"], expected, "{response}");
    }
}

#[test]
fn faults_are_refused_with_their_row() {
    let folder = tempfile::tempdir().unwrap();
    let [questions, contexts] = ["questions_tiny.csv", "shared_contexts_tiny.jsonl"];
    fs::copy(sample("personamem").join(contexts), folder.path().join(contexts)).unwrap();
    let table = fs::read_to_string(sample("personamem").join(questions)).unwrap();
    for (old, new, expected) in [
        ("c1,5", "c9,5", "row 3: shared_contexts_tiny.jsonl has no context \"c9\""),
        ("c1,3", "c1,x", "row 2: end_index_in_shared_context: expected a whole number"),
        ("?,(b)", "?,(e)", "row 3: correct_answer: expected one of"),
        ("['(a)", "[(a)", "row 3: all_options: expected a list"),
    ] {
        fs::write(folder.path().join(questions), table.replace(old, new)).unwrap();
        let message = read(folder.path()).unwrap_err().to_string();
        assert!(message.contains(expected), "{message}");
    }
}

#[test]
#[ignore = "needs LONGARC_DATA"]
fn always_answering_c_gets_158_of_589() {
    let accuracy =
        summary(&scores(&public_data("personamem"), |_| saying("(c)"))).totals["accuracy"];
    assert_eq!((accuracy.n, accuracy.sum), (589, 158.0));
    let scenario = &read(&public_data("personamem/official_first_row.csv")).unwrap()[0];
    assert_eq!(scenario.events_known_at(scenario.questions[0].query.known_at).len(), 182);
}
