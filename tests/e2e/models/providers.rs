//! What users report of real providers, each played by a script.

use std::time::Instant;

use super::*;
use crate::support::{Outcome, Scratch};

const FULL: &str = "full-context --model M";
const RAG: &str = "rag --model M --embedder M";
const OWN_PROMPT: &str = "bm25 --judge M --judge-prompt prompt.txt";

/// One conversation, with three questions whose answer is Tom.
pub fn conversation(turns: usize) -> String {
    let text = |turn| format!("Note {turn}: my cat is Tom. {}", "so it goes ".repeat(12));
    let turn = |n| json!({ "speaker": "A", "dia_id": format!("D1:{}", n + 1), "text": text(n) });
    let question = |n| json!({ "question": format!("The cat, take {n}?"), "answer": "Tom", "category": 4, "evidence": ["D1:1"] });
    let session = json!({
        "speaker_a": "A", "speaker_b": "B", "session_1_date_time": "1:56 pm on 8 May, 2023",
        "session_1": Vec::from_iter((0..turns).map(turn)),
    });
    json!([{ "sample_id": "c", "qa": Vec::from_iter((0..3).map(question)), "conversation": session }]).to_string()
}

pub fn sane(request: &Request) -> Response {
    let messages = request.body["messages"].to_string();
    match () {
        () if !request.texts().is_empty() => Response::embeddings(request),
        () if messages.contains("verdict") => verdict(true),
        () if messages.contains(r#"abstain\""#) => {
            Response::text(r#"{"abstain":false,"answer":"Tom"}"#)
        }
        () => Response::text("Tom"),
    }
}

struct Played {
    scratch: Scratch,
    endpoint: Scripted,
    outcome: Outcome,
}

/// `quirk` answers the requests for which the provider differs from a sane one.
fn play(
    args: &str,
    quirk: impl Fn(&Request) -> Option<Response> + Send + Sync + 'static,
) -> Played {
    let endpoint = Scripted::start(move |request| quirk(request).unwrap_or_else(|| sane(request)));
    let scratch = Scratch::new();
    scratch.write("d.json", conversation(150));
    scratch.write("prompt.txt", "Q: {} Gold: {} Response: {} Answer yes or no only.");
    let outcome = run(&scratch, &endpoint, args, "out");
    Played { scratch, endpoint, outcome }
}

fn run(scratch: &Scratch, endpoint: &Scripted, args: &str, out: &str) -> Outcome {
    let model = endpoint.model("m");
    let args = args.split(' ').map(|word| if word == "M" { &model } else { word });
    scratch.host(["run", "--data", "d.json", "--out", out].into_iter().chain(args))
}

impl Played {
    /// Its run.json, once it has verified.
    #[track_caller]
    fn exits(&self, code: i32) -> Value {
        assert_eq!(self.outcome.code, Some(code), "{:#?}", self.outcome);
        self.scratch.host(["verify", "out"]).succeeds();
        self.scratch.read_json("out/run.json")
    }

    #[track_caller]
    fn is_perfect_in(&self, metric: &str) {
        assert_eq!(self.exits(0)["metrics"][metric], 1.0);
    }

    fn errors(&self) -> Vec<String> {
        let lines = self.scratch.read_lines("out/predictions.jsonl");
        lines.iter().map(|line| line["error"].as_str().unwrap_or_default().to_owned()).collect()
    }
}

fn bad(status: u16, message: &str) -> Response {
    Response::new(
        status,
        json!({ "error": { "message": message, "type": "invalid_request_error" } }),
    )
}

fn google(status: u16, message: &str, details: Value) -> Response {
    Response::new(
        status,
        json!([{ "error": { "code": status, "message": message, "details": details } }]),
    )
}

fn counted(text: &str, usage: Value) -> Response {
    Response::new(200, json!({ "choices": [{ "message": { "content": text } }], "usage": usage }))
}

fn is_second(request: &Request) -> bool {
    request.prompt().contains("take 1")
}

#[test]
fn a_response_format_that_the_endpoint_takes_is_found() {
    let claude = |request: &Request| match &request.body["response_format"] {
        Value::Null => None,
        it if it["type"] != "json_schema" => {
            Some(bad(400, "response_format.type: Input should be 'json_schema'"))
        }
        it => it["json_schema"]["strict"]
            .is_null()
            .then(|| bad(400, "response_format.json_schema.strict: Field required")),
    };
    let none = |it: &Request| it.body.get("response_format").map(|_| bad(400, "What is this?"));
    for quirk in [claude, none] {
        play("bm25 --judge M", quirk).is_perfect_in("judge_accuracy");
        play("bm25 --reader M", quirk).is_perfect_in("f1");
    }
}

#[test]
fn a_temperature_or_a_cap_that_is_rejected_is_dropped_or_renamed() {
    let claude = |it: &Request| {
        it.body.get("temperature").map(|_| bad(400, "`temperature` is deprecated for this model."))
    };
    let openai = |request: &Request| {
        let param =
            ["max_tokens", "temperature"].into_iter().find(|it| request.body.get(it).is_some())?;
        Some(Response::error(400, json!({ "code": "unsupported_parameter", "param": param })))
    };
    for quirk in [claude, openai] {
        let played = play("full-context --model M --judge M", quirk);
        ["f1", "judge_accuracy"].into_iter().for_each(|metric| played.is_perfect_in(metric));
    }
}

#[test]
fn batches_shrink() {
    let message =
        "* BatchEmbedContentsRequest.requests: at most 100 requests can be in one batch\n";
    play(RAG, |it| (it.texts().len() > 100).then(|| google(400, message, json!([]))))
        .is_perfect_in("f1");
}

#[test]
fn thinking_that_shows_only_in_the_total_is_counted() {
    let usage = json!({ "prompt_tokens": 9, "completion_tokens": 3, "total_tokens": 105 });
    let run = play(&format!("{FULL} --price m=1000000,1000000"), move |_| {
        Some(counted("Tom", usage.clone()))
    })
    .exits(0);
    assert_eq!(run["model_usage"]["query"]["cost"], 315.0);
}

#[test]
fn a_wait_in_the_body_is_kept() {
    let began = std::sync::OnceLock::new();
    let played = play(&format!("{FULL} --model-retries 1"), move |_| {
        let is_early = began.get_or_init(Instant::now).elapsed().as_secs() < 2;
        is_early.then(|| {
            google(429, "You exceeded your current quota.", json!([{ "retryDelay": "2s" }]))
        })
    });
    played.is_perfect_in("f1");
}

#[test]
fn a_filter_or_a_long_prompt_costs_only_its_own_query() {
    let flagged =
        "openai/gpt-4o requires moderation on OpenAI. Your input was flagged for \"violence\".";
    let too_long =
        json!({ "code": 400, "message": "This model's maximum context length is 128000 tokens." });
    let filtered =
        json!({ "choices": [{ "finish_reason": "content_filter: PROHIBITED_CONTENT" }] });
    for (response, error) in [
        (Response::new(200, filtered), "refused"),
        (bad(403, flagged), "refused"),
        (Response::error(200, too_long), "too long"),
        (bad(418, "We would rather not."), "rejected the request"),
    ] {
        let played = play(FULL, move |request| is_second(request).then(|| response.clone()));
        assert_eq!(played.exits(0)["counts"]["failed"], 1);
        assert!(played.errors()[1].contains(error), "{:?}", played.errors());
    }
}

#[test]
fn prompts_that_are_all_too_long_are_not_retried_and_are_no_result() {
    let sglang = json!({ "object": "error", "code": 400, "message": "The input (40000 tokens) is longer than the model's context length (32768 tokens)." });
    for response in [
        google(
            400,
            "The input token count (1200293) exceeds the maximum number of tokens allowed (1048576).",
            json!([]),
        ),
        Response::new(400, sglang),
        bad(
            429,
            "Request too large for gpt-4o on tokens per min (TPM): Limit 30000, Requested 110000.",
        ),
    ] {
        let played = play(FULL, move |_| Some(response.clone()));
        assert!(played.exits(1)["rejections"]["m"].is_string());
        played.outcome.ends_with_error(&["rejected every request", "HTTP 4"]);
        assert!(played.errors().iter().all(|error| error.contains("too long")));
        assert!(played.scratch.read("out/report.html").contains("These figures are no result"));
        run(&played.scratch, &played.endpoint, &format!("{FULL} --resume"), "out").exits(1);
        assert_eq!(played.endpoint.count(), 3);
    }
}

#[test]
fn an_endpoint_that_rejects_everything_never_gives_a_score() {
    for args in [FULL, RAG, "bm25 --reader M", "bm25 --judge M"] {
        let Played { outcome, .. } = play(args, |_| Some(bad(400, "Bad input or messages.")));
        outcome.exits(3).ends_with_error(&["Bad input or messages."]);
        play(args, |_| Some(bad(400, "Stopped by moderation."))).exits(1);
    }
}

#[test]
fn a_filtered_judge_leaves_its_query_not_judged() {
    let filtered = Response::error(400, json!({ "code": "content_filter", "param": "prompt" }));
    let played =
        play("bm25 --judge M", move |request| is_second(request).then(|| filtered.clone()));
    let run = played.exits(0);
    assert_eq!(run["not_judged"], json!(["c-q1"]));
    assert_eq!(run["totals"]["judge_accuracy"], json!({ "n": 2, "sum": 2.0 }));
    assert!(
        played.outcome.stdout.contains("judged figures: 1 query (c-q1)"),
        "{}",
        played.outcome.stdout
    );
    assert!(
        played
            .scratch
            .host(["explain", "out", "c-q1"])
            .stdout
            .contains("not judged: m or its filter")
    );
}

#[test]
fn the_answer_is_what_follows_the_reasoning() {
    let played = play(FULL, |_| Some(Response::text("<think>\nNote 0 says so.\n</think>\n\nTom")));
    played.is_perfect_in("f1");
    let explained = played.scratch.host(["explain", "out", "c-q0"]).succeeds().stdout;
    assert!(
        explained.contains("reasoning:\n  | Note 0 says so.\n  reply:\n  | Tom"),
        "{explained}"
    );
}

#[test]
fn a_judge_may_think_or_explain() {
    for reply in
        ["It has the reference.\n</think>\n\nyes", "Yes. The response contains the correct answer."]
    {
        let played = play(OWN_PROMPT, move |_| Some(Response::text(reply)));
        played.is_perfect_in("judge_accuracy");
        assert_eq!(played.endpoint.count(), 3);
    }
}

#[test]
fn a_prompt_that_was_cut_stops_the_run_and_its_reply_is_not_kept() {
    for context in [4_096, 1_500] {
        let usage = json!({ "prompt_tokens": context, "completion_tokens": 4 });
        let cutting = Scripted::replying([counted("I do not know", usage)]);
        let scratch = Scratch::new();
        scratch.write("d.json", conversation(600));
        let stopped = run(&scratch, &cutting, FULL, "out").exits(3);
        stopped.ends_with_error(&["cut the prompt", "OLLAMA_CONTEXT_LENGTH"]);
        let mended =
            run(&scratch, &Scripted::start(sane), &format!("{FULL} --resume --json"), "out");
        assert_eq!(mended.succeeds().json()["metrics"]["f1"], 1.0);

        let model = format!("name = 'n'\nurl = '{}'\nmay_undercount = true", cutting.origin());
        scratch.write("models.toml", format!("[models.default]\n{model}"));
        run(&scratch, &cutting, "full-context --models models.toml", "trusting").succeeds();
        scratch.host(["verify", "trusting"]).succeeds();
    }
}
