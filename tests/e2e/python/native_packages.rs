//! The packages that are compiled for WASI, and the `openai` client, which needs two of them.

use std::fs;
use std::sync::{Barrier, LazyLock};

use scripted_endpoint::{COMPLETION_TOKENS, PROMPT_TOKENS, Response, Scripted, vector};
use serde_json::{Value, json};

use super::{built, native_python, returned};
use crate::support::{Outcome, Scratch, copy, repository};

const PROJECT: &str = "tests/e2e/python/native_packages";

static COMPONENT: LazyLock<String> = LazyLock::new(|| {
    let scratch = Scratch::new();
    copy(&repository().join(PROJECT), &scratch.path("packages"));
    let component = built(&scratch, "packages");
    scratch.run("first", &[&component, "--limit", "1", "--option", "check=drawn"]);
    component
});

fn check(name: &str, args: &[&str]) -> Value {
    let (scratch, check) = (Scratch::new(), format!("check={name}"));
    scratch.run("out", &[&[&COMPONENT, "--limit", "1", "--option", &check], args].concat());
    returned(&scratch.read_lines("out/predictions.jsonl")[0])
}

#[test]
fn numpy_pydantic_and_rank_bm25_give_their_native_results() {
    let native = Outcome::of(native_python().arg(repository().join(PROJECT).join("checks.py")));
    assert_eq!(check("portable", &[]), native.succeeds().json());
}

#[test]
fn numpys_global_generator_follows_the_seed() {
    let [first, again, other] = ["1", "1", "2"].map(|seed| check("drawn", &["--seed", seed]));
    assert_eq!(first, again);
    assert_ne!(first, other);
}

#[test]
fn tiktoken_has_its_vocabularies() {
    for (encoding, tokens) in [
        ("cl100k_base", [15339, 1917]),
        ("o200k_base", [24912, 2375]),
        ("p50k_base", [31373, 995]),
        ("r50k_base", [31373, 995]),
    ] {
        assert_eq!(check("tokens", &["--option", &format!("encoding={encoding}")]), json!(tokens));
    }
    let with_fuel = ["--option", "encoding=gpt2", "--fuel", "20000000000"];
    assert_eq!(check("tokens", &with_fuel), json!([31373, 995]));
}

#[test]
fn the_openai_client_works_with_no_arguments() {
    let all_three = Barrier::new(3);
    let endpoint = Scripted::start(move |request| {
        let home = json!({"city": "Porto", "year": 2021}).to_string();
        if request.prompt().starts_with("together") {
            all_three.wait();
        }
        if !request.texts().is_empty() {
            Response::embeddings(request)
        } else if request.body["response_format"].is_object() {
            Response::text(home)
        } else if request.body["tools"].is_array() && request.prompt() != "noted" {
            let call = json!({"id": "c", "function": {"name": "Home", "arguments": home}});
            Response::message(json!({ "tool_calls": [call] }), "tool_calls")
        } else {
            Response::text(format!("{}!", request.prompt()))
        }
    });
    let model = endpoint.model("both");
    let impatient = ["--model-timeout", "20", "--model-retries", "0"];
    assert_eq!(
        check("client", &[&["--model", &model, "--embedder", &model], &impatient[..]].concat()),
        json!({
            "chat": "Where?!",
            "tokens": PROMPT_TOKENS + COMPLETION_TOKENS,
            "parsed": "Porto",
            "tool": ["Home", "noted!"],
            "stream": "Where?!",
            "response": "Who?!",
            "embedding": vector("abc"),
            "models": 1,
            "gathered": ["together 0!", "together 1!", "together 2!"],
            "errors": ["BadRequestError", "APIConnectionError"],
        })
    );
}

#[test]
fn the_compilers_leave_no_folder_of_this_machine_in_the_component() {
    let component = fs::read(&*COMPONENT).unwrap();
    let text = String::from_utf8_lossy(&component);
    // componentize-py's own code names the home folder of its makers, but not this crate of Pydantic's.
    let (before, _) = text.split_once("/speedate-").unwrap();
    assert!(!before.rsplit_once("cargo/registry/").unwrap().0.ends_with('.'));
    for folder in [env!("CARGO_TARGET_TMPDIR"), "/.tmp"] {
        assert!(!text.contains(folder), "{folder}");
    }
}

#[test]
fn ready_wheels_need_no_compiler_and_are_kept_for_later_builds() {
    LazyLock::force(&COMPONENT);
    let scratch = Scratch::new();
    let tools = fs::read_dir(format!("{}/cache/tools", env!("CARGO_TARGET_TMPDIR"))).unwrap();
    let files = tools.flat_map(|tool| fs::read_dir(tool.unwrap().path())).flatten();
    for file in files.map(Result::unwrap) {
        if let Some(name) = file.file_name().to_str().filter(|name| name.ends_with(".whl")) {
            scratch.write(&format!("ready/{name}"), fs::read(file.path()).unwrap());
        }
    }
    scratch.write("mine/pyproject.toml", "[project]\ndependencies = ['jiter']");
    scratch.write("mine/adapter.py", format!("import jiter\n{}", super::IDLE_ADAPTER));
    let build = |args: &[&str]| {
        let mut command = scratch.command([&["build", "mine"], args].concat());
        Outcome::of(command.env("LONGARC_CACHE_DIR", scratch.path("empty cache")))
    };
    build(&["--wheels", "absent"]).is_bad_input(&["absent is not a folder"]);
    for args in [&["--wheels", "ready"][..], &[]] {
        let messages = build(args).succeeds().stderr;
        assert!(messages.contains("jiter==") && !messages.contains("compilers"), "{messages}");
    }
}
