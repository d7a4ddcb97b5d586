//! What 0.1.0 gave for each benchmark and baseline, kept in tests/pins/ as one fact on each line.
//!
//! A later version may add facts, such as a key of run.json, and must give every pinned one.
//! `LONGARC_BLESS=1` writes the files anew.

use std::collections::BTreeSet;
use std::fs;
use std::sync::LazyLock;

use longarc_benchmarks::Score;
use scripted_endpoint::{Request, Response, Scripted};
use serde_json::{Value, json};

use crate::support::{Scratch, public_data, repository, sample};

const BASELINES_WITHOUT_MODELS: [&str; 4] = ["sqlite", "bm25", "recency", "lww"];
const DIGESTS: [&str; 6] = [
    "/digest",
    "/scores_digest",
    "/recording_digest",
    "/dataset/hash",
    "/settings/judge/prompt_hash",
    "/settings/models/reader/prompt_hash",
];
const TEMPLATE: &str = "{question} {gold} {response}\n[for abstention]\nNothing? {response}\n";

#[test]
fn longarc() {
    let mut pins = Pins::new();
    for track in ["structured", "text"] {
        for adapter in BASELINES_WITHOUT_MODELS.into_iter().chain(["oracle"]) {
            pins.run(&format!("{adapter}-{track}"), &[adapter, "--track", track]);
        }
    }
    pins.run_with_models(&["--scenario", "dev-001"]);
    pins.check("longarc");
}

#[test]
fn locomo() {
    let mut pins = judged_sample("locomo.json");
    let (data, errata, judge) = (sample("locomo.json"), sample("errata.json"), pins.model("judge"));
    pins.run("errata", &["bm25", "--data", &data, "--errata", &errata, "--judge", &judge]);
    pins.check("locomo");
}

#[test]
fn longmemeval() {
    judged_sample("longmemeval.json").check("longmemeval");
}

#[test]
fn beam() {
    judged_sample("beam").check("beam");
}

#[test]
fn touchstone() {
    judged_sample("touchstone").check("touchstone");
}

#[test]
#[ignore = "needs LONGARC_DATA"]
fn official_files() {
    let mut pins = Pins::new();
    for (name, path) in [
        ("locomo", "locomo/locomo10.json"),
        ("longmemeval", "longmemeval/longmemeval_oracle.json"),
        ("beam", "beam/chats/100K"),
        ("touchstone", "touchstone"),
    ] {
        for adapter in ["bm25", "recency"] {
            pins.run(&format!("{name}-{adapter}"), &[adapter, "--data", &public_data(path)]);
        }
    }
    pins.facts.retain(|fact| !fact.starts_with("key "));
    pins.check("official-files");
}

/// A baseline that has been built again since. Digests cover a component's bytes.
fn of_0_1_0(name: &str) -> String {
    repository().join(format!("tests/e2e/pins/{name}.wasm")).display().to_string()
}

fn judged_sample(name: &str) -> Pins {
    let (mut pins, data) = (Pins::new(), sample(name));
    for adapter in BASELINES_WITHOUT_MODELS {
        pins.run(adapter, &[adapter, "--data", &data]);
    }
    let judges = ["judge", "second-judge"].map(|name| format!("--judge={}", pins.model(name)));
    pins.run_with_models(&["--data", &data, &judges[0], &judges[1]]);

    pins.scratch.write("prompt.txt", TEMPLATE);
    let own_prompt = ["--data", &data, &judges[0], "--judge-prompt", "prompt.txt"];
    let model = pins.model("chat");
    pins.run(
        "own-prompt",
        &[&[&of_0_1_0("full-context"), "--model", &model], &own_prompt[..]].concat(),
    );
    pins
}

/// A reply depends on its request alone, so that the order of requests changes nothing.
fn reply(request: &Request) -> Response {
    let length = request.prompt().len();
    match request.model() {
        "embedder" => Response::embeddings(request),
        "judge" | "second-judge" => {
            let passes = !(length + request.model().len()).is_multiple_of(3);
            let events = if passes { vec![1 + length % 2] } else { Vec::new() };
            let verdict = json!({ "reason": "So.", "score": u8::from(passes), "events": events });
            Response::text(verdict.to_string())
        }
        _ => {
            let answer = format!("Pixel\n{length}");
            let reply = json!({ "abstain": length.is_multiple_of(4), "answer": answer, "action": "no_action" });
            Response::text(reply.to_string())
        }
    }
}

/// Later versions measure more, and the hashes cover only these.
static PINNED_METRICS: LazyLock<BTreeSet<String>> = LazyLock::new(|| {
    let files = fs::read_dir(repository().join("tests/pins")).unwrap();
    let facts: String =
        files.map(|file| fs::read_to_string(file.unwrap().path()).unwrap()).collect();
    facts.lines().filter_map(|fact| fact.strip_prefix("key /metrics/")).map(String::from).collect()
});

