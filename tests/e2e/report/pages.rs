use std::fs;

use serde_json::{Value, json};

use crate::browser;
use crate::support::{Scratch, guest, public_data};

#[test]
fn a_leak_can_be_found_by_mouse_and_by_keyboard() {
    let scratch = Scratch::new();
    scratch.run("lww", &["lww"]);
    browser::run("report-leak", &[scratch.path("lww").to_str().unwrap()]);
}

#[test]
fn a_query_has_an_address_and_its_timeline_shows_what_decides_it() {
    let scratch = Scratch::new();
    scratch.run("bm25", &["bm25"]);
    browser::run("report-timeline", &[scratch.path("bm25/report.html").to_str().unwrap()]);
}

#[test]
#[ignore = "needs LONGARC_DATA"]
fn a_retrieval_report_shows_what_was_found_and_what_was_missed() {
    let (scratch, data) = (Scratch::new(), public_data("locomo/locomo10.json"));
    let args = ["bm25", "--data", &data, "--scenario", "conv-26"];
    scratch.run("ten", &args);
    scratch.run("fifty", &[&args[..], &["--option", "top-k=50", "--k", "10,50"]].concat());
    browser::run("report-retrieval", &[scratch.path("").to_str().unwrap()]);

    let explained = scratch.host(["explain", "fifty", "conv-26-q8"]).succeeds().stdout;
    assert!(explained.contains("found at rank 35    D3:1"), "{explained}");
    let last_words = "We all made wishes and felt so at one with the universe.";
    assert!(explained.contains(last_words), "{explained}");
}

#[test]
fn chinese_text_is_marked_as_such() {
    let scratch = Scratch::new();
    let turn = json!({ "speaker": "A", "dia_id": "D1:1", "text": "我的猫叫小白。" });
    let question =
        |text| json!({ "question": text, "answer": "小白", "category": 4, "evidence": ["D1:1"] });
    let session = json!({
        "speaker_a": "A", "speaker_b": "B", "session_1_date_time": "1:56 pm on 8 May, 2023",
        "session_1": [turn],
    });
    let questions = [question("我的猫叫什么？"), question("What is the cat's name?")];
    scratch.write(
        "d.json",
        json!([{ "sample_id": "c", "qa": questions, "conversation": session }]).to_string(),
    );
    scratch.run("run", &["bm25", "--data", "d.json"]);
    browser::run("report-language", &[scratch.path("run/report.html").to_str().unwrap()]);
}

#[test]
fn a_comparison_leads_with_its_verdict_and_its_lists_can_be_searched() {
    let scratch = Scratch::new();
    scratch.run("a", &["sqlite", "--split", "all"]);
    scratch.run("b", &["bm25", "--split", "all", "--option", "top-k=1"]);
    scratch.run("c", &["bm25", "--split", "all", "--option", "top-k=5"]);
    for out in ["comparison.html", "comparison.json"] {
        scratch.host(["compare", "a", "b", "c", "--out", out]).succeeds();
    }
    browser::run("comparison", &[scratch.path("").to_str().unwrap()]);
}

#[test]
fn a_report_of_20_000_cutoffs_keeps_to_its_limit() {
    let (scratch, count) = (Scratch::new(), 20_000);
    let generate =
        ["dataset", "generate", "--events", "20000", "--scenarios", "1", "--out", "d.jsonl"];
    scratch.host(generate).succeeds();
    let mut scenario = scratch.read_lines("d.jsonl").remove(0);
    let events = scenario["events"].as_array().unwrap();
    let asked = |(number, event): (usize, &Value)| {
        let mut query = scenario["queries"][0].clone();
        query["gold"]["evidence"] = json!([event["event_id"]]);
        query["query_id"] = format!("q{number}").into();
        query["text"] = format!("Number {number}: {}", "and so on ".repeat(90)).into();
        (query["known_at"], query["as_of"]) =
            (event["known_at"].clone(), event["known_at"].clone());
        query
    };
    scenario["queries"] = events.iter().enumerate().take(count).map(asked).collect();
    scratch.write("d.jsonl", scenario.to_string());
    assert_eq!(scratch.run("run", &["recency", "--data", "d.jsonl"])["counts"]["queries"], count);
    let report = scratch.path("run/report.html");
    let bytes = fs::metadata(&report).unwrap().len();
    assert!((31 << 20..=32 << 20).contains(&bytes), "{bytes} bytes");
    browser::run("report-large", &[report.to_str().unwrap()]);
}

#[test]
fn merged_shards_get_the_intervals_of_one_run_and_a_report() {
    let scratch = Scratch::new();
    let run = |out, more: &[&str]| scratch.run(out, &[&["lww", "--limit", "150"], more].concat());
    let whole = run("whole", &[]);
    run("a", &["--shard", "0/2"]);
    run("b", &["--shard", "1/2"]);
    let merged = scratch.host(["merge", "b", "a", "--out", "merged", "--json"]).succeeds().json();
    assert_eq!(merged["intervals"], whole["intervals"]);
    let without_times = |page| {
        let page = scratch.read(page);
        String::from_iter(page.lines().filter(|line| !line.contains("<dt>Latency, ")))
    };
    assert!(without_times("merged/report.html") == without_times("whole/report.html"));

    for (key, value) in whole["metrics"].as_object().unwrap() {
        let interval = &whole["intervals"]["metrics"][key];
        let [low, value, high] =
            [&interval["low"], value, &interval["high"]].map(|it| it.as_f64().unwrap());
        assert!(low <= value && value <= high && low < high, "{key}: {interval}");
    }
    assert_eq!(whole["intervals"]["families"].as_object().unwrap().len(), 15);
}

#[test]
fn resuming_a_finished_run_restores_its_report() {
    let scratch = Scratch::new();
    scratch.run("run", &["lww", "--limit", "4"]);
    let report = scratch.read("run/report.html");
    fs::remove_file(scratch.path("run/report.html")).unwrap();
    scratch.run("run", &["lww", "--limit", "4", "--resume"]);
    assert!(scratch.read("run/report.html") == report);
}

#[test]
fn a_report_stays_small_however_long_the_history_and_the_logs() {
    let scratch = Scratch::new();
    let generate =
        ["dataset", "generate", "--events", "2000", "--scenarios", "1", "--out", "long.jsonl"];
    scratch.host(generate).succeeds();
    let mut scenario = scratch.read_lines("long.jsonl").remove(0);
    scenario["queries"][0]["text"] = "misbehave".into();
    scratch.write("long.jsonl", scenario.to_string());
    scratch.run("run", &[&guest("log-flood"), "--data", "long.jsonl"]);
    let report = scratch.read("run/report.html");
    assert!(report.len() < 120_000, "{} bytes", report.len());
    assert!(report.contains(r#""log":"[…] "#));
    assert!(!report.contains(scratch.path("").to_str().unwrap()), "a report may be published");
}

#[test]
fn a_shard_without_queries_still_has_tables_and_a_report() {
    let scratch = Scratch::new();
    let args = ["run", "oracle", "--scenario", "dev-001", "--shard", "1/2", "--out", "empty"];
    assert!(scratch.host(args).succeeds().stdout.contains("0 queries"));
    assert!(scratch.read("empty/report.html").contains("0 queries"));
}
