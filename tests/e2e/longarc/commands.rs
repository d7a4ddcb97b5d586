use super::documented_example;
use crate::support::{Outcome, Scratch, repository, sample};

fn dataset(scratch: &Scratch, line: &str) -> Outcome {
    scratch.host(["dataset"].into_iter().chain(line.split(' ')))
}

#[test]
fn generate_never_overwrites() {
    let scratch = Scratch::new();
    scratch.write("mine.jsonl", "precious");
    scratch.write("folder/notes.txt", "precious");
    dataset(&scratch, "generate --out mine.jsonl").is_bad_input(&["mine.jsonl already exists"]);
    dataset(&scratch, "generate --out folder").is_bad_input(&["folder already exists"]);
    assert_eq!(scratch.read("mine.jsonl"), "precious");
    assert!(!scratch.path("folder/dev.jsonl").exists());
}

#[test]
fn generate_refuses_what_it_cannot_make_and_leaves_nothing() {
    let scratch = Scratch::new();
    scratch.write("words.toml", "format = 1\n[sentences]\n[attributes]\n");
    for (flags, problem) in [
        ("--events 1000001 --out new", "MAX_EVENTS"),
        ("--events 3 --out new", "MIN_EVENTS"),
        ("--scenarios 0 --out new", "MAX_SCENARIOS"),
        ("--phrasings words.toml --out new", "words.toml: sentences.date is missing"),
        ("--phrasings none.toml --out new", "none.toml"),
        ("--out new.json", "end its name in .jsonl"),
    ] {
        dataset(&scratch, &format!("generate {flags}")).is_bad_input(&[problem]);
    }
    assert_eq!(std::fs::read_dir(scratch.path("")).unwrap().count(), 1);
}

#[test]
fn generate_uses_private_phrasings_as_windows_saves_them() {
    let scratch = Scratch::new();
    let usual = std::fs::read_to_string(repository().join("data/phrasings.toml")).unwrap();
    let private = usual.replace("has been", "has remained").replace('\n', "\r\n");
    scratch.write("words.toml", format!("\u{feff}{private}"));
    dataset(&scratch, "generate --scenarios 5 --phrasings words.toml --out new").succeeds();
    assert!(scratch.read("new/dev.jsonl").contains("has remained"));
    assert!(scratch.read("new/phrasings.toml").contains("has remained"));
}

#[test]
fn validate_counts_a_folder_and_checks_its_manifest() {
    let scratch = Scratch::new();
    dataset(&scratch, "generate --scenarios 5 --events 40 --out new").succeeds();
    let report = dataset(&scratch, "validate new").succeeds().stdout;
    assert_eq!(report, "new is valid LongArc data: 5 scenarios, 200 events and 20 queries\n");

    scratch.write("new/test.jsonl", scratch.read("new/test.jsonl") + "\n");
    dataset(&scratch, "validate new").exits(1).ends_with_error(&["\"test.jsonl\" has changed"]);
    dataset(&scratch, "validate new/test.jsonl").succeeds();
    std::fs::remove_file(scratch.path("new/dev.jsonl")).unwrap();
    dataset(&scratch, "validate new").exits(1).ends_with_error(&["\"dev.jsonl\" is missing"]);
    scratch.write("new/manifest.json", r#"{"format": 2}"#);
    dataset(&scratch, "validate new").exits(1).ends_with_error(&["format 2 is newer"]);
}

#[test]
fn validate_tells_invalid_content_from_a_missing_file() {
    let scratch = Scratch::new();
    scratch.write("mine.json", documented_example().replace("[\"e2\"]", "[\"e9\"]"));
    let place = ["mine.json:", "queries[0].gold.evidence[0]", "no event has the id \"e9\""];
    dataset(&scratch, "validate mine.json").exits(1).ends_with_error(&place);
    dataset(&scratch, "validate none.json").is_bad_input(&["cannot open none.json"]);

    let locomo = sample("locomo.json");
    let outcome = scratch.host(["dataset", "validate", &locomo]).succeeds();
    assert!(outcome.stdout.contains("is valid LoCoMo data"));
}

#[test]
fn show_selects_scenarios() {
    let scratch = Scratch::new();
    let shown = dataset(&scratch, "show --family deletion_semantics --limit 2").succeeds().stdout;
    assert_eq!(shown.matches("Scenario dev-").count(), 2);
    assert_eq!(shown.matches("[deletion_semantics]").count(), 8);
    assert_eq!(shown.matches("> Rule ").count(), 8);
    let shown = dataset(&scratch, "show --scenario test-007").succeeds().stdout;
    assert_eq!((shown.matches("Scenario ").count(), shown.matches("test-007-q").count()), (1, 4));
    dataset(&scratch, "show --family deletion")
        .is_bad_input(&["choose from", "deletion_semantics"]);
    dataset(&scratch, "show --scenario 7").is_bad_input(&["no scenario \"7\"", "dev-001"]);
}

#[test]
fn show_puts_a_question_at_its_cutoff_and_keeps_text_inert() {
    let scratch = Scratch::new();
    let scenario = r#"{"events": [{"known_at": "2024-01-01", "text": "before \u001b[2J"},
        {"known_at": "2024-01-03", "text": "after"}],
        "queries": [{"known_at": "2024-01-02", "text": "between", "gold": {"answer": 1}}]}"#;
    scratch.write("mine.json", scenario);
    let shown = dataset(&scratch, "show --data mine.json").succeeds().stdout;
    let places =
        ["before \\u{1b}[2J", "between", "gold: 1", "after"].map(|it| shown.find(it).unwrap());
    assert!(places.is_sorted() && !shown.contains('\u{1b}'), "{shown}");
}
