//! `--reader`.

use std::sync::Barrier;

use super::*;
use crate::support::Scratch;

fn answer(text: &str) -> Response {
    Response::text(json!({ "abstain": false, "answer": text, "action": "no_action" }).to_string())
}

fn passages(request: &Request) -> Vec<String> {
    let lines = request.prompt().lines().skip(1).take_while(|line| !line.is_empty());
    lines.map(|line| serde_json::from_str(line).unwrap()).collect()
}

#[test]
fn answers_from_what_was_recalled() {
    let endpoint = Scripted::start(|request| {
        let is_about_the_dog = field(request, "Question: ").unwrap().contains("greyhound");
        if is_about_the_dog && passages(request)[0].contains("Pixel") {
            return answer("Pixel");
        }
        Response::text(r#"{"abstain": true, "answer": null, "action": "ask_clarification"}"#)
    });
    let scratch = Scratch::new();
    let args = ["bm25", "--data", &sample("locomo.json"), "--reader", &endpoint.model("m")];
    let run = scratch.run("run", &args);
    let lines = scratch.read_lines("run/predictions.jsonl");
    assert_eq!((&lines[3]["answer"], &lines[3]["abstained"]), (&json!("Pixel"), &json!(false)));
    assert_eq!(lines[4]["action_taken"], "ask_clarification");
    // The dog's name, and the refusal that category 5 wants.
    assert_eq!(run["metrics"]["f1"], 0.4);
    assert_eq!(run["model_usage"]["query"]["calls"], 5);
    assert!(!format!("{:?}", endpoint.requests()).contains("SECRET"));
    scratch.host(["verify", "run"]).succeeds();
}

#[test]
fn sees_no_more_than_its_budget() {
    let (scratch, endpoint) = (Scratch::new(), Scripted::replying([answer("x")]));
    let args = ["bm25", "--data", &sample("locomo.json"), "--reader", &endpoint.model("m")];
    scratch.run("run", &[&args[..], &["--reader-tokens", "5", "--query", "conv-1-q3"]].concat());
    let passages = passages(&endpoint.requests()[0]);
    assert!(
        passages.len() == 1 && (16..=20).contains(&passages[0].chars().count()),
        "{passages:?}"
    );
}

#[test]
fn a_cut_reply_is_asked_for_again_with_more_room() {
    let endpoint = Scripted::start(|request| match request.body["max_tokens"].as_u64() {
        Some(_) => Response::message(json!({ "content": null }), "length"),
        None => answer("Pixel"),
    });
    let scratch = Scratch::new();
    let args = ["bm25", "--data", &sample("locomo.json"), "--reader", &endpoint.model("m")];
    let run = scratch.run("run", &[&args[..], &["--query", "conv-1-q3"]].concat());
    assert_eq!((&run["metrics"]["f1"], endpoint.count()), (&json!(1.0), 3));
}

#[test]
fn a_rejection_gives_no_answer_and_no_abstention() {
    for (code, extra) in [("content_filter", "refused"), ("context_length_exceeded", "too-long")] {
        let endpoint = Scripted::start(move |request| {
            let is_about_the_dog = field(request, "Question: ").unwrap().contains("greyhound");
            if is_about_the_dog {
                answer("Pixel")
            } else {
                Response::error(400, json!({ "code": code }))
            }
        });
        let scratch = Scratch::new();
        let args = ["bm25", "--data", &sample("locomo.json"), "--reader", &endpoint.model("m")];
        assert_eq!(scratch.run("run", &args)["metrics"]["f1"], 0.2);
        assert_eq!(scratch.read_lines("run/predictions.jsonl")[4]["extras"]["reader"], extra);
        assert_eq!(endpoint.count(), 5);
    }
}

#[test]
fn answers_under_a_papers_prompt() {
    let endpoint = Scripted::replying([Response::text("<think>The dog.</think> Pixel\n")]);
    let (scratch, data, model) = (Scratch::new(), sample("locomo.json"), endpoint.model("m"));
    let args = ["bm25", "--data", &data, "--reader", &model, "--query", "conv-1-q3"];
    let with_prompt = [&args[..], &["--reader-prompt", "prompt.txt"]].concat();
    scratch.write("prompt.txt", "\u{feff}Memories:\r\n{context}\r\nQ: {question}\r\n");
    let run = scratch.run("run", &with_prompt);
    assert_eq!(run["metrics"]["f1"], 1.0);
    let prompt = endpoint.requests()[0].prompt().to_owned();
    assert!(prompt.starts_with("Memories:\n") && prompt.contains("Pixel") && prompt.ends_with('?'));

    scratch.write("prompt.txt", "Memories:\n{context}\nQ: {question}");
    assert_eq!(scratch.run("same", &with_prompt)["settings"], run["settings"]);
    scratch.write("prompt.txt", "{context}\n{question}");
    let hash = |run: &Value| run["settings"]["models"]["reader"]["prompt_hash"].clone();
    assert_ne!(hash(&scratch.run("other", &with_prompt)), hash(&run));
    scratch.write("prompt.txt", "Just answer.");
    scratch.host([&["run"], &with_prompt[..]].concat()).is_bad_input(&["{context}"]);
    scratch.host(["verify", "run"]).succeeds();
}

#[test]
fn one_job_reaches_the_in_flight_limit_and_never_passes_it() {
    // The first twelve wait for each other, so the run ends only if all are under way at once.
    let full = Barrier::new(12);
    let endpoint = Scripted::start(move |request| {
        if request.number < 12 {
            full.wait();
        }
        std::thread::sleep(std::time::Duration::from_millis(20));
        answer("x")
    });
    let limits =
        ["--jobs", "1", "--in-flight", "12", "--model-timeout", "60", "--model-retries", "0"];
    let args = ["bm25", "--limit", "60", "--reader", &endpoint.model("m")];
    Scratch::new().run("run", &[&args[..], &limits].concat());
    assert_eq!(endpoint.peak(), 12);
}
