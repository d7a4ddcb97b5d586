//! A real endpoint. Its model is too small for its scores to mean anything.

use std::net::TcpListener;
use std::process::{Child, Command, Stdio};
use std::time::{Duration, Instant};

use super::*;
use crate::support::Scratch;

pub struct Server {
    process: Child,
    pub origin: String,
}

impl Server {
    pub fn start(scratch: &Scratch, context_tokens: u32) -> Self {
        let tool = |name| {
            std::env::var_os(name)
                .unwrap_or_else(|| panic!("{name} is not set; run `cargo xtask test`"))
        };
        let port = TcpListener::bind("127.0.0.1:0").unwrap().local_addr().unwrap().port();
        let process = Command::new(tool("LONGARC_LLAMA_SERVER"))
            .arg("--model")
            .arg(tool("LONGARC_SMALL_MODEL"))
            .args(["--host", "127.0.0.1", "--port", &port.to_string()])
            .args(["--ctx-size", &context_tokens.to_string()])
            .args(["--override-kv", &format!("llama.context_length=int:{context_tokens}")])
            // A second thread would spin while it waits for a core that other tests are using.
            .args(["--threads", "1", "--embeddings", "--pooling", "mean"])
            .stdout(Stdio::null())
            .stderr(fs::File::create(scratch.path("server.log")).unwrap())
            .spawn()
            .unwrap();
        let mut server = Self { process, origin: format!("http://127.0.0.1:{port}") };
        let agent = ureq::Agent::config_builder().proxy(None).build().new_agent();
        let started = Instant::now();
        while agent.get(format!("{}/health", server.origin)).call().is_err() {
            let is_running = server.process.try_wait().unwrap().is_none();
            assert!(
                is_running && started.elapsed().as_secs() < 120,
                "{}",
                scratch.read("server.log")
            );
            std::thread::sleep(Duration::from_millis(100));
        }
        server
    }
}

impl Drop for Server {
    fn drop(&mut self) {
        self.process.kill().unwrap();
        self.process.wait().unwrap();
    }
}

#[test]
fn rag_and_a_judge_replay_once_the_server_is_gone() {
    let (scratch, data) = (Scratch::new(), sample("locomo.json"));
    let server = Server::start(&scratch, 4096);
    let model = format!("{}/v1#smol", server.origin);
    let rag = ["rag", "--data", &data, "--limit", "2", "--option", "max-tokens=24"];
    let with =
        |model| [&rag[..], &["--model", model, "--embedder", model, "--judge", model]].concat();
    let live = scratch.run("live", &with(&model));
    drop(server);

    assert_eq!(live["counts"]["failed"], 0);
    assert_eq!(live["totals"]["judge_accuracy"]["n"], 2);
    for phase in ["ingest", "query", "judge"] {
        assert!(live["model_usage"][phase]["prompt_tokens"].as_u64().unwrap() > 0, "{phase}");
    }
    let elsewhere = Scratch::new();
    let recording = scratch.path("live/recording.sqlite").display().to_string();
    let offline = [with("smol"), vec!["--offline", "--recording", &recording]].concat();
    let replayed = elsewhere.run("replayed", &offline);
    assert_eq!(digests(&replayed), digests(&live));
    assert_eq!(replayed["model_usage"], live["model_usage"]);
    assert_eq!(elsewhere.read("replayed/scores.jsonl"), scratch.read("live/scores.jsonl"));
    scratch.host(["verify", "live"]).succeeds();
}