fn remove_keys(value: &mut Value, keys: &[&String]) {
    match value {
        Value::Array(items) => items.iter_mut().for_each(|item| remove_keys(item, keys)),
        Value::Object(fields) => {
            fields.retain(|key, _| !keys.contains(&key));
            fields.values_mut().for_each(|field| remove_keys(field, keys));
        }
        _ => {}
    }
}

struct Pins {
    scratch: Scratch,
    endpoint: Scripted,
    facts: BTreeSet<String>,
}

impl Pins {
    fn new() -> Self {
        Self { scratch: Scratch::new(), endpoint: Scripted::start(reply), facts: BTreeSet::new() }
    }

    fn model(&self, name: &str) -> String {
        self.endpoint.model(name)
    }

    fn run_with_models(&mut self, more: &[&str]) {
        let [chat, embedder, reader] = ["chat", "embedder", "reader"].map(|it| self.model(it));
        let models = ["--model", &chat, "--embedder", &embedder];
        for (name, models) in [("full-context", &models[..2]), ("rag", &models)] {
            self.run(name, &[&[&*of_0_1_0(name)], models, more].concat());
            let now = self.scratch.run(&format!("{name}-now"), &[&[name], models, more].concat());
            let then = self.scratch.read_json(&format!("{name}/run.json"));
            for key in ["recording_digest", "metrics"] {
                assert_eq!(now[key], then[key], "{name}: {key}");
            }
        }
        self.run("reader", &[&["bm25", "--reader", &reader], more].concat());
    }

    fn run(&mut self, case: &str, args: &[&str]) {
        let record = self.scratch.run(case, args);
        for pointer in DIGESTS {
            if let Some(Value::String(digest)) = record.pointer(pointer) {
                self.facts.insert(format!("run {case} {pointer} {digest}"));
            }
        }
        let mut figures =
            json!(["metrics", "totals", "families", "intervals"].map(|key| &record[key]));
        let mut scores = self.scratch.read(&format!("{case}/scores.jsonl"));
        let metrics = record["metrics"].as_object().unwrap().keys();
        let later: Vec<_> = metrics.filter(|key| !PINNED_METRICS.contains(*key)).collect();
        remove_keys(&mut figures, &later);
        let earlier = |line: &str| {
            let mut score: Score = serde_json::from_str(line).unwrap();
            score.measures.retain(|key, _| !later.contains(&key));
            serde_json::to_string(&score).unwrap() + "\n"
        };
        scores = scores.lines().map(earlier).collect();
        for (name, text) in [("figures", figures.to_string()), ("scores.jsonl", scores)] {
            self.facts.insert(format!("run {case} {name} {}", blake3::hash(text.as_bytes())));
        }
        self.add_keys("", &record);
        self.add_requests(case);
    }

    /// The names of metrics are listed once, and are elsewhere covered by the hash of the figures.
    fn add_keys(&mut self, path: &str, value: &Value) {
        let is_listed =
            !["/totals", "/families", "/intervals/metrics", "/intervals/families"].contains(&path);
        for (key, inner) in value.as_object().into_iter().flatten().filter(|_| is_listed) {
            self.facts.insert(format!("key {path}/{key}"));
            self.add_keys(&format!("{path}/{key}"), inner);
        }
    }

    fn add_requests(&mut self, case: &str) {
        let path = self.scratch.path(&format!("{case}/recording.sqlite"));
        if !path.exists() {
            return;
        }
        let recording = rusqlite::Connection::open(path).unwrap();
        let mut replies = recording.prepare("SELECT model, key, request FROM replies").unwrap();
        for row in replies.query_map([], |row| row.try_into()).unwrap() {
            let (model, key, request): (String, String, Option<String>) = row.unwrap();
            self.facts.insert(format!("request {model} {key}"));
            // The baselines' own prompts are fixed by their components' hashes.
            let Some(request) = request.filter(|_| model != "chat") else { continue };
            let request: Value = serde_json::from_str(&request).unwrap();
            for message in request["messages"].as_array().unwrap() {
                self.facts.insert(format!("prompt {} {}", message["role"], message["content"]));
            }
        }
    }

    fn check(self, name: &str) {
        let path = repository().join(format!("tests/pins/{name}.txt"));
        if std::env::var_os("LONGARC_BLESS").is_some() {
            fs::write(&path, Vec::from_iter(self.facts.iter().cloned()).join("\n") + "\n").unwrap();
        }
        let pinned = fs::read_to_string(&path).unwrap();
        let lost: Vec<_> = pinned.lines().filter(|fact| !self.facts.contains(*fact)).collect();
        assert!(!pinned.is_empty() && lost.is_empty(), "no longer given:\n{}", lost.join("\n"));
    }
}
